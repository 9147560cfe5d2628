"""Tree ensembles that keep only their importances, for GENIE3 and GRNBoost2."""
