description: SINGE's esc_endoderm network from the SINGE paper
adapter: _published
params: {network: SINGE}
datasets: [esc_endoderm]
timed: false
