"""Counts what reading or writing a label file left out or changed, so that none of it happens in silence."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from painscope.core.language import counted, tr
from painscope.core.tracks import MIN_CONFIDENCE

_MOST_PROBLEMS_SHOWN = 8


def _amounts(number: int) -> dict[str, str]:
    return {
        "pictures": counted(number, "picture", "pictures"),
        "animals": counted(number, "animal", "animals"),
        "points": counted(number, "point", "points"),
        "scores": counted(number, "score", "scores"),
        "rows": counted(number, "row", "rows"),
        "shapes": counted(number, "shape", "shapes"),
        "files": counted(number, "file", "files"),
    }


@dataclass
class Tally:
    read: str = ""
    """What was read, as a sentence."""
    counts: Counter[str] = field(default_factory=Counter)
    """By sentence."""
    examples: dict[str, object] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """Faults that cost labels, each with its remedy. With any, the file was not read whole."""

    def conclude(self, path: Path, **numbers: int) -> None:
        """With the totals, such as `pictures=3`."""
        counts = ", ".join(_amounts(number)[noun] for noun, number in numbers.items())
        self.read = tr("Read {name}: {counts}.").format(name=path.name, counts=counts)

    def add(self, sentence: str, number: int = 1, example: object = "") -> None:
        """The sentence may hold {example}, which is the first, and the total as {points}, {animals} and so on."""
        if number:
            self.counts[sentence] += number
            self.examples.setdefault(sentence, example)

    def left_placeholders(self, number: int) -> None:
        self.add(tr("Left out {points} at -1, 0 or the like, which stands for no point."), number)

    def left_unsure(self, number: int) -> None:
        self.add(
            tr("Left out {points} of a model, with a confidence (likelihood) under {example}."),
            number,
            MIN_CONFIDENCE,
        )

    def left_crowd(self) -> None:
        self.add(tr("Left out {animals} marked as a crowd (iscrowd), or to ignore."))

    def left_words(self, line: int) -> None:
        self.add(tr("Left out {rows} of words, such as line {example}."), example=line)

    def stretched(self, video: Path) -> None:
        self.add(tr("Stretched the points to match {example}, whose pixels are not square."), 1, video.name)

    def lines(self) -> list[str]:
        lines = [self.read] if self.read else []
        lines += [
            sentence.format(example=self.examples[sentence], **_amounts(number))
            for sentence, number in self.counts.items()
        ]
        lines += self.problems[:_MOST_PROBLEMS_SHOWN]
        if more := len(self.problems[_MOST_PROBLEMS_SHOWN:]):
            lines.append(tr("There are {number:,} more such problems.").format(number=more))
        return lines
