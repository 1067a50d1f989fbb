"""Finding words and punctuation in a text, whatever their letter case or Chinese script."""

import re
from collections.abc import Iterator

from knowledge.checks.layout import FULL_WIDTH
from knowledge.checks.patterns import rx
from knowledge.chinese import folded, has_han, script_of, to_simplified, to_traditional

_LATIN = "a-z0-9à-öø-ÿ"
# A banned mark is banned in both widths, but not inside 1,000 or 9:30.
_MARKS = {
    ",": r"(?<!\d),|,(?!\d)|，",
    "!": r"(?:!(?![=\[])|！)++",
    "?": r"[?？]",
    ";": r"[;；]",
    ":": r"(?<!\d):|:(?!\d)|：",
    "—": r"[—―]++|(?<=\w )(?:–|--)(?= )",
    "#": r"(?<![A-Za-z0-9&#])[#＃](?![0-9A-Fa-f]{6}\b)[^\W\d]",  # A hashtag: not C#, #1 or #ff0000.
    "~": r"[~～]++(?! ?\d)",
    "…": r"…++|\.{3,}+",
}
_SAME_MARK = {"——": "—", "……": "…", "...": "…", "～": "~"} | {v: k for k, v in FULL_WIDTH.items()}
# What can stand in for a banned mark, in English and in Chinese.
_STAND_INS = {"!": (".", "。"), "—": (",", "，"), ";": (",", "，")}
_DECORATION = " \t\r\n*_#"


def is_absent(words: str, term: str) -> bool:
    if mark := _MARKS.get(canonical(term)):
        return not rx(mark).search(words)
    return not any(find(words, term))


def is_present(text: str, term: str) -> bool:
    """An ending may follow a required word: "refunds" mentions "refund"."""
    return bool(rx(_pattern(term, whole=False)).search(_fold_for(text, term)))


def starts_with(text: str, term: str) -> bool:
    opening = text.lstrip("".join(set(_DECORATION) - set(term[0])))[: len(term) * 2 + 8]
    return bool(rx(_pattern(term)).match(_fold_for(opening, term)))


def ends_with(text: str, term: str) -> bool:
    """Closing marks and a last full stop do not count, unless the term itself ends in one."""
    ignored = _DECORATION + '"”」' + (".。!！" if term[-1].isalnum() else "")
    ending = text.rstrip("".join(set(ignored) - set(term[-1])))[-len(term) * 2 - 8 :]
    return bool(rx(rf"(?:{_pattern(term)})\Z").search(_fold_for(ending, term)))


def has_stand_in(term: str) -> bool:
    return canonical(term) in _STAND_INS


def without_mark(words: str, term: str) -> str:
    """Swap a banned mark for a plainer one, where there is one."""
    mark = canonical(term)
    if mark not in _STAND_INS:
        return words

    def stand_in(found: re.Match[str]) -> str:
        start, end = found.span()
        before, after = words[start - 1 : start], words[end : end + 1]
        if before in "\n.,?。，？" or after in ("?", "？", ".", "。"):
            return found["gap"] if before.strip() else ""
        if has_han(words[max(start - 3, 0) : end + 1]) or found["mark"][0] in "！；":
            return _STAND_INS[mark][1]
        if mark == "—" and before.isdigit() and after.isdigit():
            return "-"
        return _STAND_INS[mark][0] + (found["gap"] or (" " if after.isalnum() else ""))

    return rx(f"(?<! ) *+(?P<mark>{_MARKS[mark]})(?P<gap> *+)").sub(stand_in, words)


def replaced(words: str, old: str, new: str) -> str:
    pieces, end = [], 0
    found = list(find(words, old))
    if found and has_han(new) and folded(old) != folded(new) and (script := script_of(words)):
        new = to_traditional(new) if script == "zh-Hant" else to_simplified(new)
    # Where the new term contains the old, as "Acme Ltd" does "Acme", it is right already.
    right = {i for done in find(words, new) for i in range(*done.span())} if found else set()
    respelled = folded(old) == folded(new)
    for match in found:
        start, stop = match.span()
        if respelled or not right.issuperset(range(start, stop)):
            capital = words[start].isupper() and old[0].islower() and new.islower()
            pieces += [words[end:start], new[0].upper() + new[1:] if capital else new]
            end = stop
    return "".join(pieces) + words[end:]


def find(text: str, term: str) -> Iterator[re.Match[str]]:
    return rx(_pattern(term)).finditer(_fold_for(text, term))


def canonical(term: str) -> str:
    """The same for terms that a check does not tell apart."""
    return _SAME_MARK.get(term) or folded(term)


def _pattern(term: str, whole: bool = True) -> str:
    term = folded(term)
    first, *rest = map(re.escape, term.split())
    # The boundary is tested after the first word, so that the search can skip ahead to it.
    before = f"(?<![{_LATIN}]{first})" if rx(f"[{_LATIN}]").match(term) else ""
    after = f"(?![{_LATIN}])" if whole and rx(f"[{_LATIN}]").match(term[-1]) else ""
    return r"\s+".join([first + before, *rest]) + after


def _fold_for(text: str, term: str) -> str:
    if has_han(term):
        return folded(text)
    return text.replace("İ", "I").lower().replace("’", "'")  # İ alone grows when lowered.
