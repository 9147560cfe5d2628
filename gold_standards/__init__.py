"""One builder a kind of gold standard. They are loaded by path, never imported by name."""
