"""Turns the user's Ultralytics weights into ONNX, once, so that analysis needs neither Ultralytics nor torch."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from painscope.core.errors import PainscopeError
from painscope.core.system.extras import import_extra


def yolo_from_weights(path: Path) -> tuple[bytes, dict[str, Any]]:
    """The network, and the settings for its card. Its points have no names if the weights give none."""
    ultralytics = import_extra("ultralytics")
    if not getattr(ultralytics.utils, "SAFE_LOAD", False):
        raise PainscopeError(
            "This Ultralytics would run any code in a weights file. Update it, and start Painscope afresh."
        )
    with TemporaryDirectory() as scratch:
        try:
            # The export is written beside the weights, and a name that Ultralytics knows would be downloaded.
            yolo = ultralytics.YOLO(shutil.copyfile(path, Path(scratch, "weights.pt")))
            names = [str(name).casefold() for name in yolo.names.values()]
            if yolo.task not in ("detect", "pose") or not ("dog" in names or names == ["item"]):
                raise ValueError("it is not a detector or pose model with a class called dog")
            dog, pixels = names.index("dog") if "dog" in names else 0, yolo.overrides.get("imgsz", 640)
            pixels = pixels if isinstance(pixels, int) else max(pixels)
            onnx = Path(
                yolo.export(
                    format="onnx", dynamic=True, simplify=False, end2end=False, imgsz=pixels, verbose=False
                )
            ).read_bytes()
        except Exception as error:  # Ultralytics has no class of errors of its own.
            cause = " ".join(str(error).replace(scratch, "").split())[:200]
            raise PainscopeError(
                f"{path.name} cannot be used ({cause}). "
                "Give weights that the ultralytics package saved, such as yolov5su.pt."
            ) from error
    count = yolo.model.model[-1].kpt_shape[0] if yolo.task == "pose" else 0
    points = (getattr(yolo.model, "kpt_names", None) or {}).get(dog) or [""] * count
    return onnx, {"pixels": pixels, "classes": len(names), "dog": dog, "points": list(map(str, points))}
