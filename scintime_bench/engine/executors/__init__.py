"""Where jobs run: on this machine, or on a Dask or Slurm cluster."""
