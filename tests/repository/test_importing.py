import json
import zipfile
from datetime import UTC, date, datetime

import pytest

from bot.locales import LANGUAGES, plain
from knowledge.bullets import ME, THREADS
from knowledge.checks import Check
from knowledge.exporting import instructions
from knowledge.importing import read
from knowledge.rules import Rule

KEY = "sk-ant-" + "a1B2" * 8


@pytest.fixture
def imported(owner, tmp_path):
    """Imports files, and holds every import to be complete after the first time."""

    def run(files, at="."):
        for name, content in files.items():
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        found = read(tmp_path / "in" / at, owner.space, owner.today, UTC)
        if new := [entry for entry in found.entries if not owner.space.find(entry.id)]:
            owner.add(*new)
        again = read(tmp_path / "in" / at, owner.space, date(2028, 1, 1), UTC)
        assert {entry.id for entry in again.entries} == {entry.id for entry in found.entries}
        assert all(owner.space.find(entry.id) for entry in again.entries)
        assert (again.messages, again.skipped) == (found.messages, found.skipped)
        assert not owner.space.faults
        for _, reason, detail in found.skipped:
            assert all(plain(each, f"skipped.{reason}", detail=detail) for each in LANGUAGES)
        return found

    return run


def texts(entries):
    return sorted(entry.text for entry in entries)


def reasons(found):
    return [(path, reason) for path, reason, _ in found.skipped]


def said(found):
    return [
        (m.chat, f"{datetime.fromtimestamp(m.time, UTC):%m-%d %H:%M}", m.speaker, m.text)
        for m in found.messages
    ]


def test_learned_entries_with_fields(owner, imported):
    text = """# LEARNED.md
# 版本：1
## 使用说明
每次整理后追加。
## 活跃规律库
<!-- 追加于此 -->
## [2026-06-02] [O] 整理流程 | 会议记录
规律描述：
  会议记录先列结论。
触发场景：
  整理会议录音
具体做法：
  1. 找出决定
  2. 列出负责人
验证次数：4 次
置信度：medium
来源操作：周会
## [2026-06-03] [K] 知识结构 | 拆分
规律描述：长页面要拆开。
置信度：low
## 其他
[2026-06-04] 写作 | 引用 沒日期就標 confidence: low。 適用場景：報告。 不適用：閒聊。
"""
    found = imported({"LEARNED.md": "\ufeff" + text.replace("\n", "\r\n")})
    assert [
        (r.text, r.kind, r.status, r.when, r.unless, r.created.day) for r in owner.space.rules
    ] == [
        (
            "会议记录先列结论。 1. 找出决定 2. 列出负责人",
            "operational",
            "active",
            "整理会议录音",
            "",
            2,
        ),
        ("长页面要拆开。", "knowledge", "proposed", "", "", 3),
        ("引用 沒日期就標 confidence: low。", "user", "active", "報告", "閒聊", 4),
    ]
    assert reasons(found) == [("LEARNED.md", "preamble")]


def test_learned_rules_in_columns_take_their_heading_as_a_topic(owner, imported):
    text = "# 規則\n## 部落格\n- 不要用表情符號 | 審稿 | 2026-03-02 | 高\n"
    text += "## 通用\n* 先講結論｜審稿｜2026/3/3｜中\n"
    imported({"learned-rules.md": text})
    first, second = owner.space.rules
    assert (first.topic, first.checks, second.topic) == ("部落格", (Check("no_emoji"),), "")
    assert "審稿" in first.evidence[0]
    assert [topic.name for topic in owner.space.topics] == ["部落格"]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("# R\nAdd one a line.\n## Style\n[1] Be brief.\n[2] Be kind.", ["Be brief.", "Be kind."]),
        ("Newest last.\n\n- [2026-01-02] Be brief — saves time", ["Be brief — saves time"]),
        ("### 2026-01-02: Mail\n- Sign it\n- Date it", ["Mail: Sign it; Date it"]),
        ("## 2026-01-02\n### Mail\nSign it\nby hand.", ["Mail: Sign it by hand."]),
        ("## Active\n- Be brief. ([r-1](rules/a.md), low)\n## Rejected\n- Shout.", ["Be brief."]),
        ("# Learned\n<!-- none yet -->", []),
    ],
)
def test_other_shapes_of_learned_rules(owner, imported, text, rules):
    assert any(imported({"learned-rules.md": text}))
    assert texts(owner.space.rules) == rules
    assert not owner.space.topics


