description: ESCAPE, as published for esc_endoderm and retinoic_acid
citation: Xu et al. (2013, 2014), the ESCAPE database
builder: escape
evidence: published
downloads:
  - public:gitter-lab/SINGE-supplemental/escape/escape_data/data1_EscapeGoldStandard.txt
  - public:gitter-lab/SINGE-supplemental/escape/escape_data/data2_EscapeGoldStandard.txt
