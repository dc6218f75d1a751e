"""Samplers side by side: the report, and what the page shares with it."""
