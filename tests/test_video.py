from datetime import date
from fractions import Fraction

import av
import numpy as np
import pytest
from clips import encode, number_in, numbered

from painscope.core.errors import PainscopeError
from painscope.media.dates import date_taken
from painscope.media.output import write_video
from painscope.media.shots import CameraShift, CutFinder
from painscope.media.video import Video

B_FRAMES = {"x264-params": "keyint=25:min-keyint=25:scenecut=0:bframes=3:b-adapt=0"}


def marked():
    """Wider than tall, with red at the top left and green at the top right."""
    picture = np.zeros((64, 96, 3), np.uint8)
    picture[:24, :24, 0] = picture[:24, -24:, 1] = 255
    return picture


def test_times_come_from_timestamps_when_the_rate_changes(tmp_path):
    times = np.concatenate([np.arange(30) / 30, 1 + np.arange(30) / 15])
    with Video(encode(tmp_path / "a.mp4", numbered(60), times)) as video:
        frames = [(frame.index, frame.time, number_in(frame.pixels())) for frame in video.frames()]
        assert video.damage is None
    np.testing.assert_allclose(frames, np.column_stack([range(60), times, range(60)]), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", B_FRAMES),
        ("open-gop.mp4", "libx264", {"x264-params": B_FRAMES["x264-params"] + ":open-gop=1"}),
        ("a.MOV", "libx264", B_FRAMES),
        ("a.mkv", "libx264", B_FRAMES),
        ("a.mts", "libx264", B_FRAMES),
        ("a.avi", "libx264", B_FRAMES),
        ("b.avi", "mpeg4", {"bf": "2"}),
        ("a.mpg", "mpeg2video", {"bf": "2"}),
        ("a.webm", "libvpx-vp9", {"g": "25", "deadline": "realtime"}),
    ],
)
def test_seeking_gives_the_frame_that_reading_in_order_gives(tmp_path, name, codec, options):
    times = np.arange(90) / 30 + (0 if name.endswith(".avi") else 2)
    with Video(encode(tmp_path / name, numbered(90), times, codec, options=options)) as video:
        assert [number_in(frame.pixels()) for frame in video.frames()] == list(range(90))
        for index in (57, 3, 58, 89, 88, 0, 25, 24, 50, 49, 75, 74):
            frame = video.frame(index)
            assert (number_in(frame.pixels()), frame.time) == (index, pytest.approx(index / 30, abs=2e-3))
        assert video.damage is None


@pytest.mark.parametrize(
    "starts", [(0, 0, 0), (500, 100, 0), (0, 30_000, 2), (0, 1, 2)], ids=["restart", "back", "jump", "run on"]
)
@pytest.mark.parametrize(
    ("suffix", "codec", "options"),
    [
        (".mts", "libx264", {"g": "6", "bf": "2"}),
        (".ts", "mpeg2video", {"g": "6"}),
        (".m2ts", "libx264", {"x264-params": "keyint=8:open-gop=1:bframes=3:b-adapt=0:scenecut=0"}),
        (".mpg", "mpeg2video", {"bf": "2"}),
    ],
)
def test_joined_parts_are_read_whole_on_one_clock(tmp_path, starts, suffix, codec, options):
    parts = [
        encode(
            tmp_path / f"a{suffix}",
            numbered(90)[30 * number :][:30],
            1 + start + np.arange(30) / 30,
            codec,
            options=options,
        ).read_bytes()
        for number, start in enumerate(starts)
    ]
    (path := tmp_path / f"joined{suffix}").write_bytes(b"".join(parts))
    with Video(path) as video:
        assert [number_in(frame.pixels()) for frame in video.frames()] == list(range(90))
        np.testing.assert_allclose(video.times, np.arange(90) / 30, atol=2e-3)
        for index in (57, 3, 89, 30, 29, 60, 75, 31):
            assert number_in(video.frame(index).pixels()) == index
        assert video.damage is None


