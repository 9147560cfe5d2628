"""Turn Hydra configs and overrides into the rows of a sweep."""
