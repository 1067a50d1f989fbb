"""The terminal adapter, over pipes and on a pseudo-terminal."""

import asyncio
import os
import pty
import re
import sqlite3
import subprocess
import sys
import tty
from io import BytesIO, StringIO, TextIOWrapper

import pytest
from rich.console import Console

from adapters.terminal import TerminalPlatform
from adapters.terminal.lines import CHAT
from adapters.terminal.painting import paint
from bot.chat import Attachment, Button, Delivery, Outgoing, Problem
from tests.standins.terminal import TerminalStage

RECEIPT = Outgoing("Saved.", buttons=(Button("Undo", "undo"), Button("Edit", "edit", "No emoji.")))
PROMPT = Outgoing("What was off?", "prompt", (Button("Too long", "long"), Button("Tone", "tone")))
DIGEST = [
    Outgoing(f"Rule {n}", "item", (Button("Approve", f"yes{n}"), Button("Reject", f"no{n}")))
    for n in "ab"
]
HOSTILE = "a\x1b[2Jb\x1b]52;c;eA==\x07c\x9b2Jd\re\x08f\u202eg &#13;&#x202e; \ud800"


class Host:
    """Answers from a script. "slow" streams until it is stopped."""

    def __init__(self, **script):
        self.script, self.events, self.log, self._tasks = script, [], [], []

    def receive(self, event):
        self.events.append(event)
        self.log.append("heard")
        self._tasks.append(asyncio.create_task(self._answer(event)))

    async def _answer(self, event):
        await asyncio.sleep(0.001)
        if event.text == "slow":
            async with self.platform.working(event, "en") as preview:
                preview("**Half**way")
                await until(lambda: self.events[-1].text == "/stop")
        await self.send(*self.script.get(event.text, [Outgoing("OK.", "reply")]), cause=event)
        self.log.append("answered")

    async def send(self, *messages, cause=None):
        return await self.platform.deliver(Delivery(CHAT, messages, "key", "en", cause))

    async def settled(self, chat):
        await asyncio.gather(*self._tasks)

    def language(self, platform, sender):
        return "en"

    def menu(self, language):
        return [("rules", "List the rules")]

    @property
    def said(self):
        return [event.text for event in self.events]


async def until(condition):
    for _ in range(2000):
        if condition():
            return
        await asyncio.sleep(0.005)
    raise TimeoutError


async def piped(host, typed):
    data, output = typed if isinstance(typed, bytes) else typed.encode(), StringIO()
    host.platform = TerminalPlatform(None, TextIOWrapper(BytesIO(data), "ascii"), output)
    await host.platform.run(host)
    return output.getvalue()


async def test_each_line_is_answered_before_the_next_is_read():
    host = Host(hi=[Outgoing("**Hello** \\*you\\*", "reply"), Outgoing("# *as is*", "draft")])
    assert await piped(host, "hi\n\n  \n /rules all") == "Hello *you*\n\n# *as is*\n\nOK.\n\n"
    assert (host.said, host.log) == (["hi", "/rules all"], ["heard", "answered"] * 2)
    assert {(e.chat.key, e.sender) for e in host.events} == {("terminal:owner:", "owner")}


@pytest.mark.parametrize("saved", ["\ufeff重做\r\nhi\r\n", "重做\rhi", "重做 \n\nhi\n\n"])
async def test_a_file_of_lines_may_be_saved_anyhow(saved):
    await piped(host := Host(), saved)
    assert host.said == ["重做", "hi"]


async def test_keys_never_repeat_across_runs():
    host = Host()
    for _ in range(2):
        await piped(host, "same\nsame\n")
    assert len({e.key for e in host.events}) == len({e.message_id for e in host.events}) == 4


async def test_numbers_run_across_a_digest_and_outlast_taps():
    host = Host(review=DIGEST, yesb=[RECEIPT])
    printed = await piped(host, "review\n3\n２\n5\n")
    assert "Rule b\n[3] Approve  [4] Reject" in printed and "[5] Undo" in printed
    assert [(e.kind, e.text) for e in host.events[1:]] == [
        ("tap", "yesb"),
        ("tap", "noa"),
        ("tap", "undo"),
    ]


