"""Signs of pain in dogs from video and in sheep from photos of their faces."""

import os
from typing import TYPE_CHECKING, Any

# These libraries report usage unless told otherwise before they are imported.
os.environ.update(
    OPENVINO_TELEMETRY_OPTOUT="1",
    ORT_DISABLE_TELEMETRY="1",
    NNCF_CI="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    YOLO_OFFLINE="1",
    YOLO_AUTOINSTALL="false",
)
# Otherwise Ultralytics unpickles a weights file, which runs any code in it.
os.environ["ULTRALYTICS_SAFE_LOAD"] = "1"

if TYPE_CHECKING:
    from painscope.analysis.run import analyse, analyse_all

__all__ = ["analyse", "analyse_all"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `painscope --help` does not wait for the runtime.
    if name in __all__:
        from painscope.analysis import run

        return getattr(run, name)
    raise AttributeError(f"module 'painscope' has no attribute {name!r}")
