"""Names the field's formats that we do not read, with the way from each to one that we do."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from painscope.core.errors import PainscopeError
from painscope.core.tables import read_bytes

_START_BYTES = 1 << 16
_HDF5, _ZIP = rb"\x89HDF", rb"PK\x03\x04"
_FROM_DLC = "Give the .h5 or the .csv that DeepLabCut wrote beside it."
_AS_CSV = "Save the table as CSV in UTF-8."
_AS_COCO = "Export or convert it to COCO keypoints."
_FORMATS = [
    # The end of its name, the start of its content, what it is, and the remedy. The first that fits is taken.
    (
        r"\.nwb",
        b"",
        "an NWB file",
        "Convert it to COCO with sleap-io, or export a CSV from the tool that made it.",
    ),
    (r"\.pickle|\.pkl", b"", "a Python pickle, such as DeepLabCut's", _FROM_DLC),
    (r"\.xls[xmb]?|\.ods|\.numbers", b"", "a spreadsheet workbook, such as Excel's", _AS_CSV),
    (
        "",
        _ZIP + rb".*(xl/|opendocument\.spreadsheet)|\xd0\xcf\x11\xe0",
        "an Excel or OpenDocument workbook",
        _AS_CSV,
    ),
    (r"\.np[yz]", b"", "a NumPy array", _AS_CSV),
    (r"\.mat", b"", "a MATLAB file", _AS_CSV),
    (r"\.parquet|\.feather", b"", "a Parquet or Feather table", _AS_CSV),
    (
        r"\.csv|\.txt|\.json",
        _HDF5,
        "an HDF5 file under another ending",
        "End its name with .h5 or, for SLEAP, .slp.",
    ),
    (r"\.c3d|\.trc", b"", "a motion-capture file", "Export it as a CSV with NAME_x and NAME_y columns."),
    (
        "",
        _ZIP + rb"|\x1f\x8b|7z\xbc\xaf",
        "a ZIP or other archive",
        "Unpack it, and give the label file inside.",
    ),
    ("", rb"[^{]*<annotation[\s>].*<(polygon|imagesize)>", "LabelMe XML", _AS_COCO),
    ("", rb"[^{]*<annotation[\s>]", "Pascal VOC XML", _AS_COCO),
    (
        "",
        rb'.*("_via_|"shape_attributes"|region_shape_attributes)',
        "a VGG Image Annotator (VIA) file",
        _AS_COCO,
    ),
    ("", rb'.*("dm_format_version"|"categories"\s*:\s*\{\s*"(label|points)")', "Datumaro JSON", _AS_COCO),
    ("", rb'(?!.*"images").*"(classTitle|geometryType)"', "Supervisely JSON", _AS_COCO),
    ("", rb'.*"pose_keypoints(_2d)?"', "OpenPose JSON", _AS_COCO),
    ("", rb'.*"(instance_info|keypoint_scores)"', "a file of mmpose's predictions", _AS_COCO),
    ("", rb'\W*\[.*"bodyparts"', "JSON of DeepLabCut's model zoo", _FROM_DLC),
    (
        "",
        rb'\W*\[\s*\{.*"image_id"',
        "a list of COCO results without their pictures",
        "Put it in a COCO file as its annotations, beside images and categories.",
    ),
    (r"\.ndjson|\.jsonl", b"", "JSON lines, as from Labelbox or Ultralytics", _AS_COCO),
    (r"\.txt", rb"\d+( +[\d.e-]+){4}", "one picture's YOLO labels", "Give the data set's YAML file."),
]
_NO_TABLES = [
    ("", rb"[^{]*<annotations[\s>]", "CVAT XML"),
    ("", rb'\W*\[.*"(original_width|keypointlabels|data)"\s*:', "Label Studio JSON"),
    ("", rb'(?!.*"images").*"shapes"\s*:', "LabelMe JSON"),
    (r"\.ya?ml", rb".*\n(multianimal)?bodyparts:", "a DeepLabCut project's settings"),
]
"""Read as labels, but not for gait."""
_AS_TABLE = "Give a table of one video's frames: a .csv, an .h5 or an .slp."


@contextmanager
def naming_other_formats(*paths: Path, for_gait: bool = False) -> Iterator[None]:
    """If reading fails and one of the files is of a format that we know, says that instead of the parser's words."""
    try:
        yield
    except PainscopeError as error:
        for path in paths:
            if message := _described(path, for_gait):
                raise PainscopeError(message) from error
        raise


def _described(path: Path, for_gait: bool) -> str | None:
    with suppress(PainscopeError):
        start = read_bytes(path, _START_BYTES)
        known = _FORMATS + [(*format, _AS_TABLE) for format in _NO_TABLES if for_gait]
        for ending, content, what, remedy in known:
            if re.search(f"({ending})$", path.name.lower()) and re.match(content, start, re.DOTALL):
                reader = "gait" if remedy == _AS_TABLE else "Painscope"
                return f"{path.name} is {what}, which {reader} does not read. {remedy}"
    return None
