"""LINE: a signed webhook in; one free reply, or a counted push, out."""

from adapters.line.platform import LinePlatform

__all__ = ["LinePlatform"]
