description: Distance along a tree fitted in UMAP space, as in Monocle 3
citation: Cao et al., Nature 566:496 (2019)
