"""A settings file: the user's corrections for one paper, in TOML. docs/papers.md gives the format.

Users keep these files, so a key is never renamed or removed. A new option is a new row of KEYS.
"""

from __future__ import annotations

import os
import re
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from enum import Enum, auto
from typing import Any, NamedTuple

from translator.diagnostics import Diagnostic, TranslationError, error
from translator.encoding import read_text
from translator.meaning import Options

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_MEGABYTES = 1
# What a line that is not TOML may hold, and the advice for it.
_SLIPS = {
    "^```": "remove the code fence",
    "[\u00a0\u2009\u202f“”‘’]": "retype its spaces and quotes as plain ones",
    r"[\\:]": r"put LaTeX, and any label with a colon, in single quotes: '\theta', [equations.'eq:loss']",
}
TABLES = ("equations", "algorithms")


class Reach(Enum):
    """Which equations a key at the top of the file is for."""

    ALL = auto()
    SYMBOLS = auto()  # each entry, for those that have its symbol
    QUESTIONS = auto()  # each entry, for those that raise its question
    NONE = auto()  # it stands only under one equation


class Key(NamedTuple):
    """`container` is dict or list for a key with entries. `fits` tests each value."""

    reach: Reach
    container: type | None
    fits: Callable[[Any], bool]
    example: str


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _is_shape(value: object) -> bool:
    return _is_text(value) or (isinstance(value, list) and all(type(size) in (int, str) for size in value))


def _is_sizes(value: object) -> bool:
    return isinstance(value, list) and all(type(size) is int for size in value)


KEYS = {
    "shapes": Key(Reach.SYMBOLS, dict, _is_shape, "{ W = 'm n', b = [3] }"),
    "roles": Key(Reach.SYMBOLS, dict, _is_text, "{ W = 'parameter' }"),
    "readings": Key(Reach.QUESTIONS, dict, _is_text, "{ 'the variant of gelu' = 'tanh' }"),
    "examples": Key(Reach.SYMBOLS, dict, _is_sizes, "{ x = [8, 3, 32, 32] }"),
    "batch_axes": Key(Reach.NONE, None, lambda value: type(value) is int, "1"),
    "scan": Key(Reach.NONE, None, _is_text, "'t'"),
    "logs": Key(Reach.SYMBOLS, list, _is_text, "['p']"),
    "outputs": Key(Reach.SYMBOLS, list, _is_text, "['y']"),
    "macros": Key(Reach.ALL, None, _is_text, r"'\newcommand{\R}{\mathbb{R}}'"),
    "name": Key(Reach.NONE, None, _is_text, "'layer'"),
    "strict": Key(Reach.ALL, None, lambda value: isinstance(value, bool), "true"),
}

Path = tuple[str, ...]


class Entry(NamedTuple):
    """One correction, such as one symbol's shape. `subject` is that symbol or question, if it has one."""

    path: Path
    key: str
    subject: str | None
    value: Any


@dataclass
class Settings:
    file: str = ""
    text: str = ""
    general: list[Entry] = field(default_factory=list)
    particular: dict[Path, list[Entry]] = field(default_factory=dict)  # by ("equations", label or number)

    def error(self, path: Path, code: str, message: str, help: str = "") -> TranslationError:
        return error(code, f"{self.file}:{self._line_of(path)}: {message}", help=help)

    def blamed(self, entry: Entry, fault: Diagnostic) -> TranslationError:
        return self.error(entry.path, fault.code, fault.message, fault.help)

    def _line_of(self, path: Path) -> int:
        """TOML readers keep no places, so find the shortest beginning of the file that holds the key."""
        lines = self.text.split("\n")

        def holds(count: int) -> bool:
            for end in range(count, len(lines) + 1):
                try:
                    table: Any = tomllib.loads("\n".join(lines[:end]))
                except tomllib.TOMLDecodeError:
                    continue  # it ends within a value
                for key in path:
                    table = table.get(key) if isinstance(table, dict) else None
                return table is not None
            return True

        return bisect_left(range(len(lines)), True, key=holds)


