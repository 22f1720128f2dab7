"""Runs Painscope's long commands in a process of their own, where they can be ended at any moment."""

import json
import subprocess
import sys
from tempfile import TemporaryFile

from painscope.core.language import tr
from painscope.core.system.log import log
from painscope.session.events import Event
from painscope.session.jobs import JobQueue, Priority

MADE = "<the model that the last command made>"


class Commands:
    """One after another. Each keeps checkpoints, so that starting it again goes on where it was."""

    def __init__(self, jobs: JobQueue) -> None:
        self._jobs = jobs
        self.progressed = Event()
        self.ended = Event()
        """With what to tell the user, and the id of the model that was made, if one was."""
        self.running = self.stopped = False
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, commands: list[list[str]]) -> None:
        self.running, self.stopped = True, False
        self._jobs.submit(
            Priority.COMMAND,
            lambda: self._run_all(commands),
            self._end,
            lambda: self._end(("", "")),
            lane=self,
        )

    def stop(self) -> None:
        """Checkpoints and models are written whole or not at all."""
        self.stopped = self.stopped or self.running
        if self._process:
            self._process.kill()

    def _end(self, outcome: tuple[str, str]) -> None:
        self.running, self._process = False, None
        self.ended.emit(*outcome)

    def _run_all(self, commands: list[list[str]]) -> tuple[str, str]:
        said = model = ""
        for command in commands:
            try:
                well, said, made = self._run([model if word == MADE else word for word in command])
            except OSError as error:
                return tr("It could not be started: {cause}").format(cause=error), ""
            if self.stopped:
                return tr("Stopped. Resume goes on from where it was."), ""
            if not well:
                return said or tr("It ended without a result. The log, under Settings, has the details."), ""
            model = made or model
        return said, model

    def _run(self, arguments: list[str]) -> tuple[bool, str, str]:
        program = [sys.executable, *([] if getattr(sys, "frozen", False) else ["-P", "-m", "painscope"])]
        said = model = ""
        with TemporaryFile() as errors:
            command = [*program, *arguments, "--events"]
            with subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
            ) as process:
                self._process = process
                if self.stopped:
                    process.kill()
                for line in process.stdout or ():
                    # Other libraries print there too.
                    if line.startswith(b'{"progress"') and line.endswith(b"\n"):
                        self._jobs.post(self.progressed.emit, json.loads(line)["progress"])
                    elif line.startswith(b'{"text"') and line.endswith(b"\n"):
                        event = json.loads(line)
                        said, model = event["text"].strip(), event["model"] or model
            if process.returncode and not self.stopped:
                errors.seek(0)
                log.warning(
                    "%s ended with %d:\n%s",
                    arguments,
                    process.returncode,
                    errors.read()[-4000:].decode(errors="replace"),
                )
        return not process.returncode, said, model
