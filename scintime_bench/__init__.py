"""Benchmark single-cell gene regulatory network inference."""

import lazy_loader

# The names in __init__.pyi are imported on first use, so that each verb loads only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
