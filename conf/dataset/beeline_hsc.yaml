description: Haematopoietic stem cell differentiation, curated; 11 genes x 2,000 cells, 10 replicates
citation: Pratapa et al., Nature Methods 17:147 (2020), as simulated for its 2019 preprint
source: beeline_model
folder: public:Murali-group/Beeline/inputs/Simulated/HSC
gold_standard: planted
