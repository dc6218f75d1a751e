"""`python -m framesift`."""

import sys

from .cli import program

sys.exit(program())