def read_settings(path: str | os.PathLike[str]) -> Settings:
    return parse_settings(os.fspath(path), read_text(path, "settings", _MEGABYTES))


def parse_settings(file: str, text: str) -> Settings:
    settings = Settings(file, text)
    try:
        table = tomllib.loads(settings.text)
    except (tomllib.TOMLDecodeError, RecursionError) as failure:
        message = f"{settings.file} is not valid TOML: {failure}"
        raise error("bad-option", message, help=_advice(settings.text, str(failure))) from None
    for key, value in table.items():
        if key not in TABLES:
            settings.general += _entries(settings, (key,), value)
            continue
        if not isinstance(value, dict):
            raise _misplaced(settings, (key,))
        for label, options in value.items():
            if not isinstance(options, dict):
                raise _misplaced(settings, (key, label))
            entries = (_entries(settings, (key, label, name), given) for name, given in options.items())
            settings.particular[key, label] = [entry for found in entries for entry in found]
    return settings


def _advice(text: str, failure: str) -> str:
    number = re.search(r"line (\d+)", failure)
    line = "".join(text.split("\n")[int(number[1]) - 1 :][:1]) if number else ""
    return next((advice for mark, advice in _SLIPS.items() if re.search(mark, line)), "")


def _misplaced(settings: Settings, path: Path) -> TranslationError:
    message = f"{'.'.join(path)} is not a table of options"
    return settings.error(path, "bad-option", message, f"start one with [{path[0]}.'LABEL_OR_NUMBER']")


def _entries(settings: Settings, path: Path, value: Any) -> Iterator[Entry]:
    name = path[-1]
    if name not in KEYS:
        close = get_close_matches(name, [*KEYS, *TABLES], n=1)
        advice = f"did you mean {close[0]}?" if close else f"the settings are {', '.join(KEYS)}"
        raise settings.error(path, "unknown-key", f"there is no setting {name!r}", advice)
    key = KEYS[name]
    if key.reach is Reach.NONE and len(path) == 1:
        advice = "put it under [equations.'LABEL_OR_NUMBER']"
        raise settings.error(path, "bad-option", f"{name} is for one equation", advice)
    if key.container and not isinstance(value, key.container):
        raise _wrong_value(settings, path, name)
    if key.container is dict:
        entries = [Entry((*path, subject), name, subject, given) for subject, given in value.items()]
    elif key.container is list:
        entries = [Entry(path, name, subject, subject) for subject in value]
    else:
        entries = [Entry(path, name, None, value)]
    for entry in entries:
        if not key.fits(entry.value):
            raise _wrong_value(settings, entry.path, name)
        if any(control in (entry.subject or "") for control in "\b\t\n\f\r"):
            message = f"{entry.subject!r} has lost a backslash, which double quotes take for an escape"
            raise settings.error(entry.path, "lost-backslash", message, "put LaTeX in single quotes")
        yield entry


def _wrong_value(settings: Settings, path: Path, name: str) -> TranslationError:
    advice = f"write it as in: {name} = {KEYS[name].example}"
    return settings.error(path, "bad-option", f"this is no value for {name}", advice)


def with_entries(options: Options, entries: list[Entry]) -> Options:
    """A later entry replaces an earlier one for the same thing. Macros are no part of `Options`."""
    for _, key, subject, value in entries:
        container = KEYS[key].container
        if container is dict:
            value = {**getattr(options, key), subject: tuple(value) if isinstance(value, list) else value}
        elif container is list:
            value = tuple(dict.fromkeys((*getattr(options, key), subject)))
        options = options if key == "macros" else replace(options, **{key: value})
    return options


def overlaid(stored: Options, given: Options) -> Options:
    """The options of one call, on top of those from the settings."""
    changes: dict[str, Any] = {}
    for name, value in vars(given).items():
        below = getattr(stored, name)
        if isinstance(value, Mapping) and isinstance(below, Mapping):
            changes[name] = {**below, **value}
        elif value != getattr(Options(), name):
            changes[name] = value
    return replace(stored, **changes)


def macros_in(entries: list[Entry]) -> str:
    return "\n".join(entry.value for entry in entries if entry.key == "macros")
