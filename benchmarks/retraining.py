"""What 50 corrected frames are worth: python benchmarks/retraining.py [KIND] [FRAMES]

The kinds are pictures that the shipped keypoints get wrong. The annotator is played by the labels of
`dog-stanford` train. The errors are counted on `val`, changed in the same way, and the cost on `val` as it is.
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from painscope.analysis.engine import default_engine
from painscope.core.corrections import Anchor, Label, Point
from painscope.core.geometry import Crop, box_around, centre, frame_box, side
from painscope.core.skeleton import DOG
from painscope.editing.stored import analyse_in
from painscope.editing.subject import as_box, as_place, new_key
from painscope.evaluation.figures import resampled
from painscope.evaluation.retraining import retrained
from painscope.inference.folder import model_folder
from painscope.media.crops import cut
from painscope.media.photos import read_photo
from painscope.records.workspace import Change, Workspace
from painscope.training.datasets import read_labels
from painscope.training.job import Job

UNTOUCHED = 100


def changed(photo, kind):
    """The picture, the dog's box and its points."""
    picture, dog = read_photo(photo.path), photo.animals[0]
    turn = {"on-its-back": np.pi, "on-its-side": np.pi / 2}.get(kind, 0)
    crop = (
        Crop(
            box_around(centre(frame_box(picture)), [max(picture.shape)] * 2), *[max(picture.shape)] * 2, turn
        )
        if turn
        else Crop(frame_box(picture), *picture.shape[1::-1])
    )
    picture = cut(picture, crop)
    if kind == "thermal":
        grey = cv2.GaussianBlur(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (0, 0), 0.008 * side(dog.box))
        picture = cv2.applyColorMap(255 - grey, cv2.COLORMAP_JET)
    return picture, crop.box_from_picture(dog.box), crop.from_picture(dog.in_order(DOG))


def fill(workspace, photos, kind, frames):
    for number, photo in enumerate(photos[: frames + UNTOUCHED]):
        picture, box, points = changed(photo, kind if number < frames else "")
        Image.fromarray(picture).save(path := workspace.path.with_name(f"{number}.bmp"))
        analyse_in(workspace, str(path), "dog")
        if number < frames:
            placed = {
                name: Point(as_place(at))
                for name, at in zip(DOG.names, points, strict=True)
                if at[0] == at[0]
            }
            label = Label("dog", Anchor(0, as_box(box)), box=as_box(box), points=placed, confirmed=True)
            workspace.save([Change(workspace.recordings.register(path).id, new_key(), None, label)])


def errors(photos, kind, *folders):
    """For each model and dog, its wrong points; and each dog's labelled points."""
    rows = []
    for picture, box, points in (changed(photo, kind) for photo in photos):
        found = [default_engine(models).quick_pose(picture, box[None])[0].points[:, :2] for models in folders]
        rows.append(
            [
                *(np.linalg.norm(found - points, axis=2) > 0.1 * side(box)).sum(axis=1),
                np.isfinite(points[:, 0]).sum(),
            ]
        )
    return np.transpose(rows)


def main(kind="on-its-back", frames="50"):
    data = Path(os.environ.get("PAINSCOPE_DATA", "../shared/data"), "dog-stanford")
    training, val = read_labels(data / "train.json"), read_labels(data / "val.json")
    with TemporaryDirectory() as scratch, Workspace(Path(scratch, "a.painscope")) as workspace:
        os.environ["PAINSCOPE_HOME"] = scratch
        fill(
            workspace,
            [training[n] for n in np.random.default_rng(0).permutation(len(training))],
            kind,
            int(frames),
        )
        start = time.perf_counter()
        model, verdict = retrained(Job("dog-pose", workspace.path, None, Path(scratch)))
        print(f"{verdict}\nRetraining on {frames} frames took {time.perf_counter() - start:.0f} s.")
        for shown in (kind, "as it is"):
            old, new, points = errors(val, shown, model_folder(), model_folder().using(model))
            print(
                f"val, {shown}: PCK {1 - old.sum() / points.sum():.1%}, then {1 - new.sum() / points.sum():.1%}"
            )
            base, name = (old, "Share of the errors removed") if shown == kind else (points, "PCK gained")
            print(
                resampled(
                    name,
                    shown,
                    lambda rows, change=old - new, base=base: change[rows].sum() / base[rows].sum(),
                    range(len(old)),
                ).in_words()
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
