"""Telling Traditional from Simplified Chinese, and converting only what needs it."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal

Script = Literal["zh-Hant", "zh-Hans"]

HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
KANA = "\u3041-\u3096\u30a1-\u30fa"
_KANA = re.compile(f"[{KANA}]")
_SENTENCE = re.compile(r"[^\n。！？!?：:（）()|]+")
# OpenCC converts these, yet both scripts write them: 皇后, 公里, 茶几, 乾隆.
_SHARED = frozenset(
    "丑丰于云仆伙余佣准几凶划占台吁后咨咸夸尸岩岳干征斗晒朴杰檐污泄涌游筑肴范虱辟郁采里雇霉栖昵熏"
    "乾徵瞭藉夥吒捱"
)
# Words that are Simplified although each of their characters is shared.
_SIMPLIFIED_WORD = re.compile(
    "(?<=[以然最之今此前])后|后(?=[面果天悔])|(?<=[哪那這心家夜手])里|里(?=面)"
    "|(?<=[由至位用在])于|于(?=是)|几(?=[天年次乎十百])"
)
_NOT_WORDS = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]+`|(?:https?://|www\.)[!-~]+|(?<![!-~])[/@][!-~]+", re.DOTALL
)
_WORD = re.compile(r"[^\W\d_]+")
# Frequent in English and no word of its neighbours, which rules out "a", "in", "me" and "no".
ENGLISH_WORDS = frozenset(
    re.findall(
        r"\w+",
        """the and you your of to is are it this that what how why when where who which with for
        from not my we they he she can could would should please thanks thank have has had be been
        does did don about there if at but just give tell write make more hello stop use never
        always again now help need want good morning our any some too very reply answer keep""",
    )
)


def to_traditional(text: str) -> str:
    """Taiwan's characters. What is Traditional already, or Japanese, stays as it is."""
    return _convert(text, "zh-Hans", "s2tw")


def to_simplified(text: str) -> str:
    """Simplified characters. What is Simplified already, or Japanese, stays as it is."""
    return _convert(text, "zh-Hant", "tw2s")


def script_of(text: str) -> Script | None:
    """The script that most of the text's Chinese is in, or None when nothing tells them apart."""
    chinese = " ".join(run[0] for run in _chinese_runs(text))
    scripts = list(map(_script, chinese))
    simplified = scripts.count("zh-Hans") + len(_SIMPLIFIED_WORD.findall(chinese)) / 2
    lead = scripts.count("zh-Hant") - simplified
    return None if not lead else "zh-Hant" if lead > 0 else "zh-Hans"


def language_of(text: str) -> Literal["en", "zh", "zh-Hant", "zh-Hans"] | None:
    """Which of Heedful's languages a message is in; None for another, or too little to tell."""
    text = _NOT_WORDS.sub(" ", text)
    han = sum(len(_han().findall(run[0])) for run in _chinese_runs(text))
    words = _WORD.findall((text if text.isascii() else _han().sub(" ", text)).lower())
    english = sum(word in ENGLISH_WORDS for word in words)
    # Chinese borrows English nouns freely, so English grammar counts for more than its words.
    if han >= 2 and han > english * 2 + len(words) / 3:
        return script_of(text) or "zh"
    plain = sum(word.isascii() for word in words)
    if len(words) >= 2 and english * 8 >= len(words) and plain >= len(words) * 0.75:
        return "en"
    return None


def folded(text: str) -> str:
    """A form for matching, blind to script and letter case. Positions stay the same."""
    return text.lower() if text.isascii() else "".join(map(_fold, text))


def has_han(text: str) -> bool:
    return not text.isascii() and _han().search(text) is not None


@cache  # A class this wide takes milliseconds to compile, which every command would pay.
def _han() -> re.Pattern[str]:
    return re.compile(f"[{HAN}]")


@cache
def _run() -> re.Pattern[str]:
    return re.compile(f"[{HAN}{KANA}ー々]+")


def _convert(text: str, source: Script, config: str) -> str:
    if text.isascii() or not _is_marked(text, source):
        return text
    runs = list(_chinese_runs(text))
    chinese = " ".join(run[0] for run in runs)
    wholly = _scripts(chinese) == {source}
    pieces, end = [], 0
    for run in runs:
        if wholly or _is_marked(run[0], source):
            pieces += [text[end : run.start()], _convert_run(run[0], source, config, wholly)]
            end = run.end()
    return "".join(pieces) + text[end:]


def _convert_run(run: str, source: Script, config: str, wholly: bool) -> str:
    converted = _opencc(config)(run)
    if "臺" not in run:
        converted = converted.replace("臺", "台")  # The everyday form in Taiwan.
    if wholly or _scripts(run) == {source} or len(converted) != len(run):
        return converted
    # Amid the right script, a shared character is taken to be meant as it stands.
    words = {word.start() for word in _SIMPLIFIED_WORD.finditer(run) if source == "zh-Hans"}
    return "".join(
        new if _script(old) == source or index in words else old
        for index, (old, new) in enumerate(zip(run, converted, strict=True))
    )


def _is_marked(text: str, script: Script) -> bool:
    return script in _scripts(text) or (script == "zh-Hans" and bool(_SIMPLIFIED_WORD.search(text)))


def _chinese_runs(text: str) -> Iterator[re.Match[str]]:
    """Runs of Han characters, less the Japanese ones."""
    if text.isascii():
        return
    if not any(map(_only_japanese, set(text))):
        yield from _run().finditer(text)
        return
    for sentence in _SENTENCE.finditer(text):
        if not _is_japanese(sentence[0]):
            runs = _run().finditer(text, *sentence.span())
            yield from (run for run in runs if not _is_japanese(run[0]))


def _is_japanese(text: str) -> bool:
    # A sentence with 這 or 们 is Chinese, even if it cites a Japanese word.
    return any(map(_only_japanese, text)) and not any(map(_only_chinese, text))


@cache
def _only_japanese(char: str) -> bool:
    if _KANA.match(char):
        return True
    foreign = has_han(char) and not char.encode("gb2312", "ignore") + char.encode("big5", "ignore")
    return foreign and not _only_chinese(char) and _script(char) is None


@cache
def _only_chinese(char: str) -> bool:
    return char in "這們麼嗎" or (has_han(char) and not char.encode("cp932", "ignore"))


def _scripts(text: str) -> set[Script]:
    return {script for script in map(_script, set(text)) if script}


@cache
def _script(char: str) -> Script | None:
    if char in _SHARED or not has_han(char):
        return None
    if _opencc("t2s")(char) != char:
        return "zh-Hant"
    return "zh-Hans" if _opencc("s2t")(char) != char else None


@cache
def _fold(char: str) -> str:
    return (_opencc("t2s")(char) if has_han(char) else char.lower().replace("’", "'"))[0]


@cache
def _opencc(config: str) -> Callable[[str], str]:
    from opencc import OpenCC

    # Without the rare forms, which most fonts show as empty boxes.
    convert: Callable[[str], str] = OpenCC(config, include_tofu_risk_dictionaries=False).convert
    return convert
