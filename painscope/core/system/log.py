"""The log file, which holds the details of what went wrong."""

import logging
from contextlib import suppress
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from painscope.core.errors import PainscopeError
from painscope.core.system.home import home

log = logging.getLogger("painscope")


def log_path() -> Path:
    return home() / "painscope.log"


class _LogFile(RotatingFileHandler):
    """Nothing is made until there is something to write, and a disk that is full stops no work."""

    def _open(self) -> TextIOWrapper:
        Path(self.baseFilename).parent.mkdir(parents=True, exist_ok=True)
        return super()._open()

    def handleError(self, record: logging.LogRecord) -> None:
        pass


def start_log() -> None:
    handler = _LogFile(
        log_path(), maxBytes=1 << 20, backupCount=1, encoding="utf-8", errors="replace", delay=True
    )
    handler.setLevel(logging.WARNING)
    handler.setFormatter(logging.Formatter("%(asctime)s %(threadName)s %(message)s"))
    with suppress(StopIteration):
        log.removeHandler(next(one for one in log.handlers if isinstance(one, _LogFile)))
    log.addHandler(handler)


def explain(error: BaseException, doing: str) -> str:
    """What to tell the user. An error that was not foreseen is logged."""
    if isinstance(error, PainscopeError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"{doing} needs more memory than is free. Close other programs, or use a smaller file."
    log.error("%s failed", doing, exc_info=error)
    return f"{doing} failed ({error!r}). Please report this, with the log: {log_path()}"
