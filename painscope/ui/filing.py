"""Says who an animal is: files a video under a patient, and tags and marks a sheep."""

from typing import get_args

from PySide6.QtCore import QDate, QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QDateEdit, QFormLayout, QWidget

from painscope.core.corrections import Check
from painscope.core.language import tr
from painscope.core.results import Species
from painscope.core.sheep import Face
from painscope.editing import edits
from painscope.editing.subject import Subject
from painscope.editing.visits import file_under
from painscope.ui.corrector import Corrector
from painscope.ui.library import Entry, Library
from painscope.ui.selection import Selection
from painscope.ui.widgets import LineEdit, choice


class _Filing(QWidget):
    """What is typed goes to the animal that was shown when the typing began."""

    def __init__(self, library: Library, selection: Selection, species: Species, title: str) -> None:
        super().__init__()
        self._library, self._selection, self._species = library, selection, species
        self.name, self._known = LineEdit(title), QStringListModel(self)
        completer = QCompleter(self._known, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.activated.connect(self._take_suggestion)
        self.name.setCompleter(completer)
        self.form = QFormLayout(self)
        self.form.setContentsMargins(0, 0, 0, 0)
        self.form.addRow(title, self.name)
        selection.about_to_change.connect(self.name.commit)
        selection.updated.connect(self._refresh)
        library.names_changed.connect(self._refresh)

    def _take_suggestion(self, name: str) -> None:
        self.name.setText(name)
        self.name.commit()

    def _refresh(self) -> None:
        animals = self._library.animals.values()
        names = [one.name for one in animals if one.species == self._species and one.name]
        # A new list closes the suggestions, and a running analysis refreshes twice a second.
        if names != self._known.stringList():
            self._known.setStringList(names)


class PatientFiling(_Filing):
    def __init__(self, library: Library, selection: Selection) -> None:
        super().__init__(library, selection, "dog", tr("Patient"))
        self.date = QDateEdit()
        self.date.setAccessibleName(tr("Date of the visit"))
        self.date.setCalendarPopup(True)
        self.date.setDisplayFormat("yyyy-MM-dd")
        self.form.addRow(tr("Visit"), self.date)
        self.name.committed.connect(self._file)
        self._settled_date = self.date.date()
        self._shown: tuple[Entry, QDate] | None = None
        """The file and its stored date. Until one changes, what the user typed stays."""
        self.date.editingFinished.connect(self._commit_date)
        selection.about_to_change.connect(self._commit_date)

    def _refresh(self) -> None:
        super()._refresh()
        if (entry := self._selection.entry) and entry.recording:
            visit = self._library.visits.get(entry.recording.visit or 0)
            self.name.show_text(self._library.animals[visit.animal].name if visit else "")
            date = QDate.fromString(visit.date if visit else entry.recording.date, Qt.DateFormat.ISODate)
            if self._shown != (entry, date):
                self._shown, self._settled_date = (entry, date), date
                self.date.setDate(date)

    def _commit_date(self) -> None:
        if self.date.date() != self._settled_date:
            self._settled_date = self.date.date()
            self._file()

    def _file(self) -> None:
        if (
            (entry := self._selection.entry)
            and entry.recording
            and (self.name.text() or entry.recording.visit)
        ):
            file_under(
                self._library.workspace,
                entry.recording.id,
                self.name.text(),
                self.date.date().toString(Qt.DateFormat.ISODate),
            )
            entry.recording = self._library.workspace.recordings.get(entry.recording.id)
            self._library.read_names()


class SheepFiling(_Filing):
    def __init__(self, library: Library, selection: Selection, corrector: Corrector) -> None:
        super().__init__(library, selection, "sheep", tr("Tag"))
        self._corrector = corrector
        self.check = choice(
            {tr("not yet"): None} | {check: check for check in get_args(Check)}, tr("Looked at")
        )
        self.form.addRow(tr("Looked at"), self.check)
        self.name.committed.connect(self._tag)
        self.check.activated.connect(
            lambda: self._corrector.do(edits.set_check(self._subjects(), self.check.currentData()))
        )

    def _subjects(self) -> list[Subject]:
        entry, face = self._selection.entry, self._selection.animal
        subject = (
            Subject.of(entry.document, face, face.index)
            if entry and entry.document and isinstance(face, Face)
            else None
        )
        return [subject] if subject else []

    def _refresh(self) -> None:
        super()._refresh()
        for subject in self._subjects():
            animal = self._library.animals.get(subject.label.animal or 0)
            self.name.show_text(animal.name if animal else "")
            self.name.setPlaceholderText(animal.title if animal else "")
            self.check.setCurrentIndex(max(0, self.check.findData(subject.label.check)))

    def _tag(self) -> None:
        if subjects := self._subjects():
            animal = self._library.workspace.animals.tagged(self.name.text(), subjects[0].label.animal)
            self._corrector.do(edits.identify(subjects, animal))
            self._library.read_names()
