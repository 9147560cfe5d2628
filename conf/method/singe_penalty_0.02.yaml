description: SINGE at the single penalty 0.02
adapter: singe
params: {penalties: [0.02]}
