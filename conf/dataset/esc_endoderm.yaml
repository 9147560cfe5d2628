description: Mouse embryonic stem cells to primitive endoderm; 100 genes x 356 cells, log scale
citation: Hayashi et al. (2018), as prepared by Deshpande et al., Cell Reports 38:110333 (2022)
source: singe_files
expression: public:gitter-lab/SINGE/data1/X_SCODE_data.mat
genes: public:gitter-lab/SINGE/data1/gene_list.mat
gold_standard: escape
markers: [UTF1, MYC, KLF4, SOX2, POU5F1]
