description: Mouse bone marrow; 3,025 genes x 3,105 cells, log scale, 149 regulators; no gold standard
citation: Han et al. (2018), as prepared by Deshpande et al., Cell Reports 38:110333 (2022)
source: singe_files
expression: public:gitter-lab/SINGE/data3/X_BMTF.mat
genes: public:gitter-lab/SINGE/data3/gene_list.mat
