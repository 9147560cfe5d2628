description: Gonadal sex determination, curated; 19 genes x 2,000 cells, 8 replicates
citation: Pratapa et al., Nature Methods 17:147 (2020), as simulated for its 2019 preprint
source: beeline_model
folder: public:Murali-group/Beeline/inputs/Simulated/GSD
gold_standard: planted
