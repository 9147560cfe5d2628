description: A small simulation with so little noise that the Granger methods have signal too
source: simulator
gold_standard: planted
n_genes: 20
n_cells: 200
noise: 0.05
mean_count: 500
dropout: 0
library_spread: 0
