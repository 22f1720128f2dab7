"""Reads which videos show a dog in pain, from a table or a workspace, and checks them before any work starts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from painscope.core.animals import Animal
from painscope.core.corrections import PainLabel
from painscope.core.errors import PainscopeError
from painscope.core.language import counted
from painscope.core.tables import read_records
from painscope.editing.document import Document
from painscope.exchange.labels import picture_path, plain_name
from painscope.inference.folder import ModelFolder
from painscope.media.files import check_readable, is_video
from painscope.media.video import open_container
from painscope.records.recordings import content_hash
from painscope.records.workspace import SUFFIX, Workspace
from painscope.training.job import log

PUBLIC = "dog-videos"
KINDS = {"ortho": "orthopaedic", "neuro": "neurological"}
_IN_PAIN = {"pain", "inpain", "painful", "yes", "y", "true", "1", "abnormal", "lame"}
_PAIN_FREE = {
    "nopain",
    "notpain",
    "nonpain",
    "notinpain",
    "painfree",
    "none",
    "no",
    "n",
    "false",
    "0",
    "normal",
    "sound",
}
_LABEL_COLUMNS = ("label", "pain", "gait")


@dataclass(frozen=True)
class LabelledVideo:
    path: Path
    dog: str
    """Without case or spacing, so that `Rex` and `rex ` are one dog."""
    content: str
    in_pain: bool | None
    """None if only some clips have labels."""
    kind: str = ""
    spans: list[tuple[float, float, bool]] = field(default_factory=list)
    corrected: Animal | None = None

    @property
    def any_pain(self) -> bool:
        return bool(self.in_pain) or any(in_pain for *_, in_pain in self.spans)

    def label_at(self, time: float) -> bool | None:
        return next((in_pain for start, end, in_pain in self.spans if start <= time < end), self.in_pain)


def _dog_key(name: str) -> str:
    return " ".join(name.casefold().split())


def _kind(text: str) -> str:
    return next((kind for start, kind in KINDS.items() if start in text.casefold()), "")


def _label(text: str) -> bool | None:
    word = plain_name(text.removesuffix(".0").removesuffix(",0")) if not text.startswith("-") else text
    of_a_kind = word.removesuffix("pain") in (
        "orthopaedic",
        "orthopedic",
        "neurological",
        "neurologic",
        *KINDS,
    )
    return True if word in _IN_PAIN or of_a_kind else False if word in _PAIN_FREE else None


def _content(path: Path) -> str:
    check_readable(path)
    if not is_video(path):
        raise PainscopeError(f"{path.name} is not a video. Take it off the list.")
    open_container(path).close()
    return content_hash(path)


def _from_table(table: Path, problems: list[str]) -> list[LabelledVideo]:
    videos = []
    for row, cells in read_records(table, "file", "dog", _LABEL_COLUMNS):
        text = next(cells[name] for name in _LABEL_COLUMNS if name in cells)
        if not text:
            continue
        causes, path, content = [], table, ""
        if _label(text) is None:
            causes.append(
                f'the label {text[:40]!r} is not known. Write "pain", "no pain", "orthopaedic" or "neurological".'
            )
        if not cells["dog"]:
            causes.append("the dog has no name. Fill it in, so that it stays on one side of every split.")
        try:
            content = _content(path := picture_path(table.parent, cells["file"]))
        except PainscopeError as error:
            causes.append(str(error))
        problems += [str(row.problem(cause)) for cause in causes]
        if cells["dog"] and (in_pain := _label(text)) is not None:
            kind = _kind(f"{text} {cells.get('kind', '')}") * in_pain
            videos.append(LabelledVideo(path, _dog_key(cells["dog"]), content, in_pain, kind))
    return videos


def _from_workspace(workspace: Workspace, problems: list[str]) -> list[LabelledVideo]:
    animals, visits, videos = (
        workspace.animals.all(),
        {visit.id: visit for visit in workspace.animals.visits()},
        [],
    )
    for recording in map(workspace.recordings.get, sorted(workspace.corrected_recordings())):
        if not any(isinstance(one, PainLabel) for one in workspace.corrections(recording.id).values()):
            continue
        path, document = Path(recording.path), Document.load(workspace, recording)
        labelled = [
            (dog, list(dog.work.pain_labels.values()))
            for dog in document.result.dogs
            if dog.work and dog.work.pain_labels
        ]
        try:
            workspace.recordings.check_content(recording)
            if not recording.visit:
                raise PainscopeError(
                    f"{path.name} has a pain label but no patient. Type the dog's name beside it."
                )
            if len(labelled) != 1 or document.result.stopped:
                raise PainscopeError(
                    f"{path.name} must be analysed to its end, with pain labels on one dog only. Mend that."
                )
            content = _content(path)
        except PainscopeError as error:
            problems.append(str(error))
            continue
        ((dog, labels),) = labelled
        whole = next((one.in_pain for one in labels if not one.span), None)
        spans = [(*one.span, one.in_pain) for one in labels if one.span]
        name, kind = (
            animals[visits[recording.visit].animal].name,
            _kind(" ".join(one.note for one in labels if one.in_pain)),
        )
        videos.append(LabelledVideo(path, _dog_key(name), content, whole, kind, spans, dog))
    return videos


def _from_findings(workspace: Workspace) -> list[LabelledVideo]:
    """The vet's finding labels each video of its visit that shows a dog and has no pain label of its own."""
    animals, videos = workspace.animals.all(), []
    for visit in (one for one in workspace.animals.visits() if one.limb):
        for recording in workspace.recordings.of_visit(visit.id):
            path, document = Path(recording.path), Document.load(workspace, recording)
            labelled = any(isinstance(one, PainLabel) for one in document.corrections.values())
            if labelled or not document.result.dogs or document.result.stopped:
                continue
            try:
                workspace.recordings.check_content(recording)
                content = _content(path)
            except PainscopeError as error:
                log.warning("Left out: %s", error)
                continue
            name = _dog_key(animals[visit.animal].name)
            videos.append(
                LabelledVideo(path, name, content, visit.is_lame, corrected=document.result.dogs[0])
            )
    return videos


