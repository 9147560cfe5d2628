description: SCODE's reference for scode_mouse_esc; 594 edges
citation: Matsumoto et al., Bioinformatics 33:2314 (2017)
builder: scode_reference
file: public:hmatsu1226/SCODE/data/reference_TFTF_network.txt
