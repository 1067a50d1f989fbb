"""Checks: the part of a rule that code can verify, and often repair, with no model."""

from knowledge.checks.check import Check, Part
from knowledge.checks.instructions import derive
from knowledge.checks.parse import CheckError, parse_checks
from knowledge.checks.situations import names_other_draft, situation
from knowledge.checks.withdrawals import lifts, permits

__all__ = [
    "Check",
    "CheckError",
    "Part",
    "derive",
    "lifts",
    "names_other_draft",
    "parse_checks",
    "permits",
    "situation",
]
