"""The paper that the page shows, kept in step with its files and its settings."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from translator.diagnostics import error
from translator.documents import Document, Equation, overview
from translator.documents.document import Progress, again, load
from translator.documents.settings import KEYS, Entry, Settings, parse_settings, read_settings
from translator.formula import Formula
from translator.meaning import Options
from translator.web.editing import corrected, save
from translator.web.job import Job

_SETTINGS_NAME = "tex2tensor.toml"

Stamps = dict[Path, tuple[int, int] | None]


class Snapshot(NamedTuple):
    """The paper as it was read at one moment."""

    document: Document
    settings: Settings

    def equation(self, name: str) -> Equation:
        """By its name in the list: 3, or A1 for a box."""
        for equation in self.document._all:
            if overview.short_name(equation) == name:
                return equation
        raise error("unknown-key", f"{self.document._name} has no equation {name}")

    def own(self, equation: Equation) -> list[Entry]:
        return self.document._corrections.own(equation._source)

    def job_of(self, equation: Equation, unsaved: Sequence[Entry] | None) -> Job:
        def translate(options: Options, macros: str) -> Formula:
            return again(replace(equation, _options=options), Options(name=options.name), macros)

        own = self.own(equation) if unsaved is None else unsaved
        inherited = [entry for entry in self.settings.general if _reaches(entry, equation, own)]
        return Job(equation.latex, equation._source.macros, translate, own, inherited, equation)

    def job_at_end(self, latex: str, corrections: Sequence[Entry]) -> Job:
        def translate(options: Options, macros: str) -> Formula:
            return self.document._translate(latex, options, macros)

        return Job(latex, self.document._macros, translate, corrections)


class Paper:
    def __init__(
        self, path: str, settings: str | None, macros: str, progress: Progress | None = None
    ) -> None:
        self.path = path
        self.settings_path = settings or _settings_beside(Path(path))
        self._macros = macros
        self._lock = threading.Lock()
        self._read(progress)

    def current(self) -> Snapshot:
        """Read again if an editor has changed a file since. It waits for a save in progress."""
        with self._lock:
            return self._current()

    def correct(self, name: str, change: Entry) -> None:
        """The whole paper is read with the new settings first, so that the file is never left unusable."""
        with self._lock:
            before = self._current()
            equation = before.equation(name)
            text = corrected(before.settings, _table_of(equation, change, before), change)
            settings = parse_settings(self.settings_path, text)
            document = load(self.path, self._macros, settings=settings)
            if self._is_stale():
                raise error("bad-document", "a file was changed while saving", help="try again")
            save(self.settings_path, text)
            self.last = Snapshot(document, settings)
            self._stamps |= _stamps([Path(self.settings_path)])

    def _current(self) -> Snapshot:
        if self._is_stale():
            self._read()
        return self.last

    def _is_stale(self) -> bool:
        return _stamps(list(self._stamps)) != self._stamps

    def _read(self, progress: Progress | None = None) -> None:
        file = Path(self.settings_path)
        stamp = _stamps([file])
        settings = read_settings(self.settings_path) if stamp[file] else Settings(self.settings_path)
        self.last = Snapshot(load(self.path, self._macros, progress=progress, settings=settings), settings)
        self._stamps: Stamps = _stamps(list(self.last.document._files)) | stamp


def _settings_beside(paper: Path) -> str:
    return str(paper / _SETTINGS_NAME if paper.is_dir() else paper.with_suffix(f".{_SETTINGS_NAME}"))


def _stamps(files: Sequence[Path]) -> Stamps:
    found = {file: os.stat(file) for file in files if os.path.exists(file)}
    return {file: (found[file].st_mtime_ns, found[file].st_size) if file in found else None for file in files}


def _reaches(general: Entry, equation: Equation, own: Sequence[Entry]) -> bool:
    """Whether the equation took this entry from the top of the file, and has none in its place."""
    if general.subject is not None and general.subject not in getattr(equation._options, general.key):
        return False
    if KEYS[general.key].container is dict:
        return all((entry.key, entry.subject) != (general.key, general.subject) for entry in own)
    return general.key == "macros" or all(entry.key != general.key for entry in own)


def _table_of(equation: Equation, change: Entry, paper: Snapshot) -> tuple[str, ...]:
    """Where the file has this correction, or else the equation's others. A label outlives a renumbering."""
    own = paper.own(equation)
    same = [entry for entry in own if (entry.key, entry.subject) == (change.key, change.subject)]
    if same or own:
        return (same or own)[-1].path[:2]
    source = equation._source
    label = equation.label or ""
    # A label that several have names only the first of them.
    namesakes = [other for other in paper.document._all if label in other._source.math.labels]
    table = "algorithms" if source.is_box else "equations"
    return table, label if namesakes[:1] == [equation] else str(source.number)
