description: SCODE as published benchmarks ran it, with no search over its rates
adapter: scode
params: {variant: legacy}
