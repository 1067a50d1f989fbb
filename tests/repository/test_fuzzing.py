import random
from contextlib import suppress
from datetime import date

import pytest

from knowledge.bullets import ME, Bullet, parse_bullets
from knowledge.checks import Check
from knowledge.files import Unreadable, as_lines
from knowledge.importing import read
from knowledge.notes import Note
from knowledge.rules import Rule, conflicting
from knowledge.spaces import Space
from knowledge.topics import Topic

PIECES = [
    *"-*#:：，、[]{}'\"|>&!%@`~?\\\t\u2028\u3000\x85\x1b記🙂\n\n\n  ",
    *["---", "\n---\n", "\n- ", "\n  ", "\n## ", "```", "<!--", "-->", "====", "Evidence"],
    *["\nid: ", "\nchecks: ", "\nheld: ", "\naliases: ", "\nwhen: ", "\nstatus: ", "null"],
    *["2027-01-04", "99/99/9999", "Jan 4 2027", "f-1", "e8", "[x] ", "no_emoji", "word", "1. "],
    *["\nname: a\ntype: feedback", "**Why:**", " | ", "规律描述：", "[[a]]"],
    *["\n2027/01/04(一)\n", "9:30\ta\t"],
]


def noise(seed, rounds):
    chance = random.Random(seed)
    for _ in range(rounds):
        text = "".join(chance.choices(PIECES, k=chance.randrange(1, 25)))
        yield chance.choice(["{}", "{}", "---\ntopic: {}\n---\nword"]).format(text)


def reread(lines):
    return as_lines("\n".join([*lines, ""]).encode())


@pytest.mark.parametrize("kind", [Rule, Note, Topic])
def test_any_page_is_refused_or_takes_a_change_and_nothing_else(kind):
    for text in noise(1, 1500):
        lines = text.split("\n")
        try:
            page = kind.parse("s", "a.md", lines)
        except Unreadable:
            continue
        changed = page.but(created=date(2027, 1, 4))
        changed = changed.but(evidence=(*page.evidence, "new")) if kind is Rule else changed
        assert kind.parse("s", "a.md", reread(changed.written(lines, page))) == changed, text


def test_any_words_stay_in_their_own_field():
    for text in noise(2, 1500):
        words = " ".join(text.split())
        checks = (Check("banned", words),) if words else ()
        rule = Rule.new("s", f"x{text}", when=text, evidence=(text,), checks=checks)
        stored = Rule.parse("s", rule.file, reread(rule.written([], None)))
        assert stored.but(evidence=()) == rule.but(when=words, evidence=()), text
        note = Note.new("s", text, text, "project", aliases=(f"x{words}".strip(),))
        assert Note.parse("s", note.file, reread(note.written([], None))) == note, text


def test_a_bullet_comes_and_goes_without_disturbing_any_file():
    for text, words in zip(noise(3, 1500), noise(4, 1500), strict=True):
        lines, fact = text.split("\n"), Bullet.new("s", ME, f"x{words}")
        with suppress(Unreadable):
            parse_bullets("s", ME, lines)
            written = fact.written(lines, None)
            assert (fact.id, fact.text) in {
                (b.id, b.text) for b in parse_bullets("s", ME, written).values()
            }, (text, words)
            assert fact.removed(written) == lines, text


@pytest.mark.parametrize("opening", ["[", "{a: ", "\n- - ", "<!--", "`", " ", "[[", "1"])
def test_deep_or_endless_markup_neither_crashes_nor_hangs(opening):
    for lines in (
        f"---\nchecks: {opening * 50_000}\n---".split("\n"),
        (opening * 50_000).split("\n"),
    ):
        with suppress(Unreadable):
            assert Rule.parse("s", "a.md", lines).id
        with suppress(Unreadable):
            assert len(parse_bullets("s", ME, lines)) <= len(lines)


@pytest.mark.parametrize(
    "name", ["LEARNED.md", "CLAUDE.md", "MEMORY.md", "a.md", "a.txt", "a.json"]
)
def test_an_import_accounts_for_any_file(tmp_path, name):
    for text in noise(5, 300):
        (tmp_path / name).write_text(text, "utf-8")
        assert any(read(tmp_path / name, Space.empty("s"), date(2027, 3, 1))), text


def test_conflicts_are_those_found_by_trying_every_pair():
    chance = random.Random(6)
    checks = [Check(n, v) for n in ("banned", "required", "ends_with") for v in "ab"]
    checks += [Check("max_chars", 5), Check("max_chars", 9), Check("no_emoji")]
    rules = [
        Rule.new("s", "x", checks=tuple(chance.sample(checks, n % 3)), conflicts=(str(n * 7),)).but(
            id=str(n)
        )
        for n in range(1, 60)
    ]
    pairs = {frozenset((a, b)) for a in rules for b in rules if a is not b and a.contradicts(b)}
    assert set(map(frozenset, conflicting(rules))) == pairs
