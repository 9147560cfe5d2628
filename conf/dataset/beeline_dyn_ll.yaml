description: Long linear trajectory, synthetic; 18 genes x 2,000 cells, 10 replicates
citation: Pratapa et al., Nature Methods 17:147 (2020), as simulated for its 2019 preprint
source: beeline_model
folder: public:Murali-group/Beeline/inputs/Synthetic/dyn-LL
gold_standard: planted
