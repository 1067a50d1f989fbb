"""The product's checks against IFEval's reference verdicts: `predict_checks.py DATA_FOLDER`.

This file only restates each constraint in the check vocabulary; the verdicts are the product's.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from knowledge.checks import Check
from knowledge.checks.languages import LANGUAGES

Row = dict[str, Any]


def predict(row: Row) -> Row:
    """For each response, a verdict on each constraint, or None where no check exists."""
    wanted = [_checks(each["type"], each["args"]) for each in row["constraints"]]
    return {"passes": [[_verdict(c, each["text"]) for c in wanted] for each in row["responses"]]}


def score(folder: str | Path) -> None:
    """Print agreement and coverage, by kind and overall."""
    total, covered, agreed = Counter[str](), Counter[str](), Counter[str]()
    for line in (Path(folder) / "constraints.jsonl").read_bytes().splitlines():
        row = json.loads(line)
        for response, ours in zip(row["responses"], predict(row)["passes"], strict=True):
            verdicts = zip(row["constraints"], response["passes"], ours, strict=True)
            for constraint, reference, verdict in verdicts:
                if reference is not None:
                    total[constraint["type"]] += 1
                    covered[constraint["type"]] += verdict is not None
                    agreed[constraint["type"]] += verdict == reference
    for kind in sorted(total):
        print(f"{kind:48} {agreed[kind]:3} agree, {covered[kind]:3} covered of {total[kind]:3}")
    print(_share("agreement", agreed.total(), covered.total()))
    print(_share("coverage", covered.total(), total.total()))


def _share(name: str, part: int, whole: int) -> str:
    return f"{name}: {part}/{whole} ({part / max(whole, 1):.1%})"


def _verdict(checks: list[Check], text: str) -> bool | None:
    return all(check.passes(text) for check in checks) if checks else None


def _checks(kind: str, args: Row) -> list[Check]:
    match kind.partition(":")[2]:
        case "english_capital":
            return [Check("case", "upper"), Check("language", "en")]
        case "english_lowercase":
            return [Check("case", "lower"), Check("language", "en")]
        case "no_comma":
            return [Check("banned", ",")]
        case "forbidden_words":
            return [Check("banned", word) for word in args["forbidden_words"]]
        case "existence":
            return [Check("required", word) for word in args["keywords"]]
        case "postscript":
            return [Check("required", args["postscript_marker"])]
        case "repeat_prompt":
            return [Check("starts_with", args["prompt_to_repeat"].strip())]
        case "end_checker":
            return [Check("ends_with", args["end_phrase"].strip())]
        case "quotation":
            return [Check("starts_with", '"'), Check("ends_with", '"')]
        case "json_format":
            return [Check("json")]
        case "response_language" if args["language"] in LANGUAGES:
            return [Check("language", args["language"])]
        case "number_words":
            return [_limit("words", args["relation"], args["num_words"])]
        case "number_sentences":
            return [_limit("sentences", args["relation"], args["num_sentences"])]
        case "number_bullet_lists":
            return [Check(f"{bound}_bullets", args["num_bullets"]) for bound in ("min", "max")]
        # For these two, the vocabulary can require the markers but cannot count or order them.
        case "title":
            return [Check("required", "<<"), Check("required", ">>")]
        case "multiple_sections":
            return [Check("required", f"{args['section_spliter']} {args['num_sections']}")]
    return []


def _limit(unit: str, relation: str, count: int) -> Check:
    if relation == "at least":
        return Check(f"min_{unit}", count)
    return Check(f"max_{unit}", count - 1)


if __name__ == "__main__":
    score(sys.argv[1])
