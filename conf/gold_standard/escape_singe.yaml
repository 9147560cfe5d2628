description: ESCAPE's ChIP binding of 11 regulators, as in the SINGE paper's esc_endoderm figure
citation: Xu et al. (2013, 2014), as prepared by Deshpande et al., Cell Reports 38:110333 (2022)
builder: escape_singe
downloads:
  - public:gitter-lab/SINGE-supplemental/scripts/plot_scripts/data/data1_results.mat
