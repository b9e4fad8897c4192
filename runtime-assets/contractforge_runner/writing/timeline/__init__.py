"""`historical` with a sequence: the stored versions of a key and its new events, put in one order and cut anew."""

from .change import place_versions

__all__ = ["place_versions"]
