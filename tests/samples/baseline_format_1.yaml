# Written by `scintime-bench check --record`. Only `tolerances` is meant for editing.
scintime_bench_baseline: 1
sweep:
  folder: .
  overrides:
  - method=pearson,random
  - seed=0,1,2
  - dataset.n_genes=12
  - dataset.n_cells=80
  - controls=[]
metrics:
- auroc
- top_k_precision
- stability_spearman
tolerances:
  auroc: 0.05
rows:
  pearson on simulated (dataset.n_cells=80, dataset.n_genes=12):
    method: pearson
    status: done
    inputs:
      dataset: f6de9fa82f9e
      gold_standard: 9ff72137d0b7
    scores:
      auroc: [0.629]
      top_k_precision: [0.1842]
    steps:
      top_k_precision: 0.0526
    runtime_s: 0.037
  random on simulated (dataset.n_cells=80, dataset.n_genes=12):
    method: random
    status: done
    inputs:
      dataset: f6de9fa82f9e
      gold_standard: 9ff72137d0b7
    seeds: [0, 1, 2]
    scores:
      auroc: [0.6348, 0.4429, 0.4676]
      top_k_precision: [0.2632, 0.1579, 0.2632]
      stability_spearman: [-0.0377, 0.0024]
    steps:
      top_k_precision: 0.0526
    runtime_s: 0.037
