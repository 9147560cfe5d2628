description: STRING associations of human TFs; 99,146 edges from 1,489 regulators
citation: As compiled by Pratapa et al., Nature Methods 17:147 (2020)
file: public:Murali-group/Beeline/Networks/human/STRING-network.csv
