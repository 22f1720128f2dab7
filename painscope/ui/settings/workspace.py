"""What can be done to the workspace as a whole."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from painscope.core.language import counted, tr
from painscope.records import backups
from painscope.records.copies import merge_workspace
from painscope.records.workspace import SUFFIX
from painscope.ui.kit.buttons import action
from painscope.ui.kit.widgets import Choice
from painscope.ui.shell import dialogs
from painscope.ui.shell.page import Shell

_KIND = tr("Painscope workspace (*{suffix})").format(suffix=SUFFIX)
Opener = Callable[[Path], object]


class WorkspaceActions:
    def __init__(self, page: QWidget, shell: Shell, open_workspace: Opener, restore: Opener) -> None:
        self._page, self._shell, self._library, self._workspace = (
            page,
            shell,
            shell.session.library,
            shell.session.workspace,
        )
        self._open_workspace, self._go_back_to = open_workspace, restore
        again = tr("With the models now in use. Corrections stay.")
        self.actions = [
            action(page, tr("New workspace…"), "", self._new),
            action(page, tr("Open a workspace…"), "", self._open),
            action(page, tr("Find moved files…"), "", self._relink),
            action(page, tr("Merge another workspace into this one…"), "", self._merge),
            action(page, tr("Restore a backup…"), "", self._restore),
            action(page, tr("Analyse every file again"), "", self._analyse_all, tip=again),
        ]

    def _merge(self) -> None:
        def merged(_: None) -> None:
            self._library.read_again()
            self._shell.say(tr("Merged {name}.").format(name=Path(chosen).name))

        if chosen := QFileDialog.getOpenFileName(self._page, tr("Merge a workspace"), filter=_KIND)[0]:
            self._shell.exports.run(
                tr("Merging…"), lambda: merge_workspace(self._workspace.database, Path(chosen)), merged
            )

    def _restore(self) -> None:
        kept = self._workspace.database.backups.all()
        if not kept:
            dialogs.show_problem(self._page, tr("This workspace has no backup yet."))
            return
        times = Choice(
            {f"{n}. {backups.time_of(one):%Y-%m-%d %H:%M:%S}": str(one) for n, one in enumerate(kept, 1)}
        )
        if answer := dialogs.ask(self._page, tr("Restore a backup"), [(tr("Go back to"), times)]):
            self._go_back_to(Path(str(answer[0])))

    def _new(self) -> None:
        # A workspace of that name is opened, never replaced.
        options = QFileDialog.Option.DontConfirmOverwrite
        if chosen := QFileDialog.getSaveFileName(
            self._page, tr("New workspace"), filter=_KIND, options=options
        )[0]:
            self._open_workspace(Path(chosen.removesuffix(SUFFIX) + SUFFIX))

    def _open(self) -> None:
        if chosen := QFileDialog.getOpenFileName(self._page, tr("Open a workspace"), filter=_KIND)[0]:
            self._open_workspace(Path(chosen))

    def _relink(self) -> None:
        def found(count: int) -> None:
            self._library.read_again()
            self._shell.say(tr("Found {files}.").format(files=counted(count, "moved file", "moved files")))

        exports = self._shell.exports
        if folder := exports.choose_folder(tr("The folder that the files are in now")):
            exports.run(
                tr("Comparing the files' content…"),
                lambda: self._workspace.recordings.relink(folder, exports.check),
                found,
            )

    def _analyse_all(self) -> None:
        by_species: dict[str | None, list[str]] = {}
        for entry in self._library.entries:
            by_species.setdefault(entry.recording.species if entry.recording else None, []).append(entry.path)
        for species, paths in by_species.items():
            self._shell.session.analysis.again(paths, species)
