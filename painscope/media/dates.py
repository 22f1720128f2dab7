"""The day that a photo or video was taken."""

from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

from PIL import ExifTags

from painscope.core.errors import PainscopeError
from painscope.media.files import is_video
from painscope.media.photos import open_photo
from painscope.media.video import open_container

_FIRST_YEAR = 1991
"""Cameras with no clock write 1904, 1970 or 1980."""


def date_taken(path: Path) -> date:
    """From the file's own tags or, if it has none, from when it was last changed."""
    with suppress(PainscopeError, KeyError, ValueError, TypeError, OverflowError):
        if is_video(path):
            with open_container(path) as container:
                taken = datetime.fromisoformat(container.metadata["creation_time"]).astimezone()
        else:
            with open_photo(path) as photo:
                stamp = photo.getexif().get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal]
                taken = datetime.strptime(stamp[:10], "%Y:%m:%d")
        if taken.year >= _FIRST_YEAR:
            return taken.date()
    return date.fromtimestamp(path.stat().st_mtime)
