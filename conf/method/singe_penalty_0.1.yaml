description: SINGE at the single penalty 0.1
adapter: singe
params: {penalties: [0.1]}
