description: ESCAPE's ChIP binding in mouse stem cells, for any genes
citation: Xu et al. (2013, 2014), the ESCAPE database
builder: escape
evidence: chip
downloads:
  - public:gitter-lab/SINGE-supplemental/escape/escape_data/chip_x.txt.zip
