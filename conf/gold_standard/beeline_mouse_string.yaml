description: STRING associations of mouse TFs; 78,567 edges from 1,350 regulators
citation: As compiled by Pratapa et al., Nature Methods 17:147 (2020)
file: public:Murali-group/Beeline/Networks/mouse/STRING-network.csv
