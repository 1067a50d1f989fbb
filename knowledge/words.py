"""Text as matching sees it: one case, one width, one Chinese script, and split into terms."""

import re
import unicodedata
from functools import lru_cache

from Stemmer import Stemmer

from knowledge.chinese import HAN, folded

CJK = HAN + "\u3041-\u30fa\u30fc\uac00-\ud7af"
_UNSPACED = CJK + "\u0e01-\u0e4e"  # Thai has no spaces either.
_RUN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0963])+)")
_ACCENT = re.compile("[\u0300-\u036f]")
_VARIANTS = {"‘": "'", "妳": "你", "您": "你", "著": "着", "\r": "\n"}

# Forms that a stemmer, which only strips endings, cannot join.
_IRREGULAR = {
    form: forms[0]
    for forms in map(
        str.split,
        re.findall(
            r"[^,]+",
            """become became, begin began begun, break broke broken, bring brought, build built,
            buy bought, catch caught, child children, choose chose chosen, come came, draw drew
            drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed,
            feel felt, fight fought, find found, fly flew flown, foot feet, forget forgot forgotten,
            get got gotten, give gave given, go went gone goes, grow grew grown, hear heard, hold
            held, keep kept, know knew known, lead led, learn learnt, lend lent, lose lost, make
            made, man men, mean meant, meet met, pay paid, person people, ride rode ridden, run ran,
            say said, see saw seen, sell sold, send sent, shoot shot, sing sang sung, sit sat, sleep
            slept, speak spoke spoken, spend spent, steal stole stolen, swim swam, take took taken,
            teach taught, tell told, think thought, throw threw thrown, tooth teeth, understand
            understood, wake woke, wear wore worn, win won, woman women, write wrote written""",
        ),
    )
    for form in forms[1:]
}
_STEMMER = Stemmer("english", 0)

_ENGLISH = """a about after all also am an and any are as at be been before being both but by can
    could d did didn do does doesn doing don during for from had has have having he her here hers
    him his how i if in into is isn it its just ll m me might more most my no nor not of on or other
    our re s she should so some such t than that the their them then there these they this those to
    too us ve very was we were what when where which while who whom whose why will with would you
    your"""
_CHINESE = """什么 怎么样 怎么 怎样 如何 哪些 哪个 哪里 哪儿 多少 为什么 是否 曾经 记得 来着 请问
    我们 你们 他们 这个 那个 一个 一些 一下 这些 那些 可以 知道 提到
    我 你 (?<![吉其])他 她 它 吗 呢 (?<![酒网])吧 啊 呀 哪 谁 啥"""
_FUNCTION_WORDS = re.compile(
    rf"(?<![^\W{CJK}])(?:{'|'.join(_ENGLISH.split())})(?![^\W{CJK}])|{'|'.join(_CHINESE.split())}"
)
# These also occur inside words (目的, 現在), so only the lone character is dropped.
_FUNCTION_CHARACTERS = frozenset(
    "的了是在有和与跟也都就还又很这那个些一不没过着给把被对到要会能说么"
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
    """Stems of words; where a script has no spaces, each character and each adjoining pair."""
    found: list[str] = []
    for run, word in _RUN.findall(_plain(text)):
        found += [_stem(word)] if word else [*run, *map(str.__add__, run, run[1:], strict=False)]
    return found


def keywords(text: str) -> list[str]:
    """The distinct terms that carry meaning, in order."""
    meant = _FUNCTION_WORDS.sub(" ", _plain(text))
    return [term for term in dict.fromkeys(terms(meant)) if term not in _FUNCTION_CHARACTERS]


def is_character(term: str) -> bool:
    """A lone Chinese character says less than a word does."""
    return len(term) == 1 and not term.isascii()


def _plain(text: str) -> str:
    return fold(unicodedata.normalize("NFC", text))


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    if not word.isascii():
        word = _ACCENT.sub("", unicodedata.normalize("NFD", word))
    return str(_STEMMER.stemWord(_IRREGULAR.get(word, word)))
