"""Tools that write. Each needs the person's own words, and code sends the receipt."""

from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from bot.asking import LONG_PASTE
from bot.learning.lessons import Lesson
from bot.learning.reflection import learn
from bot.memory import facts, feedback
from bot.memory.notes import Notebook, NoteType
from bot.memory.wording import asks_to_keep, graded
from bot.records import Decision
from bot.tools.kit import ASKED, DONE, Quote, Refusal, Tool, Use
from knowledge.bullets import Bullet
from knowledge.edits import Edit
from knowledge.notes import Note
from knowledge.rules import Rule


class Learn(Struct, Tool):
    """They said how you should answer or work from now on, taught you a procedure, or gave
    samples of their style. Not for a one-off request or a fact."""

    name: ClassVar[str] = "learn"
    quote: Quote

    async def run(self, use: Use) -> str:
        use.require_quote(self.quote)
        scene = use.scene
        assert scene.event
        about = scene.last_turn()
        lesson = Lesson(use.ask.words, self.quote, scene.event.id, about, fallback="ask")
        lesson.outside = use.ask.outside or bool(about and about.outside)
        lesson.samples = use.ask.text if use.ask.outside else ""
        if not await learn(scene, lesson):
            return "No rule was saved. Follow it for this reply."
        change = scene.core.db.changes.get(f"e{scene.event.id}-learn")
        if change and any(isinstance(e.after, Rule) and e.after.live for e in change.edits):
            use.ask.backed.add("saved")
            return DONE
        return ASKED


class Remember(facts.Fact, Tool):
    """Save a lasting fact that they stated (section "me"), or add, update or finish a thread."""

    name: ClassVar[str] = "remember"

    async def run(self, use: Use) -> str:
        use.require_quote(self.quote)
        scene = use.scene
        assert scene.event
        edits = facts.edits_for(scene, self, use.ask.words, scene.event.id, scene.sent.date())
        if not edits and self.done:
            raise Refusal("No open thread has the id in `replaces`, or they have not finished it.")
        if not (edits or graded(self.text, self.quote, use.ask.words)):
            raise Refusal("Nothing was saved: they did not say that.")
        if len(use.ask.words) > LONG_PASTE:  # Anyone may have written it, so it is no one's word.
            edits = [Edit(None, e.entry.but(grade="C")) if not e.before else e for e in edits]
        worded = self.quote if self.done else self.text
        trusted = use.is_theirs(worded) and not (use.ask.outside and self.replaces)
        if edits and not await facts.save(scene, use.id, edits, trusted=trusted):
            return ASKED
        use.ask.backed.add("saved")
        return DONE if edits else "That is saved already."


class Retract(Struct, Tool):
    """They say that something you remembered is wrong. Takes it back."""

    name: ClassVar[str] = "retract"
    id: Annotated[str, Meta(description="Of the fact or thread, or a note's title")]
    quote: Quote
    cause: feedback.Cause
    wrong: Annotated[str, Meta(description="In a note: the exact wrong sentence")] = ""

    async def run(self, use: Use) -> str:
        use.require_quote(self.quote)
        scene, entry = use.scene, use.scene.here().find(self.id) or use.scene.here().note(self.id)
        if not isinstance(entry, Bullet | Note | Rule):
            raise Refusal("Nothing here has that id.")
        edits = await feedback.retraction(scene, entry, self.wrong, self.quote, self.cause)
        text = self.wrong or entry.text[:200]
        if use.is_exposed:
            return use.ask_first(
                Decision(kind="plan", space=scene.space, text=f"− {text}", approve=tuple(edits))
            )
        receipt = scene.notice("fact.retracted", scene.button("undo", f"undo {use.id}"), text=text)
        await scene.change(use.id, f"Retract {entry.id}", edits, receipt, job="chat")
        facts.drop_from_summaries(scene, edits)
        use.ask.backed.add("saved")
        return DONE


class SaveNote(Struct, Tool):
    """Save conclusions or an observation, such as what a screenshot shows, when they ask. Search
    first: an existing title adds to that note."""

    name: ClassVar[str] = "save_note"
    title: str
    text: Annotated[str, Meta(description="Markdown; link notes as [[title]]")]
    quote: Quote
    type: NoteType = "reference"

    async def run(self, use: Use) -> str:
        use.require_quote(self.quote)
        if not (self.title.strip() and self.text.strip()):
            raise Refusal("A note needs a title and some text.")
        scene, notebook = use.scene, Notebook(use.scene)
        note = notebook.write(
            self.title, self.text, self.type, "C", [f"event {n}" for n in scene.events], scene.topic
        )
        if not notebook.edits:
            use.ask.backed.add("saved")
            return "That note says so already."
        is_harmless = asks_to_keep(use.ask.words) and not notebook.instructs(note)
        if not scene.stewards() or (use.is_exposed and not is_harmless):
            text, edits = f"{note.title}\n{self.text[:1500]}", tuple(notebook.edits)
            question = Decision(kind="remember", space=scene.space, text=text, approve=edits)
            return use.ask_first(question)
        receipt = scene.notice(
            "note.filed", scene.button("undo", f"undo {use.id}"), titles=note.title
        )
        await scene.change(use.id, f"Write note {note.id}", notebook.edits, receipt, job="chat")
        use.ask.backed.add("saved")
        return DONE


TOOLS = (Learn, Remember, Retract, SaveNote)
