"""Documents, slides and spreadsheets, as text."""

import csv
import posixpath
import re
from collections.abc import Iterator
from io import BytesIO, StringIO
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineWorkbook
from striprtf.striprtf import rtf_to_text

from adapters.media.kinds import Job
from adapters.media.limits import MAX_UNPACKED, checked
from bot.chat import Problem, Reading

_WORD_PARTS = re.compile(r"word/(document|header|footer|footnotes|endnotes|comments)\d*\.xml")
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
# Tab stops, a text box's second copy, pronunciation guides, and text that was moved or deleted.
_UNSEEN = {"pPr", "lstStyle", "Fallback", "rt", "ruby-text", "moveFrom", "del", "tracked-changes"}
_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "line-break": "\n", "s": " ", "noBreakHyphen": "-"}


def read(job: Job) -> Reading:
    archive = ZipFile(BytesIO(job.data))
    names = archive.namelist()
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
        raise Problem("file.unpacks_too_large", megabytes=MAX_UNPACKED // 2**20)
    open_type = archive.read("mimetype") if "mimetype" in names else b""
    if b"spreadsheet" in open_type or any(name.startswith("xl/") for name in names):
        return _joined(_sheets(job.data))
    if b"opendocument" in open_type:
        return _joined(_open_document(archive))
    if "ppt/presentation.xml" in names:
        return _joined(_slides(archive))
    if parts := sorted(filter(_WORD_PARTS.fullmatch, names), key=lambda n: "document" not in n):
        return _joined(_text(fromstring(archive.read(part))) for part in parts)
    raise Problem("file.unsupported")


def read_old(job: Job) -> Reading:
    """The container of .doc, .ppt and .xls, and of any Office file that has a password."""
    if "EncryptedPackage".encode("utf-16-le") in job.data:
        raise Problem("file.locked")
    try:
        return _joined(_sheets(job.data))
    except CalamineError:
        raise Problem("file.old_office") from None


def read_rtf(job: Job) -> Reading:
    """RTF spells an emoji as two UTF-16 halves, which are joined here."""
    text = rtf_to_text(job.data.decode("latin-1"))
    return Reading(checked(text.encode("utf-16", "surrogatepass").decode("utf-16").strip()))


def _joined(parts: Iterator[str]) -> Reading:
    return Reading(checked("\n\n".join(part.strip() for part in parts if part.strip())))


def _sheets(data: bytes) -> Iterator[str]:
    workbook = CalamineWorkbook.from_filelike(BytesIO(data))
    for name in workbook.sheet_names:
        try:
            rows = workbook.get_sheet_by_name(name).to_python()
        except CalamineError as error:
            raise Problem("file.too_complex" if "limit" in str(error) else "file.damaged") from None
        table = StringIO()
        csv.writer(table).writerows(map(_cell, row) for row in rows)
        if table.tell():
            yield f"## {name}\n{table.getvalue()}"


def _cell(value: object) -> object:
    return f"{value:.15g}" if isinstance(value, float) else value  # The digits that Excel keeps.


def _slides(archive: ZipFile) -> Iterator[str]:
    deck = "ppt/presentation.xml"
    links = _links(archive, deck)
    for number, entry in enumerate(fromstring(archive.read(deck)).iterfind("*/{*}sldId"), 1):
        slide = links[entry.attrib[_RELATION]]
        notes = [part for part in _links(archive, slide).values() if "/notesSlides/" in part]
        text = "".join(_text(fromstring(archive.read(part))) for part in (slide, *notes))
        if text.strip():
            yield f"## Slide {number}\n{text}"


def _links(archive: ZipFile, part: str) -> dict[str, str]:
    folder, name = posixpath.split(part)
    targets = {
        link.attrib["Id"]: posixpath.join("/", folder, link.attrib["Target"])
        for link in fromstring(archive.read(f"{folder}/_rels/{name}.rels"))
    }
    return {key: posixpath.normpath(target).lstrip("/") for key, target in targets.items()}


def _open_document(archive: ZipFile) -> Iterator[str]:
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise Problem("file.locked")
    return map(_text, fromstring(archive.read("content.xml")).iterfind("{*}body"))


def _text(element: Element) -> str:
    """What a reader sees. Word, PowerPoint and OpenDocument name their parts much alike."""
    space, _, tag = element.tag.rpartition("}")
    if tag in _UNSEEN:
        return ""
    if tag in ("tr", "table-row"):
        cells = [_text(cell) for cell in element if not cell.tag.endswith(("Pr", "PrEx"))]
        return " | ".join(" ".join(cell.split()) for cell in cells) + "\n"
    if tag == "t" or "opendocument:xmlns:text" in space:
        inside = (element.text or "") + "".join(_text(c) + (c.tail or "") for c in element)
    else:
        inside = "".join(map(_text, element))
    return inside + ("\n" if tag in ("p", "h") else _MARKS.get(tag, ""))
