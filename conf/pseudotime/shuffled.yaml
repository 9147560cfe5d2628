description: A control; the given pseudotime, shuffled within each branch
seed: ${seed}
