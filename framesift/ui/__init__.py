"""The page. The only code that knows gradio. It holds no selection logic."""

from .runtime import Runtime, default_runtime
from .server import launch

__all__ = ["Runtime", "default_runtime", "launch"]
