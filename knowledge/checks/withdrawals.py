"""Whether a person's words withdraw a check for good."""

# ruff: noqa: E501 (a pattern reads best on one line)

from knowledge.checks.check import Check
from knowledge.checks.instructions import CLAUSE_END, SENTENCE, compiled
from knowledge.checks.patterns import either, rx_words
from knowledge.checks.requests import subject
from knowledge.checks.situations import without_conditions
from knowledge.checks.wording import LONGEST_WORDING, TARGETS, masked, targets_in, tidied

# What turns a demand into its withdrawal: "no need to reply in English".
_RELEASE = either(r"""
    \b(?:you )?(?:(?:do not|don'?t|no longer) (?:need|have) to|no need to|needn't|(?:can )?stop)\b
    \b(?:forget|drop|remove|cancel|delete|lift|scrap)(?: about)?(?: the| that| my)?(?: rule(?: about)?)?\b
    你?(?:不用|不必|不需要?|无需)再?|取消|删除|删掉|撤销|的?(?:规则|规定)
""")
_LASTING = r"\b(?:again|always|from now on|going forward)\b|[以之今]后|从现在|恢复"
_ONE_OFF = r"\b(?:this (?:time|once|one)|for now|here|today)\b|这[一]?[次篇则]|今天|暂时"


def lifts(words: str, check: Check) -> bool:
    """True for "emoji are fine again"; not for a one-off, a question or a narrower exception."""
    is_term = check.name in ("banned", "required")  # There can be hundreds: spare their patterns.
    if len(words) > LONGEST_WORDING or (is_term and not check.mentioned_in(words)):
        return False
    whole, terms = masked(words)
    text, when, unless = without_conditions(whole)
    if when or unless or rx_words(_ONE_OFF).search(text):
        return False
    sentences = rx_words(SENTENCE).findall(tidied(text))
    statements = [one for one in sentences if not rx_words(r"[?吗]$").search(one)]
    return any(
        _allows(clause, check, terms, sentence) or _releases(clause, check, terms)
        for sentence in statements
        if _is_as_wide(sentence, check)
        for clause in rx_words(CLAUSE_END).split(sentence)
    )


def permits(words: str, check: Check) -> bool:
    """Whether the words allow what the check forbids, even if only somewhere."""
    if len(words) > LONGEST_WORDING or not (
        isinstance(check.value, int) or check.mentioned_in(words)
    ):
        return False
    whole, terms = masked(words)
    return bool(rx_words(_permission(check, terms, "")).search(tidied(whole)))


def _is_as_wide(sentence: str, check: Check) -> bool:
    """False for "in posts, emoji are fine" when the check is about more than posts."""
    rest = rx_words(subject(check.name, check.value, [])).sub("", sentence)
    return all(
        part == check.target or not rx_words(TARGETS[part]).search(rest)
        for part in ("draft", "title")
    )


def _allows(clause: str, check: Check, terms: list[str], sentence: str) -> bool:
    rest, count = rx_words(_permission(check, terms, sentence)).subn("", clause)
    return bool(count) and targets_in(rest.replace("现在", "")) is not None


def _permission(check: Check, terms: list[str], sentence: str) -> str:
    thing = f"(?:{subject(check.name, check.value, terms)})"
    permission = either(rf"""
        \b(?:forget|drop|remove|cancel|delete|lift|scrap)(?: about)? (?:the|that|my) (?:rule about {thing}|(?:no[ -])?{thing} (?:rule|ban|limit))
        (?:取消|解除|删除|删掉)(?:不用|禁用)?{thing}的?(?:规则|规定|限制|禁令)
    """)
    if check.name.startswith("max_"):
        permission += rf"|\bno (?:more )?{thing} limit|\blong(?:er)? (?:answers|replies) are (?:fine|ok(?:ay)?)|不(?:用|再)?限制?{thing}了?|{thing}不(?:用|再)?限制?了?"
    elif check.name.startswith("no_") or check.name == "banned":
        use = r"(?:(?:use|using|add|include|say) ?|(?:继续|再)?(?:使用|[用加放说]))(?:the word )?"
        permission += "|" + either(rf"""
            (?:\b(?:you (?:can|may)|feel free to|you(?:'re| are) (?:allowed|free) to|it's (?:fine|ok(?:ay)?) to|i don't mind|bring back|go back to|start) |你?又?可以|允许|恢复)(?:now |also |start )?(?:{use})?{thing}了?
            {thing}(?: (?:is|are) (?:now )?(?:fine|ok(?:ay)?|allowed|welcome)\b|(?:现在)?(?:可以用?|没关系|没问题)了?)
        """)
        if rx_words(_LASTING).search(sentence):
            permission += f"|多?{use}{thing}"
    return permission


def _releases(clause: str, check: Check, terms: list[str]) -> bool:
    rest, count = rx_words(_RELEASE).subn("", clause)
    released = (
        compiled(tidied(rest.replace("keeping", "keep").rstrip("了")), terms) if count else []
    )
    return any((one.name, one.value) == (check.name, check.value) for one in released)
