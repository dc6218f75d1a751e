"""Sift: a pick goes to what no other pick shows."""

from .sampler import Sift

__all__ = ["Sift"]
