"""Generalised Lasso Granger, and the ensembles of SINGE and ONIDsc."""
