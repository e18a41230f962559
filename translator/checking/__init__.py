"""Holding somebody's code to a formula, and naming the slip where it differs. docs/check.md describes it."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Mapping
from typing import Any

from translator.checking.checker import result_of
from translator.checking.libraries import LIBRARIES
from translator.checking.readings import Alternatives, Readings
from translator.checking.result import CheckResult
from translator.checking.setting_up import Task
from translator.checking.subjects.functions import Function
from translator.diagnostics import error
from translator.meaning import Analysis

__all__ = ["CheckResult", "check"]


def check(
    analysis: Analysis,
    alternatives: Alternatives,
    code: Any,
    backend: str | None,
    names: Mapping[str, str],
    values: Mapping[str, Any],
) -> CheckResult:
    if any(given.role == "random" for given in analysis.program.inputs):
        help = "leave out the role random, so that both sides are given the same draws"
        raise error("not-supported", "a formula that draws random numbers cannot be checked", help=help)
    subject = _subject(code, analysis)
    if subject.is_module and backend not in (None, "torch"):
        raise ValueError(f'a torch.nn.Module needs the "torch" back end, not {backend!r}')
    libraries = (LIBRARIES[backend],) if backend else subject.libraries(also=values.values())
    return result_of(subject.name, Readings(Task(subject, libraries, names, values), analysis, alternatives))


def _subject(code: Any, analysis: Analysis) -> Function:
    if inspect.isclass(code):
        raise TypeError(f"{code.__name__} is a class: check an instance of it")
    if not callable(code):
        raise TypeError(f"the code to check must be a function or a module, not {type(code).__name__}")
    if "torch" in sys.modules and isinstance(code, sys.modules["torch"].nn.Module):
        from translator.checking.subjects.modules import Module

        return Module(code, [symbol.name for symbol in analysis.inputs if symbol.role in ("data", "index")])
    return Function(code, [symbol.name for symbol in analysis.inputs])
