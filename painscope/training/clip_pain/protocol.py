"""How the dog pain models are trained and tested. The defaults are those of Zhu et al. 2022."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Row = Literal[
    "convlstm",
    "lstm64",
    "i3d",
    "two-stream-32",
    "two-stream-64",
    "two-stream-128",
    "flow",
    "ours",
    "shuffled",
    "background",
]
Usable = Literal["two-stream-32", "two-stream-64", "two-stream-128", "ours"]
"""The rows that analysis can run."""
LEAST_DOGS = 3
"""Of each class, to train a model or to grade it."""


class Published(NamedTuple):
    title: str
    f1: float | None = None
    accuracy: float | None = None
    parameters: int | None = None


TABLE_3: dict[Row, Published] = {
    "convlstm": Published("ConvLSTM", 62.9, 64.5, 8_105_986),
    "lstm64": Published("LSTM 64", 58.8, 59.1, 137_922),
    "i3d": Published("I3D", 74.1, 74.6, 24_327_632),
    "two-stream-32": Published("ConvLSTM + LSTM 32", 70.3, 71.2, 8_143_204),
    "two-stream-64": Published("ConvLSTM + LSTM 64", 72.9, 72.1, 8_243_908),
    "two-stream-128": Published("ConvLSTM + LSTM 128", 76.3, 77.0, 8_635_780),
    "flow": Published("Picture + optical flow", 67.7, 69.2, 16_210_403),
    "ours": Published("Ours: gait + frozen features"),
    "shuffled": Published("Control: shuffled labels"),
    "background": Published("Control: background alone"),
}


@dataclass(frozen=True)
class Protocol:
    folds: int = 5
    pixels: int = 112
    epochs: int = 60
    batch: int = 16
    every: float = 3.0
    """Seconds from one clip's start to the next."""
    rotate: bool = False
    """Test each fold in turn, in place of one test set of 13% of the dogs, which for few dogs is too small."""

    @property
    def least_dogs(self) -> int:
        """Of each class, for every fold and the test set to have one."""
        return self.folds + (not self.rotate)

    def options(self) -> str:
        """Those of the command line that differ from the paper's."""
        changed = {name: value for name, value in vars(self).items() if value != getattr(Protocol, name)}
        return "".join(f" --{name}" + f" {value}" * (value is not True) for name, value in changed.items())
