description: SCODE's esc_endoderm network from the SINGE paper
adapter: _published
params: {network: SCODE}
datasets: [esc_endoderm]
timed: false
downloads:
  - public:gitter-lab/SINGE-supplemental/files/Data_S1.zip
