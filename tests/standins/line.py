"""The Messaging API on loopback. It refuses what LINE refuses, and redelivers until a 200."""

import asyncio
import base64
import hmac
import json
import os
import re
import socket
import time
from collections import defaultdict, deque
from functools import cache
from itertools import count
from pathlib import Path
from uuid import UUID, uuid4

import aiohttp
from aiohttp import web

from tests.standins.stage import Seen

SECRET, TOKEN = "0123456789abcdef" * 2, "stand-in/access+token="
BOT = {"userId": "U" + "b" * 32, "basicId": "@heedful", "displayName": "Heedful"}
TUNNEL = "https://tunnel.example"  # Never looked up: the stand-in itself plays the tunnel.
PATIENCE = 30  # Seconds for Heedful to acknowledge a webhook.
ROUTES = {
    "reply": "POST /message/reply",
    "push": "POST /message/push",
    "loading": "POST /chat/loading/start",
    "quota": "GET /message/quota",
    "consumption": "GET /message/quota/consumption",
    "content": "GET /message/{messageId}/content",
    "info": "GET /info",
    "profile": "GET /profile/{userId}",
    "group_member": "GET /group/{groupId}/member/{userId}",
    "room_member": "GET /room/{roomId}/member/{userId}",
    "group_size": "GET /group/{groupId}/members/count",
    "room_size": "GET /room/{roomId}/members/count",
    "summary": "GET /group/{groupId}/summary",
    "get_webhook": "GET /channel/webhook/endpoint",
    "set_webhook": "PUT /channel/webhook/endpoint",
    "test_webhook": "POST /channel/webhook/test",
}


class Refusal(Exception):
    def __init__(self, status, message, **more):
        self.status, self.body = status, {"message": message} | more


def units(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def sign(body, secret=SECRET):
    return base64.b64encode(hmac.digest(secret.encode(), body, "sha256")).decode()


def free_port():
    """A connection just closed keeps the system from handing the port to anyone else."""
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()),
    ):
        listener.accept()[0].close()
        return listener.getsockname()[1]


@cache
def published(name):
    """An OpenAPI file, with its subtypes spelt out as JSON Schema and unknown keys forbidden."""
    import yaml

    text = (Path(os.environ["HEEDFUL_SPECS"]) / f"line/{name}.yml").read_text(encoding="utf-8")
    spec = yaml.load(text, yaml.CSafeLoader)
    schemas = spec["components"]["schemas"]

    def layers(schema):
        schema = schemas[schema["$ref"].split("/")[-1]] if "$ref" in schema else schema
        return [schema, *(layer for part in schema.get("allOf", ()) for layer in layers(part))]

    def strict(schema):
        if choice := schema.get("discriminator"):
            key, kinds = choice["propertyName"], choice["mapping"]
            cases = [
                {"if": {"properties": {key: {"const": kind}}}, "then": {"$ref": target}}
                for kind, target in kinds.items()
            ]
            return {"required": [key], "properties": {key: {"enum": list(kinds)}}, "allOf": cases}
        fields = {k: v for each in layers(schema) for k, v in each.get("properties", {}).items()}
        required = [key for each in layers(schema) for key in each.get("required", ())]
        closed = {"properties": fields, "required": required, "additionalProperties": False}
        return {"type": "object"} | closed if fields else schema

    return spec | {"components": {"schemas": {k: strict(v) for k, v in schemas.items()}}}


def departures(name, verb, path, body):
    """How a request differs from the published description."""
    if not os.environ.get("HEEDFUL_SPECS"):
        return []
    from jsonschema import Draft7Validator

    spec = published(name)
    operation = spec["paths"][path][verb.lower()]
    if "requestBody" not in operation:
        return [f"{path} takes no body"] if body else []
    schema = operation["requestBody"]["content"]["application/json"]["schema"]
    errors = Draft7Validator(schema | {"components": spec["components"]}).iter_errors(body)
    return [f"{path} {error.json_path}: {error.message}" for error in errors]


