"""Recognises keys and passwords, so that they stay out of git, the log and the index."""

import re
from collections.abc import Iterable

HIDDEN = "[secret]"
_VALUE = r"(?=[^\s,]{0,64}\d)(?=[^\s,]{0,64}[A-Za-z])[\w!?~@#$%^&*+/=.-]{8,}"
_NAME = (
    r"password|passwd|pwd(?!\W{1,4}/)|secret|token|(?:api|secret|access)[ _-]?key"
    r"|密[碼码]|金鑰|密钥"
)
_IS = r"""["'*]{0,2} {0,3}(?:(?:is\b|was\b|是|[為为])[:：]?|[:=：])\*{0,2} {0,3}["'`「]?"""
_SHAPES = re.compile(
    "|".join(
        (
            r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]{0,20}KEY-----|\Z)",
            r"\b(?:sk|rk)[-_](?:ant|proj|live|test)[-_][\w-]{12,}",
            r"\b(?:sk-|hf_|gh[pousr]_|npm_)[A-Za-z0-9]{20,}",
            r"\b(?:github_pat_|glpat-|xox[abeprs]-|xapp-|AIza)[\w-]{15,}",
            r"(?<=hooks\.slack\.com/services/)T\w+/B\w+/\w{16,}",
            r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
            r"(?<!\d)\d{5,12}:[\w-]{30,}",
            r"\beyJ[\w-]{10,2000}\.[\w-]{10,}\.[\w-]{10,}",
            r"(?P<login>://[^\s/:@]{1,100}:)(?!\[secret\]@)[^\s/@]{1,200}(?=@)",
            rf"(?P<label>(?i:bearer +|authorization: basic |密[碼码] |(?:{_NAME}){_IS}))"
            rf"{_VALUE}(?![\w(\[.])",
        )
    ),
    re.ASCII,
)


def redact(text: str, known: Iterable[str] = ()) -> str:
    for secret in known:
        if len(secret) >= 8:  # Anything shorter is a placeholder, and occurs in ordinary words.
            text = text.replace(secret, HIDDEN)
    return _SHAPES.sub(lambda found: (found["label"] or found["login"] or "") + HIDDEN, text)
