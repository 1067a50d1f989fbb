"""Two months of made-up use, in English or Chinese."""

import random
import time
from datetime import timedelta

from bot.chat import Chat
from bot.records import Case
from bot.scene import Scene
from knowledge.bullets import ME, THREADS, Bullet
from knowledge.checks import derive
from knowledge.edits import Edit
from knowledge.notes import Note
from knowledge.rules import Rule, quoted

# Days that it held, times repeated, topic, text, and what was said.
RULES = {
    "en": [
        (9, 3, "", "Never use emoji.", "no emoji please, ever"),
        (7, 2, "", "Keep answers under 120 words.", "too long. 120 words is plenty"),
        (4, 1, "", "Lead with the answer, then give the reasons.", "just tell me the answer first"),
        (1, 0, "", "Give prices in euros, with tax included.", "I need these in euros, with VAT"),
        (5, 1, "Newsletter", 'Never say "delve".', "stop saying delve"),
        (2, 0, "Newsletter", "End each issue with one question.", "always end on a question"),
    ],
    "zh": [
        (9, 3, "", "不要用表情符號。", "以後不要用表情符號"),
        (7, 2, "", "回答不要超過三句話。", "太長了，三句話就好"),
        (4, 1, "", "先講結論，再說理由。", "可以先講結論嗎"),
        (1, 0, "", "價格一律用新台幣，並且含稅。", "價格請換成台幣含稅"),
        (5, 1, "電子報", "不要說「賦能」。", "不要再寫賦能了"),
        (2, 0, "電子報", "每期結尾留一個問題給讀者。", "結尾都要留個問題"),
    ],
}
FACTS = {
    "en": ["Runs a small tea shop in Ghent", "Writes a weekly newsletter", "Is vegetarian"],
    "zh": ["在新竹經營一間小茶行", "每週寫一期電子報", "吃素"],
}
THREADS_BY_SECTION = {
    "en": [
        ("Focus", "Launch the spring teas", None),
        ("To do", "Send the label proofs by 2027-03-01", False),
        ("To do", "Book the photographer", True),
    ],
    "zh": [
        ("焦點", "春茶上市", None),
        ("待辦", "2027-03-01 前寄出標籤打樣", False),
        ("待辦", "預約攝影師", True),
    ],
}
NOTES = {
    "en": {
        "Spring launch": "Three new oolongs, on sale from 20 March.\n\n"
        "- Prices follow [[Suppliers]].\n- The photos are in [[Shoot plan]].",
        "Suppliers": "The Alishan farm ships in 12 days, with a minimum order of 6 kg.",
        "House style": "Short paragraphs, plain words and one idea an issue.",
    },
    "zh": {
        "春茶上市": "三款新茶，3 月 20 日開賣。\n\n- 定價參考[[供應商]]。\n- 照片見[[拍攝計畫]]。",
        "供應商": "阿里山茶園 12 天出貨，最低訂購量 6 公斤。",
        "寫作風格": "段落要短，用詞白話，一期只談一件事。",
    },
}


async def fill(home, language="en"):
    chinese = language == "zh"
    await home.owner.says("請問今天有什麼安排嗎" if chinese else "What is on my list today?")
    await home.owner.in_group(1).says(
        "以後不要用條列" if chinese else "From now on, no bullet lists"
    )
    scene = Scene.at_desk(home.core)
    await scene.change("sample", "Add", [Edit(None, entry) for entry in _entries(scene, language)])
    for n, (days, repeats, *_, text, _) in enumerate(RULES[language]):
        rule = next(rule for rule in home.rules() if rule.text == text)
        counted = rule.on("held", *(scene.today - timedelta(2 * d + 1) for d in range(days)))
        counted = counted.on(
            "repeats", *(scene.today - timedelta(47 - 9 * r) for r in range(repeats))
        )
        counted = counted.but(status="graduated") if not n else counted
        await scene.change(f"count-{n}", "Count", [Edit(rule, counted)])
        _replayed(scene, counted)
    _converse(scene, random.Random(3))
    _spend(scene, random.Random(3))


def _entries(scene, language):
    space, day = scene.space, scene.today - timedelta(50)
    for *_, topic, text, words in RULES[language]:
        evidence = (quoted(day, words, 812),)
        yield Rule.new(
            space, text, topic=topic, created=day, checks=derive(text), evidence=evidence
        )
    for n, text in enumerate(FACTS[language]):
        yield Bullet.new(space, ME, text, day=day, grade="C" if n == 2 else "A")
    for section, text, done in THREADS_BY_SECTION[language]:
        yield Bullet.new(space, THREADS, text, section=section, done=done, day=scene.today)
    for n, (title, text) in enumerate(NOTES[language].items()):
        yield Note.new(space, title, text, "project", created=scene.today - timedelta(4 * n))


def _replayed(scene, rule):
    scene.core.db.cases.add(
        Case(
            request="",
            rejected="",
            complaint="",
            events=(),
            runs=3,
            passed_without=0,
            passed_with=3,
            tested=rule.fingerprint,
            rule=rule.ref,
            space=rule.space,
            person=scene.person.id,
            place=scene.chat,
        )
    )


def _converse(scene, chance):
    for back in range(53):
        for chat in ("a", "b", "c"):
            turn = scene.new_turn("Hello", "Hello", chance.choice(["Yes.", "<draft>Hi</draft>"]))
            turn.event, turn.at, turn.chat = 1, time.time() - back * 86400, Chat("desk", chat).key
            turn.verdict = "corrected" if chance.random() < 0.04 + back / 110 else ""
            turn.swept = turn.tallied = True
            scene.core.db.turns.add(turn)


def _spend(scene, chance):
    for back in range(30):
        for purpose, weight in (("reply", 30), ("reflect", 3), ("sweep", 5)):
            calls = chance.randint(weight // 3, weight)
            scene.core.db.run(
                "INSERT OR REPLACE INTO spending VALUES (?, ?, 'owner', ?, ?, ?, ?, ?)",
                *(str(scene.today - timedelta(back)), purpose, calls),
                *(calls * 5200, calls * 140 * weight, calls * 310, calls * weight / 4000),
            )
