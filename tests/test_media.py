import datetime
import random
import subprocess
import sys
import wave
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import openpyxl
import pptx
import pytest
from PIL import ExifTags, Image
from pypdf import PdfReader, PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from adapters.media import MAX_BYTES, limits, reader
from bot.chat import Attachment, Problem
from bot.locales import LANGUAGES, say
from bot.settings import Settings

OLD_OFFICE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600)


async def read(data, name="", speech_model="", **details):
    settings = Settings(home=Path(), speech_model=speech_model)
    return await reader(settings)(Attachment("ref", name, **details), data)


async def refusal(data, name="", **details):
    with pytest.raises(Problem) as caught:
        await read(data, name, **details)
    texts = {code: say(code, caught.value.key, **caught.value.values) for code in LANGUAGES}
    return texts["en"]


def saved(thing, *arguments, **options):
    output = BytesIO()
    thing.save(output, *arguments, **options)
    return output.getvalue()


def zipped(parts):
    output = BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return output.getvalue()


def pdf(*lines, password=None):
    writer, output = PdfWriter(), BytesIO()
    for line in lines:
        page, content = writer.add_blank_page(200, 200), ContentStream(None, writer)
        font = DictionaryObject({NameObject("/BaseFont"): NameObject("/Helvetica")})
        font[NameObject("/Subtype")] = NameObject("/Type1")
        page["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F"): font})
        content.set_data(f"BT /F 12 Tf 10 100 Td ({line}) Tj ET".encode())
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(output)
    return output.getvalue()


def silence(seconds, rate=16000):
    output = BytesIO()
    with wave.open(output, "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes(bytes(2 * rate * seconds))
    return output.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
async def test_text_reads_the_same_however_it_was_saved(encoding, end):
    assert (await read(f"記住🙂{end}two".encode(encoding), "a.txt")).text == "記住🙂\ntwo"


@pytest.mark.parametrize("text", ["BMW sales", "ID3 tags", "GIF8 ideas", "About %PDF-1.7"])
async def test_text_that_looks_like_something_else_is_text(text):
    assert (await read(text.encode(), "index.ts", media_type="video/mp2t")).text == text


@pytest.mark.parametrize("encoding", ["big5", "gb18030", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("name", ["list.csv", "notes", "app.log"])
async def test_other_encodings_are_named_as_the_cause(encoding, name):
    assert "UTF-8" in await refusal("name,客戶\n".encode(encoding), name)


async def test_text_without_a_byte_order_mark_is_not_misread():
    assert "isn't UTF-8" in await refusal("plain".encode("utf-16-le"), "a.txt")


async def test_limits_are_stated_when_they_are_passed():
    assert len((await read(b"a" * limits.MAX_CHARACTERS)).text) == limits.MAX_CHARACTERS
    assert "200,000 characters" in await refusal(b"a" * (limits.MAX_CHARACTERS + 1))
    assert "20 MB" in await refusal(bytes(MAX_BYTES + 1))
    assert "101 pages" in await refusal(pdf(*"x" * 101))
    assert "no text" in await refusal(b"")


async def test_a_photo_is_turned_upright_scaled_and_stripped():
    photo, exif = Image.new("RGB", (4000, 3000), "white"), Image.Exif()
    photo.paste("black", (0, 0, 4000, 500))
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "private"
    reading = await read(saved(photo, "JPEG", exif=exif), "wrongly-named.txt")
    result = Image.open(BytesIO(reading.data))
    assert (reading.media_type, result.size) == ("image/jpeg", (1176, 1568))
    assert result.getpixel((1170, 800)) == (0, 0, 0)
    assert b"private" not in reading.data


@pytest.mark.parametrize(
    ("form", "mode", "colour", "seen"),
    [
        ("PNG", "RGBA", (0, 0, 0, 0), 255),
        ("PNG", "I;16", 128 * 257, 128),
        ("JPEG", "CMYK", (0, 0, 0, 255), 0),
        ("GIF", "L", 90, 90),
        ("BMP", "1", 1, 255),
    ],
)
async def test_pictures_keep_their_look(form, mode, colour, seen):
    reading = await read(saved(Image.new(mode, (9, 9), colour), form))
    result = Image.open(BytesIO(reading.data))
    assert result.get_format_mimetype() == reading.media_type
    assert result.getpixel((4, 4)) == (seen, seen, seen)


async def test_a_picture_that_will_not_compress_still_fits_claude():
    noise = Image.frombytes("RGB", (1600, 1600), random.Random(0).randbytes(3 * 1600**2))
    assert len((await read(saved(noise, "TIFF"))).data) * 4 / 3 < 5 * 10**6


async def test_a_pdf_comes_as_itself_and_as_text():
    data = pdf("Rent is due", "on Friday")
    reading = await read(data)
    assert (reading.media_type, reading.data) == ("application/pdf", data)
    assert reading.text == "Rent is due\n\non Friday"


async def test_a_scan_has_no_text_but_still_reaches_the_model():
    reading = await read(saved(Image.new("L", (9, 9)), "PDF"))
    assert (reading.text, reading.media_type) == ("", "application/pdf")


async def test_a_protected_pdf_is_read_unless_it_needs_a_password():
    opened = PdfReader(BytesIO((await read(pdf("Statement", password=""))).data))
    assert (opened.is_encrypted, opened.pages[0].extract_text()) == (False, "Statement")
    assert "password" in await refusal(pdf("Statement", password="secret"))


async def test_a_word_document_keeps_its_order_tables_and_header():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Draft"
    paragraph = document.add_paragraph("報價")
    paragraph.add_run("單\tA\nB").bold = True
    paragraph.paragraph_format.tab_stops.add_tab_stop(100)
    left, _, right = document.add_table(1, 3).rows[0].cells
    left.text, right.text = "Tea", "30"
    document.add_paragraph("End")
    assert (await read(saved(document))).text == "報價單\tA\nB\nTea |  | 30\nEnd\n\nDraft"


async def test_a_workbook_shows_dates_and_numbers_as_people_know_them():
    workbook = openpyxl.Workbook()
    workbook.active.append(["茶, 綠", None, 3, 0.1 + 0.2, datetime.date(2027, 1, 4), "007"])
    workbook.create_sheet("Empty")
    workbook.create_sheet("Phones").append([886912345678])
    expected = '## Sheet\n"茶, 綠",,3,0.3,2027-01-04,007\n\n## Phones\n886912345678'
    assert (await read(saved(workbook))).text == expected


async def test_slides_come_in_the_order_shown_with_their_notes():
    deck = pptx.Presentation()
    for title in ("Made first", "Moved up"):
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text = title
    slide.notes_slide.notes_text_frame.text = "Smile"
    order = deck.element.sldIdLst
    order.insert(0, order[1])
    expected = "## Slide 1\nMoved up\nSmile\n\n## Slide 2\nMade first"
    assert (await read(saved(deck))).text == expected


async def test_an_open_document_leaves_out_what_was_deleted():
    space = "urn:oasis:names:tc:opendocument:xmlns"
    content = f"""<o:document-content xmlns:o="{space}:office:1.0" xmlns="{space}:text:1.0">
        <o:body><o:text><tracked-changes><p>Gone</p></tracked-changes>
        <h>Plan</h> <p>One <span>bold</span><s/>word</p></o:text></o:body></o:document-content>"""
    parts = {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content}
    data = zipped({**parts, "META-INF/manifest.xml": "<manifest/>"})
    assert (await read(data)).text == "Plan\nOne bold word"


async def test_rich_text_loses_its_markup():
    data = rb"{\rtf1\ansi\ansicpg950 {\b \'a4\'a4}\u25991?\u-10179?\u-8638?\par}"
    assert (await read(data)).text == "中文🙂"


def pixel_bomb():
    return saved(Image.new("1", (9000, 9000)), "PNG")


def zip_bomb():
    return zipped({"word/document.xml": bytes(limits.MAX_UNPACKED + 1)})


def entity_bomb():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return zipped({"word/document.xml": f'<!DOCTYPE t [<!ENTITY e0 "ha">{entities}]><t>&e10;</t>'})


def sparse_sheet(corner):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active[corner] = 1
    return saved(workbook)


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="memory is limited only on Linux")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (pixel_bomb, "64 megapixels"),
        (zip_bomb, "once unpacked"),
        (entity_bomb, "damaged"),
        (lambda: sparse_sheet("XFD1048576"), "too much memory"),
        pytest.param(lambda: sparse_sheet("BZ1048576"), "too much memory", marks=linux_only),
        (lambda: pdf("Cut short")[:200], "damaged"),
        (lambda: saved(Image.effect_mandelbrot((99, 99), (0, 0, 1, 1), 9), "PNG")[:99], "damaged"),
        (lambda: zipped({"a.txt": "a"}), "kind of file"),
        (lambda: b"\x7fELF" + bytes(99), "kind of file"),
        (lambda: b"\0\0\0\x18ftypheic" + bytes(99), "HEIC"),
        (lambda: OLD_OFFICE, "old Office"),
        (lambda: OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password"),
    ],
)
async def test_a_bad_file_gets_its_cause(make, cause):
    assert cause in await refusal(make())


async def test_a_parser_that_runs_out_of_time_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "PARSING_SECONDS", 0.001)
    assert "I stopped reading" in await refusal(pdf("Slow"))


