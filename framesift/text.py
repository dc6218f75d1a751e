"""Comparing names as people read them."""

import unicodedata


def caseless(name: str) -> str:
    """Return a key shared by names that differ only in letter case or in how accents are encoded.

    This is Unicode's canonical caseless match: "Café", "CAFÉ" and "cafe\\u0301" are one name.
    """
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).casefold())
