"""The Bot API on loopback. It refuses what Telegram refuses, and redelivers until confirmed."""

import asyncio
import json
import os
import re
import time
from collections import Counter, defaultdict, deque
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

from aiohttp import web

from tests.standins.stage import Seen

TOKEN = "123456:stand-in_token"
BOT = {"id": 123456, "is_bot": True, "first_name": "Heedful", "username": "heedful_bot"}
PATIENCE = 30  # Seconds for Heedful to confirm an update.
NESTED = {"entities", "reply_markup", "reply_parameters", "link_preview_options", "commands"}
NESTED |= {"scope", "allowed_updates", "offset", "timeout", "chat_id", "message_id"}
NESTED |= {"message_thread_id", "draft_id"}


class Refusal(Exception):
    def __init__(self, status, description, **parameters):
        self.status, self.description, self.parameters = status, description, parameters


def units(text):
    return len(text.encode("utf-16-le")) // 2


def entities_in(text):
    """The mentions and commands that Telegram finds in what a person typed."""
    found = re.finditer(r"(?<![\w/])(/\w+(?:@\w+)?|@\w{4,})", text, re.ASCII)
    return [
        {
            "type": "mention" if match[0][0] == "@" else "bot_command",
            "offset": units(text[: match.start()]),
            "length": units(match[0]),
        }
        for match in found
    ]


@cache
def published():
    folder = os.environ.get("HEEDFUL_SPECS")
    return folder and json.loads((Path(folder) / "telegram/api.json").read_text(encoding="utf-8"))


def departures(fields, given, where):
    """How an object differs from the published list of its fields."""
    known = {field["name"]: field for field in fields}
    faults = [f"{where}.{name} is unknown" for name in given.keys() - known.keys()]
    for name, field in known.items():
        if name not in given:
            faults += [f"{where}.{name} is missing"] * field["required"]
        elif not any(fits(given[name], kind) for kind in field["types"]):
            faults.append(f"{where}.{name} is not {' or '.join(field['types'])}")
    return faults


def fits(value, kind):
    if kind.startswith("Array of "):
        return isinstance(value, list) and all(fits(item, kind[9:]) for item in value)
    simple = {"String": str, "Integer": int, "Boolean": bool, "InputFile": web.FileField}
    if kind in simple:
        return isinstance(value, simple[kind])
    shape = published()["types"][kind]
    if "subtypes" in shape:
        return any(fits(value, subtype) for subtype in shape["subtypes"])
    return isinstance(value, dict) and not departures(shape["fields"], value, kind)


