"""One adapter a method. They are loaded by path, never imported by name."""
