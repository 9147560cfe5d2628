"""Compare a network with a gold standard."""
