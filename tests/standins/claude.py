"""The Messages API on loopback. It refuses what Claude refuses, and says what a test scripts."""

import asyncio
import json
from collections import defaultdict, deque
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import count

from aiohttp import web

KEY = "sk-ant-api03-stand-in-0000000000000000"
_SCHEMA_WORDS = {"type", "enum", "description", "required", "items", "properties"}
_TASKS = {
    path.read_text(encoding="utf-8").partition("\n")[0]: path.name.removesuffix(".md")
    for path in files("prompts").iterdir()
    if path.name.endswith(".md")
}


@dataclass
class Say:
    """One answer. A plain string in a script is `Say(text)`; a dict is its JSON."""

    text: str = ""
    tools: list = field(default_factory=list)  # (name, arguments) pairs.
    stop: str = ""
    delay: float = 0
    gate: asyncio.Event | None = None  # Holds the stream, half sent, until it is set.
    blocks: list = field(default_factory=list)  # Sent whole, such as a server tool's.


@dataclass
class Fail:
    """An HTTP status, or, in mid-stream, "overloaded", "cut", "eof", "junk" or "hang"."""

    how: int | str
    kind: str = "api_error"
    retry_after: str = ""
    message: str = "Failed"


def use(name, /, **arguments):
    return Say(tools=[(name, arguments)])


@dataclass
class Request:
    task: str  # "reply", or the name of the prompt.
    body: dict

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def system(self):
        system = self.body.get("system", "")
        return system if isinstance(system, str) else "".join(block["text"] for block in system)

    @property
    def last(self):
        """The newest message, tool results included."""
        content = self.body["messages"][-1]["content"]
        if isinstance(content, str):
            return content
        return "\n".join(block.get("text") or block.get("content") or "" for block in content)


