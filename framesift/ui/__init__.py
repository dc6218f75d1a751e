"""The page. The only code that knows gradio. It holds no selection logic."""

from .runtime import Runtime
from .server import launch

__all__ = ["Runtime", "launch"]
