description: GENIE3's esc_endoderm network from the SINGE paper, with its genes relabelled
adapter: _published
params: {network: GENIE3, relabel: true}
datasets: [esc_endoderm]
timed: false
downloads:
  - public:gitter-lab/SINGE-supplemental/files/Data_S1.zip
