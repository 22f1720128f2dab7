"""No export says where its pictures were taken."""

import av
import numpy as np
import pytest
from clips import encode, frames_of, number_in, numbered
from PIL import ExifTags, Image, PngImagePlugin

from painscope.exchange.formats import FORMATS, save_labels
from painscope.exchange.labels import Instance, Keypoint, LabelledPicture, LabelSet
from painscope.media.untagged import untagged_video
from painscope.media.video import Video

PLACE = "+52.2053+000.1218/"
TIMES = np.cumsum([0.5, *[1 / 30] * 10, *[1 / 15] * 9])


def tag(stream):
    stream.container.metadata.update(location=PLACE, comment=PLACE)
    stream.metadata["title"] = PLACE


def turn_and_tag(stream):
    tag(stream)
    stream.set_display_rotation(90)


def labels_of(*sources):
    dog = Instance("dog", points={"nose": Keypoint(5, 6, likelihood=0.9)}, box=(1, 2, 30, 30))
    return LabelSet(
        {"dog": ["nose"]}, [LabelledPicture(path, frame=frame, instances=[dog]) for path, frame in sources]
    )


def assert_no_place(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files
    assert [path.name for path in files if b"52.2053" in path.read_bytes()] == []


def assert_same_video(copy, source):
    with Video(copy) as ours, Video(source) as theirs:
        assert (ours.width, ours.height, ours.capture_rate) == (
            theirs.width,
            theirs.height,
            theirs.capture_rate,
        )
        assert ours.times == pytest.approx(theirs.times, abs=1e-4)


@pytest.mark.parametrize("format", ["sleap", "dlc"])
@pytest.mark.parametrize("name", ["walk.mp4", "walk.MOV", "walk.mkv", "walk.avi"])
def test_an_exported_video_loses_its_tags_and_keeps_its_frames(tmp_path, format, name):
    is_avi = name.endswith("avi")
    source = encode(
        tmp_path / name,
        numbered(20),
        None if is_avi else TIMES,
        options={"bf": "0" if is_avi else "2"},
        prepare=tag if is_avi else turn_and_tag,
    )
    save_labels(labels_of((source, 3)), tmp_path / "out", format)
    (copy,) = (tmp_path / "out").rglob(name)
    assert_no_place(tmp_path / "out")
    with av.open(copy) as file:
        assert not [key for key in file.metadata if "location" in key.lower()]
    assert_same_video(copy, source)
    assert np.array_equal(frames_of(copy, 0, 20), frames_of(source, 0, 20))


def test_sound_goes_and_the_rate_of_slow_motion_stays(tmp_path):
    def prepare(stream):
        stream.container.metadata["com.android.capture.fps"] = "240"
        sound = stream.container.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 2048), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        stream.container.mux([*sound.encode(silence), *sound.encode()])

    source = encode(
        tmp_path / "a.mp4", numbered(20), muxer={"movflags": "use_metadata_tags"}, prepare=prepare
    )
    copy = untagged_video(source, tmp_path / "b.mp4")
    with av.open(source) as before, av.open(copy) as after, Video(copy) as video:
        assert (len(before.streams), len(after.streams), video.capture_rate) == (2, 1, 240)


def test_a_place_inside_the_coded_frames_goes_too(tmp_path):
    source = encode(tmp_path / "walk.mov", numbered(20), TIMES, prepare=turn_and_tag)
    # The encoder's own note is a message of the kind in which a camcorder keeps its position.
    content, camera = source.read_bytes(), b"\x20\x0c\x9a\x66MDPM" + PLACE.encode()
    start = content.index(b"x264 - core") - 4
    source.write_bytes(content[:start] + camera + content[start + len(camera) :])
    copy = untagged_video(source, tmp_path / "out/walk.mov")
    assert_no_place(tmp_path / "out")
    assert_same_video(copy, source)
    assert [number_in(np.rot90(frame, -1)) for frame in frames_of(copy, 0, 99)] == list(range(20))


def test_a_video_joined_from_parts_keeps_every_frame(tmp_path):
    parts = [encode(tmp_path / f"{start}.ts", numbered(20)[start : start + 10]) for start in (0, 10)]
    (source := tmp_path / "joined.mts").write_bytes(b"".join(part.read_bytes() for part in parts))
    copy = untagged_video(source, tmp_path / "out/joined.mts")
    assert_same_video(copy, source)
    assert [number_in(frame) for frame in frames_of(copy, 0, 99)] == list(range(20))


@pytest.mark.parametrize("format", FORMATS)
def test_exported_photos_lose_their_place_wherever_it_is_written(tmp_path, format):
    photo, exif, text = Image.new("RGB", (64, 48)), Image.Exif(), PngImagePlugin.PngInfo()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = PLACE
    text.add_text("Location", PLACE)
    iptc = b"Photoshop 3.0\x00" + PLACE.encode()
    ways = {
        **{f"exif-{ending}.{ending}": {"exif": exif.tobytes()} for ending in ("jpg", "png", "webp", "heic")},
        "xmp.jpg": {"xmp": PLACE.encode()},
        "comment.jpg": {"comment": PLACE},
        "iptc.jpg": {"extra": b"\xff\xed" + (len(iptc) + 2).to_bytes(2) + iptc},
        "text.png": {"pnginfo": text},
        "appended.jpg": {},
    }
    for name, options in ways.items():
        photo.save(tmp_path / name, **options)
    with (tmp_path / "appended.jpg").open("ab") as file:
        file.write(PLACE.encode())
    assert all(PLACE.encode() in (tmp_path / name).read_bytes() for name in ways)
    save_labels(labels_of(*((tmp_path / name, None) for name in ways)), tmp_path / "out", format)
    assert_no_place(tmp_path / "out")
