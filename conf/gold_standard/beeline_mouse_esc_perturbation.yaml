description: Loss and gain of function in mouse stem cells; 104,174 edges from 55 regulators
citation: As compiled by Pratapa et al., Nature Methods 17:147 (2020)
file: public:Murali-group/Beeline/Networks/mouse/mESC-lofgof-network.csv
