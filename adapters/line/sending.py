"""Delivery: by free reply if there is a token, behind a button if there can be, else by push."""

import json
import logging
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Literal
from uuid import NAMESPACE_OID, uuid5

from linebot.v3.messaging import PushMessageRequest, ReplyMessageRequest
from msgspec import Struct

from adapters.line.api import UNANSWERED, UNREACHABLE, Api, Fault
from adapters.line.bubbles import BUBBLES, Bubble, Json, Part, pack, parts_of, render
from adapters.line.quota import Quota
from adapters.line.tokens import Tokens
from bot.chat import FETCH, Button, Chat, Delivery, Outcome
from bot.locales import plain

RETRY_IN = 5.0  # Seconds, when LINE names no wait.

log = logging.getLogger(__name__)


class Result(Struct, frozen=True):
    """What became of one request."""

    status: Literal["sent", "uncertain", "held", "refused"]
    ids: Sequence[str] = ()  # One for each bubble.
    retry_in: float | None = None
    why: str = ""


class Sender:
    def __init__(self, api: Api) -> None:
        self.tokens: defaultdict[str, Tokens] = defaultdict(Tokens)
        self.quota = Quota(api)
        self._api = api
        self._short = False

    async def deliver(self, delivery: Delivery) -> list[Outcome]:
        parts = [
            part
            for index, message in enumerate(delivery.messages)
            for part in parts_of(index, message)[message.sent_parts :]
        ]
        tokens = self.tokens[delivery.chat.id]
        tokens.add(delivery.cause.ticket if delivery.cause else {})
        done: list[tuple[Result, str]] = []  # For each part: its request's result, and its id.
        flex = True
        async with tokens.sending:
            while rest := parts[len(done) :]:
                bubbles, result = await self._next(delivery, rest, len(done), flex)
                if result.status == "refused" and flex:
                    flex = False  # Try the same words with no cards.
                    continue
                if result.status == "held":
                    done += [(result, "")] * len(rest)
                for bubble, sent_id in zip(bubbles, chain(result.ids, repeat("")), strict=False):
                    done += [(result, sent_id)] * len(bubble)
        return _outcomes(delivery, list(zip(parts, done, strict=False)))

    async def offer_fetch(self, chat: Chat, language: str) -> None:
        """Spend a token that is about to die on a button, whose tap will bring a new one."""
        tokens = self.tokens[chat.id]
        button = _fetch_button(language, "line.slow", "line.fetch")
        async with tokens.sending:
            for token in tokens.usable()[-1:]:
                messages = render([button], flex=True)
                result = await self._reply(tokens, token, messages)
                tokens.button_waiting = result is not None and result.status == "sent"

    async def _next(
        self, delivery: Delivery, parts: list[Part], position: int, flex: bool
    ) -> tuple[list[Bubble], Result]:
        """Send as many of the leading parts as one request can take."""
        chat, bubbles = delivery.chat, pack(parts, flex=flex)
        tokens = self.tokens[chat.id]
        # What is unprompted leaves the tokens to the turns that they came with.
        usable = tokens.usable() if delivery.cause else []
        for token in usable:
            more = len(bubbles) > BUBBLES and token == usable[-1] and not delivery.urgent
            taken = bubbles[: BUBBLES - more]
            button = [_fetch_button(delivery.language, "line.rest", "line.more")] if more else []
            messages = render(taken + button, flex=flex)
            if result := await self._reply(tokens, token, messages):
                tokens.button_waiting = more and result.status == "sent"
                return taken, result
        if delivery.cause and tokens.button_waiting and not delivery.urgent:
            return [], Result("held", why="waiting for a tap")
        messages = render(bubbles[:BUBBLES], flex=flex)
        return bubbles[:BUBBLES], await self._push(delivery, position, messages)

    async def _reply(self, tokens: Tokens, token: str, messages: list[Json]) -> Result | None:
        """None when the token turns out to be dead."""
        request = ReplyMessageRequest.from_dict({"replyToken": token, "messages": messages})
        try:
            result = await self._send("reply_message", request)
        except Fault as fault:
            if "reply token" not in fault.reason:
                return _failed(fault)
            result = None
        tokens.spend(token)
        return result

    async def _push(self, delivery: Delivery, position: int, messages: list[Json]) -> Result:
        try:
            cost = await self.quota.take(delivery.chat, urgent=delivery.urgent)
        except Fault as fault:
            if not delivery.urgent:
                return _failed(fault)
            cost = 0  # A reminder is worth trying blind.
        if cost is None:
            return self._out_of_quota()
        key = uuid5(NAMESPACE_OID, json.dumps([delivery.key, position, messages]))
        request = PushMessageRequest.from_dict({"to": delivery.chat.id, "messages": messages})
        try:
            result = await self._send("push_message", request, str(key))
        except Fault as fault:
            if "monthly limit" in fault.reason:
                self.quota.left = 0
                return self._out_of_quota()
            self.quota.left += cost
            return _failed(fault)
        self._short = False
        return result

    async def _send(self, method: str, *arguments: object) -> Result:
        """LINE honours a token or a retry key only once, so one repeat cannot duplicate."""
        try:
            return await self._request(method, *arguments)
        except Fault as fault:
            if fault.status != UNANSWERED and fault.status < 500:
                raise
            unanswered = fault.status == UNANSWERED
        try:
            return await self._request(method, *arguments)
        except Fault as fault:
            # A token that is dead now was probably used by the first attempt.
            if unanswered or fault.status == UNANSWERED or "reply token" in fault.reason:
                return Result("uncertain", why="LINE did not confirm it")
            raise

    async def _request(self, method: str, *arguments: object) -> Result:
        try:
            response = await self._api.call(method, *arguments)
        except Fault as fault:
            if fault.status != 409:  # That retry key has been accepted already.
                raise
            return Result("sent", fault.sent_ids)
        return Result("sent", [sent.id for sent in response.sent_messages])

    def _out_of_quota(self) -> Result:
        if not self._short:
            log.warning("LINE's monthly quota is short. Messages wait until people next write.")
        self._short = True
        return Result("held", why="the monthly quota is short")


def _fetch_button(language: str, text: str, label: str) -> Bubble:
    return [Part(-1, plain(language, text), "card", (Button(plain(language, label), FETCH),))]


def _failed(fault: Fault) -> Result:
    if fault.status in (UNREACHABLE, UNANSWERED, 408, 429) or fault.status >= 500:
        return Result("held", retry_in=fault.retry_after or RETRY_IN, why=str(fault))
    # A bad access token can be replaced, and the message is then still wanted.
    return Result("held" if fault.status in (401, 403) else "refused", why=str(fault))


def _outcomes(delivery: Delivery, done: list[tuple[Part, tuple[Result, str]]]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for index, message in enumerate(delivery.messages):
        own = [entry for part, entry in done if part.message == index]
        results = [result for result, _ in own]
        ids = tuple(sent_id for _, sent_id in own if sent_id)
        if outcomes and (before := outcomes[-1]).status == "held":
            outcomes.append(Outcome("held", (), message.sent_parts, before.retry_in, before.why))
        elif results and (last := results[-1]).status == "held":
            sent_parts = message.sent_parts + sum(each.status != "held" for each in results)
            outcomes.append(Outcome("held", ids, sent_parts, last.retry_in, last.why))
        else:
            worst = next((each for each in results if each.status != "sent"), Result("sent"))
            outcomes.append(Outcome(worst.status, ids, why=worst.why))
    return outcomes