class Claude:
    """Unscripted, it replies "Fine." and gives no usable judgement, as the worst model would."""

    def __init__(self):
        self.requests = []
        self.scripts = defaultdict(deque)
        self.habits = {}  # task -> an answer, or a function from a Request to one.
        self.refusals = []
        self.asked = asyncio.Event()
        self._ids, self._signed = count(1), {}

    async def __aenter__(self):
        app = web.Application(client_max_size=2**25)
        app.router.add_post("/v1/messages", self._handle)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *error):
        await self._runner.cleanup()
        assert not self.refusals

    def env(self):
        return {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.url}

    def replies(self, *answers):
        self.scripts["reply"].extend(answers)

    def judges(self, task, *answers):
        self.scripts[task].extend(answers)

    def of(self, task="reply"):
        return [request for request in self.requests if request.task == task]

    def fault(self, body):
        """Why Claude would refuse this request; empty if it would not."""
        return _fault(body) or self._unbound_thinking(body)

    async def _handle(self, http):
        try:
            body, self.headers = await http.json(), http.headers
            if KEY not in (
                http.headers.get("x-api-key"),
                http.headers.get("authorization", "")[7:],
            ):
                return _error(Fail(401, "authentication_error"))
            if not body:  # How the doctor tries a key.
                return _error(Fail(400, "invalid_request_error"))
            if fault := self.fault(body):
                self.refusals.append(fault)
                return _error(Fail(400, "invalid_request_error"), fault)
            return await self._answer(http, body)
        except ConnectionResetError:  # The caller was killed, or cancelled the call.
            return web.Response(status=400)

    async def _answer(self, http, body):
        request = Request("reply", body)
        if "output_config" in body:
            request.task = _TASKS[request.system.partition("\n")[0]]
        self.requests.append(request)
        self.asked.set()
        script, usual = self.scripts[request.task], "Fine." if request.task == "reply" else "Hm."
        answer = script.popleft() if script else self.habits.get(request.task, usual)
        answer = answer(request) if callable(answer) else answer
        answer = json.dumps(answer, ensure_ascii=False) if isinstance(answer, dict) else answer
        answer = Say(answer) if isinstance(answer, str) else answer
        if isinstance(answer, Fail) and isinstance(answer.how, int):
            return _error(answer)
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(http)
        await self._stream(http, response, request, answer)
        return response

    async def _stream(self, http, response, request, answer):
        pending = []

        def add(kind, **values):
            pending.append(f"event: {kind}\ndata: {json.dumps({'type': kind, **values})}\n\n")

        async def flush():
            await response.write("".join(pending).encode())
            pending.clear()

        usage = {
            "input_tokens": len(request.text) // 8,
            "cache_read_input_tokens": len(request.text) // 8,
        }
        add(
            "message_start",
            message={"id": "msg", "role": "assistant", "content": [], "usage": usage},
        )
        if isinstance(answer, Fail):
            add("content_block_start", index=0, content_block={"type": "text", "text": "Half an "})
            if answer.how == "overloaded":
                add("error", error={"type": "overloaded_error", "message": "Overloaded"})
            if answer.how == "junk":
                pending.append("event: message_delta\ndata: [{]\n\n")
            await flush()
            if answer.how == "cut":
                http.transport.abort()
            if answer.how == "hang":
                await asyncio.Future()
            return
        await asyncio.sleep(answer.delay)
        for index, (block, deltas) in enumerate(self._blocks(request, answer)):
            add("content_block_start", index=index, content_block=block)
            for n, delta in enumerate(deltas):
                if answer.gate and n and block["type"] == "text":
                    await asyncio.sleep(0.1)
                    await flush()
                    await answer.gate.wait()
                add("content_block_delta", index=index, delta=delta)
            add("content_block_stop", index=index)
        stop = answer.stop or ("tool_use" if answer.tools else "end_turn")
        add(
            "message_delta",
            delta={"stop_reason": stop},
            usage={"output_tokens": len(answer.text) // 4 + 9},
        )
        add("message_stop")
        await flush()

    def _blocks(self, request, answer):
        signature = f"sig{next(self._ids)}"
        if answer.tools:
            self._signed[signature] = _prefix(request.body, len(request.body["messages"]))
        yield (
            {"type": "thinking", "thinking": ""},
            [{"type": "signature_delta", "signature": signature}],
        )
        yield from ((block, []) for block in answer.blocks)
        if answer.text:
            yield (
                {"type": "text", "text": ""},
                [{"type": "text_delta", "text": t} for t in _halves(answer.text)],
            )
        for name, arguments in answer.tools:
            block = {
                "type": "tool_use",
                "id": f"toolu_{next(self._ids)}",
                "name": name,
                "input": {},
            }
            yield (
                block,
                [
                    {"type": "input_json_delta", "partial_json": t}
                    for t in _halves(json.dumps(arguments))
                ],
            )

    def _unbound_thinking(self, body):
        for n, message in enumerate(body["messages"]):
            for block in _blocks_of(message):
                if block["type"] == "thinking" and self._signed.get(
                    block["signature"], _prefix(body, n)
                ) != _prefix(body, n):
                    return "A thinking block was replayed after its prefix changed."
        return ""


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _prefix(body, length):
    return hash(json.dumps([body.get("system"), body.get("tools"), body["messages"][:length]]))


def _blocks_of(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _fault(body):
    messages = body["messages"]
    blocks = [block for message in messages for block in _blocks_of(message)]
    shape = body.get("output_config", {}).get("format", {}).get("schema")
    names = [tool["name"] for tool in body.get("tools", ())]
    is_paused = any(block["type"] == "server_tool_use" for block in _blocks_of(messages[-1]))
    faults = {
        "Sampling settings are gone.": body.keys() & {"temperature", "top_p", "top_k"},
        "A tool cannot be forced.": body.get("tool_choice", {}).get("type") in ("any", "tool"),
        "The first message must be the user's.": messages[0]["role"] != "user",
        "Prefill is not supported.": messages[-1]["role"] != "user" and not is_paused,
        "Text must not be empty.": any(
            b["type"] == "text" and not b["text"].strip() for b in blocks
        ),
        "At most four cache breakpoints.": json.dumps(body).count('"cache_control": {') > 4,
        "Tool names must be unique.": len(names) != len(set(names)),
        "Each tool_use needs its result.": not _is_paired(messages),
        "Unsupported schema.": shape and not _is_plain(shape),
    }
    return next((text for text, found in faults.items() if found), "")


def _is_paired(messages):
    def ids(message, kind, key):
        return {block[key] for block in _blocks_of(message) if block["type"] == kind}

    empty = {"content": []}
    pairs = zip([empty, *messages], [*messages, empty], strict=True)
    return all(ids(a, "tool_use", "id") == ids(b, "tool_result", "tool_use_id") for a, b in pairs)


def _is_plain(schema):
    is_closed = schema.get("type") != "object" or schema.get("additionalProperties") is False
    parts = [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
    return (
        is_closed
        and schema.keys() - {"additionalProperties"} <= _SCHEMA_WORDS
        and all(map(_is_plain, parts))
    )


def _error(fail, message=""):
    body = {"type": "error", "error": {"type": fail.kind, "message": message or fail.message}}
    headers = {"retry-after": fail.retry_after} if fail.retry_after else {}
    return web.json_response(body, status=fail.how, headers=headers)
