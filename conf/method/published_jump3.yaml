description: Jump3's esc_endoderm network from the SINGE paper
adapter: _published
params: {network: Jump3}
datasets: [esc_endoderm]
timed: false
downloads:
  - public:gitter-lab/SINGE-supplemental/files/Data_S1.zip
