"""Long trials of the whole product. Run each by hand, as `python -m tests.system.NAME`."""
