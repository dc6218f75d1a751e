"""Training LFS against a frozen captioner. `settings` and `examples` need no torch."""
