"""Reads photos as upright 8-bit RGB."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array
from painscope.media.crops import PADDING

MAX_MEGAPIXELS = 250
_STRIP_PIXELS = 1 << 18
_FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "HEIF", "AVIF"]

pillow_heif.register_heif_opener()
# Pillow's own limit is below what phones make; ours is checked before any pixel is decoded.
Image.MAX_IMAGE_PIXELS = None


def read_photo(path: Path) -> Array:
    with open_photo(path) as photo:
        ImageOps.exif_transpose(photo, in_place=True)
        return _rgb(photo)


def photo_size(path: Path) -> tuple[int, int]:
    """Upright, without decoding. Pillow already gives a TIFF's size upright."""
    with open_photo(path) as photo:
        turned = photo.format != "TIFF" and photo.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8)
        return (photo.height, photo.width) if turned else photo.size


@contextmanager
def open_photo(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=_FORMATS) as photo:
            if photo.width * photo.height > MAX_MEGAPIXELS * 1e6:
                raise PainscopeError(
                    f"{path.name} is {photo.width} x {photo.height} pixels, over the limit of "
                    f"{MAX_MEGAPIXELS} megapixels. Save a smaller copy."
                )
            yield photo
    except UnidentifiedImageError:
        raise PainscopeError(
            f"{path.name} is not a photo that Painscope can read. Save it as JPEG, PNG or HEIC."
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise PainscopeError(
            f"{path.name} is damaged or cut short ({error}). Copy it from the camera again."
        ) from error


def _rgb(photo: Image.Image) -> Array:
    if photo.mode == "F":
        photo = Image.fromarray(np.nan_to_num(np.asarray(photo) * 255).clip(0, 255).astype(np.uint8))
    elif photo.mode.startswith("I"):
        # Pillow clips 16-bit grey to 255 when it converts, which leaves a white picture.
        photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, PADDING), photo.convert("RGBA"))
    # In strips: Pillow copies twice on the way to NumPy, which for a large photo is a gigabyte.
    pixels, rows = np.empty((photo.height, photo.width, 3), np.uint8), max(1, _STRIP_PIXELS // photo.width)
    for top in range(0, photo.height, rows):
        strip = photo.crop((0, top, photo.width, min(top + rows, photo.height)))
        pixels[top : top + rows] = np.asarray(strip if strip.mode == "RGB" else strip.convert("RGB"))
    return pixels
