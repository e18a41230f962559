"""`translate` and the `Formula` that it returns."""

from __future__ import annotations

import shlex
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from translator.backends import generate
from translator.calculus import worked_out
from translator.diagnostics import Diagnostic, TranslationError, contained, error, located
from translator.ir.nodes import Program
from translator.limits import stack_room
from translator.meaning import Analysis, Options, Symbol, analyse
from translator.meaning.analysis import shape_text
from translator.meaning.snippets import Context
from translator.optimize import optimize as rewrite
from translator.syntax import Macros, read_macros

if TYPE_CHECKING:
    from translator.checking import CheckResult

BACKENDS = ("numpy", "torch", "jax")
_ALTERNATIVES_SHOWN = 3


class Formula:
    """A translated formula: its symbols, its assumptions and its code. Made by `translate`."""

    def __init__(self, latex: str, analysis: Analysis, macros: Macros | None) -> None:
        self._latex = latex
        self._analysis = analysis
        self._macros = macros

    @property
    def name(self) -> str:
        """The name of the generated function."""
        return self._analysis.program.name

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        """Every symbol: the inputs, then what is defined, then the sizes read from arrays."""
        return self._analysis.symbols

    @property
    def inputs(self) -> tuple[Symbol, ...]:
        """The generated function's arguments, in order."""
        return self._analysis.inputs

    @property
    def outputs(self) -> tuple[Symbol, ...]:
        """What the generated function returns, in order."""
        return self._analysis.outputs

    @property
    def assumptions(self) -> tuple[Diagnostic, ...]:
        """Guesses that could change the numbers, each with the way to settle it."""
        with contained(self._latex):
            return self._analysis.assumptions

    @property
    def readings(self) -> dict[str, str]:
        """Answers that, given to `translate` with the same other options, yield this reading."""
        return self._analysis.doubts.readings

    def alternatives(self) -> tuple[Formula, ...]:
        """The next best whole readings, best first, each with different code."""
        return tuple(formula for _, formula in self._alternatives)

    @cached_property
    def _alternatives(self) -> list[tuple[dict[str, str], Formula]]:
        """Each with the answers that pick it."""
        if not self.outputs:
            return []
        found, seen = [], {self.code()}
        for answers, analysis in self._analysis.doubts.alternatives():
            formula = Formula(self._latex, analysis, self._macros)
            with suppress(TranslationError):  # a reading that no back end can spell is no alternative
                if (code := formula.code()) not in seen:
                    seen.add(code)
                    found.append((answers, formula))
        return found

    def symbol(self, key: str) -> Symbol:
        """The symbol with this LaTeX spelling or Python name. Raises KeyError if there is none."""
        return self._analysis.symbol(key)

    def explain(self) -> str:
        """The table of symbols, the readings taken, and the next best ones with the flag that picks each."""
        lines = [self._analysis.explain()]
        if shown := self._alternatives[:_ALTERNATIVES_SHOWN]:
            lines.append("\nother readings:")
        for answers, other in shown:
            flags = (
                f"--reading {shlex.quote(f'{question}={answer}')}" for question, answer in answers.items()
            )
            inputs = ", ".join(f"{symbol.name}: {shape_text(symbol)}" for symbol in other.inputs)
            lines += [f"  {' '.join(flags)}", f"      {other.name}({inputs})"]
        return "\n".join(lines)

    def code(
        self, backend: str = "numpy", *, module: bool = False, checks: bool = True, optimize: bool = True
    ) -> str:
        """The source of a Python module that stands alone."""
        if module and backend != "torch":
            raise ValueError('module=True needs the "torch" back end')
        _check_backend(backend)
        with stack_room(), contained(self._latex):
            try:
                program = self._program(backend, optimize)
                return generate(program, backend, module=module, checks=checks, optimize=optimize)
            except TranslationError as failure:
                raise located(failure, self._latex) from None

    def compile(
        self, backend: str = "numpy", *, checks: bool = True, optimize: bool = True
    ) -> Callable[..., Any]:
        """The generated function, ready to call."""
        from translator.runtime import load_function

        return load_function(self.code(backend, checks=checks, optimize=optimize), self.name, backend)

    def module(self, **values: Any) -> Any:
        """A `torch.nn.Module`. Keywords are sizes, constants, functions, `device` and `dtype`."""
        from translator.runtime import load_layer

        return load_layer(self.code("torch", module=True), values)

    def optimizer(self, params: Iterable[Any], /, **constants: Any) -> Any:
        """A `torch.optim.Optimizer` of this update rule. Keywords are its constants and functions."""
        from translator.runtime import load_optimizer

        source, assumptions = self._optimizer_source()
        for assumption in assumptions:
            warnings.warn(assumption.message + f" ({assumption.help})" * bool(assumption.help), stacklevel=2)
        return load_optimizer(source)(params, **constants)

    def _optimizer_source(self, optimize: bool = True) -> tuple[str, tuple[Diagnostic, ...]]:
        """The class, and what it assumes beyond the formula's own assumptions."""
        from translator.optimizers import class_source, rule_of

        self._program("torch", optimize=False)
        with stack_room():
            try:
                rule = rule_of(worked_out(self._analysis.as_loop(), "torch"))
                if self._analysis.is_strict and rule.assumptions:
                    raise TranslationError(rule.assumptions[0])
                return class_source(rule, optimize=optimize), rule.assumptions
            except TranslationError as failure:
                raise located(failure, self._latex) from None

    def check(
        self,
        function: Callable[..., Any],
        *,
        backend: str | None = None,
        names: Mapping[str, str] | None = None,
        values: Mapping[str, Any] | None = None,
    ) -> CheckResult:
        """Hold a function or a `torch.nn.Module` to the formula. docs/check.md describes how."""
        from translator.checking import check

        def alternatives() -> list[tuple[dict[str, str], Analysis]]:
            return [(answers, other._analysis) for answers, other in self._alternatives]

        self.code(backend or "numpy")  # what cannot be compiled is refused here, with its place in the text
        with stack_room():
            return check(self._analysis, alternatives, function, backend, names or {}, values or {})

    def to_sympy(self) -> Any:
        """The result as a SymPy expression, or a tuple of them if there are several."""
        from translator.symbolic import to_sympy

        with stack_room():
            try:
                return to_sympy(self._program("numpy", optimize=False))
            except TranslationError as failure:
                raise located(failure, self._latex) from None

    def _program(self, backend: str, optimize: bool) -> Program:
        _check_backend(backend)
        program = self._analysis.program
        if not program.outputs:
            message = "there is nothing to compute: the text only declares shapes"
            raise error("nothing-to-compute", message, help="add a definition, such as y = W x")
        program = worked_out(program, backend)
        return rewrite(program, backend) if optimize else program

    def __repr__(self) -> str:
        inputs, outputs = (", ".join(s.name for s in group) for group in (self.inputs, self.outputs))
        return f"<Formula {self.name}({inputs}) -> {outputs or 'nothing'}>"

    def _repr_html_(self) -> str:
        from translator.display import formula_html

        code = self.code() if self.outputs else ""
        return formula_html(self._latex, self._macros, self._analysis, code)


