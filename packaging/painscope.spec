# PyInstaller's recipe. build.py runs it.
import re
import sys
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs

package = Path(find_spec("painscope").origin).parent
modules = [".".join(path.relative_to(package.parent).with_suffix("").parts) for path in package.rglob("*.py")]
found = Analysis(
    [str(Path(SPECPATH, "start.py"))],
    # OpenVINO opens its plugins, and SciPy its parts, by name.
    binaries=collect_dynamic_libs("openvino", search_patterns=["*.so*", "*.dll", "*.dylib"]),
    datas=collect_data_files("painscope") + collect_data_files("lucide") + collect_data_files("openvino", includes=["libs/cache.json"]),
    hiddenimports=[
        *(name for name in modules if "__" not in name),
        *(f"scipy.{part}" for part in ("interpolate", "ndimage", "optimize", "special")),
        "dlib",
        "lucide.data",
    ],
    excludes=["tkinter", "setuptools", "pip", "openvino.tools", "openvino_telemetry", "PySide6.QtNetwork", "PySide6.QtTest"],
)
UNUSED = re.compile(r"npu_|(paddle|tensorflow|tensorflow_lite|pytorch|gguf|jax)_frontend\.(so\.|dll|.*dylib)|Qt6(Quick|Qml|Pdf)")
found.binaries = [entry for entry in found.binaries if not UNUSED.search(entry[0])]
found.datas = [entry for entry in found.datas if not UNUSED.search(entry[0])]

icon = str(package / "resources/icon.png")
program = EXE(
    PYZ(found.pure),
    found.scripts,
    exclude_binaries=True,
    name="painscope",
    icon=None if sys.platform == "linux" else icon,
    # It is also the command line, so it keeps a console, which Windows hides when it was started from an icon.
    console=sys.platform != "darwin",
    hide_console="hide-early" if sys.platform == "win32" else None,
)
folder = COLLECT(program, found.binaries, found.datas, name="Painscope")
if sys.platform == "darwin":
    BUNDLE(folder, name="Painscope.app", icon=icon)
