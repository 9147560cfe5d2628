"""The figures and page of a master-regulator analysis."""
