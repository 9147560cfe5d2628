description: Simulated by dyngen; 140 genes x 1,000 cells, log scale
citation: Cannoodt et al. (2021), as prepared by Deshpande et al., Cell Reports 38:110333 (2022)
source: dyngen_files
# X_Dyngen_TF.mat has the same values, but its list leaves out 14 of the 31 true regulators.
expression: public:gitter-lab/SINGE-supplemental/dyngen/data/X_Dyngen.mat
genes: public:gitter-lab/SINGE-supplemental/dyngen/data/gene_list.mat
network: public:gitter-lab/SINGE-supplemental/dyngen/data/DyngenGoldStandard.txt
gold_standard: planted
