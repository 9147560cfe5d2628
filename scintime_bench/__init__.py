"""Benchmark single-cell gene regulatory network inference."""
