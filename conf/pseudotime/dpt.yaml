description: Diffusion pseudotime, as scanpy computes it
