description: SINCERITIES as the SINGE paper ran it, with each cell its own time point; slow
adapter: sincerities
params: {n_bins: null, include_self: false}
