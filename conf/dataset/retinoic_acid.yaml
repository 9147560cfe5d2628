description: Mouse embryonic stem cells under retinoic acid; 626 genes x 1,886 cells, counts
citation: Semrau et al. (2017), as prepared by Deshpande et al., Cell Reports 38:110333 (2022)
source: singe_files
expression: public:gitter-lab/SINGE/data2/X_DiffGenesAllCells.mat
genes: public:gitter-lab/SINGE/data2/gene_list.mat
gold_standard: escape
markers: [Zfp42, Pou5f1, Klf4, Dppa5a, Esrrb, Sox2, Dppa3, Fgf4, Klf2, Tfcp2l1]
recall_limit: 0.3
