"""Recall over conversations, the choice of rules to restate, and the speed of both.

python -m benchmarks.predict_recall DATA_FOLDER
"""

import json
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from sqlite_utils import Database

from knowledge.relevance import most_relevant
from knowledge.search import Index, Row

Record = dict[str, Any]
SPACE = "people/owner"
MESSAGES = 100_000


def predict(row: Record) -> Record:
    """The top ten turns for each question, asked at the time of the last turn."""
    turns = [
        Row(turn["id"], SPACE, _seconds(turn["time"]), turn["speaker"], turn["text"], "chat")
        for turn in row["turns"]
    ]
    index = Index(Database(memory=True))
    index.add(turns)
    now = datetime.fromtimestamp(max((turn.time for turn in turns), default=0), UTC)
    found = (index.search(asked["question"], [SPACE], now=now) for asked in row["questions"])
    return {"ranked": [[turn.id for turn in turns] for turns in found]}


def score(folder: Path | str) -> None:
    sets = {path.stem: _read(path) for path in sorted(Path(folder).glob("recall-*.jsonl"))}
    preferences = _read(Path(folder, "preferences.jsonl"))
    for name, rows in sets.items():
        print(f"{name}: Recall@10", _recall(rows))
    print(f"preferences: in the top five of 50, {_restated(preferences):.1%}")
    for size in (50, 1000):
        print(f"ranking {size} rules:", _ranking_time(preferences, size))
    for name, rows in sets.items():
        print(f"search over {MESSAGES:,} messages of {name}:", _search_time(rows))


def _read(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _seconds(time: str) -> float:
    return datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp()


def _recall(rows: list[Record]) -> str:
    """The share of a question's evidence that is found. False premises are left out."""
    shares = defaultdict(list)
    for row in rows:
        for asked, ranked in zip(row["questions"], predict(row)["ranked"], strict=True):
            if asked["category"] != "adversarial":
                share = mean(id in ranked for id in set(asked["evidence"]))
                shares["all"].append(share)
                shares[asked["category"]].append(share)
    return ", ".join(f"{name} {mean(each):.1%} ({len(each)})" for name, each in shares.items())


def _restated(rows: list[Record], draws: int = 5) -> float:
    """Each question meets its own preference among 49 others drawn at random."""
    chance, hits = random.Random(0), []
    for row in rows * draws:
        texts = chance.sample([other["preference"] for other in rows if other is not row], 49)
        texts.insert(position := chance.randrange(50), row["preference"])
        hits.append(position in most_relevant(row["question"], texts))
    return mean(hits)


def _ranking_time(rows: list[Record], size: int) -> str:
    texts = [row["preference"] for row in islice(cycle(rows), size)]
    # A new message is never in a cache.
    return _timed(lambda q: most_relevant(q, texts), (f"{r['question']} {size}" for r in rows))


def _search_time(rows: list[Record]) -> str:
    """The set's turns, repeated in one chat of one space, ten minutes apart, in a file."""
    turns = islice(cycle(turn for row in rows for turn in row["turns"]), MESSAGES)
    now = datetime(2024, 1, 1, tzinfo=UTC)
    start = now.timestamp() - 600 * MESSAGES
    with TemporaryDirectory() as folder:
        index = Index(Database(Path(folder, "state.db")))
        index.add(
            Row(str(n), SPACE, start + 600 * n, turn["speaker"], turn["text"], "chat")
            for n, turn in enumerate(turns)
        )
        questions = (asked["question"] for row in rows for asked in row["questions"])
        return _timed(lambda question: index.search(question, [SPACE], now=now), questions)


def _timed(run: Callable[[str], object], questions: Iterable[str]) -> str:
    times = []
    for question in questions:
        start = perf_counter()
        run(question)
        times.append((perf_counter() - start) * 1000)
    return f"median {median(times):.2f} ms, p95 {quantiles(times, n=20)[-1]:.2f} ms"


if __name__ == "__main__":
    score(sys.argv[1])
