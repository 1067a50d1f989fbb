"""An entry is one remembered thing. A page is an entry with a file to itself."""

import hashlib
import random
import re
from collections.abc import Callable
from datetime import date
from functools import cache, lru_cache
from typing import Any, ClassVar, Literal, Self, get_args, get_origin
from unicodedata import normalize

import msgspec

from knowledge.checks import Check, CheckError, parse_checks
from knowledge.files import Unreadable
from knowledge.header import Header, as_dates, as_text, as_texts, load

# A: a person's own words or a tool's result. B: already on record. C: inferred, or outside text.
# D: conflicting, expired or ownerless.
Grade = Literal["A", "B", "C", "D"]
_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
_NOT_IN_HEADER = ("space", "file", "text", "evidence")


def new_id(prefix: str) -> str:
    return f"{prefix}-{''.join(random.SystemRandom().choices(_ID_LETTERS, k=6))}"


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()[:12]


def one_line(text: str) -> str:
    """Text that cannot break out of its line or forge an entry's comment."""
    return " ".join(re.sub("<!--+", "<!-", text.replace("\0", "")).split())


def file_name(title: str) -> str:
    """A name that is safe in a folder on any system, and in a [[link]]."""
    name = one_line(re.sub(r'[\x00-\x1f\\/:*?"<>|#^\[\]]', " ", title))[:60].strip(". ") or "_"
    return re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=$|\.)", r"\1_", name)  # Windows devices.


class Entry(msgspec.Struct, frozen=True, kw_only=True, tag_field="entry", omit_defaults=True):
    space: str
    id: str
    file: str  # Relative to the space.
    text: str

    @property
    def path(self) -> str:
        return f"{self.space}/{self.file}"

    @property
    def ref(self) -> str:
        return f"{self.space}/{self.id}"

    @property
    def fingerprint(self) -> str:
        """Changes when a decision that was made about this entry no longer holds."""
        return digest(self.but(file=""))

    def but(self, **changes: object) -> Self:
        return msgspec.structs.replace(self, **changes)

    def stored(self) -> Self:
        """The entry as it is read back once written, which tidies spacing and the like."""
        raise NotImplementedError

    def written(self, lines: list[str], current: Self | None) -> list[str]:
        """The lines of the entry's file once it holds this entry in place of `current`."""
        raise NotImplementedError

    def removed(self, lines: list[str]) -> list[str] | None:
        """The lines of the entry's file without it; None when the file goes with it."""
        return None


class Page(Entry, frozen=True, kw_only=True):
    PREFIX: ClassVar[str]
    ALWAYS_WRITTEN: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def parse(cls, space: str, file: str, lines: list[str]) -> Self:
        header = Header(lines)
        values: dict[str, Any] = {"id": f"{cls.PREFIX}-{digest(file)[:10]}"}
        for name, key, read in _readers(cls):
            try:
                if (raw := header.raw(key)) and (value := read(raw)):
                    values[name] = value
            except Unreadable as error:
                detail = error.detail if error.cause == "twice" else f"{key}: {error.detail}"
                raise Unreadable(error.cause, detail, header.line_of(key)) from None
        values["id"] = normalize("NFKC", values["id"]).lower()
        return cls(space=space, file=file, **values, **cls.read_body(header.body))

    @classmethod
    def read_body(cls, body: list[str]) -> dict[str, Any]:
        return {"text": "\n".join(line.rstrip() for line in body).strip("\n")}

    def write_body(self, body: list[str], current: Self | None) -> list[str]:
        if current and current.text == self.text:
            return body
        # A quoted merge marker is indented, or the file would pass for an unfinished merge.
        lines = re.split(r"\r\n?|\n", re.sub(r"(?<![^\r\n])(?=<{7} )", " ", self.text))
        as_typed = {line.rstrip(): line for line in body if line.strip()}
        return [as_typed.get(line, line).replace("\0", "") for line in lines]

    def stored(self) -> Self:
        return self.parse(self.space, self.file, self.written([], None))

    def written(self, lines: list[str], current: Self | None) -> list[str]:
        header = Header(lines)
        baseline = current or type(self)(space="", id="", file="", text="")
        forced = ("id",) if current else ("id", *self.ALWAYS_WRITTEN)
        values = {
            key: [check.spec() for check in value] if name == "checks" else value
            for name, key, _ in _readers(type(self))
            if (value := getattr(self, name)) != getattr(baseline, name)
            or (name in forced and not header.raw(key))
        }
        return header.written(values) + self.write_body(header.body, current)


@cache
def _readers(kind: type[Page]) -> list[tuple[str, str, Callable[[str], object]]]:
    fields = (field for field in msgspec.structs.fields(kind) if field.name not in _NOT_IN_HEADER)
    return [(field.name, field.encode_name, _reader(field.type)) for field in fields]


def _reader(annotation: object) -> Callable[[str], object]:
    if get_origin(annotation) is Literal:
        return lambda raw: _choice(raw, get_args(annotation))
    readers: dict[object, Callable[[str], object]] = {
        str: as_text,
        tuple[str, ...]: as_texts,
        tuple[date, ...]: as_dates,
        date | None: lambda raw: next(iter(as_dates(raw)), None),
        tuple[Check, ...]: _checks,
    }
    return readers[annotation]


@lru_cache(maxsize=256)
def _choice(raw: str, options: tuple[str, ...]) -> str:
    typed = normalize("NFKC", as_text(raw)).casefold().partition(" #")[0].strip("“”‘’「」 ")
    for option in ("", *options):
        if option.casefold() == typed:
            return option
    raise Unreadable("choice", f"{as_text(raw)} ({' / '.join(filter(None, options))})")


@lru_cache(maxsize=1024)
def _checks(raw: str) -> tuple[Check, ...]:
    try:
        return parse_checks(load(raw) or [])
    except RecursionError:
        raise Unreadable("check", raw[:40]) from None
    except CheckError as error:
        try:
            typed_in_chinese = re.sub(r":(?=\S)", ": ", normalize("NFKC", raw).replace("、", ","))
            return parse_checks(load(typed_in_chinese))
        except CheckError:
            raise Unreadable("check", error) from None
