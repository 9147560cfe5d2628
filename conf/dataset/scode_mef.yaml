description: Mouse fibroblasts to myocytes; 100 genes x 373 cells, log scale
citation: Matsumoto et al., Bioinformatics 33:2314 (2017)
source: scode_files
expression: public:hmatsu1226/SCODE/data2/data.txt
genes: public:hmatsu1226/SCODE/data2/tf.txt
times: public:hmatsu1226/SCODE/data2/time.txt
gold_standard: scode_mef_reference
