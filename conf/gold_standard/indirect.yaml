description: Another gold standard (`of`), with every path of up to `depth` steps as an edge
builder: indirect
