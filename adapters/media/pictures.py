"""Pictures: upright, no larger than Claude looks at, and without their metadata."""

from io import BytesIO

from PIL import Image, ImageOps, UnidentifiedImageError

from adapters.media.kinds import Job
from adapters.media.limits import MAX_MEGAPIXELS
from bot.chat import Problem, Reading

_EDGE = 1568
_PNG_BYTES = 2**20  # A larger one is a photograph, which JPEG suits better.
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")

Image.MAX_IMAGE_PIXELS = None  # `_open` has its own limit.


def read(job: Job) -> Reading:
    image = _open(job.data)
    photograph = image.format in ("JPEG", "MPO")
    ImageOps.exif_transpose(image, in_place=True)
    image = _on_white(image)
    if not photograph and len(png := _encoded(image, "PNG")) <= _PNG_BYTES:
        return Reading(media_type="image/png", data=png)
    return Reading(media_type="image/jpeg", data=_encoded(image, "JPEG"))


def _open(data: bytes) -> Image.Image:
    try:
        image = Image.open(BytesIO(data), formats=_FORMATS)
    except UnidentifiedImageError:
        raise Problem("file.heic" if data[4:10] == b"ftyphe" else "file.unsupported") from None
    scale = min(1, _EDGE / max(image.size))
    # A JPEG can shrink as it is decoded, which is several times quicker.
    image.draft(None, (int(image.width * scale) or 1, int(image.height * scale) or 1))
    if image.width * image.height > MAX_MEGAPIXELS * 10**6:
        raise Problem("file.too_many_pixels", limit=MAX_MEGAPIXELS)
    return image


def _on_white(image: Image.Image) -> Image.Image:
    """A small RGB copy. Dark writing on a transparent ground would vanish on black."""
    if image.mode.startswith("I;16"):  # A scanner's 16-bit grey, which `convert` would clip.
        image = image.convert("I").point(lambda level: level / 257)
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((_EDGE, _EDGE))
    page = Image.new("RGB", image.size, "white")
    page.paste(image, mask=image if image.mode == "RGBA" else None)
    return page


def _encoded(image: Image.Image, form: str) -> bytes:
    output = BytesIO()
    image.save(output, form, quality=85, compress_level=3)
    return output.getvalue()
