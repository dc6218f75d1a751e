"""Settings that an operator gives as FRAMESIFT_* variables."""

import os

from .errors import InputError


def whole_setting(variable: str, default: int, *, minimum: int = 1) -> int:
    value = os.environ.get(variable) or str(default)
    if not value.isdecimal() or int(value) < minimum:
        raise InputError(f"{variable} must be a whole number of at least {minimum}, not {value!r}")
    return int(value)
