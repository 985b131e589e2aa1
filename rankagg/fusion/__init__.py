"""Merging search results: one query with `fuse`, and many with `rankagg.fuse_runs`."""

from rankagg.fusion.live import Contribution, Fused, fuse

__all__ = ["Contribution", "Fused", "fuse"]
