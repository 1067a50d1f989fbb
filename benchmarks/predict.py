"""Runs the product's own code, with no model, on JSON lines: predict.py TASK [FILE]

TASK is corrections, checks or recall. With no file it reads standard input.
"""

import argparse
import json
import sys
from importlib import import_module
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=("corrections", "checks", "recall"))
    parser.add_argument("file", nargs="?", type=Path)
    arguments = parser.parse_args()
    predict = import_module(f"benchmarks.predict_{arguments.task}").predict
    with arguments.file.open("rb") if arguments.file else sys.stdin.buffer as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    print(json.dumps(predict(json.loads(line))), flush=True)
            except (ValueError, KeyError) as error:
                sys.exit(f"Line {number} is not a row of {arguments.task}: {error!r}")


if __name__ == "__main__":
    main()
