"""The functions of one tensor that start and update a rule's states, written by the PyTorch back end."""

from __future__ import annotations

from collections.abc import Iterable

from translator.backends.code import tuple_text
from translator.backends.libraries import LIBRARIES
from translator.backends.lowering import lower
from translator.backends.names import Globals
from translator.backends.scope import Options
from translator.backends.sizes import SizePrinter
from translator.ir.blocks import Block
from translator.ir.nodes import Apply, Const, Dimension, Node, Statement
from translator.ir.steps import names_read
from translator.optimize import optimize
from translator.optimize.blocks import plain
from translator.optimizers.rule import Rule, State, name_of


def table(entries: Iterable[tuple[str, str]]) -> str:
    return "{" + ", ".join(f'"{key}": {value}' for key, value in entries) + "}"


class Functions:
    """Each method gives the lines of a body. `rewrite` allows spellings that are further from the formula."""

    def __init__(self, rule: Rule, module: Globals, rewrite: bool) -> None:
        self._rule, self._module, self._rewrite = rule, module, rewrite
        block = (*rule.opening, *rule.body)
        self._values = {step.name: step.value for step in block if isinstance(step, Statement)}

    def start(self) -> list[str]:
        """They return the states by their keys."""
        states = self._rule.states
        plain = {state: self._plain_start(state) for state in states}
        lines, results = self._lowered(self._rule.opening, [s.start for s in states if not plain[s]])
        entries = ((s.key, plain[s] or self._kept(s, s.start, results[s.start])) for s in states)
        return [*lines, f"return {table(entries)}"]

    def update(self) -> list[str]:
        """They return the parameter, and then the states that change, if the rule has any states."""
        rule = self._rule
        moving = [state for state in rule.states if state.update != state.name]
        lines, results = self._lowered(rule.body, [state.update for state in (rule.parameter, *moving)])
        entries = ((state.key, self._kept(state, state.update, results[state.update])) for state in moving)
        returned = [results[rule.parameter.update], *[table(entries)] * bool(rule.states)]
        return [*lines, f"return {', '.join(returned)}"]

    def _lowered(self, block: Block, names: list[str]) -> tuple[list[str], dict[str, str]]:
        if not names:
            return [], {}
        program = self._rule.program(block, names)
        program = plain(optimize(program, "torch") if self._rewrite else program)
        body = lower(program, Options(LIBRARIES["torch"], False, self._rewrite), self._module, {})
        rows = (row for line in body.lines for row in line.rows())
        lines = [f"{code}  # {comment}" if comment else code for code, comment in rows]
        return [*body.prologue, *lines], dict(zip(names, (r.text for r in body.results), strict=True))

    def _plain_start(self, state: State) -> str:
        """Empty unless it is the parameter, or one number throughout."""
        rule, value = self._rule, self._values[state.start]
        model, constants = rule.parameter.name, {constant.name for constant in rule.constants}
        if name_of(value) == model and rule.is_like_parameter(state) and value.free == state.axes:
            return f"{model}.clone()"
        if not isinstance(value, Const) and name_of(value) not in constants:
            return ""
        number, is_zero = SizePrinter().code(value).text, isinstance(value, Const) and not value.value
        if state.name not in rule.tensors:
            return number
        if rule.is_like_parameter(state):
            return f"torch.zeros_like({model})" if is_zero else f"torch.full_like({model}, {number})"
        lengths = {
            b.name: f"{model}.shape[{b.value.axis}]" for b in rule.sizes if isinstance(b.value, Dimension)
        }
        if not all(getattr(axis.size, "name", "") in lengths for axis in state.axes):
            return ""
        shape = tuple_text([SizePrinter(spelling=lengths).code(a.size).text for a in state.axes if a.size])
        return f"{model}.new_zeros({shape})" if is_zero else f"{model}.new_full({shape}, {number})"

    def _kept(self, state: State, name: str, code: str) -> str:
        """A state is a plain number, or a tensor of full size that shares its memory with nothing."""
        parameter = self._rule.parameter
        if state.name not in self._rule.tensors:
            return f"float({code})"
        if _is_new(self._values.get(name), state):
            return code
        if state.axes:
            return f"{code}.clone()" if code.isidentifier() else f"({code}).clone()"
        model = f"{parameter.name}.new_empty(())" if parameter.axes else f"torch.empty_like({parameter.name})"
        return f"{model}.copy_({code})"


def _is_new(value: Node | None, state: State) -> bool:
    """A sum that has the old value in it is surely a new tensor, and as large."""
    is_sum = isinstance(value, Apply) and value.function == "add"
    return bool(value and is_sum and state.name in names_read(value) and len(value.free) == len(state.axes))
