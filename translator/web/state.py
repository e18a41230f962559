"""What the page asks for, read from the JSON of a request."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from translator.diagnostics import error
from translator.documents.settings import KEYS, Entry
from translator.formula import BACKENDS

MAX_CORRECTIONS = 200

_FORMS = ("function", "module", "optimizer")

_Value = TypeVar("_Value")


class Style(NamedTuple):
    """Which code to write for a formula."""

    backend: str
    form: str
    checks: bool
    optimize: bool


class State(NamedTuple):
    """`equation` names one of the paper's. Its `corrections` are None unless some are not saved yet."""

    latex: str
    equation: str
    corrections: list[Entry] | None
    style: Style


def read_state(body: Mapping[str, Any]) -> State:
    style = Style(
        field(body, "backend", "numpy"),
        field(body, "form", "function"),
        field(body, "checks", True),
        field(body, "optimize", True),
    )
    if style.backend not in BACKENDS:
        raise error("bad-option", f"the back end must be one of {', '.join(BACKENDS)}")
    if style.form not in _FORMS:
        raise error("bad-option", f"the form must be one of {', '.join(_FORMS)}")
    if style.form != "function" and style.backend != "torch":
        raise error("bad-option", "a class needs the torch back end")
    corrections = None
    if body.get("corrections") is not None:
        given: list[Any] = field(body, "corrections", [])
        if len(given) > MAX_CORRECTIONS:
            raise error("bad-option", f"there are more than {MAX_CORRECTIONS} corrections")
        corrections = [read_correction(correction) for correction in given]
    return State(field(body, "latex", ""), field(body, "equation", ""), corrections, style)


def field(body: Mapping[str, Any], name: str, default: _Value) -> _Value:
    value = body.get(name, default)
    if not isinstance(value, type(default)):
        raise error("bad-option", f"{name} must be a {type(default).__name__}")
    return value


def read_correction(given: object, may_remove: bool = False) -> Entry:
    """A correction is one entry of a settings file. With no value, it stands for taking that entry out."""
    if not isinstance(given, dict):
        raise error("bad-option", "a correction must have a key, a subject and a value")
    name, value = field(given, "key", ""), given.get("value")
    if name not in KEYS:
        raise error("bad-option", f"there is no option {name!r}")
    key = KEYS[name]
    subject = field(given, "subject", "") if key.container else None
    if value is not None and key.container is list:
        value = subject
    if not (key.fits(value) or (may_remove and value is None)):
        raise error("bad-option", f"this is no value for {name}: write it as in {key.example}")
    return Entry((), name, subject, value)
