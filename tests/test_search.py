from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlite_utils import Database

from benchmarks.predict_recall import predict
from knowledge.search import Index, Row
from knowledge.search.ranking import POSTINGS

NOW = datetime(2027, 1, 6, 12, tzinfo=ZoneInfo("Asia/Taipei"))


def row(id, text, *, space="me", speaker="Ana", chat="", **ago):
    return Row(str(id), space, (NOW - timedelta(**ago)).timestamp(), speaker, text, chat)


def filled(*rows):
    index = Index(Database(memory=True))
    index.add(rows)
    return index


def found(index, query, spaces=("me",), **options):
    return [hit.id for hit in index.search(query, spaces, now=NOW, **options)]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("週五用Figma改報價", "報價"),
        ("週五用Figma改報價", "figma"),
        ("週五用Figma改報價", "报价"),
        ("周五改报价", "報價"),
        ("我家的貓很胖", "猫"),
        ("在學吉他", "吉他"),
        ("She adopted two puppies", "adoption puppy"),
        ("We bought bikes", "buy"),
        ("Ｆｉｇｍａ", "FIGMA"),
        ("The café", "cafe"),
        ("The cafe\u0301", "café"),
        ("明日の会議です", "会議"),
        ("Встреча завтра", "встреча"),
        ("To be or not to be", "to be"),
    ],
)
def test_words_match(text, query):
    assert found(filled(row(1, text), row(2, "unrelated")), query) == ["1"]


def test_a_row_comes_back_as_it_was_stored():
    stored = row(1, 'a | b "quoted" §', chat="c")
    assert filled(stored).search("quoted", ["me"], now=NOW) == [stored]


def test_other_spaces_neither_show_nor_crowd_out():
    others = [row(n, "salary salary", space="me2", chat="c") for n in range(2 * POSTINGS)]
    index = filled(row("mine", "my salary is private", chat="c"), *others)
    assert found(index, "salary") == ["mine"]
    assert found(index, "salary", []) == []
    assert len(found(index, "salary", ["me", "me2"], limit=70)) == 70


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text() | st.text('"*()^:-+ §ANDORNEAR{}\0'), st.text('a/-" *§家', min_size=1))
def test_any_query_is_text_and_stays_in_its_space(query, space):
    index = filled(row(1, query, space=space + "x"), row(2, "hello", space=space))
    assert "1" not in found(index, query, [space])
    assert found(index, "NOT hello* (", [space]) == ["2"]


def test_an_answer_is_found_by_its_question_in_the_same_chat_only():
    index = filled(
        row("q", "Which hotel did you pick?", speaker="Bo", chat="a", minutes=3),
        row("other", "Lunch is here", chat="b", minutes=2),
        row("a", "The Grand", chat="a", minutes=1),
        row("stale", "Good night", chat="a", days=2),
    )
    assert set(found(index, "hotel")) == {"q", "a"}


def test_a_named_speaker_comes_first():
    index = filled(row(1, "I like tea", speaker="Bo"), row(2, "Bo, I like tea"))
    assert found(index, "Does Bo like tea?")[0] == "1"


def test_a_short_hit_leads_to_what_is_said_of_it():
    index = filled(row(1, "My phone is a Pixel"), row(2, "Pixel battery is poor"), row(3, "Rain"))
    assert found(index, "phone") == ["1", "2"]


@pytest.mark.parametrize(("query", "id"), [("上週三的會議", "7"), ("會議 in May", "230")])
def test_a_date_picks_among_equals(query, id):
    index = filled(*(row(days, "開會議", days=days) for days in (300, 230, 14, 7, 6, 0)))
    assert found(index, query)[0] == id


def test_a_date_alone_is_read_in_the_askers_zone():
    index = filled(row("late", "one", hours=13), row("early", "two", hours=11))
    assert found(index, "what happened today") == ["early"]
    assert found(index, "昨天")[0] == "late"


def test_an_old_row_is_found_among_many_with_its_words():
    newer = [row(n, ("budget", "meeting")[n % 2]) for n in range(4 * POSTINGS)]
    assert found(filled(row("old", "budget meeting"), *newer), "budget meeting")[0] == "old"


def test_adding_replaces_by_id():
    index = filled(row(1, "apples"), row(1, "plums"))
    index.add([row(1, "pears", space="you")])
    assert found(index, "apples plums pears") == []
    assert found(index, "apples plums", ["you"]) == []
    assert found(index, "pears", ["you"]) == ["1"]


def test_adding_rolls_back_with_the_callers_transaction():
    db = Database(memory=True)
    index = Index(db)
    with pytest.raises(KeyError), db.atomic():
        index.add([row(1, "apples")])
        raise KeyError
    assert found(index, "apples") == []


@pytest.mark.parametrize("others", [0, 1, 300])
def test_forgetting_leaves_nothing_in_the_file(tmp_path, others):
    index = Index(Database(path := tmp_path / "state.db"))
    index.add([row("gone", "zqxjk 鑫"), row("edited", "wvvkq")])
    for n in range(0, others, 30):
        index.add(row(m, f"filler {m}") for m in range(n, min(n + 30, others)))
    assert b"zqxjk" in path.read_bytes()
    index.add([row("edited", "kept")])
    index.remove(["gone", "never there"])
    list(index.scrub())
    assert not [word for word in ("qxjk", "鑫", "vvkq") if word.encode() in path.read_bytes()]
    assert found(index, "zqxjk kept") == ["edited"]


@pytest.mark.parametrize("writes", range(6))
def test_a_scrub_is_finished_whatever_is_written_between_its_steps(tmp_path, monkeypatch, writes):
    monkeypatch.setattr("knowledge.search.index._SCRUBBED_PAGES", 2)
    index = Index(Database(path := tmp_path / "state.db"))
    index.add([row("gone", "zqxjk"), *(row(n, f"filler {n}") for n in range(1000))])
    index.remove(["gone"])
    steps = index.scrub()
    next(steps)
    for n in range(writes):
        index.add([row(f"new {n}", "meanwhile")])
    assert list(steps) and b"qxjk" not in path.read_bytes()
    assert len(found(index, "meanwhile")) == writes


def test_it_asks_to_be_refilled_only_when_new_or_of_another_version():
    db = Database(memory=True)
    first = Index(db)
    first.add([row(1, "apples")])
    assert first.refill_from == Index(db).refill_from == 0
    first.refill_from = None
    assert Index(db).refill_from is None
    assert found(Index(db), "apples") == ["1"]
    db.execute("UPDATE search_version SET version = 0")
    assert Index(db).refill_from == 0
    assert found(first, "apples") == []


def test_the_benchmark_ranks_turn_ids():
    turns = [
        {"id": "a", "speaker": "Ana", "time": "2026-05-01", "text": "I keep bees"},
        {"id": "b", "speaker": "Bo", "time": "2026-06-01T09:00", "text": "Rain again"},
    ]
    assert predict({"turns": turns, "questions": [{"question": "bees?"}]}) == {"ranked": [["a"]]}
