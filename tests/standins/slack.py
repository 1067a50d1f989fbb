"""Slack on loopback. It refuses what Slack refuses, and redelivers until it is acknowledged.

A test fails if any message would have notified a person or made Slack preview a link.
"""

import asyncio
import hmac
import json
import re
import socket
import time
from collections import defaultdict, deque
from contextlib import suppress
from html import escape, unescape
from itertools import count
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from adapters.slack.manifest import scopes
from tests.standins.slack_rules import (
    Refusal,
    check_blocks,
    departures,
    effects,
    nodes,
    require,
    shown,
)
from tests.standins.stage import Seen

TOKEN, APP_TOKEN, SECRET = "xoxb-stand-in", "xapp-stand-in", "stand-in-secret"
BOT, TEAM = "U0HEEDFUL", "T0001"
PATIENCE = 30  # Seconds for Heedful to acknowledge an event.
NOT_TEXT = {"limit", "length", "files"}
SCOPES = {
    "chat": "chat:write",
    "conversations.open": "im:write",
    "files": "files:write",
    "files.info": "files:read",
    "reactions": "reactions:write",
    "reactions.get": "reactions:read",
    "users": "users:read",
}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def signed(body, secret=SECRET, at=None):
    stamp = str(int(at or time.time()))
    digest = hmac.new(secret.encode(), f"v0:{stamp}:{body}".encode(), "sha256").hexdigest()
    return {"X-Slack-Request-Timestamp": stamp, "X-Slack-Signature": f"v0={digest}"}


def seen_in(identifier, blocks):
    buttons = [node for node in nodes(blocks) if node.get("type") == "button"]
    data = {button["text"]["text"]: button["action_id"].partition(":")[2] for button in buttons}
    return Seen(identifier, shown(blocks), data)


