description: Every built-in method, with ensembles small enough to rerun on each commit
sweep:
  dataset: small
  seed: range(10)
arms:
  - method: [random, variance, pearson, spearman, ppcor, pidc, pcnet, leap, grnboost2]
  - method: [scintime, sincerities]
    dataset: [small, clean]
  - method: genie3
    method.params.n_trees: 100
  - method: consensus
    method.params.methods: [pearson, pidc, leap]
  - method: scode
    dataset: clean
    method.params.n_trials: 10
  - method: jump3
    dataset: clean
    method.params.n_trees: 50
  - method: [singe, onidsc]
    dataset: clean
    method.params.lags: [[2, 3], [3, 2]]
    method.params.kernel_widths: [1.0, 2.0]
