description: Distance along a tree fitted by DDRTree, as in Monocle 2
citation: Qiu et al., Nature Methods 14:979 (2017)
