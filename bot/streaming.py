"""One streamed call to the Messages API, through the SDK."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import anthropic
import httpx2
import msgspec

from bot.chat import Problem
from bot.endpoint import Endpoint
from knowledge.secrets import redact

type Json = dict[str, Any]
_CAUSES = {
    "authentication_error": "key",
    "permission_error": "key",
    "billing_error": "credit",
    "not_found_error": "unknown",
    "request_too_large": "too_long",
    "rate_limit_error": "busy",
    "overloaded_error": "busy",
}
_STATUSES = {401: "key", 402: "credit", 403: "key", 404: "unknown", 413: "too_long", 429: "busy"}

logging.getLogger("anthropic").setLevel(logging.INFO)  # Its debug lines hold whole prompts.


class Passing(Problem):
    """A failure that another try may not meet."""

    def __init__(self, key: str, wait: float = 0) -> None:
        super().__init__(key)
        self.wait = wait


@dataclass
class Message:
    blocks: list[Json] = field(default_factory=list)
    stop: str = ""
    usage: Json = field(default_factory=dict)
    cost: float = 0

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.blocks if block["type"] == "text")


def connect(endpoint: Endpoint) -> anthropic.AsyncAnthropic:
    """Given an address and a key, the SDK takes neither from the environment or a profile."""
    is_remote = endpoint.kind == "claude"
    if endpoint.base_url != os.environ.get("ANTHROPIC_BASE_URL"):
        # They are another server's, often its password, and the SDK has no switch for them.
        os.environ.pop("ANTHROPIC_CUSTOM_HEADERS", None)
    return anthropic.AsyncAnthropic(
        base_url=endpoint.base_url,
        api_key=endpoint.api_key,
        open_telemetry=False,  # Its variables could put whole prompts into traces.
        max_retries=0,  # Its own retries miss mid-stream failures, and wait without limit.
        timeout=anthropic.Timeout(120 if is_remote else 600, connect=10),
        # llama-server offers to keep a connection, and then drops it after each stream.
        default_headers={} if is_remote else {"Connection": "close"},
        http_client=anthropic.DefaultAioHttpClient(trust_env=is_remote),  # No proxy on loopback.
    )


async def stream(
    client: anthropic.AsyncAnthropic, request: Json, message: Message, heard: Callable[[], None]
) -> None:
    """Fill in `message` as it arrives, so that what a failed call used can still be priced."""
    try:
        async with await client.messages.create(**request, stream=True) as events:
            async for event in events.raw_events(events.response):
                if event.data:
                    _take(msgspec.json.decode(event.data), message)
                    heard()
    except anthropic.APIStatusError as error:
        raise _refusal(error.status_code, error.body, error.response.headers) from None
    except anthropic.APITimeoutError, httpx2.TimeoutException:
        raise Passing("model.slow") from None
    except anthropic.APIConnectionError, httpx2.TransportError:
        raise Passing("model.unreachable") from None
    except ValueError, LookupError, TypeError, AttributeError:
        raise Passing("model.garbled") from None
    if message.stop in ("", "schema_enforcement_failed"):
        raise Passing("model.garbled")


def _take(event: Json, message: Message) -> None:
    match event["type"]:
        case "message_start":
            message.usage |= _counts(event["message"])
        case "content_block_start":
            message.blocks.append(event["content_block"])
        case "content_block_delta":
            if not message.blocks:  # llama-server sometimes leaves out the opening events.
                message.blocks.append({"type": "text", "text": ""})
            _extend(message.blocks[-1], event["delta"])
        case "message_delta":
            message.stop = event["delta"].get("stop_reason") or ""
            message.usage |= _counts(event)
            for block in message.blocks:
                if (arguments := block.pop("partial_json", "")) and message.stop != "max_tokens":
                    block["input"] = msgspec.json.decode(arguments)
        case "error":
            raise _refusal(500, event, {})


def _counts(holder: Json) -> Json:
    return {name: count for name, count in (holder.get("usage") or {}).items() if count}


def _extend(block: Json, delta: Json) -> None:
    if "citation" in delta:
        block["citations"] = [*(block.get("citations") or []), delta["citation"]]
    for name in ("text", "thinking", "signature", "partial_json"):
        if name in delta:
            block[name] = (block.get(name) or "") + delta[name]


def _refusal(status: int, body: object, headers: Any) -> Problem:
    error = body.get("error") if isinstance(body, dict) else None
    error = error if isinstance(error, dict) else {}
    detail = redact(str(error.get("message", status)))[:200]
    cause = _CAUSES.get(error.get("type", "")) or _STATUSES.get(status)
    if cause == "busy" or (not cause and (status >= 500 or status in (408, 409))):
        wait = headers.get("retry-after", "")
        return Passing(f"model.{cause or 'down'}", float(wait) if wait.isdecimal() else 0)
    if "too long" in detail or "context size" in detail:
        cause = "too_long"
    elif "credit balance" in detail:
        cause = "credit"
    return Problem(f"model.{cause or 'rejected'}", detail=detail)
