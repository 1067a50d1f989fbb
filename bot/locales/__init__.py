"""Heedful's own words. The key "area.name" is the table [name] in area.toml."""

import os
import re
import tomllib
from functools import cache
from importlib.resources import files

LANGUAGES = ("en", "zh-Hant", "zh-Hans")
_MARKUP = re.compile(r"[\\`*\[\]<>~|$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#+-]", re.MULTILINE)


class Markdown(str):
    """Text that is Markdown already, so that `say` leaves it as it is."""


def say(language: str, key: str, /, **values: object) -> Markdown:
    """A message in Markdown, in which the values stay text."""
    escaped = {name: literal(value) for name, value in values.items()}
    return Markdown(plain(language, key, **escaped))


def plain(language: str, key: str, /, **values: object) -> str:
    """A text for a place without Markdown, such as a button or a terminal question."""
    area, name = key.split(".")
    texts = _area(area)[name]
    form = f"{language}-one" if values.get("count") in (1, "1") else language
    return texts.get(form, texts[language]).format_map({"slash": "/", **values})


def literal(value: object) -> Markdown:
    return value if isinstance(value, Markdown) else Markdown(_MARKUP.sub(r"\\\g<0>", str(value)))


def system_locale() -> str:
    return next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")


def from_locale(locale: str) -> str:
    """The nearest language to a tag such as "zh-TW" or "zh_CN.UTF-8"."""
    tag = locale.lower()
    if not tag.startswith("zh"):
        return "en"
    return "zh-Hant" if re.search("hant|tw|hk|mo", tag) else "zh-Hans"


@cache
def _area(area: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__name__) / f"{area}.toml").read_text(encoding="utf-8"))
