"""The conditions that an instruction states."""

from knowledge.checks.patterns import rx_words


def situation(words: str) -> tuple[str, str]:
    when, unless = (rx_words(rf"(?i:\b{key}) ([^,.]+)").search(words) for key in ("when", "unless"))
    return (when[1] if when else "", unless[1] if unless else "")
