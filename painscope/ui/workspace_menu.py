"""What can be done to the workspace as a whole, and to a file's place in it."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from painscope.core.language import counted, tr
from painscope.records import backups
from painscope.records.copies import merge_workspace
from painscope.records.workspace import SUFFIX
from painscope.ui import dialogs
from painscope.ui.analyser import Analyser
from painscope.ui.exports import Exports
from painscope.ui.library import Library
from painscope.ui.selection import Selection
from painscope.ui.widgets import action, choice

_KIND = tr("Painscope workspace (*{suffix})").format(suffix=SUFFIX)
_NOTICE_MILLISECONDS = 500


class WorkspaceMenu(QObject):
    workspace_chosen = Signal(object)
    backup_chosen = Signal(object)

    def __init__(
        self, window: QWidget, library: Library, selection: Selection, analyser: Analyser, exports: Exports
    ) -> None:
        super().__init__(window)
        self._window, self._library, self._selection = window, library, selection
        self._workspace, self._analyser, self._exports = library.workspace, analyser, exports
        self.actions = [
            action(window, tr("New workspace…"), "", self._new),
            action(window, tr("Open a workspace…"), "", self._open),
            action(window, tr("Find moved files…"), "", self._relink),
            action(window, tr("Merge another workspace into this one…"), "", self._merge),
            action(window, tr("Restore a backup…"), "", self._restore),
            action(window, tr("Your name on corrections…"), "", self._set_author),
        ]
        self.file_actions = [
            action(window, tr("Analyse again"), "Ctrl+R", self._analyse_again),
            action(
                window,
                tr("Analyse every file again"),
                "",
                self._analyse_all,
                tr("With the models now in use. Corrections stay."),
            ),
            action(window, tr("Clear this file's predictions"), "", self._clear),
            action(window, tr("Remove this file from the workspace…"), "", self._remove),
        ]
        database = self._workspace.database
        backing_up = QTimer(self, interval=1000 * backups.EVERY.seconds)
        backing_up.timeout.connect(lambda: library.background.run(database.back_up, lambda _: None))
        backing_up.start()
        listening = QTimer(self, interval=_NOTICE_MILLISECONDS)
        listening.timeout.connect(self._show_notice)
        listening.start()

    def _show_notice(self) -> None:
        if (notices := self._workspace.database.notices) and self._window.isVisible():
            dialogs.show_problem(self._window, notices.pop(0))

    def _merge(self) -> None:
        def merged(_: None) -> None:
            self._library.read_again()
            self._exports.status.emit(tr("Merged {name}.").format(name=Path(chosen).name))

        if chosen := QFileDialog.getOpenFileName(self._window, tr("Merge a workspace"), filter=_KIND)[0]:
            database = self._workspace.database
            self._exports.background.run(lambda: merge_workspace(database, Path(chosen)), merged)

    def _restore(self) -> None:
        kept = self._workspace.database.backups.all()
        if not kept:
            dialogs.show_problem(self._window, tr("This workspace has no backup yet."))
            return
        times = choice(
            {f"{n}. {backups.time_of(one):%Y-%m-%d %H:%M:%S}": str(one) for n, one in enumerate(kept, 1)}
        )
        if answer := dialogs.ask(self._window, tr("Restore a backup"), [(tr("Go back to"), times)]):
            self.backup_chosen.emit(Path(str(answer[0])))

    def _new(self) -> None:
        # A workspace of that name is opened, never replaced.
        options = QFileDialog.Option.DontConfirmOverwrite
        if chosen := QFileDialog.getSaveFileName(
            self._window, tr("New workspace"), filter=_KIND, options=options
        )[0]:
            self.workspace_chosen.emit(Path(chosen.removesuffix(SUFFIX) + SUFFIX))

    def _open(self) -> None:
        if chosen := QFileDialog.getOpenFileName(self._window, tr("Open a workspace"), filter=_KIND)[0]:
            self.workspace_chosen.emit(Path(chosen))

    def _relink(self) -> None:
        def found(count: int) -> None:
            self._library.read_again()
            self._exports.status.emit(
                tr("Found {files}.").format(files=counted(count, "moved file", "moved files"))
            )

        if folder := self._exports.choose_folder(tr("The folder that the files are in now")):
            background = self._exports.background
            self._exports.status.emit(tr("Comparing the files' content…"))
            background.run(lambda: self._workspace.recordings.relink(folder, background.watch.check), found)

    def _set_author(self) -> None:
        history = self._library.history
        if (
            answer := dialogs.ask(self._window, tr("Author"), [(tr("Your name"), QLineEdit(history.author))])
        ) and answer[0]:
            history.author = str(answer[0])
            self._workspace.set_setting("author", history.author)

    def analyse_as(self, species: str | None) -> None:
        if entry := self._selection.entry:
            if entry.task and not entry.finished:
                entry.task.cancel.set()
            self._analyser.request([entry.path], species, again=True)

    def _analyse_again(self) -> None:
        entry = self._selection.entry
        self.analyse_as(entry.recording.species if entry and entry.recording else None)

    def _analyse_all(self) -> None:
        by_species: dict[str | None, list[str]] = {}
        for entry in self._library.entries:
            by_species.setdefault(entry.recording.species if entry.recording else None, []).append(entry.path)
        for species, paths in by_species.items():
            self._analyser.request(paths, species, again=True)

    def _clear(self) -> None:
        if (entry := self._selection.entry) and entry.recording and entry.finished:
            self._workspace.clear_prediction(entry.recording.id)
            self._library.read_again({entry.recording.id})

    def _remove(self) -> None:
        entry = self._selection.entry
        if not (entry and entry.recording and entry.finished):
            return
        question = tr("Remove {name} with its results and corrections for good? The file stays.").format(
            name=Path(entry.path).name
        )
        if dialogs.confirm(self._window, question):
            self._workspace.recordings.remove(entry.recording.id)
            self._library.history.forget({entry.recording.id})
            self._library.read_again({entry.recording.id})
