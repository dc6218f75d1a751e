"""Settings that an operator gives as FRAMESIFT_* variables."""

import os

from .errors import InputError


def int_setting(variable: str, default: int, *, minimum: int = 1) -> int:
    """Return a whole number from the environment.

    Args:
        variable: The setting's name.
        default: Its value when it is unset or empty.
        minimum: The least that it may be.

    Raises:
        InputError: It is set to anything else.
    """
    value = os.environ.get(variable) or str(default)
    if not value.isdecimal() or int(value) < minimum:
        raise InputError(f"{variable} must be a whole number of at least {minimum}, not {value!r}")
    return int(value)
