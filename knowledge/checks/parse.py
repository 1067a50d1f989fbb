"""Checks as they are written in a rule's front matter, by Heedful, a model or a person."""

import unicodedata
from collections.abc import Iterator

import msgspec

from knowledge.checks.check import PARTS, Check, Part, Value
from knowledge.checks.languages import LANGUAGE_NAMES
from knowledge.checks.patterns import rx
from knowledge.checks.prose import HELD
from knowledge.checks.vocabulary import KINDS
from knowledge.chinese import folded

LONGEST_TERM = 1000
LONGEST_LIST = 4000
_CHOICES = {
    "script": {
        "traditional": "traditional(?:_chinese)?|zh_(?:hant|tw)|[繁正]体(?:中文|字)?",
        "simplified": "simplified(?:_chinese)?|zh_(?:hans|cn)|简体(?:中文|字)?",
    },
    "case": {"lower": "lower(?:_?case)?|小写", "upper": "upper(?:_?case)?|大写"},
    "language": {code: f"{code}|{names}" for code, names in LANGUAGE_NAMES.items()},
}
_ALIASES = {
    "no_emojis": "no_emoji",
    "max_characters": "max_chars",
    "min_characters": "min_chars",
}
_QUOTED = r"""\"[^"]*+"|(?<!\w)'[^']*+'"""


class CheckError(ValueError):
    """A check that is not in the vocabulary, or has the wrong kind of value."""


def parse_checks(raw: object) -> tuple[Check, ...]:
    """Read a list such as `[no_emoji, {max_chars: 20, of: title}]`, one item, or a string."""
    try:
        return tuple(dict.fromkeys(_checks(raw)))
    except RecursionError as error:
        raise CheckError("the checks are nested too deeply") from error


def _checks(raw: object) -> Iterator[Check]:
    if isinstance(raw, list | tuple):
        for item in raw:
            yield from _checks(item)
    elif isinstance(raw, dict):
        yield from _from_mapping(raw)
    elif isinstance(raw, str):
        yield from _checks(_from_string(raw.strip()))
    elif raw is not None:
        raise CheckError(f"{raw!r} is not a check")


def _from_string(text: str) -> object:
    if len(text) > LONGEST_LIST:
        raise CheckError(f"the checks are longer than {LONGEST_LIST} characters")
    if text.startswith(("[", "{", '"')):
        return _from_brackets(text)
    items: list[dict[str, object]] = []
    for item in rx(rf"(?:{_QUOTED}|[^,，、;；\n])+").findall(text):
        name, *value = rx("[:：=]").split(item, maxsplit=1)
        given = _unquoted(value[0].strip()) if value else True
        if _key(name) == "of" and items:
            items[-1]["of"] = given
        elif item.strip():
            items.append({name: given})
    return items


def _from_brackets(text: str) -> object:
    import yaml

    try:
        return msgspec.json.decode(text)
    except ValueError:
        try:
            return yaml.load(text, yaml.BaseLoader)
        except (yaml.YAMLError, ValueError, OverflowError) as error:
            raise CheckError(f"{text!r} has unbalanced brackets or quotes") from error


def _unquoted(value: str) -> str:
    return value[1:-1] if rx(f"{_QUOTED}|“.*”|「.*」").fullmatch(value) else value


def _from_mapping(item: dict[object, object]) -> Iterator[Check]:
    fields = {_key(name): value for name, value in item.items()}
    target = _target(fields.pop("of"), item) if "of" in fields else None
    if not fields:
        raise CheckError(f"{item!r} names no check")
    for key, given in fields.items():
        name = _ALIASES.get(key, key)
        if name not in KINDS:
            raise CheckError(f"unknown check {key!r}")
        for value in _values(name, given):
            yield Check(name, value, target)


def _target(given: object, item: object) -> Part:
    for part in PARTS:
        if _key(given).removesuffix("s") == part:
            return part
    raise CheckError(f"{item!r}: 'of' must be conversation, draft or title")


def _values(name: str, given: object) -> list[Value]:
    match KINDS[name].takes:
        case "nothing":
            if _key(given) in ("false", "no", "off"):
                return []
            if _key(given) in ("true", "yes", "on", "none", ""):
                return [None]
            wanted = "no value"
        case "number":
            if rx("[0-9]{1,7}").fullmatch(_plain(given)) and (number := int(_plain(given))):
                return [number]
            wanted = "a whole number above zero"
        case "term":
            listed = given if isinstance(given, list | tuple) else [given]
            if listed and all(map(_is_term, listed)):
                return [str(term).strip() for term in listed]
            wanted = f"a word or phrase of up to {LONGEST_TERM} characters"
        case "pair":
            if pairs := _pairs(given):
                return pairs
            wanted = "two different terms, as in [old, new]"
        case choice:
            for value, spellings in _CHOICES[choice].items():
                if rx(spellings).fullmatch(folded(_key(given))):
                    return [value]
            wanted = "one of " + ", ".join(_CHOICES[choice])
    raise CheckError(f"{name} takes {wanted}" + ("" if given is True else f", not {given!r}"))


def _pairs(given: object) -> list[Value]:
    if isinstance(given, str):
        given = rx("->|=>|→").split(given)
    pairs: list[Value] = []
    for pair in given.items() if isinstance(given, dict) else [given]:
        if not (isinstance(pair, list | tuple) and len(pair) == 2 and all(map(_is_term, pair))):
            return []
        old, new = (str(term).strip() for term in pair)
        if old == new:
            return []
        pairs.append((old, new))
    return pairs


def _is_term(given: object) -> bool:
    text = str(given).strip()
    return type(given) in (str, int, float) and 0 < len(text) <= LONGEST_TERM and HELD not in text


def _plain(given: object) -> str:
    return unicodedata.normalize("NFKC", str(given)).strip()


def _key(given: object) -> str:
    return rx(r"[\s_-]+").sub("_", _plain(given).lower())
