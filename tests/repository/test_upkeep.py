from datetime import date, timedelta

import pytest

from bot.locales import LANGUAGES, plain
from knowledge.bullets import FEEDBACK, ME, THREADS
from knowledge.checks import Check
from knowledge.edits import inverse
from knowledge.lint import lint
from knowledge.notes import Note
from knowledge.rules import Rule
from knowledge.tidying import dream, suggestions

RECENT, OLD = date(2027, 2, 20), date(2026, 9, 1)


def note(title, text="", type="project", **fields):
    return Note.new("people/owner", title, text, type, **{"created": RECENT, **fields})


def rule(text, **fields):
    return Rule.new("people/owner", text, **{"created": RECENT, **fields})


def listed(findings):
    for finding in findings:
        for language in LANGUAGES:
            assert plain(language, finding.key, path="a", line=1, detail=finding.detail)
    return [(f.severity, f.kind, f.path.removeprefix("people/owner/"), f.line) for f in findings]


def linted(owner):
    return listed(lint(owner.repository, [owner.name], owner.today))


def test_a_tidy_repository_has_no_findings(owner):
    text = "[[報價|price]] [[me]] ![[a.png]] `[[code]]`\n```\n[[x]]\n```"
    owner.add(note("Plan", text), note("报价", "[[plan#top]]"), rule("See [[Plan]]."))
    assert lint(owner.repository, owner.repository.names(), owner.today) == []


def test_a_typed_deadline_counts_if_it_has_one_reading(owner):
    days = ["Jan 14, 2027", "14 January 2027", "1/14/2027前", "1/2/2027", "invoice 20270114"]
    owner.save(THREADS, "".join(f"- Pay {day}\n" for day in days))
    assert linted(owner) == [("red", "overdue", THREADS, line) for line in (1, 2, 3)]


def test_only_open_tasks_are_overdue(owner):
    owner.save(
        THREADS,
        "- Pay by 2027-02-28\n- [x] Paid 2027-01-01\n- Call 2027-03-01\n"
        "- From 2027-01-01 to 2027-04-01\n"
        "## 待辦\n* [ ] ２０２７年２月３日前交稿\n- Room 2027-13-45\n"
        "## 等待回覆\n- 2027-02-27 寄出\n"
        "## Done\n- Sent 2027-01-01\n## In progress\n- Site <!-- t-1 A 2027-01-01 -->\n",
    )
    assert linted(owner) == [
        ("red", "overdue", THREADS, 1),
        ("red", "overdue", THREADS, 6),
        ("yellow", "stalled_thread", THREADS, 13),
    ]


def test_unreadable_files_secrets_and_conflicts_are_red(owner):
    limits = (Check("max_sentences", 2),), (Check("max_sentences", 5),)
    older = rule("Two.", checks=limits[0], created=RECENT - timedelta(1))
    owner.add(older, rule("Five.", checks=limits[1]), rule("Two.", checks=limits[0], topic="x"))
    owner.save(ME, "- 住在新竹".encode("big5"))
    owner.save(THREADS, "- a\n- password: hunter2abc")
    assert linted(owner) == [
        ("red", "fault.encoding", ME, 1),
        ("red", "conflict", older.file, 1),
        ("red", "fault.secret", THREADS, 2),
    ]


def test_links_hubs_and_stalled_notes_are_yellow(owner):
    spokes = [note(f"Spoke {n}", "[[Hub]] [[Sound]]" if n else "[[Sound]]") for n in range(16)]
    late = note(
        "Late", "[[Hub]]\n[[Nowhere]]\n[[Gone]]", status="進行中", created=date(2027, 1, 30)
    )
    hubs = note("Hub"), note("Sound", sources=("a", "b", "c"), status="In Progress")
    owner.add(*spokes, *hubs, late, note("Alone"), note("Gone", "[[x]]", status="archived"))
    assert linted(owner) == [
        ("yellow", "orphan", "notes/Alone.md", 1),
        ("yellow", "thin_hub", "notes/Hub.md", 1),
        ("yellow", "stalled", "notes/Late.md", 1),
        ("yellow", "broken_link", "notes/Late.md", 9),
        ("yellow", "archived_link", "notes/Late.md", 10),
    ]


def test_the_fix_completes_front_matter_and_syncs_the_indexes(owner):
    brief = owner.add(rule("Be brief."), note("A", "[[B]]"))
    owner.save("notes/A.md", owner.text("notes/A.md").replace("project", "user"))
    owner.save(brief.file, owner.text(brief.file).replace("active", "archived"))
    owner.save("notes/B.md", "Mine.")
    owner.save("rules/kind.md", "Never use emoji.")
    assert linted(owner) == [
        ("red", "index_wrong", "INDEX.md", 4),
        ("red", "index_wrong", "LEARNED.md", 5),
        ("yellow", "unindexed", "notes/B.md", 1),
        ("yellow", "unindexed", "rules/kind.md", 1),
        ("green", "incomplete", "notes/B.md", 1),
        ("green", "incomplete", "rules/kind.md", 1),
    ]
    owner.apply(*(e for f in lint(owner.repository, [owner.name], owner.today) for e in f.edits))
    owner.repository.sync_overviews([owner.name])
    assert linted(owner) == []
    assert (Check("no_emoji"),) in [rule.checks for rule in owner.space.rules]


def test_an_index_kept_by_hand_is_checked_and_never_replaced(owner):
    owner.save("INDEX.md", "- [[A]], my own words\n- [[Lost]]\n")
    owner.add(note("A"))
    owner.repository.sync_overviews([owner.name])
    assert linted(owner) == [("red", "index_wrong", "INDEX.md", 2)]


