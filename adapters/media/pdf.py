"""PDFs: the file for Claude, and its text for models that cannot see files."""

from io import BytesIO

from pypdf import PdfReader, PdfWriter
from pypdf.errors import LimitReachedError

from adapters.media.kinds import Job
from adapters.media.limits import MAX_PAGES, checked
from bot.chat import Problem, Reading


def read(job: Job) -> Reading:
    data = job.data[job.data.index(b"%PDF-") :]
    try:
        document = _open(data)
        text = "\n\n".join(page.extract_text() for page in document.pages).strip()
    except LimitReachedError:
        raise Problem("file.too_complex") from None
    text = checked(text.encode(errors="replace").decode())  # Bad fonts yield lone surrogates.
    return Reading(text, "application/pdf", _decrypted(document) if document.is_encrypted else data)


def _open(data: bytes) -> PdfReader:
    document = PdfReader(BytesIO(data))
    if document.is_encrypted and not document.decrypt(""):
        raise Problem("file.locked")
    if len(document.pages) > MAX_PAGES:
        raise Problem("file.too_many_pages", pages=len(document.pages), limit=MAX_PAGES)
    if not document.pages:
        raise Problem("file.empty")
    return document


def _decrypted(document: PdfReader) -> bytes:
    """Claude refuses an encrypted PDF, even one that opens with no password."""
    output = BytesIO()
    PdfWriter(clone_from=document).write(output)
    return output.getvalue()
