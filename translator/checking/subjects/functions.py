"""A function under check."""

from __future__ import annotations

import functools
import inspect
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from translator.checking.libraries import JAX, NUMPY, TORCH, Library, Values

_OUR_FOLDER = Path(__file__).parents[2]
_BATCH_SIZES = ("B", "bs", "bsz")
_Parameter = inspect.Parameter


class Place(Enum):
    ARGUMENT = "argument"
    PARAMETER = "parameter"
    BUFFER = "buffer"
    ATTRIBUTE = "attribute"
    SUBMODULE = "submodule"


@dataclass(frozen=True, eq=False)
class Slot:
    """Somewhere that a symbol's value can go. `value` is what it holds if it is left alone."""

    name: str
    place: Place = Place.ARGUMENT
    is_required: bool = False
    value: Any = None

    @property
    def is_stored(self) -> bool:
        return self.place in (Place.PARAMETER, Place.BUFFER)


class Raised(Exception):
    """The code under check raised `cause`."""

    def __init__(self, cause: BaseException) -> None:
        first_line = str(cause).strip().partition("\n")[0]
        super().__init__(f"{type(cause).__name__}: {first_line}".removesuffix(": "))
        self.cause = cause
        self.values: Values = {}  # what it was given
        self.library = NUMPY

    @property
    def is_hopeless(self) -> bool:
        """Whether other inputs would make no difference."""
        return isinstance(self.cause, NameError | ImportError | SystemExit)

    @property
    def progress(self) -> int:
        """The line at which the code stopped, and 0 if it was given arrays of the wrong library."""
        frames = [frame for frame in traceback.extract_tb(self.cause.__traceback__) if _is_theirs(frame)]
        is_foreign = isinstance(self.cause, TypeError | AttributeError) and "ndarray" in str(self.cause)
        return 0 if is_foreign or not frames else frames[0].lineno or 0

    def traceback(self) -> str:
        """As Python would print it, without our frames, or those that only start a script."""
        shown = traceback.TracebackException.from_exception(self.cause)
        shown.stack[:] = filter(_is_theirs, shown.stack)
        return "".join(shown.format())


def _is_theirs(frame: traceback.FrameSummary) -> bool:
    return not Path(frame.filename).is_relative_to(_OUR_FOLDER) and "runpy" not in frame.filename


