"""Full-text search over messages and notes. The index is derived, and can always be refilled."""

from knowledge.search.index import Index
from knowledge.search.ranking import Row

__all__ = ["Index", "Row"]
