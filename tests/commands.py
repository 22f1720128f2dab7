"""Runs the command line as a user does."""

import json
import os
import subprocess
import sys

from typer.testing import CliRunner

from painscope.cli import app

# Any use of Python's network, or of the modules named, ends the program at once.
_GUARDED = """
import os, sys
forbidden = sys.argv.pop(1).split()
def guard(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo") or (event == "import" and arguments[0] in forbidden):
        print(event, arguments[:2], file=sys.stderr, flush=True)
        os._exit(99)
sys.addaudithook(guard)
from painscope.cli import main
main()
"""


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def results(*arguments):
    return json.loads(run("analyse", *arguments, "--json", "-").stdout)["results"]


def as_at_home(**more):
    """Several libraries keep quiet only because CI is set, or because a developer's shell has told them to."""
    told = ("TELEMETRY", "NNCF", "YOLO_", "ULTRALYTICS")
    return {
        name: value for name, value in os.environ.items() if name != "CI" and not any(map(name.count, told))
    } | more


def program(*arguments, without=None):
    """By default it may import Qt only to draw an overlay."""
    without = "torch sklearn" + " PySide6" * ("--overlay" not in arguments) if without is None else without
    return [sys.executable, "-c", _GUARDED, without, *map(str, arguments)]


def spawn(*arguments, without=None, env=None, **options):
    return subprocess.run(
        program(*arguments, without=without),
        capture_output=True,
        text=True,
        env=as_at_home(**env or {}),
        timeout=300,
        **options,
    )


def traced(command, tmp_path, **env):
    """The outcome, and each call by which the program, its libraries or its children used an internet socket."""
    log = tmp_path / "calls.txt"
    process = subprocess.run(
        ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=%network", "-o", log, *command],
        env=as_at_home(**env),
        capture_output=True,
        text=True,
    )
    return process, [line for line in log.read_text().splitlines() if "AF_INET" in line]
