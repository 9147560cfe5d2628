description: ESCAPE's loss and gain of function in mouse stem cells, for any genes
citation: Xu et al. (2013, 2014), the ESCAPE database
builder: escape
evidence: perturbation
downloads:
  - public:gitter-lab/SINGE-supplemental/escape/escape_data/logof.txt.zip
