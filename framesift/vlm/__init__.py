"""Ask a vision-language model about picked frames. Torch is imported when a model is loaded."""

from .asking import CAPTION_PROMPTS, ask, caption
from .catalog import default_model_name, load_model
from .interface import MAX_NEW_TOKENS, Answer, Model, Progress, Request

__all__ = [
    "CAPTION_PROMPTS",
    "MAX_NEW_TOKENS",
    "Answer",
    "Model",
    "Progress",
    "Request",
    "ask",
    "caption",
    "default_model_name",
    "load_model",
]
