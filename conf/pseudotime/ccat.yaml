description: Falling potency, from a protein network named with pseudotime.network=FILE
citation: Teschendorff et al., Bioinformatics 37:1528 (2021)
