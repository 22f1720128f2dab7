"""Builds the self-contained app for this system, in dist/: python packaging/build.py

The same recipe is meant for Linux, Windows and macOS. It has been run on Linux only.
"""

import platform
import shutil
import subprocess
import sys
import tarfile
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT, BUILD, DIST = HERE.parent, HERE.parent / "build/app", HERE.parent / "dist"
MAX_MEGABYTES = 350


def environment():
    """A fresh one, so that nothing of a developer's, such as torch, gets in."""
    venv.create(BUILD / "venv", clear=True, with_pip=True)
    python = BUILD / "venv" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    options = ["--quiet", "--no-compile", "--constraint", ROOT / "constraints.txt"]
    subprocess.run([python, "-m", "pip", "install", *options, f"{ROOT}[paper]", "pyinstaller"], check=True)
    return python


def copy_licences(target):
    # The wheels of Qt and FFmpeg do not carry the texts of their licences.
    shutil.copytree(HERE / "licences", target)
    shutil.copy(ROOT / "resources/fonts/OFL.txt", target / "Inter-OFL.txt")
    for package in BUILD.glob("venv/**/site-packages/*.dist-info"):
        patterns = ("*LICEN[SC]E*", "*COPYING*", "*NOTICE*", "licenses/**/*")
        texts = {file for pattern in patterns for file in package.glob(pattern) if file.is_file()}
        for file in texts or [package / "METADATA"]:
            (copy := target / package.stem / file.relative_to(package)).parent.mkdir(
                parents=True, exist_ok=True
            )
            shutil.copy(file, copy)
    shutil.copy(ROOT / "resources/guides/licences.md", target / "README.md")


def finish(app, system):
    """Adds what PyInstaller does not. That breaks its signature of a Mac app, so signing comes last."""
    copy_licences(app / ("Contents/Resources/licences" if system == "darwin" else "licences"))
    if system == "linux":
        for file in (HERE / "add-to-menu", HERE / "painscope.desktop", ROOT / "resources/icon.png"):
            shutil.copy(file, app)
    if system == "darwin":
        subprocess.run(["codesign", "--force", "--deep", "--sign", "-", app], check=True)
        subprocess.run(["codesign", "--verify", "--deep", "--strict", app], check=True)


def pack(app, name):
    if sys.platform == "win32":
        return Path(shutil.make_archive(DIST / name, "zip", DIST, app.name))
    with tarfile.open(path := DIST / f"{name}.tar.gz", "w:gz", compresslevel=6) as archive:
        archive.add(app, app.name)
    return path


def main():
    command = [
        "-m",
        "PyInstaller",
        "--noconfirm",
        "--log-level=WARN",
        "--distpath",
        DIST,
        "--workpath",
        BUILD / "work",
    ]
    subprocess.run([environment(), *command, HERE / "painscope.spec"], check=True, cwd=BUILD)
    app = DIST / ("Painscope.app" if sys.platform == "darwin" else "Painscope")
    finish(app, sys.platform)
    archive = pack(app, f"Painscope-{platform.system().lower()}-{platform.machine()}")
    megabytes = archive.stat().st_size / 1e6
    print(f"{archive}: {megabytes:.0f} MB")
    sys.exit(0 if megabytes < MAX_MEGABYTES else f"That is over {MAX_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
