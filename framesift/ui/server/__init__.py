"""The Gradio app, the API, and what a request must pass."""

from .app import launch

__all__ = ["launch"]
