"""The command's streams and files. Colour and progress appear on a terminal only."""

from __future__ import annotations

import ast
import errno
import os
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TextIO

from translator.diagnostics import Diagnostic, TranslationError, render

_PATIENCE = 0.5  # seconds before progress is shown
_REFRESH = 0.1
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_PYTHON_OPTION = (
    rf"\b(?P<name>shape|role|reading)s=(?:\{{(?P<key>{_STRING}): (?P<value>{_STRING}|[^{{}}'\"][^{{}}]*)\}})?"
)


def say(text: str, end: str = "\n") -> None:
    """With standard error closed there is nobody to tell, and the output still counts."""
    if sys.stderr is None:
        return
    try:
        print(text, end=end, file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Python would fail again on flushing a broken stream at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def warn(text: str) -> None:
    say("warning: " + "".join(c if c.isprintable() else " " for c in text))


def show_error(failure: TranslationError) -> None:
    say(render(_for_the_shell(failure.diagnostic), failure._source, colour=_colour()))


def show_assumptions(assumptions: Iterable[Diagnostic], latex: str) -> None:
    for assumption in assumptions:
        say(render(_for_the_shell(assumption), latex, colour=_colour(), severity="warning"))


def _for_the_shell(diagnostic: Diagnostic) -> Diagnostic:
    """Help names the options as Python spells them. Spell them as the command does."""

    def spell(option: re.Match[str]) -> str:
        if not option["key"]:
            return f"--{option['name']}"
        value = option["value"]
        value = ast.literal_eval(value) if value[0] in "'\"" else re.sub("[(',)]", "", value)
        return f"--{option['name']} {shlex.quote(ast.literal_eval(option['key']) + '=' + value)}"

    return replace(diagnostic, help=re.sub(_PYTHON_OPTION, spell, diagnostic.help))


def _is_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def _colour() -> bool:
    return _is_terminal() and not os.environ.get("NO_COLOR")


@contextmanager
def progress() -> Iterator[Callable[[int, int], None] | None]:
    """A callback that keeps one line of progress current, and clears it at the end."""
    due = time.monotonic() + _PATIENCE
    shown = ""

    def update(number: int, total: int) -> None:
        nonlocal due, shown
        if time.monotonic() >= due:
            due, shown = time.monotonic() + _REFRESH, f"equation {number} of {total}"
            say("\r" + shown, end="")

    try:
        yield update if _is_terminal() else None
    finally:
        if shown:
            say("\r" + " " * len(shown) + "\r", end="")


def write(text: str, path: str | None) -> None:
    """Print the text, or put it in a file in one step, so that a failure leaves the old file whole."""
    if path is None or path == "-":
        if sys.stdout is None:
            raise OSError(errno.EBADF, "standard output is closed")
        print(text, end="", flush=True)
        return
    data = text.encode(errors="backslashreplace")
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:
            device.write(data)
        return
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".tex2tensor-{os.urandom(6).hex()}")
    try:
        with open(draft, "xb") as file:
            file.write(data)
        with suppress(FileNotFoundError):
            os.chmod(draft, os.stat(target).st_mode)
        os.replace(draft, target)
    except OSError as failure:
        raise OSError(failure.errno, failure.strerror, path) from None
    finally:
        with suppress(OSError):
            os.unlink(draft)
