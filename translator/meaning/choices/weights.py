"""The weights file, as tables: lists of letters, and a weight for each named feature."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

FILE = Path(__file__).with_name("weights.txt")

Features: TypeAlias = tuple[str, ...]
FREE: Features = ()


class Entry(NamedTuple):
    """One line of the file. `fitted` is empty where fitting left the written value alone."""

    section: str
    key: str
    written: list[str]
    fitted: list[str]
    meaning: str

    @property
    def features(self) -> list[str]:
        """A line of several numbers has one feature for each: `whole.0`, `whole.1` and on."""
        name = f"{self.section}.{self.key}"
        return [name] if len(self.written) == 1 else [f"{name}.{n}" for n in range(len(self.written))]


def entries(text: str) -> Iterator[Entry]:
    section = ""
    for line in text.splitlines():
        content, _, meaning = line.partition("#")
        key, assigned, value = content.partition("=")
        if assigned:
            written, _, fitted = value.partition("|")
            yield Entry(section, key.strip(), written.split(), fitted.split(), meaning.strip())
        elif content.strip():
            section = content.strip().strip("[]")


class _Letters:
    """The section `[letters]`, a set for each attribute."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> frozenset[str]: ...


LETTERS = _Letters()
WEIGHTS: dict[str, int] = {}

for _entry in entries(FILE.read_text(encoding="utf-8")):
    if _entry.section == "letters":
        _lists = (getattr(LETTERS, item[1:]) if item[0] == "@" else [item] for item in _entry.written)
        setattr(LETTERS, _entry.key, frozenset().union(*_lists))
    else:
        WEIGHTS.update(zip(_entry.features, map(int, _entry.fitted or _entry.written), strict=True))


def features(section: str, /, **holds: object) -> Features:
    """Those of a section's features that hold."""
    return tuple([f"{section}.{name}" for name, value in holds.items() if value])


def weigh(present: Features) -> int:
    return sum(map(WEIGHTS.__getitem__, present))
