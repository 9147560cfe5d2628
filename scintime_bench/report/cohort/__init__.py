"""The figures and page of a cohort analysis."""
