description: ChIP-seq across mouse cell types; 99,990 edges from 1,452 regulators
citation: As compiled by Pratapa et al., Nature Methods 17:147 (2020)
file: public:Murali-group/Beeline/Networks/mouse/Non-Specific-ChIP-seq-network.csv
