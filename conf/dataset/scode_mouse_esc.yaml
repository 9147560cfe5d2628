description: The cells of esc_endoderm, with SCODE's reference; 100 genes x 356 cells, log scale
citation: Matsumoto et al., Bioinformatics 33:2314 (2017)
source: scode_files
expression: public:hmatsu1226/SCODE/data/exp_train.txt
genes: public:hmatsu1226/SCODE/data/tf.txt
times: public:hmatsu1226/SCODE/data/time_train.txt
gold_standard: scode_mouse_esc_reference
model: esc_endoderm
