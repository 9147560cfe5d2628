"""ONIDsc's analysis of a patient cohort. `analyse` runs the steps."""
