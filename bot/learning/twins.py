"""Whether a new rule says again what an older one says, or the opposite."""

import re

from bot.learning.detector import is_instruction
from bot.learning.evidence import bare
from bot.learning.faithfulness import ENOUGH, reverses, share_said, substance
from knowledge.checks import derive, lifts
from knowledge.rules import Rule

_CLAUSE_END = re.compile(r"[,;，；。]|\. |\band\b|而且|[並并]且")


def can_stand_for(old: Rule, new: Rule, platform: str) -> bool:
    """The old rule holds wherever the new one would, and does not clash with it."""
    is_as_wide = old.governs(new.person, platform, new.topic) and old.conditional <= new.conditional
    return is_as_wide and not old.contradicts(new)


def restates(new: Rule, old: Rule) -> bool:
    if bare(new.text) == bare(old.text):
        return True
    if old.conditional and share_said(old.when or old.unless, new.worded) < ENOUGH:
        return False
    if new.checks:
        return set(new.checks) <= set(old.checks) and not _asks_more(new, old)
    is_same = substance(new.text) == substance(old.text) or _was_said_before(new, old)
    return is_same and not reverses(new.text, old.text, old.text)


def opposes(new: Rule, old: Rule) -> bool:
    if new.contradicts(old) or any(lifts(old.text, c) for c in new.checks if not old.checks):
        return True
    is_same_subject = not new.checks and _subject(new) == _subject(old)
    return is_same_subject and reverses(new.text, old.text, old.text)


def _subject(rule: Rule) -> list[str]:
    return [word for word in substance(rule.text) if word not in ("less", "fewer", "太")]


def _was_said_before(new: Rule, old: Rule) -> bool:
    """The same words taught both, however a model put them, and no Edit has replaced them."""
    if new.evidence == old.evidence:  # Two rules from one message.
        return False
    earlier = [substance(words) for words in _quotes(old)]
    return any(
        substance(words) in earlier and share_said(words, old.text) >= ENOUGH
        for words in _quotes(new)
    )


def _quotes(rule: Rule) -> list[str]:
    return [line.partition('"')[2].rpartition('"')[0] for line in rule.evidence]


def _asks_more(new: Rule, old: Rule) -> bool:
    """As "no emoji, and be polite" asks more than "no emoji", though its checks are the same."""
    return any(
        not derive(clause) and is_instruction(clause) and share_said(clause, old.text) < ENOUGH
        for clause in _CLAUSE_END.split(new.text)
    )
