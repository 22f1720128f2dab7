"""Runs Painscope's long commands in a process of their own, so that the window never waits for them."""

import json
import sys
from collections import deque

from PySide6.QtCore import QObject, QProcess, Signal

from painscope.core.language import tr
from painscope.core.log import log

MADE = "<the model that the last command made>"


class Commands(QObject):
    """One after another. Each keeps checkpoints, so that starting it again goes on where it was."""

    progressed = Signal(object)
    ended = Signal(str, str)
    """What to tell the user, and the id of the model that was made, if one was."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._process = QProcess(self)
        self._process.readyReadStandardOutput.connect(self._read)
        self._process.finished.connect(self._finished)
        self._process.errorOccurred.connect(self._not_started)
        self._waiting: deque[list[str]] = deque()
        self._said, self._model = "", ""
        self.stopped = False

    @property
    def running(self) -> bool:
        return self._process.state() != QProcess.ProcessState.NotRunning

    def start(self, commands: list[list[str]]) -> None:
        self._waiting, self._said, self._model, self.stopped = deque(commands), "", "", False
        self._next()

    def stop(self) -> None:
        """Checkpoints and models are written whole or not at all, so it can be ended at any moment."""
        if self.running:
            self.stopped = True
            self._process.kill()
            self._process.waitForFinished(1000)

    def _read(self) -> None:
        while self._process.canReadLine():
            line = bytes(self._process.readLine().data())
            # Other libraries print there too.
            if line.startswith(b'{"progress"'):
                self.progressed.emit(json.loads(line)["progress"])
            elif line.startswith(b'{"text"'):
                event = json.loads(line)
                self._said, self._model = event["text"].strip(), event["model"] or self._model

    def _finished(self, code: int, status: QProcess.ExitStatus) -> None:
        errors = bytes(self._process.readAllStandardError().data()).decode(errors="replace")
        if self.stopped:
            self.ended.emit(tr("Stopped. Resume goes on from where it was."), "")
        elif code or status == QProcess.ExitStatus.CrashExit:
            log.warning("%s ended with %d:\n%s", self._process.arguments(), code, errors[-4000:])
            self.ended.emit(
                self._said or tr("It ended without a result. The log, under Help, has the details."), ""
            )
        else:
            self._next()

    def _next(self) -> None:
        if self._waiting:
            arguments = [self._model if one == MADE else one for one in self._waiting.popleft()]
            self._said = ""
            self._process.start(
                sys.executable,
                ([] if getattr(sys, "frozen", False) else ["-P", "-m", "painscope"])
                + [*arguments, "--events"],
            )
        else:
            self.ended.emit(self._said, self._model)

    def _not_started(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.ended.emit(
                tr("It could not be started: {cause}").format(cause=self._process.errorString()), ""
            )