def test_instructions_follow_includes_and_keep_the_rest_as_a_note(owner, imported):
    agents = "# Shop\nA web shop.\n\nNever push\non Fridays.\n## Style\n- Mail:\n  - **Sign** it\n"
    agents += f"- {'Very long. ' * 60}\n```sh\n- make\n```\n## Stack\n- Django\n"
    found = imported(
        {"CLAUDE.md": "@AGENTS.md\n@../x.md\n@gone.md\n", "AGENTS.md": agents}, "CLAUDE.md"
    )
    *short, long = texts(owner.space.rules)
    assert short == ["Mail: Sign it", "Never push on Fridays."]
    assert owner.space.note(long.split("[[")[1][:-2]).text.count("Very long.") == 60
    assert all(part in owner.space.notes[0].text for part in ("A web shop.", "- make", "- Django"))
    assert reasons(found) == [("CLAUDE.md", "outside"), ("CLAUDE.md", "missing")]


@pytest.mark.parametrize(
    ("text", "unless"),
    [
        ("- No emoji unless I use them first", "I use them first"),
        ("- Never use emoji.\n  - Except in birthday cards", "in birthday cards"),
        ("- 不要用表情符號。\n  - 除非我先用", "我先用"),
    ],
)
def test_a_rule_keeps_its_exception(owner, imported, text, unless):
    imported({"CLAUDE.md": text})
    [rule] = owner.space.rules
    assert (rule.checks, rule.unless) == ((Check("no_emoji"),), unless)


def test_a_profile_yields_only_what_was_filled_in(owner, imported):
    text = f"""# User
This file holds what is known.

- **Name:** 林小雨
- **Pronouns:** _(optional)_
- **Notes:**
- **Key:** {KEY}
## Tone
- [ ] Formal
- [x] Casual
## Pets
| Name | Kind |
|---|---|
| Mochi | cat |
## Special Instructions
(Anything else)

回答用繁體中文
"""
    found = imported({"USER.md": text})
    assert texts(owner.space.bullets(ME)) == [
        "Key: [secret]",
        "Mochi: cat",
        "Name: 林小雨",
        "Tone: Casual",
    ]
    assert texts(owner.space.rules) == ["回答用繁體中文"]
    assert reasons(found) == [("USER.md", "template")] * 5


def test_a_memory_folder(owner, imported):
    page = "---\nname: x\ndescription: note: not YAML\ntype: {}\n---\n{}"
    index = "- [Mail](feedback_mail.md) — sign\n- [Shop](project_shop.md)\n- Likes tea\n"
    feedback = "Sign mail.\n\n**Why:** It was missed.\n**How to apply:** Use the first name."
    found = imported(
        {
            "MEMORY.md": index + "## Servers\nTwo, in Taipei.\n## TODO\n- [ ] Renew",
            "feedback_mail.md": page.format("feedback", feedback),
            "project_shop.md": page.format("project", "Opens in May."),
            "user_role.md": page.format("user", "A designer."),
        }
    )
    [rule] = owner.space.rules
    assert (rule.text, "It was missed." in rule.evidence[0]) == (
        "Sign mail. Use the first name.",
        True,
    )
    assert texts(owner.space.bullets(ME)) == ["A designer.", "Likes tea"]
    assert texts(owner.space.bullets(THREADS)) == ["Renew"]
    assert [(n.title, n.type) for n in owner.space.notes] == [
        ("Servers", "reference"),
        ("project_shop", "project"),
    ]
    assert not found.skipped


def test_a_vault(owner, imported, tmp_path):
    owner.save("notes/Mine.md", "Already here.")
    (tmp_path / "in").mkdir()
    (tmp_path / "private.md").write_text("Elsewhere.")
    (tmp_path / "in/link.md").symlink_to(tmp_path / "private.md")
    page = f"---\naliases: [價格]\ncreated: 2026/5/1\ntags: [work]\n---\nSee [[Plan]]. {KEY}"
    files = {
        "work/報價.md": page,
        "Plan.md": "A plan.",
        "Mine.md": "Other.",
        ".obsidian/a.json": "{}",
    }
    found = imported({**files, "a.png": b"\x89", "old.md": "舊".encode("big5"), "blank.md": "\n"})
    note = owner.space.note("价格")
    assert (note.file, note.created, note.grade) == ("notes/work/報價.md", date(2026, 5, 1), "B")
    assert note.text == "See [[Plan]]. [secret]\n\ntags: [work]"
    assert dict(reasons(found)) == {
        "Mine.md": "taken",
        "a.png": "format",
        "blank.md": "empty",
        "link.md": "outside",
        "old.md": "encoding",
    }


