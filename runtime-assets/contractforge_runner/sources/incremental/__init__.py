"""Reading only the rows of a table that changed since the last run."""

from .reader import read, stopped

__all__ = ["read", "stopped"]
