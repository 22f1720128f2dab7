"""The theme, the workspace, help, and every key."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from painscope.core.language import tr
from painscope.ui.kit.buttons import Button, Groups, Segments, action, menu_button, push
from painscope.ui.kit.style import THEMES, use_theme
from painscope.ui.kit.widgets import STRETCH, Item, LineEdit, Text, column, growing, pane, row, scrolling
from painscope.ui.settings.workspace import Opener, WorkspaceActions
from painscope.ui.shell.guides import show_about, show_guide, show_log, show_text
from painscope.ui.shell.page import Page, Shell


def _card(title: str, about: str, *items: Item) -> QFrame:
    lines = (row(item, STRETCH) if isinstance(item, Button) else item for item in items)
    return pane("card", column(Text(title, "heading"), Text(about, tone="muted"), *lines, margin=20))


class SettingsPage(Page):
    section = "settings"

    def __init__(self, shell: Shell, open_workspace: Opener, restore: Opener) -> None:
        super().__init__(shell)
        self.workspace = WorkspaceActions(self, shell, open_workspace, restore)
        self.theme, self.author = Segments(THEMES), LineEdit(tr("Your name"))
        self.theme.show_value(shell.preferences.text("theme"))
        self.theme.chosen.connect(self._choose_theme)
        self.author.show_text(self.session.library.history.author)
        self.author.committed.connect(self._set_author)
        self.paper = action(
            self,
            tr("Analyse with the papers' own methods"),
            "",
            self._choose_engine,
            "flask-conical",
            checked=False,
        )
        self.log, self.about = (
            action(self, tr("Show the log"), "", partial(show_log, self)),
            action(self, tr("About Painscope"), "", partial(show_about, self)),
        )
        self.keys = action(self, tr("Every key"), "", self._show_keys)
        self.recent = menu_button(tr("Open recent"), self._recent_menu)
        guides = [
            push(title, partial(show_guide, self, name))
            for title, name in ((tr("How to photograph sheep"), "sheep"), (tr("How to film a dog"), "dog"))
        ]
        left = column(
            _card(tr("Appearance"), tr("Pictures are always shown on black."), self.theme),
            _card(tr("Your name"), tr("It is stored with each correction that you make."), self.author),
            _card(
                tr("Help"),
                tr("The log has the details of anything that went wrong."),
                *guides,
                *map(Button, (self.keys, self.log, self.about)),
            ),
            STRETCH,
            gap=16,
        )
        where = tr("Everything is saved as it happens, in {name}.").format(
            name=self.session.workspace.path.name
        )
        research = tr(
            "They are less accurate. This holds for files that you open, or analyse again, from now on."
        )
        right = column(
            _card(tr("Workspace"), where, self.recent, *map(Button, self.workspace.actions)),
            _card(tr("Research"), research, Button(self.paper)),
            STRETCH,
            gap=16,
        )
        self.lay_out(
            [12, Text(tr("Settings"), "strong"), STRETCH],
            scrolling(growing(row(left, right, margin=(24, 20), gap=16), 0, 1)),
        )

    def leave(self) -> None:
        self.author.commit()

    def _choose_theme(self, theme: str) -> None:
        self.shell.preferences.keep("theme", theme)
        use_theme(theme)

    def _choose_engine(self) -> None:
        self.session.analysis.engine = "paper" if self.paper.isChecked() else "default"

    def _set_author(self) -> None:
        if name := self.author.text().strip():
            self.session.library.history.author = name
            self.session.workspace.set_setting("author", name)

    def _recent_menu(self) -> Groups:
        preferences, open_paths = self.shell.preferences, self.shell.files.open_paths
        paths = [
            (f"{Path(path).name}  ({Path(path).parent})", partial(open_paths, [path]))
            for path in preferences.recent()
        ]
        return [paths, [(tr("Clear this list"), partial(preferences.keep, "recent", []))]]

    def _show_keys(self) -> None:
        """From the actions themselves, so that it cannot fall behind them."""
        window = self.window()
        places = {
            tr("Everywhere"): window.actions(),
            tr("Any picture"): self.shell.viewer.findChildren(QAction),
        }
        for page in filter(lambda page: page.keys_title, window.findChildren(Page)):
            places[page.keys_title] = [
                one for one in page.findChildren(QAction) if one not in places[tr("Any picture")]
            ]
        lines = []
        for title, actions in places.items():
            keyed = (
                f"| {one.text()} | `{one.shortcut().toString()}` |" for one in actions if one.shortcuts()
            )
            lines += [f"\n## {title}\n\n| {tr('Action')} | {tr('Key')} |\n|---|---|", *keyed]
        show_text(self, tr("Every key"), "\n".join(lines))
