description: The ESC figure of the SINGE paper under its own protocol, from its networks and from ours
sweep:
  dataset: esc_endoderm
  gold_standard: escape_singe
  protocol: singe
  seed: 0,1,2,3
arms:
  - method: glob(published_*)
  - method: [singe, sincerities_unbinned, scode_legacy, jump3, genie3]
