description: The four main methods
sweep:
  method: scintime,onidsc,singe,genie3
