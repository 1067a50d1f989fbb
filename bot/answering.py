"""From a request to a reply: the prompt, the model and its tools, then the gate."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Any

from bot import context, history, replies, tools
from bot.asking import ADDRESS, Ask
from bot.chat import Problem
from bot.gate import Gate
from bot.replies import Piece
from bot.scene import Scene
from knowledge.checks import Check
from knowledge.rules import Rule
from prompts import joined, render

if TYPE_CHECKING:
    from bot.streaming import Message

MAX_CALLS = 6  # To the reply model, before any rewrite.
PICTURES_KEPT = 16  # Chats whose last picture stays in view for a follow-up question.
PREVIEW_GAP = 0.08  # Seconds.
_PLAIN_DRAFT = (Check("no_bold", target="draft"), Check("no_headings", target="draft"))
type Composer = Callable[[Exchange], Awaitable[list[Piece]]]


async def answer(
    scene: Scene, ask: Ask, compose: Composer | None = None, once: Sequence[Rule] = ()
) -> None:
    """Add the reply to the scene. The turn is kept even when it fails, so that it can be redone."""
    core, sender = scene.core, scene.event.said.sender if scene.event else ""
    scene.turn = turn = scene.new_turn(ask.words, ask.text)
    turn.record, turn.topic, turn.swept = ask.record, scene.topic, ask.repeated
    position = len(scene.said)
    exchange = Exchange(scene, ask, once)
    work = asyncio.ensure_future((compose or Exchange.reply)(exchange))
    core.answering[scene.chat.key] = (sender, work)
    try:
        await asyncio.wait([work])
    finally:
        work.cancel()
        del core.answering[scene.chat.key]
        turn.outside = ask.outside
    if not work.cancelled():
        pieces = work.result()
        turn.reply = replies.marked_up(pieces)
        scene.said[position:position] = replies.to_messages(pieces)


class Exchange:
    def __init__(self, scene: Scene, ask: Ask, once: Sequence[Rule]) -> None:
        self.scene, self.ask, self._once = scene, ask, once
        self._context = context.context_of(scene)
        self._restated = self._context.relevant(ask.words)
        self._turns = history.recent(scene)
        self._tools: list[dict[str, Any]] = []
        ask.addresses |= {found for turn in self._turns for found in ADDRESS.findall(turn.words)}

    async def reply(self) -> list[Piece]:
        return await self.gated(replies.parse(await self.generate(streamed=True)))

    async def generate(self, *, streamed: bool = False) -> str:
        scene, ask = self.scene, self.ask
        self._tools = await tools.offered(scene)
        messages, text = self._messages(), ""
        toolbox = tools.Toolbox(scene, ask, any(turn.outside for turn in self._turns))
        for calls_left in reversed(range(MAX_CALLS)):
            shown = text if streamed else None
            message = await self._call("reply", messages, use_tools=calls_left > 0, shown=shown)
            text = joined(text, message.text.strip())
            results = await toolbox.run(message) if calls_left else []
            if not results and message.stop != "pause_turn":
                break
            blocks = [block for block in message.blocks if block.get("text") != ""]
            messages.append({"role": "assistant", "content": blocks})
            messages += [{"role": "user", "content": results}] if results else []
        if message.stop in ("max_tokens", "model_context_window_exceeded") and text:
            scene.tell("model.cut_short")
        if not replies.parse(text) and (ask.repeated or not toolbox.has_acted):
            raise Problem("model.empty")
        return text

    async def gated(
        self,
        pieces: list[Piece],
        parse: Callable[[str], list[Piece]] = replies.parse,
        show: Callable[[Sequence[Piece]], str] = replies.marked_up,
    ) -> list[Piece]:
        """`show` and `parse` are how a reply goes to the model for rewriting, and comes back."""
        scene, record = self.scene, self.ask.record

        async def rewrite(pieces: Sequence[Piece], demands: list[str]) -> list[Piece]:
            faulty = {"role": "assistant", "content": show(pieces)}
            asked = {"role": "user", "content": render("rewrite", demands="\n- ".join(demands))}
            messages = [*self._messages(), faulty, asked]
            message = await self._call("rewrite", messages, use_tools=False)
            is_complete = message.stop == "end_turn"
            return _in_topic_format(scene, parse(message.text)) if is_complete else []

        current = context.context_of(scene)  # A tool may have added a rule meanwhile.
        gate = Gate(scene, self.ask, current, self._once)
        pieces = await gate.enforce(_in_topic_format(scene, pieces), rewrite)
        record.met += [
            r.ref for r in self._restated if not (r.checks or r.conditional or r.ref in record.gate)
        ]
        record.loaded = current.stamp
        scene.core.db.run("INSERT OR IGNORE INTO marks VALUES (?, ?)", current.stamp, current.refs)
        return pieces

    def _messages(self) -> list[dict[str, Any]]:
        ask = self.ask
        text = context.newest(self.scene, ask.text, ask.words, self._restated, ask.guidance)
        pictures = self._pictures()
        content = [*pictures, {"type": "text", "text": text}] if pictures else text
        return [*history.messages(self.scene, self._turns), {"role": "user", "content": content}]

    def _pictures(self) -> list[dict[str, Any]]:
        """The history holds only text, so the last picture is shown again for a few turns."""
        scene, kept = self.scene, self.scene.core.pictures
        if self.ask.blocks and scene.event:
            kept.pop(scene.chat.key, None)
            kept[scene.chat.key] = (scene.event.id, self.ask.blocks)
            for chat in list(kept)[:-PICTURES_KEPT]:
                del kept[chat]
        event, blocks = kept.get(scene.chat.key, (0, []))
        return blocks if sum(turn.event > event for turn in self._turns) < 3 else []

    async def _call(
        self,
        purpose: str,
        messages: list[dict[str, Any]],
        *,
        use_tools: bool,
        shown: str | None = None,
    ) -> Message:
        request = context.request(self._context, messages)
        if self._tools:
            request["tools"] = self._tools
            request |= {} if use_tools else {"tool_choice": {"type": "none"}}
        message = await self.scene.core.model.call(
            purpose, self.scene.person.id, request, self._previewer(shown)
        )
        self.ask.record.calls += 1
        self.ask.record.cost += message.cost
        return message

    def _previewer(self, earlier: str | None) -> Callable[[Message], None]:
        gate, preview = Gate(self.scene, self.ask, self._context, self._once), self.scene.preview
        if earlier is None or not preview or not gate.can_stream or "saved" in self.ask.backed:
            return lambda _: None
        next_at = time.monotonic() + PREVIEW_GAP

        def heard(message: Message) -> None:
            nonlocal next_at
            is_time = time.monotonic() >= next_at
            if is_time and (text := replies.opening(joined(earlier, message.text))):
                preview(gate.streamed(text))
                next_at = time.monotonic() + PREVIEW_GAP

        return heard


def _in_topic_format(scene: Scene, pieces: list[Piece]) -> list[Piece]:
    topic = scene.topic_named(scene.topic)
    for check in _PLAIN_DRAFT if topic and topic.format == "plain" else ():
        pieces = [Piece(p.part, check.repair(p.text)) if p.part == "draft" else p for p in pieces]
    return pieces
