"""The version of framesift. pyproject.toml reads it here, as a Space runs it uninstalled."""

VERSION = "0.2.0"
