"""The numerics. Nothing here knows of files, configs or tracking."""
