"""Brings labels into the pixels of the picture as it is shown, from those of the tool that made them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, bounding_box
from painscope.core.language import tr
from painscope.exchange.labels import Instance, LabelledPicture, LabelSet
from painscope.exchange.tally import Tally
from painscope.media.files import check_readable
from painscope.media.photos import open_photo, photo_size
from painscope.media.video import Video

Size = tuple[int, int]
_TURNS = {
    1: [[1, 0, 0], [0, 1, 0]],
    2: [[-1, 0, 1], [0, 1, 0]],
    3: [[-1, 0, 1], [0, -1, 1]],
    4: [[1, 0, 0], [0, -1, 1]],
    5: [[0, 1, 0], [1, 0, 0]],
    6: [[0, -1, 1], [1, 0, 0]],
    7: [[0, -1, 1], [-1, 0, 1]],
    8: [[0, 1, 0], [-1, 0, 1]],
}
"""For each EXIF orientation, the affine map from the stored picture to the upright one, in shares of each."""
_EDGE = 0.05
"""How far outside its picture a label may lie, as a share of it, and still be taken to fit."""


def orientation(photo: Image.Image) -> int:
    tag = photo.getexif().get(ExifTags.Base.Orientation)
    return int(tag) if tag in _TURNS else 1


def moved(picture: LabelledPicture, affine: Array, size: Size | None) -> LabelledPicture:
    """With every label mapped by the 2 x 3 matrix, into a picture of this size."""
    (a, b, c), (d, e, f) = affine.tolist()

    def move(instance: Instance) -> Instance:
        points = {
            name: at._replace(x=a * at.x + b * at.y + c, y=d * at.x + e * at.y + f)
            for name, at in instance.points.items()
        }
        if not instance.box:
            return replace(instance, points=points)
        corners = np.reshape(instance.box, (2, 2)).cumsum(axis=0) @ affine[:, :2].T + affine[:, 2]
        return replace(instance, points=points, box=tuple(bounding_box(corners).tolist()))

    return replace(picture, instances=list(map(move, picture.instances)), size=size)


def _outside(picture: LabelledPicture, size: Size) -> int:
    return sum(
        max(abs(at.x / size[0] - 0.5), abs(at.y / size[1] - 0.5)) > 0.5 + _EDGE
        for instance in picture.instances
        for at in instance.points.values()
    )


def _same_shape(a: Size, b: Size) -> bool:
    """To within the rounding of the smaller one's sides."""
    return min(*a, *b) > 0 and abs(a[0] * b[1] - a[1] * b[0]) <= max(*a, *b)


def on_photos(
    pictures: list[LabelledPicture], tally: Tally, tag_ignored: bool = False
) -> list[LabelledPicture]:
    """Turned and scaled where the size that the file states is not the photo's.

    `tag_ignored` is for a tool that shows a photo as it is stored, whatever its EXIF orientation.
    """
    fitted = []
    for picture in pictures:
        try:
            check_readable(picture.path)
            size = photo_size(picture.path)
            with open_photo(picture.path) as photo:
                tag = orientation(photo)
        except PainscopeError:
            tally.add(tr("Could not find or open {pictures}, such as {example}."), example=picture.path)
            fitted.append(picture)
            continue
        if upright := _on_photo(picture, size, tag, tag_ignored, tally):
            tally.add(
                tr("Kept {points} lying outside the picture, as in {example}."),
                _outside(upright, size),
                picture.path.name,
            )
            fitted.append(upright)
    return fitted


def _on_photo(
    picture: LabelledPicture, size: Size, tag: int, tag_ignored: bool, tally: Tally
) -> LabelledPicture | None:
    name, stored = picture.path.name, size[::-1] if tag >= 5 else size
    stated = picture.size or (stored if tag_ignored else size)
    as_stored, as_shown = _same_shape(stated, stored), _same_shape(stated, size)
    if not (as_stored or as_shown):
        tally.problems.append(
            f"{name} is {size[0]} x {size[1]} pixels, but its labels are for a size of {stated[0]} x {stated[1]}, so "
            "it is left out. Use the picture that was labelled, or correct the size in the label file."
        )
        return None
    turn = tag != 1 and as_stored and (tag_ignored or not as_shown)
    if turn and _outside(picture, stated) and not _outside(picture, stated[::-1]):
        # Some tools state the stored size, and yet show the photo upright.
        turn, stated = False, stated[::-1]
    if turn:
        tally.add(tr("Turned the labels of {pictures} upright by the EXIF tag, such as {example}."), 1, name)
    elif tag != 1 and ((as_stored and as_shown) or not picture.size):
        tally.add(
            tr("Took {pictures} with an EXIF turn, such as {example}, to be labelled upright."), 1, name
        )
    if stated != (stored if turn else size):
        sizes = f"{name}, from {stated[0]} x {stated[1]} to {size[0]} x {size[1]}"
        tally.add(tr("Scaled the labels of {pictures} to the true size, such as {example}."), 1, sizes)
    elif not turn:
        return replace(picture, size=size)
    return moved(picture, np.diag(size) @ _TURNS[tag if turn else 1] / [*stated, 1], size)


def video_stretch(path: Path) -> tuple[Array, int | None]:
    """How much wider and higher the video is shown than stored, and its frames, if it can be read.

    DeepLabCut turns a video upright, but takes every pixel to be square.
    """
    try:
        with Video(path) as video:
            raw = video.frame(0).raw
            stored = (raw.height, raw.width) if abs(raw.rotation) == 90 else (raw.width, raw.height)
            return np.divide((video.width, video.height), stored), len(video)
    except PainscopeError:
        return np.ones(2), None


def _stretched(frames: list[LabelledPicture], stretch: Array) -> list[LabelledPicture]:
    if (stretch == 1).all():
        return frames
    return [moved(frame, np.diag(stretch) @ np.eye(2, 3), None) for frame in frames]


def on_video(frames: list[LabelledPicture], path: Path, tally: Tally) -> list[LabelledPicture]:
    """From the stored pixels of this video to the shown ones."""
    if not frames:
        return []
    stretch, length = video_stretch(path)
    kept = [replace(one, path=path) for one in frames if length is None or (one.frame or 0) < length]
    if length is None:
        tally.add(tr("Could not find or open the video, {example}."), example=path)
    elif len(kept) < len(frames):
        tally.problems.append(
            f"{path.name} has {length} frames, and {len(frames) - len(kept)} rows for later ones are left out. "
            "Check that it is the right video."
        )
    if (stretch != 1).any():
        tally.stretched(path)
    return _stretched(kept, stretch)


def _on_videos(frames: list[LabelledPicture], tally: Tally, video: Path | None) -> list[LabelledPicture]:
    """Of several videos. `video` takes the place of the one that they name, if they name only one."""
    by_video: dict[Path, list[LabelledPicture]] = {}
    for frame in frames:
        by_video.setdefault(frame.path, []).append(frame)
    given = video if len(by_video) == 1 else None
    return [one for path, own in by_video.items() for one in on_video(own, given or path, tally)]


def on_media(labels: LabelSet, video: Path | None = None, tag_ignored: bool = False) -> LabelSet:
    photos = on_photos([one for one in labels.pictures if one.frame is None], labels.tally, tag_ignored)
    frames = [replace(one, size=None) for one in labels.pictures if one.frame is not None]
    return replace(labels, pictures=photos + _on_videos(frames, labels.tally, video))


def stored_video(frames: list[LabelledPicture]) -> list[LabelledPicture]:
    """From the shown pixels of their video back to the stored ones."""
    return _stretched(frames, 1 / video_stretch(frames[0].path)[0])
