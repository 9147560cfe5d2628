# Written by `scintime-bench check --record`. Only `tolerances` is meant for editing.
scintime_bench_baseline: 1
sweep:
  folder: ../..
  overrides:
  - experiment=gate
  - controls=[]
  config_dir: results/baselines/conf
rows:
  random on small:
    method: random
    status: done
    inputs:
      dataset: 755d7be2dd23
      gold_standard: 1d6b43cf48b1
    seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    scores:
      average_precision: [0.1118, 0.0998, 0.0683, 0.0866, 0.0803, 0.0816, 0.1067, 0.0745, 0.1004, 0.1196]
      auroc: [0.4888, 0.5067, 0.3966, 0.4765, 0.4044, 0.4852, 0.4395, 0.4178, 0.5122, 0.5712]
      stability_spearman: [-0.0432, -0.0241, -0.032, 0.0339, -0.0781, 0.0827, 0.1329, 0.0017, 0.0486]
    runtime_s: 0.027
  variance on small:
    method: variance
    status: done
    inputs:
      dataset: 755d7be2dd23
      gold_standard: 1d6b43cf48b1
    scores:
      average_precision: [0.1309]
      auroc: [0.5141]
    runtime_s: 0.032
  pearson on small:
    method: pearson
    status: done
    inputs:
      dataset: 755d7be2dd23
      gold_standard: 1d6b43cf48b1
    scores:
      average_precision: [0.1543]
      auroc: [0.6943]
    runtime_s: 0.032
  spearman on small:
    method: spearman
    status: done
    inputs:
      dataset: 755d7be2dd23
      gold_standard: 1d6b43cf48b1
    scores:
      average_precision: [0.1678]
      auroc: [0.6877]
    runtime_s: 0.032
  ppcor on small:
    method: ppcor
    status: done
    inputs:
      dataset: 755d7be2dd23
      gold_standard: 1d6b43cf48b1
    scores:
      average_precision: [0.1796]
      auroc: [0.5961]
    runtime_s: 0.028
  pidc on small:
    method: pidc
    status: done
    inputs:
      dataset: 755d7be2dd23
      gold_standard: 1d6b43cf48b1
    scores:
      average_precision: [0.1586]
      auroc: [0.5991]
    runtime_s: 0.12
  pcnet on small:
    method: pcnet
    status: done
    inputs:
      dataset: 755d7be2dd23
      gold_standard: 1d6b43cf48b1
    scores:
      average_precision: [0.193]
      auroc: [0.6864]
    runtime_s: 0.055
  leap on small:
    method: leap
    status: done
    inputs:
      dataset: 755d7be2dd23
      gold_standard: 1d6b43cf48b1
      pseudotime: b5baad0a0c7a
    scores:
      average_precision: [0.2225]
      auroc: [0.6705]
    runtime_s: 0.1
  grnboost2 on small:
    method: grnboost2
    status: done
    inputs:
      dataset: 755d7be2dd23
      gold_standard: 1d6b43cf48b1
    seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    scores:
      average_precision: [0.1539, 0.2529, 0.2392, 0.1685, 0.1671, 0.2272, 0.1617, 0.2329, 0.2857, 0.225]
      auroc: [0.6702, 0.7571, 0.7457, 0.6759, 0.6479, 0.7205, 0.6876, 0.7174, 0.7205, 0.6981]
      stability_spearman: [0.6188, 0.618, 0.703, 0.6151, 0.5976, 0.6244, 0.5786, 0.569, 0.5958]
    runtime_s: 0.13
  scintime on small:
    method: scintime
    status: done
    inputs:
      dataset: 755d7be2dd23
      gold_standard: 1d6b43cf48b1
      pseudotime: b5baad0a0c7a
    scores:
      average_precision: [0.1034]
      auroc: [0.5523]
    runtime_s: 0.12
  sincerities on small:
    method: sincerities
    status: done
    inputs:
      dataset: 755d7be2dd23
      gold_standard: 1d6b43cf48b1
      pseudotime: b5baad0a0c7a
    scores:
      average_precision: [0.0992]
      auroc: [0.5821]
    runtime_s: 0.052
  scintime on clean:
    method: scintime
    status: done
    inputs:
      dataset: eaf5204a76b7
      gold_standard: 1d6b43cf48b1
      pseudotime: e53bd6bc2925
    scores:
      average_precision: [0.1224]
      auroc: [0.5999]
    runtime_s: 0.11
  sincerities on clean:
    method: sincerities
    status: done
    inputs:
      dataset: eaf5204a76b7
      gold_standard: 1d6b43cf48b1
      pseudotime: e53bd6bc2925
    scores:
      average_precision: [0.0934]
      auroc: [0.5627]
    runtime_s: 0.072
  genie3 on small (n_trees=100):
    method: genie3
    status: done
    inputs:
      dataset: 755d7be2dd23
      gold_standard: 1d6b43cf48b1
    seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    scores:
      average_precision: [0.2205, 0.2342, 0.2288, 0.2229, 0.2532, 0.2556, 0.266, 0.233, 0.2398, 0.2494]
      auroc: [0.7722, 0.7616, 0.761, 0.7584, 0.7724, 0.7874, 0.787, 0.7791, 0.7636, 0.7723]
      stability_spearman: [0.9483, 0.9514, 0.9487, 0.9465, 0.9498, 0.9461, 0.939, 0.9416, 0.9514]
    runtime_s: 0.17
  consensus on small (methods=['pearson', 'pidc', 'leap']):
    method: consensus
    status: done
    inputs:
      dataset: 755d7be2dd23
      gold_standard: 1d6b43cf48b1
    scores:
      average_precision: [0.2294]
      auroc: [0.6888]
    runtime_s: 0.29
  scode on clean (n_trials=10):
    method: scode
    status: done
    inputs:
      dataset: eaf5204a76b7
      gold_standard: 1d6b43cf48b1
      pseudotime: e53bd6bc2925
    seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    scores:
      average_precision: [0.1366, 0.1433, 0.1345, 0.1389, 0.1401, 0.1429, 0.1466, 0.1354, 0.1332, 0.1407]
      auroc: [0.5314, 0.5345, 0.5358, 0.5335, 0.5326, 0.5305, 0.5341, 0.5334, 0.5354, 0.5347]
      stability_spearman: [0.9977, 0.999, 0.9991, 0.9982, 0.9965, 0.9965, 0.9948, 0.9916, 0.9857]
    runtime_s: 0.28
  jump3 on clean (n_trees=50):
    method: jump3
    status: done
    inputs:
      dataset: eaf5204a76b7
      gold_standard: 1d6b43cf48b1
      pseudotime: e53bd6bc2925
    seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    scores:
      average_precision: [0.1402, 0.1575, 0.1799, 0.1577, 0.1767, 0.1762, 0.1755, 0.1606, 0.192, 0.1552]
      auroc: [0.5891, 0.5669, 0.6232, 0.5831, 0.5853, 0.6137, 0.6065, 0.5793, 0.6231, 0.5933]
      stability_spearman: [0.8137, 0.8428, 0.8468, 0.8478, 0.8389, 0.8329, 0.8214, 0.8407, 0.8102]
    runtime_s: 0.13
  singe on clean (kernel_widths=[1.0, 2.0], lags=[[2, 3], [3, 2]]):
    method: singe
    status: done
    inputs:
      dataset: eaf5204a76b7
      gold_standard: 1d6b43cf48b1
      pseudotime: e53bd6bc2925
    seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    scores:
      average_precision: [0.1867, 0.198, 0.1727, 0.1731, 0.1911, 0.2, 0.1897, 0.1776, 0.1767, 0.1702]
      auroc: [0.7571, 0.7588, 0.7397, 0.7403, 0.7593, 0.7759, 0.7502, 0.7522, 0.7483, 0.7433]
      stability_spearman: [0.9348, 0.9377, 0.9372, 0.9392, 0.9354, 0.9276, 0.9385, 0.9399, 0.9455]
    runtime_s: 0.25
  onidsc on clean (kernel_widths=[1.0, 2.0], lags=[[2, 3], [3, 2]]):
    method: onidsc
    status: done
    inputs:
      dataset: eaf5204a76b7
      gold_standard: 1d6b43cf48b1
      pseudotime: e53bd6bc2925
    seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    scores:
      average_precision: [0.3016, 0.3458, 0.3298, 0.313, 0.3202, 0.3243, 0.3123, 0.3084, 0.3304, 0.3235]
      auroc: [0.7925, 0.8184, 0.808, 0.807, 0.8159, 0.8065, 0.7923, 0.8076, 0.8197, 0.803]
      stability_spearman: [0.9625, 0.9692, 0.9649, 0.9625, 0.9601, 0.9604, 0.9603, 0.9598, 0.9622]
    runtime_s: 0.36
