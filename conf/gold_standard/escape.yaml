description: ESCAPE, as published for esc_endoderm and retinoic_acid
citation: Xu et al. (2013, 2014), the ESCAPE database
builder: escape
evidence: published
