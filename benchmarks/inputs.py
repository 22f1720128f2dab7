"""Builds the large files that the benchmarks time, from the public data."""

from itertools import cycle, islice

import cv2
import numpy as np
from PIL import Image

from painscope.core.geometry import Crop, box_around, centre
from painscope.media.crops import cut
from painscope.media.output import write_video
from painscope.media.photos import read_photo
from painscope.media.video import Video
from painscope.training.datasets import read_labels


def dog_video(data, path, size=(1920, 1080), clip="15.mp4", frames=300):
    """A clip scaled up and, if it is too short, played forwards and backwards."""
    with Video(data / "dog-videos" / clip) as video:
        small = [frame.pixels() for frame in islice(video.frames(), frames)]
    played = enumerate(islice(cycle(small + small[-2:0:-1]), frames))
    write_video(path, ((number / 30, cv2.resize(picture, size)) for number, picture in played), *size, 30)
    return path


def flock_photo(data, path, faces=10, size=(4000, 3000)):
    """Sheep of `sheep-faces` val in a grid, each with its surroundings."""
    photos = [photo for photo in read_labels(data / "sheep-faces/val.json") if len(photo.animals) == 1]
    clear = [photo for photo in photos if photo.animals[0].box[2] > 200]
    columns = round((faces * 1.6) ** 0.5)
    cell = np.array(size) // [columns, -(-faces // columns)]
    picture = np.full((size[1], size[0], 3), (96, 120, 70), np.uint8)
    for number, photo in enumerate(islice(cycle(clear), faces)):
        box, (top, left) = photo.animals[0].box, cell[::-1] * divmod(number, columns)
        region = box_around(centre(box), cell / cell.min() * 1.7 * box[2:].max())
        picture[top : top + cell[1], left : left + cell[0]] = cut(read_photo(photo.path), Crop(region, *cell))
    Image.fromarray(picture).save(path, quality=90)
    return path
