description: ChIP-seq in human HepG2 cells; 342,823 edges from 84 regulators
citation: As compiled by Pratapa et al., Nature Methods 17:147 (2020)
file: public:Murali-group/Beeline/Networks/human/HepG2-ChIP-seq-network.csv
