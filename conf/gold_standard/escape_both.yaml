description: ESCAPE's binding and perturbation together, for any genes
citation: Xu et al. (2013, 2014), the ESCAPE database
builder: escape
evidence: both