class TelegramStage:
    name = "telegram"

    def __init__(self):
        self.calls = []  # (method, parameters), oldest first
        self.violations = []
        self.pending = []
        self.messages = defaultdict(dict)  # chat id -> message id -> message
        self.files = {}
        self.menus = {}  # language code or chat id -> {command: description}
        self.blocked = set()
        self.webhook = ""
        self.privacy = False
        self.next_update_id = 1000
        self._upgraded = {}
        self._last_id = Counter()
        self._faults = defaultdict(deque)
        self._serial = count(1)
        self._changed = asyncio.Event()
        self._poller = None
        self._allowed = None

    async def __aenter__(self):
        app = web.Application(client_max_size=50 * 2**20)
        app.router.add_post("/bot{token}/{method}", self._handle)
        app.router.add_get(f"/file/bot{TOKEN}/files/{{id}}", self._serve_file)
        self._runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=0.01, handler_cancellation=True
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *error):
        await self._runner.cleanup()
        assert not self.violations, self.violations

    def env(self):
        return {"TELEGRAM_BOT_TOKEN": TOKEN, "TELEGRAM_API_URL": self.url}

    def user(self, number):
        return str(7000 + number)

    def group(self, number):
        return str(-100200 - number)

    # What people do.

    async def say(self, user, text, *, group=None, mention=True, quote=None, **more):
        if group and mention:
            command = re.match(r"/\w+(?![\w@])", text)
            handle = f"@{BOT['username']}"
            text = command[0] + handle + text[command.end() :] if command else f"{handle} {text}"
        fields = {"text": text, "entities": entities_in(text)} | more
        return await self.post(user, group=group, quote=quote, **fields)

    async def send_file(self, user, name, data, media_type, *, caption="", voice=False, **more):
        ref = f"file{next(self._serial)}"
        self.files[ref] = data
        file = {"file_id": ref, "file_unique_id": ref, "file_size": len(data)}
        if voice:
            more["voice"] = file | {"duration": 1, "mime_type": media_type}
        elif media_type == "image/jpeg":
            small = {"file_id": "thumbnail", "file_unique_id": "t", "width": 90, "height": 60}
            more["photo"] = [small, file | {"width": 1280, "height": 853}]
        else:
            more["document"] = file | {"file_name": name, "mime_type": media_type}
        if caption:
            more |= {"caption": caption, "caption_entities": entities_in(caption)}
        return await self.post(user, **more)

    async def post(
        self,
        user,
        *,
        group=None,
        quote=None,
        topic=None,
        name="Sam",
        locale="en",
        wait=True,
        **fields,
    ):
        """Send a message that has any of the Bot API's fields."""
        chat = int(group or user)
        if topic:
            fields |= {"message_thread_id": int(topic), "is_topic_message": True}
            opening = {"message_id": int(topic), "date": 1, "chat": self._chat(chat), "from": BOT}
            created = {"forum_topic_created": {"name": "Plans", "icon_color": 7322096}}
            fields["reply_to_message"] = opening | created
        if quote:
            quoted = self.messages[chat][int(quote)]
            fields["reply_to_message"] = {
                k: quoted[k] for k in quoted.keys() - {"reply_to_message"}
            }
        message = self._store(chat, {"from": self._person(user, name, locale)} | fields)
        await self.push({"message": message}, wait)
        return str(message["message_id"])

    async def tap(self, user, seen, label, *, group=None, wait=True):
        query = {
            "id": str(next(self._serial)),
            "from": self._person(user),
            "chat_instance": "1",
            "message": self.messages[int(group or user)][int(seen.id)],
            "data": seen.buttons[label],
        }
        await self.push({"callback_query": query}, wait)

    async def react(self, user, seen, emoji, group=None):
        change = {
            "chat": self._chat(int(group or user)),
            "message_id": int(seen.id),
            "user": self._person(user),
            "date": int(time.time()),
            "old_reaction": [],
            "new_reaction": [{"type": "emoji", "emoji": emoji}],
        }
        await self.push({"message_reaction": change})

    async def edit(self, user, message_id, text, group=None):
        message = self.messages[int(group or user)][int(message_id)]
        message |= {"text": text, "entities": entities_in(text), "edit_date": int(time.time())}
        await self.push({"edited_message": message})

    async def leave(self, user, group):
        await self.post(self.user(1), group=group, left_chat_member=self._person(user))

    async def upgrade(self, group, new, *, announce=True):
        """Turn a group into a supergroup, which has a new id."""
        self._upgraded[int(group)] = int(new)
        if announce:
            await self.post(self.user(1), group=group, migrate_to_chat_id=int(new))
            await self.post(self.user(1), group=new, migrate_from_chat_id=int(group))

    async def push(self, update, wait=True):
        if "message_reaction" in update:
            await self.until(lambda: self._allowed is not None)
            assert "message_reaction" in self._allowed, "Telegram sends reactions only on request"
        update = json.loads(json.dumps(update)) | {"update_id": self.next_update_id}
        self.next_update_id += 1
        self.pending.append(update)
        self._announce()
        if wait:
            await self.until(lambda: update not in self.pending)

    # What people see, and what tests need.

    def seen(self, chat):
        """A file's text is its content."""
        return [
            Seen(
                str(message["message_id"]),
                message.get("text") or self.files[message["document"]["file_id"]].decode(),
                {key["text"]: key["callback_data"] for key in self._keys(message)},
            )
            for message in self.messages[int(chat)].values()
            if message["from"] == BOT
        ]

    def requests(self, method):
        return [parameters for called, parameters in self.calls if called == method]

    def fail(self, method, *faults, retry_after=1):
        """Decide a method's next calls: None works, a status fails, "hang" and "drop" work but
        never answer, and "stall" does nothing at all."""
        self._faults[method].extend((fault, retry_after) for fault in faults)

    async def until(self, condition, timeout=PATIENCE):
        async with asyncio.timeout(timeout):
            while not condition():
                await self._changed.wait()

    # The service.

    def _announce(self):
        self._changed.set()
        self._changed = asyncio.Event()

    def _person(self, user, name="Sam", locale="en"):
        return {"id": int(user), "is_bot": False, "first_name": name, "language_code": locale}

    def _chat(self, chat):
        if chat > 0:
            return {"id": chat, "type": "private"}
        return {"id": chat, "type": "supergroup", "title": "Team"}

    def _store(self, chat, fields):
        self._last_id[chat] += 1  # Ids are unique only within a chat.
        number = self._last_id[chat]
        message = {"message_id": number, "date": int(time.time()), "chat": self._chat(chat)}
        self.messages[chat][number] = message | fields
        return self.messages[chat][number]

    def _keys(self, message):
        rows = message.get("reply_markup", {}).get("inline_keyboard", [])
        return [key for row in rows for key in row]

    async def _serve_file(self, request):
        return web.Response(body=self.files[request.match_info["id"]])

    async def _handle(self, request):
        method, form = request.match_info["method"], await request.post()
        given = {key: json.loads(value) if key in NESTED else value for key, value in form.items()}
        self.calls.append((method, given))
        if published():
            fields = published()["methods"][method].get("fields", [])
            self.violations += departures(fields, given, method)
        fault, retry_after = self._faults[method].popleft() if self._faults[method] else (None, 0)
        try:
            if request.match_info["token"] != TOKEN:
                raise Refusal(401, "Unauthorized")
            if fault == 429:
                raise Refusal(429, "Too Many Requests", retry_after=retry_after)
            if fault in (502, 504):
                return web.Response(status=fault, text=f"<html>{request.path}</html>")
            if isinstance(fault, int):
                raise Refusal(fault, "Conflict: terminated" if fault == 409 else "Refused")
            result = fault == "stall" or await getattr(self, f"_{method}")(given)
        except Refusal as refusal:
            body = {"ok": False, "error_code": refusal.status, "description": refusal.description}
            body["parameters"] = refusal.parameters
            return web.json_response(body, status=refusal.status)
        finally:
            self._announce()
        if fault == "drop":
            request.transport.abort()
        if fault:
            await asyncio.Future()
        return web.json_response({"ok": True, "result": result})

    def _require(self, condition, description):
        """Refuse a request that a correct adapter never makes."""
        if not condition:
            self.violations.append(description)
            raise Refusal(400, f"Bad Request: {description}")

    def _content(self, given):
        chat = given["chat_id"]
        if chat in self._upgraded:
            raise Refusal(400, "Bad Request: upgraded", migrate_to_chat_id=self._upgraded[chat])
        if str(chat) in self.blocked:
            raise Refusal(403, "Forbidden: bot was blocked by the user")
        if "text" in given:
            self._require(given["text"].strip(), "message text is empty")
            self._require(units(given["text"]) <= 4096, "message is too long")
        self._require(len(given.get("entities", [])) <= 100, "too many entities")
        for entity in given.get("entities", []):
            end = entity["offset"] + entity["length"]
            self._require(0 <= entity["offset"] < end <= units(given["text"]), "bad entity")
            if not re.match(r"https?://[^/]+\.", entity.get("url", "http://a.b")):
                raise Refusal(400, "Bad Request: entity URL is invalid: wrong HTTP URL")
        for key in self._keys(given):
            self._require(1 <= len(key["callback_data"].encode()) <= 64, "BUTTON_DATA_INVALID")
        content = {key: given[key] for key in ("text", "entities", "reply_markup") if key in given}
        if topic := given.get("message_thread_id"):
            content |= {"message_thread_id": topic, "is_topic_message": True}
        return content

    async def _getMe(self, given):
        return BOT | {"can_join_groups": True, "can_read_all_group_messages": not self.privacy}

    async def _getWebhookInfo(self, given):
        return {"url": self.webhook, "has_custom_certificate": False, "pending_update_count": 0}

    async def _getUpdates(self, given):
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        poller = self._poller = object()
        self._allowed = given.get("allowed_updates", self._allowed or [])

        def waiting():
            self.pending = [u for u in self.pending if u["update_id"] >= given.get("offset", 0)]
            return self.pending

        waiting()
        self._announce()
        with suppress(TimeoutError):
            await self.until(
                lambda: self._poller is not poller or waiting(), given.get("timeout", 0)
            )
        if self._poller is not poller:
            raise Refusal(409, "Conflict: terminated by other getUpdates request")
        return self.pending[:100]

    async def _sendMessage(self, given):
        return self._store(given["chat_id"], {"from": BOT} | self._content(given))

    async def _sendDocument(self, given):
        content, ref = self._content(given), f"file{next(self._serial)}"
        with given["document"].file as upload:
            self.files[ref] = upload.read()
        file = {"file_id": ref, "file_unique_id": ref, "file_name": given["document"].filename}
        return self._store(given["chat_id"], {"from": BOT, "document": file} | content)

    async def _editMessageText(self, given):
        content = self._content(given)
        message = self.messages[given["chat_id"]].get(given["message_id"])
        if not message or message["from"] != BOT or "text" not in message:
            raise Refusal(400, "Bad Request: message to edit not found")
        old = {
            key: message.pop(key) for key in ("text", "entities", "reply_markup") if key in message
        }
        message |= content
        if old == content:
            raise Refusal(400, "Bad Request: message is not modified")
        return message

    async def _sendMessageDraft(self, given):
        self._require(given["chat_id"] > 0 and given["draft_id"], "TEXTDRAFT_PEER_INVALID")
        return bool(self._content(given))

    async def _sendChatAction(self, given):
        return True

    async def _answerCallbackQuery(self, given):
        return True

    async def _setMyCommands(self, given):
        menu = {entry["command"]: entry["description"] for entry in given["commands"]}
        for command, description in menu.items():
            self._require(re.fullmatch("[a-z0-9_]{1,32}", command), "BOT_COMMAND_INVALID")
            self._require(1 <= len(description) <= 256, "bad command description")
        self._require(len(given.get("language_code", "")) in (0, 2), "invalid language code")
        self.menus[str(given.get("scope", {}).get("chat_id", given.get("language_code", "")))] = (
            menu
        )
        return True

    async def _getFile(self, given):
        ref = given["file_id"]
        if ref not in self.files:
            raise Refusal(400, "Bad Request: invalid file_id")
        if len(self.files[ref]) > 20 * 2**20:
            raise Refusal(400, "Bad Request: file is too big")
        return {"file_id": ref, "file_unique_id": ref, "file_path": f"files/{ref}"}