def _table_in(folder: Path) -> Path:
    tables = [path for path in folder.iterdir() if path.suffix.lower() == ".csv" and path.name[0] != "."]
    if not tables and (folder / PUBLIC).is_dir():
        return _table_in(folder / PUBLIC)
    if len(tables) != 1:
        raise PainscopeError(
            f"{folder} holds {len(tables)} CSV files. Name the one with file, dog and label."
        )
    return tables[0]


def origins(contents: Iterable[str]) -> list[str]:
    """Of the videos with these content hashes: `PUBLIC`, "own" or both. What a folder is called says nothing.

    The shipped model's card lists the public clips that it could use, which are most of them.
    """
    known = ModelFolder().card("dog-pain").setting("videos", [""])
    public = [content[:12] in known for content in set(contents)]
    return [PUBLIC] * any(public) + ["own"] * (2 * sum(public) <= len(public))


def too_few(dogs: list[tuple[str, bool]], least: int) -> list[str]:
    """`dogs` has each video's dog and whether it is in pain. A dog that ever is counts as in pain."""
    in_pain = {dog for dog, label in dogs if label}
    counts = {"in pain": len(in_pain), "never in pain": len({dog for dog, _ in dogs} - in_pain)}
    return [
        f"It has {counted(count, 'dog', 'dogs')} {words}, and this needs {least}. Label more dogs."
        for words, count in counts.items()
        if count < least
    ]


def refuse(source: Path, problems: list[str]) -> None:
    if problems:
        raise PainscopeError("\n- ".join([f"{source.name or source} cannot be learned from:", *problems]))


def labelled_videos(source: Path, least_dogs: int) -> list[LabelledVideo]:
    """From a workspace, a table of file, dog and label, or a folder with one. `least_dogs` is of each class."""
    problems: list[str] = []
    if source.suffix.lower() == SUFFIX:
        with Workspace(source) as workspace:
            videos = _from_workspace(workspace, problems) + _from_findings(workspace)
    else:
        videos = _from_table(_table_in(source) if source.is_dir() else source, problems)
    firsts: dict[str, LabelledVideo] = {}
    for video in (one for one in videos if one.content):
        first = firsts.setdefault(video.content, video)
        names = " and ".join(dict.fromkeys([first.path.name, video.path.name]))
        if first.dog != video.dog:
            problems.append(
                f"The same video ({names}) is under two dogs, {first.dog!r} and {video.dog!r}. Keep one."
            )
        elif first.in_pain != video.in_pain:
            problems.append(f"The same video ({names}) has two labels. Keep one.")
    refuse(source, problems + too_few([(video.dog, video.any_pain) for video in videos], least_dogs))
    return list(firsts.values())
