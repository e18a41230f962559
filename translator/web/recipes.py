"""The command and the Python call that give the code on the page."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from shlex import quote
from typing import Any, NamedTuple

from translator.documents import Equation
from translator.documents.settings import KEYS, Entry, macros_in, with_entries
from translator.meaning import Options
from translator.web.job import Job
from translator.web.state import Style

# The command's flag for each option is its name, but for these.
_FLAGS = {
    "shapes": "--shape", "roles": "--role", "readings": "--reading", "examples": "--example",
    "outputs": "--return", "logs": "--log", "batch_axes": "--batch-axes",
}  # fmt: skip
_WIDTH = 72
_WORD = re.compile(r"\w+")


class Files(NamedTuple):
    """As the user named them on starting the page."""

    macros: Sequence[str] = ()
    paper: str | None = None
    settings: str | None = None

    @property
    def saved_settings(self) -> str | None:
        return self.settings if self.settings and os.path.exists(self.settings) else None


def command(job: Job, style: Style, files: Files) -> str:
    parts = [] if job.equation else [quote(job.latex)]
    parts += [f"--file {quote(files.paper)}"] if files.paper else []
    parts += [f"--settings {quote(files.saved_settings)}"] if files.saved_settings else []
    parts += [f"--macros {quote(path)}" for path in files.macros]
    if job.equation:
        source = job.equation._source
        parts.append(f"--{source.noun.lower()} {source.number}")
    else:
        parts += map(_flag, job.corrections)
    if style.form != "function":
        parts.append(f"--{style.form}")
    elif style.backend != "numpy":
        parts.append(f"--backend {style.backend}")
    parts += [f"--no-{name}" for name in ("checks", "optimize") if not getattr(style, name)]
    parts = [part for part in parts if part]
    return "tex2tensor " + (" " if len(" ".join(parts)) <= _WIDTH else " \\\n  ").join(parts)


def _flag(entry: Entry) -> str:
    flag, value = _FLAGS.get(entry.key, f"--{entry.key}"), entry.value
    if isinstance(value, bool):
        return flag if value else ""
    if entry.key == "macros":
        return f"{flag} <(printf %s {quote(value)})"
    if KEYS[entry.key].container is dict:
        value = f"{entry.subject}={_sizes(value) if isinstance(value, list) else value}"
    return f"{flag} {quote(str(value))}"


def _sizes(sizes: list[Any]) -> str:
    words = [str(size) for size in sizes]
    return " ".join(words) if all(map(_WORD.fullmatch, words)) else f"[{', '.join(words)},]"


def python(job: Job, style: Style, files: Files) -> str:
    lines = ["from pathlib import Path", ""] if files.macros else []
    lines += ["import translator", ""]
    preamble = [f'Path({_literal(path)}).read_text(encoding="utf-8")' for path in files.macros]
    own = [_literal(macros)] if (macros := macros_in(list(job.corrections))) else []
    if files.paper:
        settings = [f"settings={_literal(files.saved_settings)}"] if files.saved_settings else []
        lines.append(_call("paper = translator.read", [_literal(files.paper), *_macros(preamble), *settings]))
    if job.equation:
        lines.append(f"formula = paper.{_member(job.equation)}.formula")
    else:
        start = "formula = paper.translate" if files.paper else "formula = translator.translate"
        macros_given = _macros(own if files.paper else preamble + own)
        lines.append(_call(start, [_literal(job.latex), *_keywords(job.corrections), *macros_given]))
    return "\n".join([*lines, _use(style)])


def _use(style: Style) -> str:
    if style.form == "optimizer":
        return "optimizer = formula.optimizer(params, **constants)"
    switches = ["module=True"] if style.form == "module" else []
    switches += [f"{name}=False" for name in ("checks", "optimize") if not getattr(style, name)]
    return _call("code = formula.code", [_literal(style.backend), *switches])


def _member(equation: Equation) -> str:
    source = equation._source
    return f"{source.noun.lower()}s[{source.number - 1}]"


def _macros(texts: list[str]) -> list[str]:
    return ["macros=" + r' + "\n" + '.join(texts)] if texts else []


def _keywords(corrections: Sequence[Entry]) -> Iterator[str]:
    defaults = Options()
    for name, value in vars(with_entries(defaults, list(corrections))).items():
        if value != getattr(defaults, name):
            yield f"{name}={_literal(list(value) if KEYS[name].container is list else value)}"


def _call(start: str, arguments: list[str]) -> str:
    line = f"{start}({', '.join(arguments)})"
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    return f"{start}(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"


def _literal(value: object) -> str:
    """Its `repr`, but with LaTeX in a raw string wherever one can hold it."""
    match value:
        case dict():
            return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
        case list():
            return f"[{', '.join(map(_literal, value))}]"
        case tuple():
            return f"({', '.join(map(_literal, value))}{',' if len(value) == 1 else ''})"
        case str() if '"' not in value and not value.endswith("\\") and value.replace("\n", "").isprintable():
            marks = '"""' if "\n" in value else '"'
            return ("r" if "\\" in value else "") + marks + value + marks
    return repr(value)
