description: BEELINE's ten simulated models, with their replicates and dropout, under its protocol
sweep:
  protocol: beeline
  method: [genie3, grnboost2, ppcor, leap, pidc, sincerities, scode_legacy]
  method.params.max_p_value: 0.01
  method.params.paired_stop: true
arms:
  # GSD's replicates 8 and 9 repeat 0 and 1.
  - dataset: beeline_gsd
    dataset.replicate: range(8)
  - dataset: [beeline_hsc, beeline_vsc, beeline_mcad]
    dataset.replicate: range(10)
  - dataset: [beeline_gsd, beeline_hsc, beeline_vsc, beeline_mcad]
    dataset.dropout_level: 20,50
  # LEAP's lag is 0.15 where the authors' published networks show that, and else its default.
  - dataset: [beeline_dyn_li, beeline_dyn_bf, beeline_dyn_bfc]
    dataset.replicate: range(10)
    method.params.max_lag_fraction: 0.15
  - dataset: [beeline_dyn_ll, beeline_dyn_cy, beeline_dyn_tf]
    dataset.replicate: range(10)
  - dataset: glob(beeline_dyn_*)
    dataset.n_cells: 500
datasets:
  beeline_mcad: {method.params.max_lag_fraction: 0.15}
