"""Data sets, metrics and the runner that compares samplers on them."""
