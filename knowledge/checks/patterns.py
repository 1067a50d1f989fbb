"""Regular expressions that are compiled on first use, to keep start-up quick."""

import re
from functools import lru_cache


@lru_cache(maxsize=2048)
def rx(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


def rx_words(pattern: str) -> re.Pattern[str]:
    """For a person's wording, where `\\b` also parts English from Chinese, as in 不要emoji."""
    return rx(f"(?a){pattern}")
