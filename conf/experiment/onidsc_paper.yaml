description: Figure 3 and Supplementary Figure 1 of the ONIDsc paper, plus scInTime and the controls
sweep:
  dataset: esc_endoderm,retinoic_acid
  seed: 0,1,2,3
arms:
  # The pseudotime given with both datasets is Monocle's.
  - {method: onidsc, pseudotime: "markers,given"}
  - method: [singe, singe_penalty_0.1, singe_penalty_0.05, singe_penalty_0.02, singe_penalty_0.01, singe_penalty_0]
    method.params.drop_zero_probability: 0.2
  - method: [sincerities, scode, scode_legacy, jump3, genie3, scintime]
datasets:
  retinoic_acid:
    # The penalty range that the paper reports for these data is found only on raw counts.
    dataset.normalize: false
    method.params.n_dimensions: 20
