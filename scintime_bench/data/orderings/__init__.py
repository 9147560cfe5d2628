"""Ways to order cells, and the parts that they share. `data.pseudotime` lists them."""
