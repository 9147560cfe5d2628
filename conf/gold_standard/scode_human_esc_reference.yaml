description: SCODE's reference for scode_human_esc; 366 edges
citation: Matsumoto et al., Bioinformatics 33:2314 (2017)
builder: scode_reference
file: public:hmatsu1226/SCODE/data3/reference_TFTF_network.txt
