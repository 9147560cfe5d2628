"""Read, fetch, order and simulate datasets."""
