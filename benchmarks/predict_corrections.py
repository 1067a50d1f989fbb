"""How often the phrase detector notices a correction, and how often it is wrong.

python -m benchmarks.predict_corrections DATA_FOLDER
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter
from typing import Any

from bot.learning.detector import detect

Record = dict[str, Any]


def predict(row: Record) -> Record:
    signal = detect(row["message"])
    return {"trigger": signal.kind if signal else None}


def score(folder: Path | str) -> None:
    paths = sorted(Path(folder).glob("corrections*.jsonl"))
    rows = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
    fired = defaultdict(list)
    for row in rows:
        measure = "recall" if row["is_correction"] else "false alarms"
        trigger = predict(row)["trigger"]
        for group in ("all", f"kind {row['kind']}", f"source {row['source']}"):
            fired[measure, group].append(trigger is not None)
        if row["kind"] in ("redo", "standing"):
            fired[measure, f"kind {row['kind']}, named as such"].append(trigger == row["kind"])
    for (measure, group), each in sorted(fired.items()):
        print(f"{measure}, {group}: {sum(each)}/{len(each)} = {sum(each) / len(each):.1%}")
    times = [_milliseconds(row) for row in rows]
    print(f"time: median {median(times):.3f} ms, p95 {quantiles(times, n=20)[-1]:.3f} ms")


def _milliseconds(row: Record) -> float:
    start = perf_counter()
    predict(row)
    return (perf_counter() - start) * 1000


if __name__ == "__main__":
    score(sys.argv[1])
