description: The pseudotime that came with the dataset
