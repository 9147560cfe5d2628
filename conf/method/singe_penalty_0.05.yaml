description: SINGE at the single penalty 0.05
adapter: singe
params: {penalties: [0.05]}
