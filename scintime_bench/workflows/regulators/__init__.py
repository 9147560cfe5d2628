"""scInTime's master-regulator analysis (Xu et al., Genes 13:371, 2022)."""
