"""Find methods, run them apart, and store their networks."""
