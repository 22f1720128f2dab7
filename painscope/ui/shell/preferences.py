"""What the window remembers from one day to the next."""

from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QSettings

from painscope.core.system.home import home

_RECENT = 10


class Preferences:
    def __init__(self) -> None:
        self._stored = QSettings(str(home() / "settings.ini"), QSettings.Format.IniFormat)

    def state(self, key: str) -> QByteArray:
        return cast(QByteArray, self._stored.value(key, QByteArray(), QByteArray))

    def text(self, key: str) -> str:
        return str(self._stored.value(key, "", str))

    def keep(self, key: str, value: object) -> None:
        self._stored.setValue(key, value)

    def recent(self) -> list[str]:
        """The files, folders and workspaces that were opened, the latest first."""
        return list(map(str, cast(list[str], self._stored.value("recent", [], list))))

    def add_recent(self, paths: list[str]) -> None:
        """Many files at once stand as their folder."""
        new = paths if len(paths) <= 3 else [str(Path(paths[0]).parent)]
        self.keep("recent", list(dict.fromkeys(new + self.recent()))[:_RECENT])
