description: Bifurcation, synthetic; 7 genes x 2,000 cells, 10 replicates
citation: Pratapa et al., Nature Methods 17:147 (2020), as simulated for its 2019 preprint
source: beeline_model
folder: public:Murali-group/Beeline/inputs/Synthetic/dyn-BF
gold_standard: planted
