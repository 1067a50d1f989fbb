"""LEARNED.md and learned-rules.md. They have no standard; these are the shapes in use."""

import re
from itertools import groupby
from typing import Any

from knowledge.header import dates_in
from knowledge.importing.found import Finds
from knowledge.importing.outline import Statement, statements
from knowledge.words import fold

_DATE = r"[\[［]?\d{4}[-/.年]\d\d?[-/.月]\d\d?日?[\]］]?"
_LEAD = re.compile(rf"(?:{_DATE}|[\[［]\d+[\]］])[\s:：—–-]*")
_TAGS = re.compile(r"\[(?:[OUK]|READY TO GRADUATE)\]| \(\[r-\w+\]\(\S*\), \w+\)$")
_FIELDS = {
    "text": "规律描述|规则内容|具体做法|description|rule|action",
    "when": "触发场景|适用场景|适用范围|applies when|trigger|when",
    "unless": "不适用(?:场景)?|unless|not when",
    "confidence": "置信度|信心度?|confidence",
    "source": "来源(?:操作|标注)?|source|why",
    "count": "验证次数|verified",
}
_LABELS = "|".join(f"(?P<{name}>{labels})" for name, labels in _FIELDS.items())
# An English label opens a line or a sentence; inside one, "confidence: low" is part of the rule.
_FIELD = re.compile(rf"(?:^|(?<=[\n。])|(?<=[.;。] )|(?<= )(?![a-z]))(?:{_LABELS}) ?:")
_PREAMBLE = re.compile(r"使用说明|^说明|^格式$|how to use|^usage$|^format$|^about")
_RETIRED = re.compile(r"archive|rejected|retired|deprecated|存档|归档|废弃")
_GENERAL = re.compile(
    r"general|global|common|^all|rules|misc|other|通用|全局|一般|其他|规[则律]|\d{4}"
)
_KINDS = {"operational": r"\[o\]|优化|操作", "knowledge": r"\[k\]|知识结构"}


def read(finds: Finds, lines: list[str]) -> None:
    found = list(statements(finds, lines))
    sectioned = any(statement.headings for statement in found)
    for headings, group in groupby(found, lambda statement: statement.headings):
        section, parts = fold(headings[-1]) if headings else "", list(group)
        if _is_entry(headings):
            _entry(finds, headings[-1], "\n".join(map(_typed, parts)), headings)
        elif _PREAMBLE.search(section):
            finds.skip("preamble", headings[-1])
        else:
            _lines(finds, parts, prose=bool(headings) or not sectioned)


def _is_entry(headings: tuple[str, ...]) -> bool:
    """Whether the heading is one rule's title: dated itself, or under a date."""
    title = headings[-1] if headings else ""
    dated = _LEAD.match(title) and _LEAD.sub("", title, count=1)
    under_date = len(headings) > 1 and re.fullmatch(_DATE, headings[-2])
    return bool(dated or under_date)


def _typed(part: Statement) -> str:
    """Inside an entry, steps keep their numbers and bullets stay apart."""
    text = "\n".join(map(str.strip, part.lines)).replace("**", "").strip()
    if part.kind == "item" and not re.match(r"\s*\d", part.lines[-1]):
        return re.sub(r"^\W\s*", "", text) + ("" if text[-1] in ".。;；!！?？" else ";")
    return text


def _lines(finds: Finds, parts: list[Statement], *, prose: bool) -> None:
    """One rule a bullet or line. Lines of fields belong to the rule above them."""
    rules: list[list[Statement]] = []
    for part in parts:
        if rules and _FIELD.match(fold(part.text)) and not _FIELD.match(fold(rules[-1][0].text)):
            rules[-1].append(part)
        else:
            rules.append([part])
    listed = any(part.kind == "item" or _LEAD.match(part.text) for part in parts)
    for first, *rest in rules:
        text = "\n".join(part.text for part in (first, *rest))
        is_rule = first.kind == "item" or _LEAD.match(text) or (prose and not listed)
        if first.kind in ("code", "table") or not is_rule:
            finds.skip("preamble", text or first.lines[0])
        elif (cells := re.split(r"\s*[|｜]\s*", text))[2:] and dates_in(cells[-2]):
            *words, source, day, confidence = cells if cells[3:] else [cells[0], "", *cells[1:]]
            topic = "" if _GENERAL.search(fold(first.section)) else first.section
            fields = {"text": " | ".join(words), "source": source, "confidence": confidence}
            _add(finds, fields, day, first.headings, topic=topic)
        else:
            _entry(finds, "", text, first.headings)


def _entry(finds: Finds, title: str, body: str, headings: tuple[str, ...]) -> None:
    """As in "[date] category | title", then a description or labelled fields."""
    head = title or body
    lead = _LEAD.match(head)
    words = _TAGS.sub("", head[lead.end() :] if lead else head).strip()
    category, *rest = re.split(r"\s[|｜]\s|｜", words, maxsplit=1) if lead else [words]
    words = rest[0] if rest else category
    fields = _fields(_TAGS.sub("", body) if title else words)
    if title and not _FIELD.match(fold(body)):
        fields["text"] = f"{words}: {fields['text']}"
    fields["text"] = fields["text"] or words
    label = fold(head[: len(head) - len(words)] if rest else head[:20]) if lead else ""
    kind = next((k for k, sign in _KINDS.items() if re.search(sign, label.split("|")[0])), "user")
    _add(finds, fields, lead[0] if lead else " ".join(headings), headings, kind=kind)


def _fields(text: str) -> dict[str, str]:
    fields, name, start = dict.fromkeys(_FIELDS, ""), "text", 0
    for label in [*_FIELD.finditer(fold(text)), None]:
        value = text[start : label.start() if label else len(text)]
        fields[name] = f"{fields[name]} {value}".strip(" ;\n")
        name, start = (str(label.lastgroup), label.end()) if label else ("", 0)
    return fields


def _add(
    finds: Finds, fields: dict[str, str], day: str, headings: tuple[str, ...], **more: Any
) -> None:
    """A rule that its own file doubts is only proposed."""
    sections = [fold(heading) for heading in headings if not _LEAD.match(heading)]
    if any(_RETIRED.search(s) and not re.search("graduated|毕业", s) for s in sections):
        finds.skip("retired", fields["text"])
        return
    if re.search(r"\blow\b|^低|:低", fold(fields["confidence"])) or "proposed" in sections:
        more |= {"status": "proposed", "grade": "C"}
    more |= {name: fields.get(name, "").rstrip("。.") for name in ("when", "unless")}
    created = min([*dates_in(day), finds.today])
    finds.rule(fields["text"], fields["source"], created=created, **more)
