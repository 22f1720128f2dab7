"""Runs both jobs on public files with the `painscope` beside this Python, and checks the answers.

It imports nothing of Painscope's and no test tool, so that it meets an install as a user does.
"""

import json
import math
import os
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

DATA = Path(os.environ.get("PAINSCOPE_DATA", Path(__file__).parent.parent / "../shared/data")).resolve()


def painscope(folder, *arguments):
    command = [Path(sys.executable).with_name("painscope"), *arguments]
    environment = os.environ | {"PAINSCOPE_HOME": str(folder / "home")}
    return subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True).stdout


def results(folder, *arguments):
    return json.loads(painscope(folder, "analyse", *arguments, "--json", "-"))["results"]


def landmark_error(face, label):
    """As a share of the labelled box's side."""
    found = (point[:2] for point in face["landmarks"].values())
    labelled = zip(label["keypoints"][::3], label["keypoints"][1::3], strict=True)
    return statistics.mean(map(math.dist, found, labelled)) / math.sqrt(math.prod(label["bbox"][2:]))


def check_sheep(folder):
    """The twelve largest faces of the validation split, against their authors' landmarks."""
    coco = json.loads((DATA / "sheep-faces/val.json").read_text())
    photos = {image["id"]: DATA / "sheep-faces" / image["file_name"] for image in coco["images"]}
    labels = sorted(coco["annotations"], key=lambda label: -label["bbox"][2])[:12]
    found = results(folder, *(photos[label["image_id"]] for label in labels), "--overlay", "sheep")
    errors = [
        min((landmark_error(face, label) for face in result["faces"]), default=math.inf)
        for result, label in zip(found, labels, strict=True)
    ]
    assert sum(error < 0.1 for error in errors) >= 10, errors
    assert sum(result["sheep_judged"] > 0 for result in found) >= 4, "too few sheep were judged"
    assert len(list(folder.glob("sheep/*-overlay*.jpg"))) == len(labels)


def check_dog(folder):
    """A shepherd dog that walks to the left all through the clip, at just under a second a stride."""
    video, store = DATA / "dog-videos/09.mp4", ("--workspace", "clinic.painscope")
    painscope(folder, "report", video, *store, "--patient", "Rex", "--pdf", "rex.pdf", "--overlay", "dog")
    (result,) = results(folder, video, *store)
    assert (result["status"], result["species"], result["frame_count"]) == ("ok", "dog", 155), result[
        "frame_count"
    ]
    dog = result["dogs"][0]
    points = [frame["keypoints"] for frame in dog["frames"]]
    assert sum(one["nose"][0] < one["withers"][0] < one["tail_base"][0] for one in points) > 100
    assert 0.7 < dog["gait"]["stride_seconds"] < 1.1, dog["gait"]["stride_seconds"]
    assert b"Inter-Regular" in (folder / "rex.pdf").read_bytes()
    assert (folder / "dog/09-overlay.mp4").stat().st_size > 100_000


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        check_sheep(Path(scratch))
        check_dog(Path(scratch))
    print(f"Both jobs work on Python {sys.version.split()[0]}.")