class Function:
    """`symbols` are the formula's. They name the arguments of a function that takes `*args`."""

    is_module = False
    modes: tuple[bool, ...] = (False,)  # whether to call it in training mode

    def __init__(self, target: Callable[..., Any], symbols: list[str]) -> None:
        self._target = target
        self._body = _body_of(target)
        self.name = getattr(self._body, "__name__", type(target).__name__).replace("<lambda>", "the function")
        self._parameters = _parameters_of(target, symbols)
        self._items = {p.name: _items_of(p, symbols) for p in self._parameters}
        self.slots = [
            slot
            for p in self._parameters
            for slot in self._items[p.name]
            or [Slot(p.name, is_required=p.default is p.empty, value=p.default)]
        ]

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(parameter.name for parameter in self._parameters)})"

    @property
    def expects_batches(self) -> bool:
        """Whether the code says that it is written for a batch."""
        names = {name for code in self._codes() for name in code.co_varnames}
        words = " ".join([*names, self._body.__doc__ or ""]).lower()
        return "batch" in words or not names.isdisjoint(_BATCH_SIZES)

    def libraries(self, also: Iterable[object]) -> tuple[Library, ...]:
        """NumPy and then the others, unless the code, or what it is `also` given, shows which it is for.

        `x.var(-1)` runs in both NumPy and PyTorch, and means something else in each.
        """
        loaded = [library for library in (NUMPY, TORCH, JAX) if library.name in sys.modules]
        scope = getattr(self._body, "__globals__", {})
        annotations = " ".join(str(parameter.annotation) for parameter in self._parameters)
        used = {_package_of(scope.get(name)) for code in self._codes() for name in code.co_names}
        used |= {_package_of(value) for value in also if callable(value)}
        imported = {_package_of(value) for value in scope.values() if isinstance(value, ModuleType)}

        def evidence(library: Library) -> tuple[bool, ...]:
            is_its_own = library.name == _package_of(self._body)
            return (
                f"{library.name}." in annotations,
                is_its_own or library.name in used,
                library.name in imported,
            )

        if "torch" in used and "jax" not in used:
            loaded = [library for library in loaded if library is not JAX]  # which is slow even to fail
        return tuple(sorted(loaded, key=evidence, reverse=True))

    def _codes(self) -> list[CodeType]:
        codes = [self._body.__code__] if hasattr(self._body, "__code__") else []
        for code in codes:
            codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        return codes

    def numbers(self) -> list[float]:
        """The numbers written in the code, one of which may stand for a constant of the formula."""
        scope = getattr(self._body, "__globals__", {})
        found = [slot.value for slot in self.slots]
        for code in self._codes():
            found += [*code.co_consts, *map(scope.get, code.co_names)]
        if inspect.isfunction(self._body):
            found += inspect.getclosurevars(self._body).nonlocals.values()
        return list(dict.fromkeys(value for value in found if type(value) in (int, float)))

    def call(self, given: Values, dtype: str, training: bool) -> Any:
        """`given` is by slot."""
        return run(self._target, *self._arranged(given))

    def _arranged(self, given: Values) -> tuple[list[Any], Values]:
        """Arguments go by position up to the first that is left out, as wrappers may need."""
        arguments: list[Any] = []
        keywords = {}
        given = given | {
            name: tuple(given.get(item.name, item.value) for item in items)
            for name, items in self._items.items()
            if items
        }
        for place, parameter in enumerate(self._parameters):
            if parameter.name not in given:
                continue
            if place == len(arguments) and parameter.kind is not parameter.KEYWORD_ONLY:
                arguments.append(given[parameter.name])
            else:
                keywords[parameter.name] = given[parameter.name]
        return arguments, keywords


def run(function: Callable[..., Any], arguments: list[Any], keywords: Values) -> Any:
    # Our inputs are odd on purpose, so the warnings that they cause are of no use to anybody.
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            return function(*arguments, **keywords)
        except (Exception, SystemExit) as failure:
            raise Raised(failure) from None


def _items_of(parameter: inspect.Parameter, symbols: list[str]) -> list[Slot]:
    """A slot for each number of `betas=(0.9, 0.999)`, if the formula has a beta_1."""
    if not isinstance(parameter.default, tuple) or f"{parameter.name.removesuffix('s')}_1" not in symbols:
        return []
    return [Slot(f"{parameter.name}[{place}]", value=item) for place, item in enumerate(parameter.default)]


def _body_of(target: Any) -> Any:
    while isinstance(target := inspect.unwrap(target), functools.partial):
        target = target.func
    return getattr(target, "__func__", target)


def _package_of(value: object) -> str:
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    return str(name).partition(".")[0]


def _parameters_of(target: Callable[..., Any], symbols: list[str]) -> list[inspect.Parameter]:
    try:
        declared = list(inspect.signature(target).parameters.values())
    except ValueError:  # written in C
        declared = [_Parameter("arguments", _Parameter.VAR_POSITIONAL)]
    kinds = {parameter.kind for parameter in declared}
    named = [p for p in declared if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    if _Parameter.VAR_POSITIONAL in kinds:
        positional = [p for p in named if p.kind is not p.KEYWORD_ONLY]
        rest = [name for name in symbols if name not in {p.name for p in named}]
        rest = rest[sum(p.name not in symbols for p in positional) :]
        return [
            *positional,
            *(_Parameter(n, _Parameter.POSITIONAL_ONLY) for n in rest),
            *named[len(positional) :],
        ]
    if _Parameter.VAR_KEYWORD in kinds and not named:
        return [_Parameter(name, _Parameter.KEYWORD_ONLY) for name in symbols]
    return named
