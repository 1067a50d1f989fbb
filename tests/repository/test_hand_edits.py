import os
import re
import tomllib
from datetime import date
from pathlib import Path

import pytest

from bot.locales import LANGUAGES, plain
from knowledge.bullets import ME, THREADS, Bullet, parse_bullets
from knowledge.checks import Check
from knowledge.edits import Blocked, Edit, inverse
from knowledge.notes import Note
from knowledge.rules import Rule
from knowledge.spaces import WATCHED_NOTES

RULE = """\
---
id: r-k3f9
status: active
topic: 小紅書
confirmed: [2027-01-14, 2027-01-15]
checks: [no_emoji, {max_chars: 20, of: title}]
---
Write posts without emoji.

## Evidence
- 2027-01-14 "不要表情符號"
"""
FACTS = "# Me\n\n## Home\n- Lives in Hsinchu <!-- f-8d2x A 2027-01-14 e812 -->\n- [x] 喝烏龍茶\n"
SAVED_AS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "mixed ends": lambda text: text.replace("\n", "\r\n", 3),
    "no last end": str.rstrip,
    "blank first line": lambda text: "\n" + text,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "stars": lambda text: text.replace("\n- ", "\n* "),
    "numbers": lambda text: text.replace("\n- ", "\n1. "),
    "full width": lambda text: text.replace(": ", "：").replace(", ", "，").replace("\n- ", "\n－"),
    "case": lambda text: re.sub(
        "status|active|no_emoji|r-k3f9|f-8d2x", lambda m: m[0].upper(), text
    ),
    "slashes": lambda text: text.replace("2027-01-14,", "2027/1/14,").replace(
        "-01-14 e", "/1/14 e"
    ),
    "chinese date": lambda text: re.sub("2027-01-14(?=,| e)", "2027年1月14日", text),
    "english date": lambda text: re.sub("2027-01-14(?=,| e)", "Jan 14, 2027", text),
    "day first": lambda text: re.sub("2027-01-14(?=,| e)", "14/01/2027", text),
    "block list": lambda text: text.replace("[2027-01-14, ", "\n  - 2027-01-14\n  - ").replace(
        "5]", "5"
    ),
    "unknown keys": lambda text: text.replace(
        "topic", "# mine\nx.y/z: 1\nmeta:\n  status: no\ntopic"
    ),
    "quoted key": lambda text: text.replace("topic:", '"topic":'),
    "indented": lambda text: re.sub(r"(?m)^(\w+:)", r"  \1", text),
    "wrapped": lambda text: text.replace("Lives in", "Lives\n  in").replace("posts ", "posts\n"),
}


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved_and_survives_a_write(owner, saved):
    owner.save("rules/a.md", saved(RULE))
    owner.save(ME, saved(FACTS))
    rule, facts = owner.space.rules[0], owner.space.bullets(ME)
    assert rule == Rule.parse(owner.name, "rules/a.md", RULE.splitlines())
    assert rule.checks == (Check("no_emoji"), Check("max_chars", 20, "title"))
    assert facts == list(parse_bullets(owner.name, ME, FACTS.splitlines()).values())
    assert (facts[0].day, facts[0].event, facts[1].done) == (date(2027, 1, 14), 812, True)

    fact = Bullet.new(owner.name, ME, "Has a cat")
    owner.apply(Edit(rule, rule.on("held", owner.today)), Edit(None, fact))
    assert owner.space.rules == [rule.on("held", owner.today)]
    for file, was, added in (("rules/a.md", RULE, "held: .*?]"), (ME, FACTS, "- Has a.*?>")):
        rest, found = re.subn(rf" *{added}(\r\n|\r|\n)", "", owner.text(file))
        assert (rest, found) == (saved(was), 1)


@pytest.mark.parametrize(
    "text",
    [
        "Be brief.",
        "- Be brief.",
        "# Be brief.",
        "# Style\n\nBe brief.\n\nMore.",
        "<!--\nx\n-->\nBe brief.",
    ],
)
def test_one_sentence_is_an_active_rule(owner, text):
    owner.save("Rules/Brief.MD", text)
    [rule] = owner.space.rules
    assert (rule.text, rule.live) == ("Be brief.", True)
    owner.apply(Edit(rule, rule.on("held", owner.today)))
    owner.add(Rule.new(owner.name, "Another."))
    assert owner.space.find(rule.id).held == (owner.today,)
    assert len(owner.space.rules) == 2
    assert owner.text("Rules/Brief.MD").endswith(text)


def test_a_hashtag_is_a_value_and_a_comment_is_not():
    lines = ["---", "topic: #launch", "status: proposed #later", "when: at work # mine", "---", "x"]
    rule = Rule.parse("s", "a.md", lines)
    assert (rule.topic, rule.status, rule.when) == ("#launch", "proposed", "at work")


def test_only_statements_are_facts():
    text = "---\ntags:\n  - a\n---\n* * *\n```\n- code\n```\n<!--\n- off\n-->\n- \nI am vegan\n"
    text += "- Lives in Tainan <!-- f-1 C --> since May\n- Ask <!-- e-mail her -->"
    found = parse_bullets("s", ME, text.split("\n")).values()
    assert [(fact.text, fact.grade) for fact in found] == [
        ("I am vegan", "A"),
        ("Lives in Tainan since May", "C"),
        ("Ask <!-- e-mail her -->", "A"),
    ]


