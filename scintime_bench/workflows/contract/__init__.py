"""The contract of a method, checked on planted data."""
