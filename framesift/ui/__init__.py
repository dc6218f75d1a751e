"""The page. The only code that knows gradio and spaces. It holds no selection logic.

Each folder imports only from those before it: resources, runtime, views, session, server.
"""

from .runtime import Runtime, default_runtime
from .server import launch

__all__ = ["Runtime", "default_runtime", "launch"]
