description: Diffusion pseudotime, through scanpy
