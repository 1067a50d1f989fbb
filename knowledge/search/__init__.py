"""Full-text search over messages and notes. The index is derived, and can always be refilled."""

from knowledge.search.index import Index
from knowledge.search.scope import Row

__all__ = ["Index", "Row"]
