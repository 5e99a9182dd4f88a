"""One picture file as pixels, the way it looks in a viewer."""

import warnings
from typing import TYPE_CHECKING

import numpy as np

from labapp import limits
from labapp.data.listing import Entry
from labapp.engine.arrays import Array

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = {
    "PNG": (".png",),
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "GIF": (".gif",),
    "BMP": (".bmp",),
    "PPM": (".pbm", ".pgm", ".ppm", ".pnm"),
    "TIFF": (".tif", ".tiff"),
    "WEBP": (".webp",),
    "AVIF": (".avif",),
}
PICTURE_SUFFIXES = tuple(suffix for suffixes in FORMATS.values() for suffix in suffixes)
FOREIGN_SUFFIXES = (".heic", ".heif", ".jxl", ".svg", ".psd", ".dng", ".cr2", ".nef")
DETAIL = 256  # pixels a side that are enough for any size the lab stores

DAMAGED = "damaged, or not a picture"
TOO_LARGE = f"over the limit of {limits.PICTURE_PIXELS // 10**6} million pixels"
FOREIGN = "in a format that the lab cannot read; save as JPEG or PNG"

# Pillow warns of odd metadata, which is not used, and of large pictures, which are refused below.
warnings.filterwarnings("ignore", module=r"PIL\.")


class Unreadable(Exception):
    """The message completes the sentence "The file is …"."""


def decoded(entry: Entry, detail: int = DETAIL) -> Array:
    """uint8 (height, width, 1 or 3). A large picture is shrunk to about `detail` a side."""
    from PIL import Image, ImageOps

    try:
        with entry.open() as file, Image.open(file, formats=list(FORMATS)) as picture:
            picture.draft(None, (detail, detail))  # a JPEG can be unpacked at 1/8 of its size
            if picture.width * picture.height > limits.PICTURE_PIXELS:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(picture, in_place=True)
            plain = _grey_or_rgb(picture)
            shrinking = max(1, min(plain.size) // detail, max(plain.size) // (16 * detail))
            pixels = np.atleast_3d(np.asarray(plain.reduce(shrinking)))
    except Image.DecompressionBombError:
        raise Unreadable(TOO_LARGE) from None
    except PermissionError:
        raise Unreadable("locked against reading") from None
    except Exception as error:  # a damaged picture fails in a dozen ways
        raise Unreadable(FOREIGN if entry.suffix in FOREIGN_SUFFIXES else DAMAGED) from error
    first = pixels[..., :1]
    is_grey = all(np.array_equal(first[..., 0], other) for other in pixels.transpose(2, 0, 1)[1:])
    return first if is_grey else pixels


def _grey_or_rgb(picture: "Image") -> "Image":
    from PIL import Image

    if picture.mode == "F" or picture.mode.startswith("I"):  # Pillow would clip these at 255
        values = np.nan_to_num(np.asarray(picture, np.float32))
        white = 65535
        if picture.mode == "F":
            white = 1 if values.max() <= 1 else max(255, values.max())
        return Image.fromarray(np.rint(values.clip(0, white) * (255 / white)).astype(np.uint8))
    if not picture.has_transparency_data:
        return picture.convert("L" if picture.mode in ("1", "L") else "RGB")
    picture = picture.convert("RGBA")
    for paper in ("white", "black"):  # white strokes would vanish on white
        sheet = Image.new("RGB", picture.size, paper)
        sheet.paste(picture, mask=picture)
        darkest_levels = sheet.convert("L").histogram()[:240]
        if any(darkest_levels):
            break
    return sheet
