"""Slack, by Socket Mode or signed HTTP. The SDK loads with the platform, not with the manifest."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from adapters.slack.platform import SlackPlatform

__all__ = ["SlackPlatform"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(name)
    from adapters.slack.platform import SlackPlatform

    return SlackPlatform