@pytest.mark.parametrize(
    "typed", ["1", "save\n3", "save\n0", "save\nlist three\n1", "redo\n1\n2", "9" * 5000, "²"]
)
async def test_a_number_that_is_not_showing_is_a_message(typed):
    await piped(host := Host(save=[RECEIPT], redo=[PROMPT]), typed)
    assert (host.events[-1].kind, host.said[-1]) == ("message", typed.split("\n")[-1])


async def test_escape_sequences_are_neutralised_in_plain_output():
    roles = [Outgoing(HOSTILE, role, (Button(HOSTILE, "x"),)) for role in ("reply", "draft")]
    printed = await piped(Host(hi=roles), "hi")
    assert printed.replace("\n", "").isprintable() and printed.count("a␛[2Jb") == 4


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("'{}' what's this?", "what's this?"),
        ("{}", ""),
        ('"{}"　看看', "看看"),
        ("~/a\\ b.txt x", "x"),
    ],
)
async def test_attach_takes_a_path_as_terminals_write_it(tmp_path, monkeypatch, typed, words):
    monkeypatch.setenv("HOME", str(tmp_path))
    (path := tmp_path / "a b.txt").write_text("hello")
    await piped(host := Host(), f"/attach {typed.format(path)}\n{path}")
    attached, bare = host.events
    [file] = attached.attachments
    assert (attached.text, file.name, file.media_type) == (words, "a b.txt", "text/plain")
    assert (bare.text, bare.attachments) == (str(path), ())
    assert await host.platform.download(file, 5) == b"hello"
    with pytest.raises(Problem, match="too_large"):
        await host.platform.download(file, 4)
    with pytest.raises(Problem, match="unreadable"):
        await host.platform.download(Attachment(f"{path}.gone"), 5)


@pytest.mark.parametrize("path", ["", "'open", "missing.txt", ".", "~nobody-x/a", "x" * 999, "\0"])
async def test_a_bad_path_is_explained_and_sends_nothing(path):
    assert "in quotes" in await piped(host := Host(), f"/attach {path}")
    assert not host.events


async def test_closed_output_holds_the_answer_and_ends_the_chat():
    class Closed(StringIO):
        def write(self, text):
            raise BrokenPipeError

    host = Host()
    host.platform = TerminalPlatform(None, StringIO("one\ntwo\n"), Closed())
    await host.platform.run(host)
    assert host.said == ["one"]
    assert [outcome.status for outcome in await host.send(*DIGEST)] == ["held", "held"]


async def test_a_line_that_cannot_be_stored_names_the_cause():
    class Full(Host):
        def receive(self, event):
            raise sqlite3.OperationalError("disk is full")

    with pytest.raises(Problem, match=r"not_stored.*disk is full"):
        await piped(Full(), "hi")


