"""The app manifest that a person pastes into Slack."""

import json
from importlib.resources import files
from typing import Any


def manifest(public_url: str = "") -> str:
    """For Socket Mode, or for signed HTTP when Heedful's public address is given."""
    app = _packaged()
    if public_url:
        address, settings = f"{public_url.rstrip('/')}/slack", app["settings"]
        settings["socket_mode_enabled"] = False
        settings["event_subscriptions"]["request_url"] = address
        settings["interactivity"]["request_url"] = address
        app["features"]["slash_commands"][0]["url"] = address
    return json.dumps(app, indent=2)


def scopes() -> set[str]:
    return set(_packaged()["oauth_config"]["scopes"]["bot"])


def _packaged() -> Any:
    return json.loads((files("adapters.slack") / "manifest.json").read_bytes())