@pytest.mark.parametrize(
    ("size", "severities"), [(31_000, []), (33_000, ["green"]), (41_000, ["yellow"])]
)
def test_the_budget(owner, size, severities):
    owner.add(rule("x" * size))
    assert linted(owner) == [(severity, "budget", "rules", 1) for severity in severities]


def test_suggestions(owner):
    owner.save(
        THREADS,
        "## Focus\n- Launch the podcast\n- 學日文\n- Grow the newsletter\n"
        "## To do\n- Book podcast guests\n- 報名日文課\n- 等廠商回覆 <!-- t-3 A 2027-01-14 -->\n"
        "## Waiting for\n- Quote <!-- t-1 A 2027-02-14 -->\n- Visa <!-- t-2 A 2027-02-15 -->\n",
    )
    baking, taxes = (
        "Sourdough starter needs rye flour",
        "Quarterly invoice deadline for the accountant",
    )
    owner.add(note("Bread", baking), note("Baking", f"{baking} and patience"))
    owner.add(note("Tax", taxes), note("Money", f"{taxes} [[Tax]]"))
    found = suggestions(owner.space, owner.today)
    assert not any(finding.edits for finding in found)
    assert listed(found) == [
        ("yellow", "waiting", THREADS, 8),
        ("yellow", "waiting", THREADS, 10),
        ("green", "no_action", THREADS, 4),
        ("green", "related", "notes/Baking.md", 1),
    ]


def dreamed(owner):
    plan = dream(owner.space, owner.today)
    edits = [edit for finding in plan for edit in finding.edits]
    owner.apply(*edits)
    assert not owner.space.faults
    return sorted(kind for _, kind, *_ in listed(plan)), edits


def test_a_merge_keeps_every_source_and_the_weakest_grade_and_can_be_undone(owner):
    text = "The same long paragraph, filed twice."
    owner.add(
        first := rule("不要用表情符號。", confirmed=(RECENT,), evidence=("one",)),
        rule("不要用表情符号", grade="C", held=(owner.today,), evidence=("two",)),
        note("Voice", text, "feedback", sources=("a",)),
        note("V", text, grade="B", sources=("b",)),
        note("Trip", "Tainan"),
        note("Trip (2)", "Hsinchu"),
    )
    owner.save(
        ME,
        "- Likes tea\n- likes tea. <!-- f-1 C e1 -->\n- Likes tea\n- Likes tea <!-- f-2 e2 -->\n",
    )
    before = owner.space
    kinds, edits = dreamed(owner)
    assert kinds == ["duplicate"] * 4
    [merged] = [r for r in owner.space.rules if r.live]
    assert (merged.id, merged.grade, merged.evidence, merged.days) == (
        first.id,
        "C",
        ("one", "two"),
        2,
    )
    assert [(b.grade, b.event, b.also) for b in owner.space.bullets(ME)] == [("C", 1, (2,))]
    voice = owner.space.note("V")
    assert (voice.title, voice.grade, voice.sources, voice.text) == ("Voice", "B", ("a", "b"), text)
    assert owner.space.note("Trip").text == "Tainan\n\nHsinchu"
    assert (len(owner.space.rules), len(owner.space.notes)) == (2, 4)
    assert dream(owner.space, owner.today) == []
    owner.apply(*inverse(edits))
    assert set(owner.space.entries) == set(before.entries)


def test_what_only_looks_alike_or_is_protected_is_left_alone(owner):
    texts = ("Use C++", "Use C#", "Limit 1.5", "Limit 15", "Use A not B", "Use B not A")
    old = note("Me", type="user", status="done", created=OLD)
    owner.add(*map(rule, texts), rule("Use C#", topic="Work"), old)
    owner.save(ME, "## Mum\n- Vegan\n## Dad\n- Vegan\n")
    owner.save(FEEDBACK, "- Wrong\n- Wrong\n")
    assert dream(owner.space, owner.today) == []


def test_a_completed_rule_keeps_its_exception(owner):
    owner.save("rules/plain.md", "No emoji unless I use them first.")
    dreamed(owner)
    [done] = owner.space.rules
    assert (done.checks, done.unless) == ((Check("no_emoji"),), "I use them first")


def test_no_plan_retires_a_rule_about_the_user(owner):
    strong = rule("A", confirmed=(RECENT, owner.today))
    owner.add(strong, rule("B", conflicts=(strong.id,)), rule("C", created=OLD))
    assert dream(owner.space, owner.today) == []


def test_one_plan_archives_settles_and_completes(owner):
    strong = rule("A", confirmed=(RECENT, owner.today))
    weak = rule("B", kind="knowledge", confirmed=(RECENT,), conflicts=(strong.id,))
    spared = rule("C", conflicts=(weak.id,))
    unused = rule("D", kind="operational", created=OLD)
    owner.add(strong, weak, spared, unused, note("Shop", status="done", created=OLD))
    owner.save(
        THREADS, "- [x] Old <!-- t-1 A 2026-09-01 -->\n- [x] New <!-- t-2 A 2027-02-20 -->\n"
    )
    owner.save("notes/Loose.md", "Mine.")
    kinds, _ = dreamed(owner)
    assert kinds == ["finished_note", "finished_thread", "incomplete", "settle", "stale_rule"]
    assert {r.text for r in owner.space.rules if r.live} == {"A", "C"}
    assert [thread.text for thread in owner.space.bullets(THREADS)] == ["New"]
