description: SINGE at the single penalty 0.01
adapter: singe
params: {penalties: [0.01]}