def test_a_wrapped_bullet_is_shown_once_and_removed_whole(owner):
    owner.save(ME, "- Lives in\n  Tainan\n- tea\n")
    assert owner.space.sheet(ME).lines == ["- Lives in", "", "- tea"]
    owner.apply(Edit(owner.space.bullets(ME)[0], None))
    assert owner.text(ME) == "- tea\n"


def test_a_new_bullet_goes_under_its_own_heading_and_no_other(owner):
    owner.save(THREADS, "# Open\n\n## TO-DO\n* a\n\n## Waiting for\n* b\n")
    new = (Bullet.new(owner.name, THREADS, t, section=s) for t, s in (("c", "To do"), ("d", "")))
    owner.add(*new)
    sections = {thread.text: thread.section for thread in owner.space.bullets(THREADS)}
    assert sections == {"a": "TO-DO", "b": "Waiting for", "c": "TO-DO", "d": "Open"}


def test_twins_typed_by_hand_can_each_be_changed(owner):
    owner.save(ME, "- tea\n- tea\n- tea\n- tea\n")
    first, second, third, _ = owner.space.bullets(ME)
    owner.apply(Edit(first, first.but(text="coffee")), Edit(second, None), Edit(third, None))
    assert [fact.text for fact in owner.space.bullets(ME)] == ["coffee", "tea"]
    assert not owner.space.faults


def test_untidy_text_can_still_be_undone(owner):
    note = owner.add(Note.new(owner.name, "Git", "a", "reference"))
    edits = [Edit(note, note.but(text="\nb  \r\n<<<<<<< HEAD\n"))]
    owner.apply(*edits)
    assert not owner.space.faults
    owner.apply(*inverse(edits))
    assert owner.space.notes == [note]


@pytest.mark.parametrize(
    ("file", "content", "cause", "line"),
    [
        (ME, "# Me\n- 住在新竹\n".encode("big5"), "encoding", 2),
        (ME, "- tea".encode("utf-16-le"), "encoding", 1),
        (ME, b"x" * 2_000_001, "large", 1),
        (ME, "- a\n<<<<<<< HEAD\n- b\n", "merge", 2),
        (ME, "- a <!-- f-1 -->\n- b <!-- f-1 -->\n", "repeated", 2),
        (ME, "\n- a <!-- f-1 A 02/03/2027 -->\n", "ambiguous_date", 2),
        ("rules/a.md", "---\ncreated: 2027-02-30\n---\nx", "date", 2),
        ("rules/a.md", "---\nstatus: active\nx", "unclosed", 1),
        ("rules/a.md", "---\ntopic: a\nTopic: b\n---\nx", "twice", 3),
        ("rules/a.md", "---\nstatus: maybe\n---\nx", "choice", 2),
        ("rules/a.md", "---\nchecks: [no_jokes]\n---\nx", "check", 2),
        ("rules/a.md", "---\ncreated: 2027-01-01\n---\n", "empty", 1),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isidentifier() else "",
)
def test_an_unreadable_file_is_named_and_never_overwritten(owner, file, content, cause, line):
    path = owner.save(file, content)
    saved = path.read_bytes()
    [fault] = owner.space.faults
    assert (fault.path, fault.cause, fault.line) == (f"{owner.name}/{file}", cause, line)
    entry = Bullet.new(owner.name, ME, "x") if file == ME else Rule.new(owner.name, "x")
    with pytest.raises(Blocked):
        owner.add(Rule.new(owner.name, "Not half of a change."), entry.but(file=file))
    owner.settle()
    assert path.read_bytes() == saved
    assert not owner.space.rules


def test_a_file_name_that_is_not_utf8_is_reported(owner):
    try:
        owner.save(os.fsdecode(b"notes/\xb0O.md"), "x")
    except OSError, UnicodeError:
        pytest.skip("this file system has UTF-8 names only")
    owner.settle()
    assert [(f.path, f.cause) for f in owner.space.faults] == [
        (f"{owner.name}/notes/?O.md", "name")
    ]


def test_every_cause_has_its_words():
    root = Path(__file__).parents[2]
    source = "".join(path.read_text("utf-8") for path in root.glob("knowledge/*.py"))
    causes = set(re.findall(r'(?:Unreadable\(|Fault\([\w.]+, )"(\w+)"', source))
    assert causes == set(tomllib.loads((root / "bot/locales/fault.toml").read_text("utf-8")))
    for cause in causes:
        for language in LANGUAGES:
            assert "a.md" in plain(language, f"fault.{cause}", path="a.md", line=1, detail="")


def test_every_edit_is_seen_at_the_next_look(owner):
    for n in range(50):
        owner.save("rules/a.md", f"Rule {n:02}")
        owner.save(f"notes/deep/er/{n}.md", "x")
        assert [rule.text for rule in owner.space.rules] == [f"Rule {n:02}"]
        assert len(owner.space.notes) == n + 1
    assert owner.space is owner.space
    (owner.folder / "rules/a.md").unlink()
    assert not owner.space.rules


def test_an_old_note_among_many_is_read_as_it_is_now(owner):
    for n in range(WATCHED_NOTES + 1):
        os.utime(owner.save(f"notes/{n}.md", "old"), (n + 1, n + 1))
    os.utime(owner.folder / "notes", (1, 1))
    assert owner.space.note("0").text == "old"
    owner.save("notes/0.md", "new")
    assert owner.space.note("0").text == "new"
    assert owner.space.notes[0].text == "new"


def test_a_change_cannot_make_a_file_too_large_to_read(owner):
    with pytest.raises(Blocked):
        owner.add(Note.new(owner.name, "Big", "x" * 2_000_000, "reference"))
    assert owner.space.notes == []