def test_a_silent_pipe_does_not_hold_up_exit():
    program = (
        "import asyncio, contextlib, unittest.mock, adapters.terminal as t\n"
        "run = t.TerminalPlatform(None).run(unittest.mock.AsyncMock())\n"
        "with contextlib.suppress(TimeoutError): asyncio.run(asyncio.wait_for(run, 0.05))"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as child:
        assert child.wait(30) == 0


async def test_the_stage_plays_a_dialogue():
    async with TerminalStage() as stage:
        host, owner = Host(save=[RECEIPT]), stage.user(1)
        host.platform = stage.platform(None)
        running = asyncio.create_task(host.platform.run(host))
        await stage.say(owner, "save")
        await stage.say(owner, "two\nlines")
        receipt = stage.seen(owner)[0]
        assert (receipt.text, receipt.buttons) == ("Saved.", {"Undo": "undo", "Edit": "edit"})
        host.script["undo"] = [Outgoing("Undone.", replaces=receipt.id)]
        await host.settled(CHAT)
        await stage.tap(owner, receipt, "Undo")
        await stage.send_file(owner, "a b.txt", b"hi", "text/plain", caption="read")
        stage.end_input()
        await running
        assert host.said == ["save", "two\nlines", "undo", "read"]
        assert host.events[2].message_id == receipt.id
        assert [seen.text for seen in stage.seen(owner)] == ["Undone.", "OK.", "OK."]


class Seat:
    """The person's end of a pseudo-terminal."""

    def __init__(self, host, descriptor):
        self.host, self._descriptor, self.raw = host, descriptor, b""

    def read(self):
        self.raw += os.read(self._descriptor, 2**16)

    async def type(self, keys, shows):
        start = len(self.raw)
        os.write(self._descriptor, keys.encode())
        await until(lambda: shows.encode() in re.sub(rb"\x1b\[[\d;?]*\w", b"", self.raw[start:]))


@pytest.fixture
async def seat(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    seat, loop = Seat(Host(save=[RECEIPT]), ours), asyncio.get_running_loop()
    loop.add_reader(ours, seat.read)
    with os.fdopen(theirs) as stdin, os.fdopen(os.dup(theirs), "w", encoding="utf-8") as stdout:
        seat.host.platform = TerminalPlatform(None, stdin, stdout)
        running = asyncio.create_task(seat.host.platform.run(seat.host))
        await seat.type("", ">")
        yield seat
        os.write(ours, b"\x15\x04")  # Ctrl-U, Ctrl-D.
        await asyncio.wait_for(running, 10)
    loop.remove_reader(ours)
    os.close(ours)


async def test_a_paste_is_one_message_and_commands_complete(seat):
    await seat.type("\x1b[200~  one\r\ntwo\r/stop\x1b[201~\r", "OK.")
    await seat.type("/ru", "List the rules")
    await seat.type("\t\r", "OK.")
    assert seat.host.said == ["  one\ntwo\n/stop", "/rules"]


async def test_a_form_opens_for_editing_and_can_be_cancelled(seat):
    await seat.type("save\r", "[2] Edit")
    await seat.type("2\r", "No emoji.")
    await seat.type("\x032\r", "Edit it")
    await seat.type(" Ever.\r", "OK.")
    assert [(e.text, e.typed) for e in seat.host.events[1:]] == [("edit", "No emoji. Ever.")]


async def test_ctrl_c_stops_an_answer_and_otherwise_clears_the_line(seat):
    await seat.type("slow\r", "Halfway")
    await seat.type("next\x03", "OK.")
    await seat.host.settled(CHAT)
    await seat.type("\x03", "Ctrl-D leaves")
    await seat.type("hi\r", "OK.")
    assert seat.host.said == ["slow", "/stop", "hi"]


async def test_an_unprompted_message_disturbs_neither_typing_nor_numbers(seat):
    await seat.type("save\r", "[1] Undo")
    await seat.type("1", "1")
    await seat.host.send(*DIGEST, Outgoing(HOSTILE, "draft", (Button(HOSTILE, "x"),)))
    await seat.type("\r", "OK.")
    assert seat.host.said == ["save", "undo"]
    assert b"[3] Approve" in seat.raw and b"\x1b]52" not in seat.raw


LONG = "Z" * 100


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("List<String>\n<div>x</div>", "List<String>\n<div>x</div>"),
        ("**注意：**文字 \\*\\*甲：\\*\\*", "注意：文字 **甲：**"),
        ("[a](https://e.com) ![b](https://e.org)", "a (https://e.com) !b (https://e.org)"),
        ("[1]: https://e.com", "[1]: https://e.com"),
        (f"```py\nif x:\n    {LONG}\n```", f"if x:\n    {LONG}"),
    ],
)
def test_painting_shows_what_was_written(markdown, shown):
    assert paint(Console(file=StringIO(), width=60), markdown) == f"{shown}\n"


@pytest.mark.parametrize(
    "frame", ["{}", "- ```\n  {}\n  ```", "> ```\n> {}", "|a|b|\n|-|-|\n|{}|c|", "> " * 30 + "{}"]
)
def test_painting_cuts_nothing_and_passes_no_control_code(frame):
    painted = paint(Console(file=StringIO(), width=40), frame.format(LONG) + f"\n\n{HOSTILE}")
    assert painted.count("Z") == 100 and painted.replace("\n", "").isprintable()
