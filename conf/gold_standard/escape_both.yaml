description: ESCAPE's binding and perturbation together, for any genes
citation: Xu et al. (2013, 2014), the ESCAPE database
builder: escape
evidence: both
downloads:
  - public:gitter-lab/SINGE-supplemental/escape/escape_data/chip_x.txt.zip
  - public:gitter-lab/SINGE-supplemental/escape/escape_data/logof.txt.zip
