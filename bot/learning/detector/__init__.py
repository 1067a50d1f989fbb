"""Notice corrections by their wording alone. Precision comes first: the model catches the rest.

Patterns read folded text (lower case, half width, Simplified), in which quotations are masked.
"""

from bot.learning.detector.answers import is_approval, is_dismissal, is_reason
from bot.learning.detector.clauses import LONGEST_MESSAGE
from bot.learning.detector.detecting import detect, is_instruction
from bot.learning.detector.one_offs import is_one_off, without_one_off
from bot.learning.detector.roles import is_task
from bot.learning.detector.signal import Signal

__all__ = [
    "LONGEST_MESSAGE",
    "Signal",
    "detect",
    "is_approval",
    "is_dismissal",
    "is_instruction",
    "is_one_off",
    "is_reason",
    "is_task",
    "without_one_off",
]