def nodes(value):
    """Every object inside a Flex container, in reading order."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from nodes(item)


class LineStage:
    name = "line"

    def __init__(self, port=None):
        self.port = port or free_port()
        self.calls = []  # (name in ROUTES, body and path parameters), oldest first
        self.violations = []
        self.quota, self.used = 200, 0  # A quota of None is unlimited.
        self.members = 3  # Of every group.
        self.token_life = 60
        self.locale = "en"
        self.files = {}
        self.webhook, self.webhook_active = "", True
        self.last_event = None
        self._shown = defaultdict(list)
        self._quick = {}  # chat -> the message whose quick replies are still on show
        self._names = {}
        self._tokens = {}  # unused token -> (chat, when it dies)
        self._accepted = {}  # retry key -> response
        self._faults = defaultdict(deque)
        self._serial = count(500_000_000_000_000_001)
        self._changed = asyncio.Event()

    async def __aenter__(self):
        app = web.Application()
        for name, route in ROUTES.items():
            verb, path = route.split()
            app.router.add_route(verb, f"/v2/bot{path}", self._handle, name=name)
        app.router.add_route("*", "/{path:.*}", self._unknown)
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
        return {
            "LINE_CHANNEL_SECRET": SECRET,
            "LINE_CHANNEL_ACCESS_TOKEN": TOKEN,
            "LINE_API_URL": self.url,
            "HEEDFUL_PORT": str(self.port),
        }

    def user(self, number):
        return f"U{number:032x}"

    def group(self, number):
        return f"C{number:032x}"

    # What people do. In a group, a user of "" is one whom LINE does not name.

    async def say(self, user, text, *, group=None, mention=True, quote=None, name="Sam"):
        self._names[user] = name
        fields = {"quotedMessageId": quote} if quote else {}
        if group and mention:
            text = f"@Heedful {text}"
            me = {"type": "user", "index": 0, "length": 8, "userId": BOT["userId"], "isSelf": True}
            fields["mention"] = {"mentionees": [me]}
        event = self.message(user, group=group, text=text, **fields)
        await self.post(event)
        return event["message"]["id"]

    async def send_file(self, user, name, data, media_type, *, caption="", voice=False):
        """LINE has no captions, so one follows as a message of its own."""
        if voice or media_type == "image/jpeg":
            kind = "audio" if voice else "image"
            event = self.message(user, kind, contentProvider={"type": "line"})
        else:
            event = self.message(user, "file", fileName=name, fileSize=len(data))
        self.files[event["message"]["id"]] = data
        await self.post(event, *([self.message(user, text=caption)] if caption else []))
        return event["message"]["id"]

    async def tap(self, user, seen, label, *, group=None):
        await self.post(self.event("postback", user, group, postback={"data": seen.buttons[label]}))

    async def follow(self, user, name="Sam"):
        self._names[user] = name
        await self.post(self.event("follow", user, follow={"isUnblocked": False}))

    async def unsend(self, user, message_id, group=None):
        await self.post(self.event("unsend", user, group, unsend={"messageId": message_id}))

    async def edit(self, user, message_id, text, group):
        message = {"type": "text", "id": message_id, "text": text, "quoteToken": "q"}
        await self.post(self.event("messageEdited", user, group, message=message))

    async def leave(self, user, group):
        members = [{"type": "user", "userId": user}]
        await self.post(self.event("memberLeft", "", group, left={"members": members}))

    async def redeliver(self):
        await self.post(self.last_event | {"deliveryContext": {"isRedelivery": True}})

    def message(self, user, kind="text", *, group=None, **fields):
        if kind in ("text", "image", "sticker"):
            fields["quoteToken"] = "q"
        content = {"type": kind, "id": str(next(self._serial))} | fields
        return self.event("message", user, group, message=content)

    def event(self, kind, user, group=None, **fields):
        place = "user" if not group else "room" if group.startswith("R") else "group"
        source = {"type": place, f"{place}Id": group} | ({"userId": user} if user else {})
        if kind not in ("unsend", "memberLeft"):
            fields["replyToken"] = token = uuid4().hex
            self._tokens[token] = group or user, time.time() + self.token_life
        if kind in ("message", "postback"):
            self._quick.pop(group or user, None)
        return {
            "type": kind,
            "source": source,
            "timestamp": int(time.time() * 1000),
            "mode": "active",
            "webhookEventId": uuid4().hex[:26].upper(),
            "deliveryContext": {"isRedelivery": False},
        } | fields

    async def post(self, *events):
        """Send one webhook, and again until it is acknowledged."""
        self.last_event, body = events[-1], {"destination": BOT["userId"], "events": list(events)}
        described = [each for each in events if each["type"] != "messageEdited"]
        self.violations += departures("webhook", "POST", "/callback", body | {"events": described})
        async with asyncio.timeout(PATIENCE):
            while await self.knock(json.dumps(body, ensure_ascii=False).encode()) != 200:
                again = {"deliveryContext": {"isRedelivery": True}}
                body["events"] = [each | again for each in events]
                await asyncio.sleep(0.02)

    async def knock(self, body, signature=None):
        """Post any bytes once. Returns the status, or 0 when nobody answers."""
        headers = {"X-Line-Signature": sign(body) if signature is None else signature}
        headers["Content-Type"] = "application/json; charset=utf-8"
        address = f"http://127.0.0.1:{self.port}/line"
        try:
            async with self._session.post(address, data=body, headers=headers) as response:
                return response.status
        except aiohttp.ClientError:
            return 0

    # What people see, and what tests need.

    def seen(self, chat):
        """Quick replies show only under the newest message of a chat."""
        quick, buttons = self._quick.get(chat, (None, {}))
        return [
            Seen(each.id, each.text, each.buttons | (buttons if each is quick else {}))
            for each in self._shown[chat]
        ]

    def requests(self, name):
        return [given for called, given in self.calls if called == name]

    def fail(self, name, *faults, retry_after=None):
        """Decide a route's next calls: None works and a status fails. "hang", "drop" and "garble"
        work, then never answer, cut the connection or answer 504. "stall" does nothing at all."""
        self._faults[name].extend((fault, retry_after) for fault in faults)

    async def until(self, condition, timeout=PATIENCE):
        async with asyncio.timeout(timeout):
            while not condition():
                await self._changed.wait()

    # The service.

    async def _unknown(self, request):
        self.violations.append(f"{request.method} {request.path} does not exist")
        return web.json_response({"message": "Not found"}, status=404)

    async def _handle(self, request):
        route = request.match_info.route
        name, body = route.name, await request.json() if request.can_read_body else {}
        given = body | dict(request.match_info)
        if key := request.headers.get("X-Line-Retry-Key"):
            given["retryKey"] = key
        self.calls.append((name, given))
        self.violations += departures("messaging-api", route.method, route.resource.canonical, body)
        fault, retry_after = self._faults[name].popleft() if self._faults[name] else (None, None)
        try:
            if request.headers.get("Authorization") != f"Bearer {TOKEN}":
                raise Refusal(401, "Authentication failed.")
            if isinstance(fault, int):
                raise Refusal(fault, "Refused.")
            result = fault == "stall" or await getattr(self, f"_{name}")(given)
        except Refusal as refusal:
            headers = {"Retry-After": str(retry_after)} if retry_after else {}
            return web.json_response(refusal.body, status=refusal.status, headers=headers)
        finally:
            self._changed.set()
            self._changed = asyncio.Event()
        if fault == "garble":
            return web.Response(status=504, text="<html>Gateway Timeout</html>")
        if fault == "drop":
            request.transport.abort()
        if fault:
            await asyncio.Future()
        if isinstance(result, bytes):
            return web.Response(body=result)
        return web.json_response(result, status=202 if name == "loading" else 200)

    def _require(self, condition, description):
        """Refuse a request that a correct adapter never makes."""
        if not condition:
            self.violations.append(description)
            raise Refusal(400, f"The request body has 1 error(s): {description}")

    def _text(self, text, limit, what):
        self._require(text.strip() and units(text) <= limit, f"{what} is empty or too long")
        return text

    def _buttons(self, value, label_limit):
        actions = [node["action"] for node in nodes(value) if "action" in node]
        for action in actions:
            self._require(0 < len(action["label"]) <= label_limit, "a label is empty or too long")
            for key in action.keys() & {"data", "displayText", "fillInText"}:
                self._text(action[key], 300, key)
        return {action["label"]: action["data"] for action in actions}

    def _cards(self, message):
        """The words and lasting buttons of each thing that one message shows."""
        if message["type"] == "text":
            return [(self._text(message["text"], 5000, "text"), {})]
        self._text(message["altText"], 1500, "altText")
        self._require(len(json.dumps(message["contents"])) <= 50_000, "a carousel is over 50 KB")
        bubbles = [node for node in nodes(message["contents"]) if node.get("type") == "bubble"]
        self._require(1 <= len(bubbles) <= 12, "a carousel holds 1 to 12 bubbles")
        cards = []
        for bubble in bubbles:
            self._require(len(json.dumps(bubble)) <= 30_000, "a bubble is over 30 KB")
            texts = [node["text"] for node in nodes(bubble) if node.get("type") == "text"]
            self._require(all(texts) and len(bubble) > 1, "a bubble or its text is empty")
            cards.append(("\n".join(texts), self._buttons(bubble, 40)))
        return cards

    def _show(self, chat, messages):
        self._require(1 <= len(messages) <= 5, "a request holds 1 to 5 messages")
        quick = messages[-1].get("quickReply", {"items": []})
        self._require(len(quick["items"]) <= 13, "too many quick replies")
        buttons = self._buttons(quick, 20)
        sent = {str(next(self._serial)): self._cards(message) for message in messages}
        self._shown[chat] += [Seen(id, *card) for id, cards in sent.items() for card in cards]
        self._quick[chat] = self._shown[chat][-1], buttons
        return {"sentMessages": [{"id": id, "quoteToken": "q"} for id in sent]}

    async def _reply(self, given):
        self._require("retryKey" not in given, "a reply takes no retry key")
        chat, end = self._tokens.get(given["replyToken"], ("", 0))
        if time.time() > end:
            raise Refusal(400, "Invalid reply token")
        result = self._show(chat, given["messages"])
        del self._tokens[given["replyToken"]]
        return result

    async def _push(self, given):
        chat, key = given["to"], given.get("retryKey")
        self._require(re.fullmatch("[UCR][0-9a-f]{32}", chat), "'to' is invalid")
        self._require(key and str(UUID(key)) == key, "a push without a retry key can duplicate")
        if key in self._accepted:
            raise Refusal(409, "The retry key is already accepted", **self._accepted[key])
        cost = 1 if chat.startswith("U") else self.members
        if self.quota is not None and self.used + cost > self.quota:
            raise Refusal(429, "You have reached your monthly limit.")
        self._accepted[key] = self._show(chat, given["messages"])
        self.used += cost
        return self._accepted[key]

    async def _loading(self, given):
        self._require(given["chatId"].startswith("U"), "only a direct chat can animate")
        self._require(given["loadingSeconds"] in range(5, 61, 5), "loadingSeconds is invalid")
        return {}

    async def _quota(self, given):
        return {"type": "none"} if self.quota is None else {"type": "limited", "value": self.quota}

    async def _consumption(self, given):
        return {"totalUsage": self.used}

    async def _content(self, given):
        if given["messageId"] not in self.files:
            raise Refusal(404, "Not found")
        return self.files[given["messageId"]]

    async def _info(self, given):
        return BOT | {"chatMode": "bot", "markAsReadMode": "auto"}

    async def _group_member(self, given):
        return {"userId": given["userId"], "displayName": self._names.get(given["userId"], "Sam")}

    async def _profile(self, given):
        return await self._group_member(given) | {"language": self.locale}

    async def _group_size(self, given):
        return {"count": self.members}

    _room_member, _room_size = _group_member, _group_size

    async def _summary(self, given):
        return {"groupId": given["groupId"], "groupName": "Team"}

    async def _get_webhook(self, given):
        if not self.webhook:
            raise Refusal(404, "Webhook endpoint not found")
        return {"endpoint": self.webhook, "active": self.webhook_active}

    async def _set_webhook(self, given):
        if not re.fullmatch(r"https://\S{1,492}", given["endpoint"]):
            raise Refusal(400, "Invalid webhook endpoint URL")
        self.webhook = given["endpoint"]
        return {}

    async def _test_webhook(self, given):
        body = json.dumps({"destination": BOT["userId"], "events": []}).encode()
        tunnelled = given.get("endpoint", self.webhook) == f"{TUNNEL}/line"
        status = await self.knock(body) if tunnelled else 0
        return {
            "success": status == 200,
            "timestamp": "2027-01-04T09:00:00.000Z",
            "statusCode": status,
            "reason": {200: "OK", 0: "COULD_NOT_CONNECT"}.get(status, "ERROR_STATUS_CODE"),
            "detail": str(status),
        }
