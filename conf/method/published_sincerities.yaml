description: SINCERITIES's esc_endoderm network from the SINGE paper
adapter: _published
params: {network: SINCERITIES}
datasets: [esc_endoderm]
timed: false
