"""Telegram's and Slack's JSON exports."""

import html
import json
import re
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from knowledge.files import Unreadable
from knowledge.importing.found import Finds
from knowledge.importing.sources import Source

_SPOKEN = (None, "file_share", "thread_broadcast", "me_message")
_SLACK_MARKUP = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")
_SLACK_LISTS = ("users", "channels", "groups", "dms", "mpims", "integration_logs")
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError, OSError)


class Slack:
    """Finds people's names in the users.json above a channel's folder."""

    def __init__(self, files: dict[PurePosixPath, Source]) -> None:
        self._files, self.names = files, cache(self._names)

    def _names(self, folder: PurePosixPath) -> dict[str, str]:
        try:
            users = _load(self._files[folder / "users.json"])
            return {user["id"]: _name(user) or _name(user["profile"]) for user in users}
        except (Unreadable, *_MALFORMED):  # The messages are still worth having, with ids.
            return {}


def read(finds: Finds, source: Source, slack: Slack) -> None:
    data, left = _load(source), Counter[str]()
    if isinstance(data, dict) and (chats := _telegram_chats(data)):
        for chat in chats:
            left += Counter(_tried(_telegram, finds, chat, m) for m in chat["messages"])
    elif isinstance(data, list) and re.fullmatch(r"\d{4}-\d\d-\d\d", source.name.stem):
        folder = source.name.parent
        channel = {"name": folder.name or "Slack", "people": slack.names(folder.parent)}
        left += Counter(_tried(_slack, finds, channel, message) for message in data)
    else:
        raise Unreadable("listing" if source.name.stem in _SLACK_LISTS else "format")
    for reason in sorted(filter(None, left)):
        finds.skip(reason, left[reason])


def _load(source: Source) -> Any:
    try:
        return json.loads(source.read())
    except UnicodeDecodeError:
        raise Unreadable("encoding") from None
    except (ValueError, RecursionError) as error:
        raise Unreadable("json", getattr(error, "lineno", 1)) from None


def _tried(take: Callable[[Finds, Any, Any], str], finds: Finds, chat: Any, message: Any) -> str:
    """The reason for leaving a message out, if there is one."""
    try:
        return take(finds, chat, message)
    except _MALFORMED:
        return "malformed"


def _telegram_chats(data: dict[str, Any]) -> list[dict[str, Any]]:
    lists = (data.get(key) for key in ("chats", "left_chats"))
    groups = [each.get("list") for each in lists if isinstance(each, dict)]
    chats = [data, *(chat for group in groups if isinstance(group, list) for chat in group)]
    return [c for c in chats if isinstance(c, dict) and isinstance(c.get("messages"), list)]


def _telegram(finds: Finds, chat: Any, message: Any) -> str:
    parts = message.get("text", "")
    text = parts if isinstance(parts, str) else "".join(map(_telegram_part, parts))
    if message.get("type") == "service" or not text.strip():
        return "no_text"
    stamp = message.get("date_unixtime") or datetime.fromisoformat(message["date"]).timestamp()
    name, speaker = str(chat.get("name") or "Telegram"), str(message.get("from") or "?")
    mark = ("telegram", chat.get("id", name), stamp, message.get("id", text))
    finds.said(name, mark, _time(stamp), speaker, text)
    return ""


def _telegram_part(part: Any) -> str:
    if isinstance(part, str):
        return part
    return f"{part['text']} ({part['href']})" if "href" in part else str(part["text"])


def _slack(finds: Finds, channel: Any, message: Any) -> str:
    people = channel["people"]
    text = html.unescape(_SLACK_MARKUP.sub(lambda m: _plain(m, people), message.get("text") or ""))
    user = message.get("user")
    if message.get("subtype") not in _SPOKEN or not user or not text.strip():
        return "no_text"
    speaker = str(people.get(user) or _name(message.get("user_profile") or {}) or user)
    finds.said(channel["name"], ("slack", user, message["ts"]), _time(message["ts"]), speaker, text)
    return ""


def _plain(markup: re.Match[str], people: dict[str, str]) -> str:
    sign, target, label = markup.groups()
    if sign:
        return f"{sign.replace('!', '@')}{people.get(target) or label or target}"
    return f"{label} ({target})" if label and label not in target else target


def _name(person: dict[str, str]) -> str:
    return person.get("real_name") or person.get("name") or person.get("display_name") or ""


def _time(stamp: str | float) -> float:
    """Raises for a number that is no moment in time."""
    return datetime.fromtimestamp(float(stamp), UTC).timestamp()
