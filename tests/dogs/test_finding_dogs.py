import numpy as np
import pytest
from clips import encode, frames_of

import painscope
from painscope.core.geometry import iou
from painscope.core.skeleton import DOG
from painscope.dog.detect import confirm
from painscope.inference.detector import Boxes
from painscope.inference.points import Sighting
from painscope.training.datasets import read_labels

BOX = np.array([40.0, 40, 30, 20])


@pytest.mark.parametrize(
    ("afar", "close", "presence", "dogs"),
    [(0.15, 0.8, 0.99, 1), (0.4, 0.05, 0.99, 0), (0.8, 0.05, 0.99, 1), (0.4, 0.05, 1, 1)],
)
def test_a_closer_look_decides_a_candidate_that_is_in_doubt(afar, close, presence, dogs):
    def pose(picture, boxes):
        return [Sighting(box, np.ones((len(DOG), 3)), presence) for box in boxes]

    def seen(score):
        return Boxes(BOX[None], np.array([score]))

    assert (
        len(confirm(np.zeros((200, 200, 3)), seen(afar), lambda *_: {"dog": seen(close)}, pose, pose)) == dogs
    )


def test_both_distant_sheepdogs_beside_a_flock_are_found(data):
    photo = next(one for one in read_labels(data / "scenes/val.json") if "000129756" in one.path.name)
    boxes = np.array([dog.track.boxes[0] for dog in painscope.analyse(photo.path).dogs])
    assert [iou(boxes, dog.box).max() > 0.5 for dog in photo.all("dog")] == [True, True]


def test_a_pale_dog_in_long_grass_is_no_sheep(data, tmp_path):
    pictures = frames_of(data / "dog-videos/20.mp4", 0, 181)[::10]
    assert painscope.analyse(encode(tmp_path / "grass.mp4", pictures, np.arange(19) / 3)).species == "dog"