def _check_backend(backend: str) -> None:
    if backend not in BACKENDS:
        raise ValueError(f"unknown back end {backend!r}: choose from {', '.join(BACKENDS)}")


def translate(
    latex: str,
    *,
    shapes: Mapping[str, Sequence[int | str] | str] | None = None,
    roles: Mapping[str, str] | None = None,
    readings: Mapping[str, str] | None = None,
    outputs: Sequence[str] | None = None,
    macros: str | None = None,
    name: str | None = None,
    strict: bool = False,
    examples: Mapping[str, object] | None = None,
    batch_axes: int | None = None,
    scan: str | None = None,
    logs: Sequence[str] | None = None,
) -> Formula:
    """Translate a LaTeX formula, or raise TranslationError. docs/api.md describes the options."""
    options = Options(
        shapes or {},
        roles or {},
        readings or {},
        outputs or (),
        name,
        strict,
        examples or {},
        batch_axes,
        scan,
        logs or (),
    )
    return translate_in_context(latex, options, read_macros(macros) if macros else None, ())


def translate_in_context(latex: str, options: Options, macros: Macros | None, context: Context) -> Formula:
    if not isinstance(latex, str):
        raise TypeError(f"the formula must be a str, not {type(latex).__name__}")
    with stack_room(), contained(latex):
        try:
            return Formula(latex, analyse(latex, options, macros, context), macros)
        except TranslationError as failure:
            raise located(failure, latex) from None