def test_joined_matroska_files_are_read_whole(tmp_path):
    parts = [encode(tmp_path / "a.mkv", numbered(60)[start:][:30]).read_bytes() for start in (0, 30)]
    (path := tmp_path / "joined.mkv").write_bytes(b"".join(parts))
    with Video(path) as video:
        assert [number_in(frame.pixels()) for frame in video.frames()] == list(range(60))
        assert number_in(video.frame(40).pixels()) == 40


def test_a_hole_in_a_transport_stream_is_reported(tmp_path):
    content = encode(tmp_path / "a.ts", noisy(30), codec="mpeg2video").read_bytes()
    middle = len(content) // 188 // 2 * 188
    (tmp_path / "a.ts").write_bytes(content[:middle] + content[middle + 3 * 188 :])
    with Video(tmp_path / "a.ts") as video:
        assert sum(1 for _ in video.frames()) >= 29 and "damaged after 0." in video.damage


@pytest.mark.parametrize(
    ("size", "matrix", "tag"),
    [
        ((1280, 720), "itu709", 2),
        ((720, 1280), "itu709", 2),
        ((1280, 720), "itu601", 6),
        ((720, 576), "itu601", 2),
        ((64, 64), "itu709", 1),
    ],
)
def test_colours_follow_the_tag_or_else_the_size(tmp_path, size, matrix, tag):
    picture = np.full((*size[::-1], 3), (200, 60, 30), np.uint8)
    frame = av.VideoFrame.from_ndarray(picture, "rgb24").reformat(
        format="yuv420p", dst_colorspace=matrix, dst_color_range="MPEG"
    )
    with av.open(str(tmp_path / "a.mp4"), "w") as file:
        stream = file.add_stream("libx264", 30, options={"qp": "0", "preset": "ultrafast"})
        stream.codec_context.width, stream.codec_context.height = size
        frame.colorspace = stream.codec_context.colorspace = tag
        file.mux(stream.encode(frame) + stream.encode())
    with Video(tmp_path / "a.mp4") as video:
        assert video.frame(0).raw.colorspace == tag
        np.testing.assert_allclose(video.frame(0).pixels()[30, 30], (200, 60, 30), atol=4)


def with_tags(path, **tags):
    muxer = {"movflags": "use_metadata_tags"} if path.suffix != ".mkv" else {}
    return encode(
        path, numbered(3), muxer=muxer, prepare=lambda stream: stream.container.metadata.update(tags)
    )


@pytest.mark.parametrize("name", ["a.mov", "a.mkv"])
@pytest.mark.parametrize(
    "tags",
    [
        {
            "com.apple.quicktime.creationdate": "2026-05-04T23:50:00-1100",
            "creation_time": "2026-08-01T12:00:00Z",
        },
        {"com.apple.quicktime.creationdate": "2026-05-04T00:10:00+1300"},
        {"com.apple.quicktime.creationdate": "lost", "date": "2026-05-04"},
        {"com.samsung.android.utc_offset": "+1300", "creation_time": "2026-05-03T11:10:00Z"},
    ],
)
def test_the_day_is_that_of_the_place_where_it_was_filmed(tmp_path, name, tags):
    assert date_taken(with_tags(tmp_path / name, **tags)) == date(2026, 5, 4)


