description: ChIP-seq in mouse dendritic cells; 30,650 edges from 36 regulators
citation: As compiled by Pratapa et al., Nature Methods 17:147 (2020)
file: public:Murali-group/Beeline/Networks/mouse/mDC-ChIP-seq-network.csv
