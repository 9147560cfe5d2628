description: Jump3's esc_endoderm network from the SINGE paper
adapter: _published
params: {network: Jump3}
datasets: [esc_endoderm]
timed: false
