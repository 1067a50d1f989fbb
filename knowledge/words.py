"""Text as matching sees it: one case, one width, one Chinese script, and split into terms."""

import re
import unicodedata

from knowledge.chinese import HAN, folded

CJK = HAN + "\u3041-\u30fa\u30fc\uac00-\ud7af"
_RUN = re.compile(rf"([{CJK}]+)|([^\W_{CJK}]+)")
_VARIANTS = {"‘": "'", "妳": "你", "您": "你", "著": "着", "\r": "\n"}

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about after all also am an and any are as at be been before being both but by can could
        d did do does doing don for from had has have having he her here hers him his how i if in
        into is it its just ll m me might more most my no nor not of on or other our re s she should
        so some such t than that the their them then there these they this those to too us ve very
        was we were what when where which while who whom whose why will with would you your""",
    )
)


class _Folding(dict[int, str]):
    """A table for str.translate that fills itself as characters are met."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        plain = _VARIANTS.get(char) or unicodedata.normalize("NFKC", char)
        self[code] = folded(plain if len(plain) == 1 else char)
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Lower-case, half-width and Simplified, character by character, so offsets still hold."""
    return text.translate(_FOLDING)


def terms(text: str) -> list[str]:
    """Words, and overlapping pairs of characters where a script has no spaces."""
    found: list[str] = []
    for run, word in _RUN.findall(fold(text)):
        found += [word] if word else [run[i : i + 2] for i in range(max(len(run) - 1, 1))]
    return found