@pytest.mark.parametrize(
    ("title", "day", "night", "noon"),
    [
        ("[LINE] 與Mei的聊天記錄", "2026/11/03（二）", "上午12:05", "下午01:02"),
        ("\ufeff[LINE] Chat history with Mei", "Tue, 11/03/2026", "12:05AM", "1:02 PM"),
        ("[LINE] Chat history with Mei", "Tue, 03/11/2026", "00:05", "13:02"),
        ("[LINE] 与Mei的聊天记录", "2026.11.03 星期二", "上午 12:05", "下午 1:02"),
    ],
)
def test_line(imported, title, day, night, noon):
    lines = [
        title,
        "Saved on: x",
        "",
        day,
        f'{night}\tMei\t"one',
        'a ""two"""',
        f"{noon}\tMei\t[貼圖]",
    ]
    lines += [f"{noon}\t\tMei joined", f"{noon}\tYu\tok", f"{noon}\tYu\tok", ""]
    found = imported({"chat.txt": "\r\n".join(lines)})
    assert said(found) == [
        ("Mei", "11-03 00:05", "Mei", 'one\na "two"'),
        *[("Mei", "11-03 13:02", "Yu", "ok")] * 2,
    ]
    assert found.skipped == [("chat.txt", "no_text", "2")]
    later = imported({"later.txt": "\n".join([*lines, f"{noon}\tYu\tnew"])})
    assert later.messages[:3] == found.messages
    assert len(later.messages) == 4


def test_line_dates_are_not_guessed(imported):
    found = imported({"chat.txt": "[LINE] Chat history with Mei\n\n03/11/2026\n13:02\tMei\thi"})
    assert found.skipped == [("chat.txt", "ambiguous_date", "03/11/2026")]


@pytest.mark.parametrize("whole_account", [False, True])
def test_telegram(imported, whole_account):
    parts = [
        "See ",
        {"type": "text_link", "text": "this", "href": "https://example.com"},
        f" {KEY}\ud83d",
    ]
    messages = [
        {"id": 1, "type": "service", "actor": "Yu", "date_unixtime": "0", "text": ""},
        {"id": 2, "type": "message", "from": "Yu", "date_unixtime": "60", "text": parts},
        {"id": 3, "type": "message", "from": "Yu", "date_unixtime": "nan", "text": "x"},
        None,
    ]
    chat = {"name": "Team", "id": 7, "messages": messages}
    found = imported({"result.json": {"chats": {"list": [chat]}} if whole_account else chat})
    assert said(found) == [
        ("Team", "01-01 00:01", "Yu", "See this (https://example.com) [secret]?")
    ]
    assert found.skipped == [("result.json", "malformed", "2"), ("result.json", "no_text", "1")]


def test_slack_as_a_folder_and_as_a_zip(imported, tmp_path):
    day = [
        {
            "user": "U1",
            "ts": "60.0001",
            "text": "<@U1> a &lt; b <https://example.com|here> <!here>",
        },
        {"subtype": "bot_message", "ts": "61.0", "text": "beep"},
        {"subtype": "channel_join", "user": "U1", "ts": "62.0", "text": "joined"},
    ]
    files = {"users.json": [{"id": "U1", "real_name": "Yu"}], "行銷/1970-01-01.json": day}
    found = imported(files)
    assert said(found) == [
        ("行銷", "01-01 00:01", "Yu", "@Yu a < b here (https://example.com) @here")
    ]
    with zipfile.ZipFile(tmp_path / "in/export.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(f"export/{name}", json.dumps(content))
    assert imported({}, "export.zip").messages == found.messages


@pytest.mark.parametrize(
    ("name", "reason"),
    [("a.zip", "zip"), ("a.json", "json"), ("a.txt", "format"), ("no", "system")],
)
def test_what_cannot_be_read_is_listed(imported, name, reason):
    assert reasons(imported({"a.zip": "x", "a.json": "{", "a.txt": "x"}, name)) == [(name, reason)]


def test_an_export_imports_to_the_same_rules(owner, imported):
    rules = [
        Rule.new("shared", "No emoji.", status="graduated", checks=(Check("no_emoji"),)),
        Rule.new(
            "shared",
            "Keep **bold** (always):",
            topic="小紅書",
            when="a: b",
            unless="c",
            platform="line",
        ),
        Rule.new(
            "shared",
            "Arrows. " * 80,
            kind="knowledge",
            person="mei",
            checks=(Check("banned", "-->"),),
        ),
    ]
    owner.add(*rules, Rule.new("shared", "Retired.", status="archived"))
    text = instructions([owner.repository.space("shared")])
    assert "## When working on “小紅書”\n\n- Keep **bold** (always):\n  - Only when: a: b\n" in text
    imported({"anything.md": text})

    def meaning(rules):
        return {
            (r.text, r.kind, r.topic, r.when, r.unless, r.platform, r.person, r.checks)
            for r in rules
        }

    assert meaning(owner.space.rules) == meaning(rules)
    again = read(owner.save("x.md", text), owner.repository.space("shared"), owner.today)
    assert {e.id for e in again.entries if isinstance(e, Rule)} == {rule.id for rule in rules}
