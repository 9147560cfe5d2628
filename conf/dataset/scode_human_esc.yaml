description: Human embryonic stem cells to endoderm; 100 genes x 758 cells, log scale
citation: Matsumoto et al., Bioinformatics 33:2314 (2017)
source: scode_files
expression: public:hmatsu1226/SCODE/data3/data.txt
genes: public:hmatsu1226/SCODE/data3/tf.txt
times: public:hmatsu1226/SCODE/data3/time.txt
gold_standard: scode_human_esc_reference
