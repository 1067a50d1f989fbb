"""Lists of wordings as patterns."""

import re
from functools import cached_property


class Phrases:
    """Alternatives, one or more a line. Compiled at first use, which keeps start-up quick."""

    def __init__(self, lines: str) -> None:
        self._source = "|".join(line.strip() for line in lines.strip().splitlines())

    def __str__(self) -> str:
        return f"(?:{self._source})"

    @cached_property
    def regex(self) -> re.Pattern[str]:
        # With ASCII, \b also falls between a Latin word and a Chinese character.
        return re.compile(self._source, re.ASCII)


QUOTED = Phrases(r"""
    ```[\s\S]*?(?:```|$)|`[^`\n]+`|"[^"]*"|“[^“”]*”|「[^「」]*」|『[^『』]*』|《[^《》]*》
    (?<![a-z0-9])'[^'\n]+(?:'[a-z][^'\n]*)?'(?![a-z])|(?<![^\n])>[^\n]*|https?://[!-~]+
""")
