import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from painscope.core.geometry import Crop, box_around, iou, nms
from painscope.core.skeleton import DOG, SHEEP_FACE
from painscope.inference.points import peaks
from painscope.media.crops import PADDING, cut

places = st.tuples(st.floats(150, 250), st.floats(150, 250)).map(np.array)
crops = st.builds(
    Crop,
    box=st.builds(box_around, places, st.tuples(st.floats(260, 500), st.floats(260, 500))),
    width=st.integers(60, 300),
    height=st.integers(60, 300),
    radians=st.floats(-3, 3),
    mirrored=st.booleans(),
)


def test_overlap_of_a_worked_example():
    assert iou(np.array([0, 0, 4, 4.0]), np.array([2, 2, 4, 4.0])) == pytest.approx(4 / 28)


def test_distinct_keeps_the_best_of_each_cluster():
    boxes = np.array([[0, 0, 10, 10], [1, 0, 10, 10], [30, 0, 10, 10], [32, 2, 3, 3.0]])
    scores = np.array([0.5, 0.9, 0.7, 0.6])
    assert nms(boxes, scores, max_iou=0.5) == [1, 2, 3]
    assert nms(boxes, scores, max_iou=0.5, max_inside=0.9) == [1, 2]


@given(crops, places)
def test_a_point_returns_from_a_crop(crop, place):
    np.testing.assert_allclose(crop.to_picture(crop.from_picture(place)), place, atol=1e-6)


@given(crops, places)
def test_a_spot_appears_in_the_cut_where_the_crop_says(crop, place):
    x, y = np.meshgrid(np.arange(400) + 0.5, np.arange(400) + 0.5)
    picture = np.zeros((400, 400, 3), np.uint8)
    picture[..., 0] = np.round(255 * np.exp(-((x - place[0]) ** 2 + (y - place[1]) ** 2) / 72))
    picture[..., 1] = 255
    pixels = cut(picture, crop)
    weights = pixels[..., 0] * (pixels[..., 1] == 255)
    expected = crop.from_picture(place)
    if (expected > 25).all() and (expected < [crop.width - 25, crop.height - 25]).all():
        rows, columns = np.indices(weights.shape) + 0.5
        found = [np.average(columns, weights=weights), np.average(rows, weights=weights)]
        np.testing.assert_allclose(found, expected, atol=0.1)


def test_a_crop_beyond_the_picture_is_padding():
    pixels = cut(np.zeros((10, 10, 3), np.uint8), Crop(np.array([50.0, 50, 20, 20]), 8, 8))
    assert (pixels == PADDING).all()


@given(st.floats(10, 40), st.floats(10, 40))
def test_a_peak_is_found_between_cells_and_not_drawn_to_a_second_one(x, y):
    columns, rows = np.meshgrid(np.arange(64) + 0.5, np.arange(64) + 0.5)
    first, second = (np.exp(-((columns - cx) ** 2 + (rows - y) ** 2) / 2) / (2 * np.pi) for cx in (x, x + 16))
    place, mass = peaks((0.7 * first + 0.3 * second)[None, None])
    np.testing.assert_allclose(place[0, 0] * 64, [x, y], atol=0.02)
    assert mass[0, 0] == pytest.approx(0.7, abs=0.02)


def test_mirroring_exchanges_the_sides():
    assert DOG.names[DOG.mirror[DOG["left_back_paw"]]] == "right_back_paw"
    assert SHEEP_FACE.mirror == [5, 4, 3, 2, 1, 0, 6, 7]
