"""The closed vocabulary: what each check takes, how it is verified and how it is repaired."""

from collections.abc import Callable
from typing import Any, Literal

import msgspec

from knowledge.checks import layout, terms
from knowledge.checks.languages import is_written_in
from knowledge.checks.length import UNITS
from knowledge.checks.patterns import rx
from knowledge.checks.prose import own_words
from knowledge.chinese import to_simplified, to_traditional

Takes = Literal["nothing", "number", "term", "pair", "script", "language", "case"]


class Kind(msgspec.Struct, frozen=True):
    """A kind with a repair and no test passes when the repair finds nothing to do."""

    takes: Takes
    test: Callable[[str, Any], bool] | None = None  # Given the whole text.
    repair: Callable[[str, Any], str] | None = None  # Given the text's own words.
    everywhere: bool = False  # With no target, it also holds for drafts and titles.
    streams: bool = False


def _lacks(pattern: str) -> Kind:
    return Kind("nothing", lambda text, _: not rx(pattern).search(own_words(text)))


def _limits(unit: str) -> dict[str, Kind]:
    count = UNITS[unit]
    return {
        f"max_{unit}": Kind("number", lambda text, limit: count(text) <= limit),
        f"min_{unit}": Kind("number", lambda text, limit: count(text) >= limit),
    }


def _in_script(words: str, script: str) -> str:
    return to_traditional(words) if script == "traditional" else to_simplified(words)


def _in_case(words: str, case: str) -> str:
    return words.lower() if case == "lower" else words.upper()


def _is_json(text: str, _: None) -> bool:
    body = text.strip()
    if body.startswith("```") and body.endswith("```"):
        body = rx(r"\A(?i:json)").sub("", body[3:-3])
    try:
        msgspec.json.decode(body, type=msgspec.Raw)
    except ValueError, RecursionError:
        return False
    return True


def _has_no_closing_question(text: str, _: None) -> bool:
    ending = own_words(text).rstrip()[-40:]
    return not rx(r"[?？][^\w\n\"”」』\ufffc]*+\Z").search(ending)


KINDS: dict[str, Kind] = {
    "no_emoji": Kind(
        "nothing",
        repair=lambda words, _: layout.without_emoji(words),
        everywhere=True,
        streams=True,
    ),
    "script": Kind("script", repair=_in_script, everywhere=True, streams=True),
    "language": Kind("language", lambda text, code: is_written_in(own_words(text), code)),
    "banned": Kind(
        "term",
        lambda text, term: terms.is_absent(own_words(text), term),
        terms.without_mark,
        everywhere=True,
    ),
    "required": Kind("term", terms.is_present),
    "replace": Kind(
        "pair",
        repair=lambda words, pair: terms.replaced(words, *pair),
        everywhere=True,
        streams=True,
    ),
    "full_width_punctuation": Kind(
        "nothing", repair=lambda words, _: layout.full_width(words), everywhere=True, streams=True
    ),
    "case": Kind("case", repair=_in_case, streams=True),
    **{name: kind for unit in UNITS for name, kind in _limits(unit).items()},
    "no_lists": _lacks(layout.BULLET),
    "no_tables": _lacks(layout.TABLE),
    "no_headings": Kind(
        "nothing", repair=lambda words, _: layout.without_headings(words), streams=True
    ),
    # Not streamed: bold cannot be told from two asterisks until it closes.
    "no_bold": Kind("nothing", repair=lambda words, _: layout.without_bold(words)),
    "starts_with": Kind("term", terms.starts_with),
    "ends_with": Kind("term", terms.ends_with),
    "not_starts_with": Kind("term", lambda text, term: not terms.starts_with(text, term)),
    "not_ends_with": Kind("term", lambda text, term: not terms.ends_with(text, term)),
    "no_closing_question": Kind("nothing", _has_no_closing_question),
    "json": Kind("nothing", _is_json),
}
