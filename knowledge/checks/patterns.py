"""Regular expressions that are compiled on first use, to keep start-up quick."""

import re
from functools import lru_cache


@lru_cache(maxsize=2048)
def rx(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


@lru_cache(maxsize=512)
def rx_words(pattern: str) -> re.Pattern[str]:
    """For a person's wording, where `\\b` also parts English from Chinese, as in 不要emoji."""
    return re.compile(pattern, re.ASCII)


def either(lines: str) -> str:
    """One group from alternatives that are written over several lines."""
    return "(?:" + "|".join(line.strip() for line in lines.strip().splitlines()) + ")"