class SlackStage:
    name = "slack"

    def __init__(self, transport="socket", port=None):
        self.transport = transport
        self.port = port or (free_port() if transport == "http" else None)
        self.calls = []  # (method, arguments), oldest first
        self.violations = []
        self.messages = defaultdict(dict)  # channel -> ts -> message
        self.files = {}  # id -> (description, bytes)
        self.people = {}  # user -> (name, locale)
        self.homes, self.modals = {}, {}  # user -> view
        self.scopes = scopes()
        self.uninvited = set()  # Channels that Heedful is not in.
        self.retry_after = 3.0  # Seconds before an unacknowledged event is sent again.
        self.sockets = []
        self._threads = {}  # channel -> the thread in which people are talking to Heedful
        self._faults = defaultdict(deque)
        self._tickets, self._triggers, self._acks = set(), {}, {}
        self._serial = count(1)
        self._last_micro = 0
        self._changed = asyncio.Event()

    async def __aenter__(self):
        app = web.Application(client_max_size=50 * 2**20)
        app.router.add_route("*", "/api/{method}", self._handle)
        app.router.add_get("/link/{ticket}", self._link)
        app.router.add_get("/files/{id}", self._serve_file)
        app.router.add_post("/upload/{id}", self._take_file)
        self._runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=0.01, handler_cancellation=True
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self._session = aiohttp.ClientSession()
        return self

    async def __aexit__(self, *error):
        await self._session.close()
        await self._runner.cleanup()
        assert not self.violations, self.violations

    def env(self):
        env = {"SLACK_BOT_TOKEN": TOKEN, "SLACK_API_URL": f"{self.url}/api/"}
        if self.transport == "socket":
            return env | {"SLACK_APP_TOKEN": APP_TOKEN}
        return env | {"SLACK_SIGNING_SECRET": SECRET, "HEEDFUL_PORT": str(self.port)}

    def user(self, number):
        return f"U{7000 + number}"

    def group(self, number):
        return f"C{9000 + number}"

    def channel(self, chat):
        return f"D{chat[1:]}" if chat.startswith("U") else chat

    # What people do.

    async def say(self, user, text, *, group=None, mention=True, quote=None, thread=None, **more):
        """Mentions carry on in the thread of the last one; `thread=""` starts afresh.

        A command in a direct chat goes as /heedful, and words go into a form that is open.
        """
        if user in self.modals:
            return await self.submit(user, text)
        if text.startswith("/") and not (group or quote or thread):
            self.people.setdefault(user, (more.get("name", "Sam"), more.get("locale", "en")))
            return await self.command(user, text[1:])
        text = escape(text, quote=False)
        if quote:
            quoted = self.messages[self.channel(group or user)][quote]
            words = escape(self._seen(quoted).text, quote=False)
            more["attachments"] = [{"is_share": True, "ts": quote, "text": words}]
        if group and mention:
            text = f"<@{BOT}> {text}"
            thread = self._threads.get(group) if thread is None else thread
        ts = await self.post(user, text, group=group, thread=thread, **more)
        if group and mention:
            self._threads[group] = thread or ts
        return ts

    async def send_file(self, user, name, data, media_type, *, caption="", voice=False, **more):
        ref = f"F{next(self._serial)}"
        file = {"id": ref, "name": name, "mimetype": media_type, "size": len(data), "user": user}
        file |= {"filetype": name.rpartition(".")[2], "url_private": f"{self.url}/files/{ref}"}
        self.files[ref] = file | ({"subtype": "slack_audio"} if voice else {}), data
        more |= {"subtype": "file_share", "files": [self.files[ref][0]]}
        return await self.post(user, escape(caption, quote=False), **more)

    async def post(self, user, text, *, group=None, thread=None, name="Sam", locale="en", **fields):
        """Send a message in Slack's own markup, with any of its other fields."""
        self.people[user] = name, locale
        channel = self.channel(group or user)
        fields = {"user": user, "text": text, "user_profile": {"display_name": name}} | fields
        message = self._store(channel, thread, fields)
        await self.event(message | {"channel": channel, "event_ts": message["ts"]})
        if group and f"<@{BOT}>" in text:
            await self.event(message | {"channel": channel, "type": "app_mention"})
        return message["ts"]

    async def command(self, user, text, group=None):
        body = {"command": "/heedful", "text": escape(text, quote=False), "team_id": TEAM}
        body |= {"user_id": user, "channel_id": self.channel(group or user)}
        body["user_name"] = self.people.get(user, ("Sam",))[0]
        await self.push("slash_commands", body | {"trigger_id": self._trigger(user)})
        return ""

    async def tap(self, user, seen, label, *, group=None):
        """If the button has a form, it is open on return: `say` or `submit` fills it in."""
        if seen.id == "home":
            blocks, where = self.homes[user]["blocks"], {"container": {"type": "view"}}
        else:
            channel = self.channel(group or user)
            message = self.messages[channel][seen.id]
            container = {"type": "message", "channel_id": channel, "message_ts": seen.id}
            blocks, where = message["blocks"], {"container": container, "message": message}
        button = next(
            node
            for node in nodes(blocks)
            if node.get("type") == "button"
            and node["text"]["text"] == label
            and node["action_id"].partition(":")[2] == seen.buttons[label]
        )
        action = button | {"block_id": "b", "action_ts": self._ts()}
        opened = len(self.requests("views.open"))
        await self._interact(user, {"type": "block_actions", "actions": [action]} | where)
        if "value" in button:
            await self.until(lambda: len(self.requests("views.open")) > opened)

    async def submit(self, user, text):
        view = self.modals.pop(user)
        field = view["blocks"][0]
        values = {field["block_id"]: {field["element"]["action_id"]: {"value": text}}}
        view = view | {"id": f"V{next(self._serial)}", "state": {"values": values}}
        await self._interact(user, {"type": "view_submission", "view": view})
        return ""

    async def react(self, user, seen, emoji, group=None):
        channel = self.channel(group or user)
        event = {"type": "reaction_added", "user": user, "event_ts": self._ts()}
        event["reaction"] = {"👍": "+1", "👎": "-1"}.get(emoji, emoji)
        event["item"] = {"type": "message", "channel": channel, "ts": seen.id}
        await self.event(event | {"item_user": self.messages[channel][seen.id]["user"]})

    async def edit(self, user, message_id, text, group=None):
        channel = self.channel(group or user)
        old = self.messages[channel][message_id]
        new = self.messages[channel][message_id] = old | {"text": text}
        await self._changed_message(channel, old, "message_changed", message=new)

    async def unsend(self, user, message_id, group=None):
        channel = self.channel(group or user)
        old = self.messages[channel].pop(message_id)
        if old.get("thread_ts") != message_id:
            return await self._changed_message(channel, old, "message_deleted")
        stone = {"subtype": "tombstone", "user": "USLACKBOT", "ts": message_id}
        return await self._changed_message(channel, old, "message_changed", message=stone)

    async def leave(self, user, group):
        await self.event({"type": "member_left_channel", "user": user, "channel": group})

    async def open_app(self, user, tab="home"):
        event = {"type": "app_home_opened", "user": user, "channel": self.channel(user), "tab": tab}
        await self.event(event)

    async def event(self, event):
        body = {"type": "event_callback", "team_id": TEAM, "event_id": f"Ev{next(self._serial)}"}
        await self.push("events_api", body | {"event": event})

    async def push(self, kind, payload):
        attempt = self._over_socket if self.transport == "socket" else self._over_http
        async with asyncio.timeout(PATIENCE):
            for retry in count():
                if await attempt(kind, payload, retry):
                    return
                await asyncio.sleep(0.02)  # Which also lets a dead socket be noticed.

    # What people see, and what tests ask.

    def seen(self, chat):
        """A message that is still being streamed is left out."""
        messages = self.messages[self.channel(chat)].values()
        return [self._seen(m) for m in messages if m["user"] == BOT and not m.get("streaming")]

    def home(self, user):
        """The Home tab's entries, each with its buttons."""
        entries = []
        for block in self.homes.get(user, {}).get("blocks", ()):
            entries += [[]] * (block["type"] != "actions")
            entries[-1] = [*entries[-1], block]
        return [seen_in("home", blocks) for blocks in entries]

    def requests(self, method):
        return [arguments for name, arguments in self.calls if name == method]

    def fail(self, method, *faults):
        """Spoil the next calls: with an HTTP status, an error code, or None to let one pass.

        "hang" and "drop" carry the call out, and then give no answer.
        """
        self._faults[method].extend(faults)

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not condition():
                self._changed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(0.01):
                        await self._changed.wait()

    async def disconnect(self, reason=None):
        for link in list(self.sockets):
            await (
                link.send_json({"type": "disconnect", "reason": reason}) if reason else link.close()
            )

    # Events on their way to Heedful.

    async def _over_socket(self, kind, payload, retry):
        await self.until(lambda: self.sockets)
        envelope = {"type": kind, "envelope_id": str(next(self._serial)), "payload": payload}
        ack = self._acks[envelope["envelope_id"]] = asyncio.Event()
        with suppress(TimeoutError, ConnectionError):
            await self.sockets[-1].send_json(envelope | {"retry_attempt": retry})
            async with asyncio.timeout(self.retry_after):
                await ack.wait()
        return self._acks.pop(envelope["envelope_id"]).is_set()

    async def _over_http(self, kind, payload, retry):
        body, media_type = json.dumps(payload), "application/json"
        if kind != "events_api":
            body = urlencode({"payload": body} if kind == "interactive" else payload)
            media_type = "application/x-www-form-urlencoded"
        headers = signed(body) | {"Content-Type": media_type}
        headers |= {"X-Slack-Retry-Num": str(retry)} if retry else {}
        address = f"http://127.0.0.1:{self.port}/slack"
        with suppress(aiohttp.ClientError):
            async with self._session.post(address, data=body, headers=headers) as response:
                if response.status == 200:
                    return True
        return False

    async def _link(self, request):
        if request.match_info["ticket"] not in self._tickets:
            raise web.HTTPForbidden
        self._tickets.remove(request.match_info["ticket"])
        link = web.WebSocketResponse()
        await link.prepare(request)
        await link.send_json({"type": "hello"})
        self.sockets.append(link)
        self._changed.set()
        try:
            async for frame in link:
                self._acks.get(frame.json()["envelope_id"], asyncio.Event()).set()
        finally:
            self.sockets.remove(link)
        return link

    async def _interact(self, user, payload):
        sender = {"user": {"id": user, "team_id": TEAM}, "team": {"id": TEAM}}
        await self.push("interactive", payload | sender | {"trigger_id": self._trigger(user)})

    async def _changed_message(self, channel, old, subtype, **more):
        event = {"type": "message", "subtype": subtype, "channel": channel, "ts": self._ts()}
        await self.event(event | {"previous_message": old} | more)

    def _trigger(self, user):
        trigger = self._ts()
        self._triggers[trigger] = user
        return trigger

    def _ts(self):
        self._last_micro = max(self._last_micro + 1, int(time.time() * 1e6))
        return "{}.{:06}".format(*divmod(self._last_micro, 10**6))

    def _store(self, channel, thread, fields):
        message = {"type": "message", "ts": self._ts()} | fields
        if thread:
            message["thread_ts"] = thread
            if parent := self.messages[channel].get(thread):
                parent["thread_ts"], message["parent_user_id"] = thread, parent["user"]
        self.messages[channel][message["ts"]] = message
        return message

    def _seen(self, message):
        if "blocks" in message:
            return seen_in(message["ts"], message["blocks"])
        files = [self.files[file["id"]][1].decode() for file in message.get("files", ())]
        return Seen(message["ts"], unescape(message["text"]) or "".join(files))

    # The Web API.

    async def _handle(self, request):
        method = request.match_info["method"]
        arguments = await self._arguments(request)
        self.calls.append((method, arguments))
        self.violations += departures(method, arguments)
        self._changed.set()
        fault = self._faults[method].popleft() if self._faults[method] else None
        if fault == 429:
            answer = {"ok": False, "error": "ratelimited"}
            return web.json_response(answer, status=429, headers={"Retry-After": "7"})
        if isinstance(fault, int):
            return web.Response(status=fault, text="<h1>Sorry</h1>", content_type="text/html")
        try:
            require(fault in (None, "hang", "drop"), fault)
            self._authorize(method, request.headers.get("Authorization"))
            answer = {"ok": True} | (
                getattr(self, "_" + method.replace(".", "_"))(**arguments) or {}
            )
        except Refusal as refusal:
            answer = refusal.answer
        if fault == "hang":
            await asyncio.Event().wait()
        if fault == "drop":
            request.transport.abort()
        return web.json_response(answer, headers={"x-oauth-scopes": ",".join(self.scopes)})

    async def _arguments(self, request):
        if request.content_type == "application/json":
            return await request.json()
        given = {**request.query, **await request.post()}
        given |= {name: json.loads(given[name]) for name in NOT_TEXT & given.keys()}
        given |= {name: given[name] == "1" for name in {"include_locale"} & given.keys()}
        return given

    def _authorize(self, method, header):
        token = APP_TOKEN if method == "apps.connections.open" else TOKEN
        require(header in (f"Bearer {TOKEN}", f"Bearer {APP_TOKEN}"), "invalid_auth")
        require(header == f"Bearer {token}", "not_allowed_token_type")
        needed = SCOPES.get(method) or SCOPES.get(method.partition(".")[0])
        if needed and needed not in self.scopes:
            raise Refusal("missing_scope", needed=needed)

    def _message(self, channel, ts):
        require(re.match("[CDG]", channel), "channel_not_found")
        require(ts in self.messages[channel], "message_not_found")
        return self.messages[channel][ts]

    def _publish(self, channel, thread, fields):
        require(re.match("[CDG]", channel), "channel_not_found")
        require(channel not in self.uninvited, "not_in_channel")
        message = self._store(channel, thread, {"user": BOT, "bot_id": "B1"} | fields)
        return {"channel": channel, "ts": message["ts"]}

    def _watch(self, content, previews=True):
        pings, links = effects(content, previews)
        self.violations += [f"notified {ping}" for ping in pings]
        self.violations += [f"previewed {link}" for link in links]

    def _auth_test(self):
        return {"user_id": BOT, "bot_id": "B1", "user": "heedful", "team": "Acme", "team_id": TEAM}

    def _apps_connections_open(self):
        self._tickets.add(ticket := str(next(self._serial)))
        return {"url": f"{self.url.replace('http', 'ws')}/link/{ticket}"}

    def _users_info(self, user, include_locale=False):
        name, locale = self.people.get(user, ("Sam", "en"))
        found = {"id": user, "profile": {"display_name": "", "real_name": name}}
        return {"user": found | ({"locale": locale} if include_locale else {})}

    def _conversations_open(self, users):
        require(users.startswith("U"), "user_not_found")
        return {"channel": {"id": self.channel(users)}}

    def _conversations_replies(self, channel, ts, limit):
        return {"messages": [self._message(channel, ts)]}

    def _chat_postMessage(self, channel, text="", thread_ts=None, **more):
        content = {"text": text} | {name: more[name] for name in {"blocks"} & more.keys()}
        require(text or more.get("blocks"), "no_text")
        require(len(text) <= 40000, "msg_too_long")
        check_blocks(more.get("blocks", []))
        self._watch(content, more.get("unfurl_links", True) or more.get("unfurl_media", True))
        return self._publish(self.channel(channel), thread_ts, content)

    def _chat_update(self, channel, ts, text, blocks, parse):
        message = self._message(channel, ts)
        require(message["user"] == BOT, "cant_update_message")
        require(not message.get("streaming"), "streaming_state_conflict")
        require(len(text.encode()) <= 4000, "msg_too_long")
        check_blocks(blocks)
        message |= {"text": text, "blocks": blocks}
        self._watch(message)

    def _chat_delete(self, channel, ts):
        require(self._message(channel, ts)["user"] == BOT, "cant_delete_message")
        del self.messages[channel][ts]

    def _chat_startStream(self, channel, thread_ts, markdown_text, **recipient):
        require(thread_ts, "invalid_thread_ts")
        for name in ("recipient_user_id", "recipient_team_id"):
            require(channel.startswith("D") or recipient.get(name), f"missing_{name}")
        started = self._publish(channel, thread_ts, {"text": "", "streaming": True})
        self._chat_appendStream(channel, started["ts"], markdown_text)
        return started

    def _chat_appendStream(self, channel, ts, markdown_text):
        message = self._message(channel, ts)
        require(message.get("streaming"), "message_not_in_streaming_state")
        require(len(message["text"] + markdown_text) <= 12000, "msg_too_long")
        message["text"] += markdown_text
        self._watch(message)

    def _chat_stopStream(self, channel, ts):
        require(self._message(channel, ts).pop("streaming", 0), "message_not_in_streaming_state")

    def _reactions_add(self, channel, timestamp, name):
        reactions = self._message(channel, timestamp).setdefault("reactions", [])
        require(name not in reactions, "already_reacted")
        reactions.append(name)

    def _reactions_remove(self, channel, timestamp, name):
        reactions = self._message(channel, timestamp).get("reactions", [])
        require(name in reactions, "no_reaction")
        reactions.remove(name)

    def _reactions_get(self, channel, timestamp):
        return {"message": self._message(channel, timestamp)}

    def _views_open(self, trigger_id, view):
        require(trigger_id in self._triggers, "exchanged_trigger_id")
        labels = [view[name]["text"] for name in ("title", "submit", "close")]
        require(all(0 < len(label) <= 24 for label in labels), "invalid_arguments")
        require(len(view["private_metadata"]) <= 3000, "invalid_arguments")
        check_blocks(view["blocks"], 100)
        self.modals[self._triggers.pop(trigger_id)] = view

    def _views_publish(self, user_id, view):
        check_blocks(view["blocks"], 100)
        self.homes[user_id] = view

    def _files_info(self, file):
        require(file in self.files, "file_not_found")
        return {"file": self.files[file][0]}

    def _files_getUploadURLExternal(self, filename, length):
        ref = f"F{next(self._serial)}"
        self.files[ref] = {"id": ref, "name": filename, "size": length}, b""
        return {"file_id": ref, "upload_url": f"{self.url}/upload/{ref}"}

    def _files_completeUploadExternal(self, files, channel_id, thread_ts=None):
        file, data = self.files[files[0]["id"]]
        require(len(data) == file["size"], "file_not_found")
        self._publish(channel_id, thread_ts, {"text": "", "files": [file]})
        return {"files": files}

    async def _take_file(self, request):
        ref = request.match_info["id"]
        self.files[ref] = self.files[ref][0], await request.read()
        return web.Response(text="OK")

    async def _serve_file(self, request):
        file, data = self.files[request.match_info["id"]]
        if moved := request.query.get("moved_to"):
            raise web.HTTPFound(moved)
        if request.headers.get("Authorization") != f"Bearer {TOKEN}" or file.get("restricted"):
            return web.Response(text="<h1>Sign in</h1>", content_type="text/html")
        return web.Response(body=data, content_type=file["mimetype"])
