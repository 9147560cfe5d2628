"""What a table of scores does and does not show. Edges are never resampled as if independent."""
