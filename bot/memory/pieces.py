"""Finds the draft behind a published piece, and the rules that it was written under."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from bot import replies
from bot.learning.evidence import bare, support
from bot.outside import Result
from bot.records import Turn
from bot.scene import Scene

LOOKED_AT, RECENT = 500, 20  # Turns with drafts; and drafts that a description may mean.
_OPENING = 20  # Letters. A shorter name must be a draft's whole title or first line.


class Draft(Struct):
    turn: Turn
    number: int  # One reply may hold several.
    title: str
    text: str

    @property
    def name(self) -> str:
        return self.title or self.text.strip().partition("\n")[0][:60]


class Drafts:
    """A space's drafts, the newest first."""

    def __init__(self, scene: Scene) -> None:
        clause = "space = ? AND instr(reply, '<draft') AND NOT rejected ORDER BY id DESC LIMIT ?"
        turns = scene.core.db.turns.where(clause, scene.space, LOOKED_AT)
        self._scene, self._all = scene, [draft for turn in turns for draft in _drafts_in(turn)]
        self._by_opening = defaultdict[str, list[tuple[str, Draft]]](list)
        for draft in self._all:
            forms = (draft.name, draft.text, draft.title + draft.text)
            for form in {bare(form[:200]) for form in forms} - {""}:
                self._by_opening[form[:_OPENING]].append((form, draft))

    def named(self, result: Result) -> Draft | None:
        """By its title or text, which an export may cut short. None written after it went out."""
        name = bare(result.piece[:200])
        found = [
            (form == name, draft)
            for form, draft in self._by_opening.get(name[:_OPENING], ())
            if (form.startswith(name) or (name.startswith(form) and form != bare(draft.title)))
            and not (result.day and self._scene.local(draft.turn.at).date() > result.day)
        ]
        return max(found, key=lambda pair: pair[0])[1] if found else None

    def meant(self, result: Result) -> Draft | None:
        """In chat, "that post" is the one that they quote, or else the chat's latest."""
        scene, quoted = self._scene, self._scene.quoted_turn()
        pointed = [draft for draft in self._all if quoted and draft.turn.id == quoted.id]
        if len(pointed) == 1:
            return pointed[0]
        if bare(result.piece):
            return self.named(result) or _described(result.piece, pointed or self._all[:RECENT])
        here = pointed or [draft for draft in self._all if draft.turn.chat == scene.chat.key]
        latest = [draft for draft in here if draft.turn is here[0].turn]
        return latest[0] if len(latest) == 1 else None


def rules_of(scene: Scene, draft: Draft) -> tuple[str, ...]:
    """What was loaded for it, less the rules that did not apply or were not kept."""
    record = draft.turn.record
    loaded: list[str] = scene.core.db.mark(record.loaded, [])
    unused = ("waived", "elsewhere", "missed")
    return tuple(ref for ref in loaded if record.gate.get(ref) not in unused)


def _drafts_in(turn: Turn) -> Iterator[Draft]:
    title = ""
    for number, piece in enumerate(replies.parse(turn.reply)):
        if piece.part == "draft":
            yield Draft(turn, number, title, piece.text)
        title = piece.text if piece.part == "title" else ""


def _described(words: str, drafts: list[Draft]) -> Draft | None:
    def fit(draft: Draft) -> tuple[float, float]:
        own = f"{draft.title} {draft.text[:100]}"
        return support(words, f"{draft.turn.words[:200]} {own}"), support(words, own)

    best = max(drafts, key=fit, default=None)
    return best if best and fit(best)[0] >= 0.75 else None
