description: Simulated by SERGIO without technical noise; 100 genes x 900 cells, no pseudotime
citation: Dibaeinia and Sinha (2020)
source: sergio_files
expression: public:PayamDiba/SERGIO/data_sets/De-noised_100G_3T_300cPerT_dynamics_9_DS4/simulated_noNoise_T_0.csv
network: public:PayamDiba/SERGIO/data_sets/De-noised_100G_3T_300cPerT_dynamics_9_DS4/gt_GRN.csv
gold_standard: planted
