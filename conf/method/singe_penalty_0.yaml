description: SINGE at the single penalty 0
adapter: singe
params: {penalties: [0]}
