"""Hydra config groups, shipped as `scintime_bench.conf`."""