async def test_without_the_speech_extra_it_says_how_to_add_it(tmp_path, monkeypatch):
    (tmp_path / "faster_whisper.py").write_text("raise ModuleNotFoundError", encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "--extra speech" in await refusal(silence(1), voice=True)


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    from tests.standins.whisper import convert

    folder = tmp_path_factory.mktemp("whisper")
    convert("openai/whisper-tiny", folder)
    return str(folder)


def spoken(words, container, codec):
    import av

    command = ["espeak-ng", "-v", "en-us", "-s", "140", "--stdout", words]
    speech, output = subprocess.run(command, capture_output=True, check=True).stdout, BytesIO()
    with av.open(BytesIO(speech)) as source, av.open(output, "w", container) as target:
        stream = target.add_stream(codec, rate=48000)
        for frame in (*source.decode(audio=0), None):
            target.mux(stream.encode(frame))
    return output.getvalue()


@pytest.mark.real_model
@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("container", "codec"), [("ogg", "libopus"), ("mp4", "aac"), ("webm", "libopus")]
)
async def test_a_real_model_hears_each_platforms_voice_notes(whisper, container, codec):
    note = spoken("From now on, please keep your answers short.", container, codec)
    heard = (await read(note, speech_model=whisper, voice=True)).text.lower()
    assert "from now on" in heard
    assert "short" in heard


@pytest.mark.real_model
async def test_recordings_that_cannot_be_heard_get_their_cause(whisper, tmp_path):
    assert "no speech" in await refusal(silence(2), speech_model=whisper)
    assert "60 minutes" in await refusal(silence(3601, rate=1000), speech_model=whisper)
    assert "damaged" in await refusal(b"OggS" + bytes(99), speech_model=whisper)
    for name in ("smal", str(tmp_path)):
        assert "couldn't load the speech model" in await refusal(silence(1), speech_model=name)
