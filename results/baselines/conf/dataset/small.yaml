description: The default simulation, with fewer genes and cells
source: simulator
gold_standard: planted
n_genes: 20
n_cells: 300