def test_a_tag_that_is_not_utf8_does_no_harm(tmp_path):
    path = with_tags(tmp_path / "a.mov", title="Zoe Zoe", date="2026-05-04")
    path.write_bytes(path.read_bytes().replace(b"Zoe Zoe", "Zoë Zoë".encode("latin-1")))
    with Video(path) as video:
        assert (len(video), date_taken(path)) == (3, date(2026, 5, 4))


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_tagged_clip_is_upright(tmp_path, degrees, mirrored):
    # The tag asks for a turn to the left, then the flip; the stored pixels have both undone.
    stored = np.rot90(marked()[:, ::-1] if mirrored else marked(), -degrees // 90)
    path = encode(
        tmp_path / "a.mp4", [stored] * 3, prepare=lambda s: s.set_display_rotation(degrees, hflip=mirrored)
    )
    with Video(path) as video:
        assert (video.width, video.height) == (96, 64)
        assert np.abs(video.frame(1).pixels().astype(int) - marked()).mean() < 4


def test_pixels_that_are_not_square_are_stretched(tmp_path):
    def stretch(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    with Video(encode(tmp_path / "a.mp4", [marked()[:, ::2]] * 3, prepare=stretch)) as video:
        assert np.abs(video.frame(0).pixels().astype(int) - marked()).mean() < 4


@pytest.mark.parametrize(
    ("transfer", "grey", "white"), [(16, 0.38, 0.58), (18, 0.38, 0.75)], ids=["PQ", "HLG"]
)
def test_hdr_grey_and_white_cards_come_out_as_in_ordinary_video(tmp_path, transfer, grey, white):
    """The cards' signal levels are those of ITU-R BT.2408: 26 and 203 nits."""

    def tag(stream):
        stream.codec_context.color_trc, stream.codec_context.color_primaries = transfer, 9

    cards = np.full((64, 128, 3), round(255 * grey), np.uint8)
    cards[:, 64:] = round(255 * white)
    path = encode(
        tmp_path / "a.mov",
        [cards] * 8,
        None,
        "libx265",
        "yuv420p10le",
        {"x265-params": "log-level=0:bframes=0"},
        prepare=tag,
    )
    with Video(path) as video:
        np.testing.assert_allclose(video.frame(0).pixels()[30, [20, 100], 1], [108, 250], atol=6)


def noisy(count):
    return list(np.random.default_rng(0).integers(0, 255, (count, 64, 96, 3), np.uint8))


def cut_short(path, share):
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    return path


def test_a_clip_cut_before_its_index_is_named_with_its_cause(tmp_path):
    with pytest.raises(PainscopeError, match=r"walk\.mp4 ends before its index.*Copy it"):
        Video(cut_short(encode(tmp_path / "walk.mp4", noisy(30)), 0.6))


@pytest.mark.parametrize(
    ("name", "muxer"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {})]
)
def test_a_clip_cut_after_its_index_gives_what_it_has_and_says_where_it_stopped(tmp_path, name, muxer):
    with Video(cut_short(encode(tmp_path / name, noisy(90), muxer=muxer), 0.6)) as video:
        assert 45 <= sum(1 for _ in video.frames()) <= 60
        assert "read up to 1." in video.damage


def test_a_playlist_opens_no_other_file(tmp_path):
    encode(tmp_path / "other.mp4", numbered(3))
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(PainscopeError, match="not a video"):
        Video(tmp_path / "list.mp4")


def test_an_export_of_odd_size_plays_with_its_pixels_and_times_in_place(tmp_path):
    picture, times = np.full((241, 321, 3), (200, 60, 30), np.uint8), [0, 0.04, 0.2, 0.21]
    picture[200:220, 300:310] = 255
    write_video(tmp_path / "a.mp4", ((time, picture) for time in times), 321, 241, 30)
    with Video(tmp_path / "a.mp4") as video:
        np.testing.assert_allclose(video.times, times, atol=1e-4)
        read = video.frame(3).pixels()
    np.testing.assert_allclose(np.argwhere(read[..., 1] > 160).mean(axis=0), [209.5, 304.5], atol=0.3)
    np.testing.assert_allclose(read[50, 50], (200, 60, 30), atol=4)
    with av.open(str(tmp_path / "a.mp4")) as file:
        assert file.streams.video[0].codec_context.pix_fmt == "yuv420p"


def blotches(seed):
    return np.random.default_rng(seed).integers(0, 255, (12, 60, 3), np.uint8).repeat(20, 0).repeat(20, 1)


def test_a_cut_starts_a_shot_and_a_fast_pan_does_not():
    pictures = [blotches(0)[:, 7 * step :][:, :320] for step in range(20)]
    pictures += [blotches(1)[:, :320]] * 8 + [blotches(2)[:, :320]] * 2
    finder = CutFinder()
    starts = [index for index, picture in enumerate(pictures) if finder.starts_shot(picture)]
    assert starts == [0, 20, 28]


def test_a_pan_is_measured_in_pixels():
    camera = CameraShift()
    camera.since_last(blotches(0)[:, 40:360].copy())
    np.testing.assert_allclose(camera.since_last(blotches(0)[:, 10:330].copy()), [30, 0], atol=1.5)
