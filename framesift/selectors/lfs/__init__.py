"""LFS, the learned frame selector: its sampler, its scoring network and its checkpoint's format."""

from .sampler import LFS

__all__ = ["LFS"]
