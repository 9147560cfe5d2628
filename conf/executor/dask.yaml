description: A Dask cluster on this machine's loopback, or the scheduler at executor.address
