description: The Granger and pcNet methods on both real datasets, against ESCAPE
sweep:
  dataset: esc_endoderm,retinoic_acid
  method: scintime,onidsc,singe
