"""Choose the cells and genes of a dataset, and degrade it for tests of robustness."""
