"""`--check FILE.py:NAME`: running the user's file, and what the command then prints and exits with."""

from __future__ import annotations

import inspect
import operator
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from translator.checking.result import CheckResult, Verdict
from translator.checking.subjects.functions import Raised, run
from translator.diagnostics import error

_STATUS = {Verdict.MATCHES: 0, Verdict.DIFFERS: 3, Verdict.RAISES: 1, Verdict.UNDECIDED: 1}
_NAMES_SHOWN = 12


def check_file(check: Callable[[Any], CheckResult], file: str, name: str) -> CheckResult:
    """What the user's code prints goes to standard error, so that standard output holds only the result."""
    path = Path(file)
    try:
        source = path.read_bytes()
    except OSError as failure:
        raise error("bad-option", f"cannot read {file}: {failure.strerror}") from None
    with redirect_stdout(sys.stderr), _as_a_script(path) as module:
        try:
            run(lambda: exec(compile(source, file, "exec", dont_inherit=True), vars(module)), [], {})
            code = _code_in(module, name, file)
        except Raised as failure:
            summary = f"{name} could not be checked: running {file} failed."
            return CheckResult(
                Verdict.RAISES, summary, f"It raises {failure}", _traceback=failure.traceback()
            )
        return check(code)


def status(result: CheckResult) -> int:
    return _STATUS[result._verdict]


def record(result: CheckResult) -> dict[str, object]:
    """The field `check` of --json."""
    return {
        "ok": result.ok,
        "verdict": result._verdict.value,
        "summary": result._summary,
        "diagnosis": result.diagnosis,
        "warnings": result.warnings,
        "notes": result._notes,
        "example": result._example or None,
        "arguments": result._arguments,
        "backend": result._backend,
        "traceback": result._traceback or None,
    }


@contextmanager
def _as_a_script(path: Path) -> Iterator[ModuleType]:
    """As under `python FILE`, but for `__name__`: the block that trains a model is not to run."""
    name = path.stem if path.stem not in sys.modules else f"checked_{path.stem}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = os.path.abspath(path)
    saved = sys.argv, list(sys.path)
    sys.argv = [str(path)]
    sys.path.insert(0, str(path.resolve().parent))
    try:
        yield module
    finally:
        sys.argv, sys.path[:] = saved
        sys.modules.pop(name, None)


def _code_in(module: ModuleType, name: str, file: str) -> Any:
    try:
        code = operator.attrgetter(name)(module)
    except AttributeError:
        defined = [key for key, value in vars(module).items() if _is_code_of(module, value)]
        help = f"it defines {', '.join(defined[:_NAMES_SHOWN])}" if defined else ""
        raise error("bad-option", f"{file} defines no {name}", help=help) from None
    if inspect.isclass(code):
        try:
            inspect.signature(code).bind()
        except (TypeError, ValueError):
            help = f"make one in the file, as in `layer = {name}(...)`, and check {file}:layer"
            raise error("bad-option", f"{name} is a class that needs arguments", help=help) from None
        code = run(code, [], {})
    if not callable(code):
        raise error("bad-option", f"{name} in {file} is neither a function nor a module")
    return code


def _is_code_of(module: ModuleType, value: object) -> bool:
    is_definition = inspect.isroutine(value) or inspect.isclass(value)
    return callable(value) and (not is_definition or value.__module__ == module.__name__)
