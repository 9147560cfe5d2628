description: Dask workers submitted to Slurm
