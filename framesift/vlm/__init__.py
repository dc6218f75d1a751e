"""Ask a vision-language model about picked frames. Torch is imported when a model is loaded."""

from .asking import CAPTION_PROMPTS, ask, caption
from .catalog import default_model_name, load_model
from .interface import MAX_NEW_TOKENS, Answer, Model, Progress, Request, ScoringModel

__all__ = [
    "CAPTION_PROMPTS",
    "MAX_NEW_TOKENS",
    "Answer",
    "Model",
    "Progress",
    "Request",
    "ScoringModel",
    "ask",
    "caption",
    "default_model_name",
    "load_model",
]
