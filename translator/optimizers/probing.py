"""What a text leaves unsaid is found by running its rule on a tiny parameter.

The step size is the constant that the first step is proportional to. A state without a start is an iterate,
and starts at the parameter, if only then does a step of size zero leave everything where it is.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice
from typing import Any

import numpy as np

from translator.diagnostics import ASSUMPTION, Diagnostic
from translator.ir.interpreter import interpret
from translator.ir.nodes import Apply, Const, Input, Node, Read, Statement
from translator.ir.steps import changed, substituted, written_out
from translator.ir.walk import children
from translator.optimizers.loop import folded
from translator.optimizers.rule import LR, Rule, Start, State, mentioned, name_of, needed_for

# By their letters, the likeliest first. The first three are taken for a step size even without proof.
_STEP_SIZES = (LR, "learning", "eta", "alpha", "gamma", "epsilon", "rho", "lambda", "mu")
_SURE_STEP_SIZES = _STEP_SIZES[:3]
_STEPS = 6
_MOST_ITERATES = 3
_SHAPE = (3, 2, 4, 2, 2, 2, 2, 2)
_COUNT = 5  # for a constant that is a whole number


class _Trial:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        shape = _SHAPE[: len(rule.parameter.axes)]
        draws = np.random.default_rng(0)
        self.parameter, self.gradient = draws.uniform(0.5, 1.5, (2, *shape))
        self.settings: dict[str, Any] = {
            s.name: _stand_in(s, draws.uniform(0.2, 0.45)) for s in rule.settings
        }
        self._opening = rule.program(rule.opening, (state.start for state in rule.states))
        self._body = rule.program(rule.body, (state.update for state in rule.carried))

    def run(self, sign: float, changes: Mapping[str, float] = {}) -> Iterator[dict[str, Any]]:
        """The states at the start and after each step. It ends early if the stand-ins do not suit."""
        rule = self.rule
        given = {**self.settings, **changes, rule.gradient: sign * self.gradient}
        now = {rule.parameter.name: self.parameter}
        with suppress(ValueError, IndexError):
            first = interpret(self._opening, given | now)
            now |= {state.name: first[state.start] for state in rule.states}
            yield now
            for step in range(1, _STEPS + 1):
                found = interpret(self._body, {**given, **now, rule.counter: step})
                now = {state.name: found[state.update] for state in rule.carried}
                yield now

    def effect(self, changes: Mapping[str, float] = {}) -> Any:
        """The first difference that the gradient makes to the parameter. None if it makes none."""
        name = self.rule.parameter.name
        for up, down in zip(self.run(1, changes), self.run(-1, changes), strict=False):
            if np.all(np.isfinite([up[name], down[name]])) and np.any(up[name] != down[name]):
                return up[name] - down[name]
        return None

    def count_at_rest(self) -> int:
        runs = [list(islice(self.run(sign, {self.rule.step_size: 0}), 3)) for sign in (0, 1)]
        return sum(np.allclose(run[0][name], run[-1][name]) for run in runs if run for name in run[0])


def _stand_in(setting: Input, number: float) -> Any:
    if setting.role == "function":
        return lambda *arguments: max(reversed(arguments), key=np.size)
    if setting.role == "random":
        return 0
    return number if setting.dtype == "real" else _COUNT


def with_first_step(rule: Rule) -> Rule:
    r"""`\theta_{t+1} = \theta_t - g_t / \sqrt{t}` defines element 1 at t = 0, but cannot start there."""

    def later(node: Node) -> Node | None:
        return (
            Apply("add", (node, Const(1))) if isinstance(node, Read) and node.name == rule.counter else None
        )

    statements = [step for step in rule.body if isinstance(step, Statement)]
    numbers = [number for step in statements for number in _numbers_in(step.value, rule)]
    names = rule.new_names()
    tests = tuple(Statement(names.first_free("number"), (), number) for number in numbers)
    program, trial = rule.program((*rule.body, *tests), (test.name for test in tests)), _Trial(rule)
    given = next(trial.run(1), None)
    if not given:
        return rule
    first, second = (
        np.isfinite([*interpret(program, {**trial.settings, **given, rule.counter: step}).values()])
        for step in (1, 2)
    )
    if not np.any(second & ~first):
        return rule
    message = "the first step would divide by zero: its counter is taken to start one later"
    assumption = Diagnostic(ASSUMPTION, message, "give the range, as in t = 1, \\dots, T", *rule.span)
    body = changed(rule.body, lambda root, _: folded(substituted(root, later)))
    rule = replace(rule, body=body, assumptions=(*rule.assumptions, assumption))
    return rule.remarking(f"{message[0].upper()}{message[1:]}.")


def _numbers_in(node: Node, rule: Rule) -> Iterator[Node]:
    """The parts that are plain numbers, with one over each that divides."""
    if rule.is_number(node):
        yield from [node] * (not node.free)
        return
    if isinstance(node, Apply) and node.function == "div" and rule.is_number(node.arguments[1]):
        yield from _numbers_in(Apply("div", (Const(1.0), node.arguments[1])), rule)
    for child in children(node):
        yield from _numbers_in(child, rule)


def with_step_size(rule: Rule) -> Rule:
    """Schedulers need one, so a rule that has none gains a factor, as Adadelta does in torch.optim."""
    trial, read = _Trial(rule), mentioned(rule.body)
    names = sorted((c.name for c in rule.constants if c.dtype == "real" and c.name in read), key=_likelihood)
    usual = trial.effect()

    def is_proportional(name: str) -> bool:
        halved = None if usual is None else trial.effect({name: trial.settings[name] / 2})
        return halved is not None and np.allclose(2 * halved, usual, rtol=1e-6, atol=0)

    found = LR if LR in trial.settings else next(filter(is_proportional, names), None)
    if found := found or next((name for name in names if _letter(name) in _SURE_STEP_SIZES), None):
        return replace(rule, step_size=found).remarking(f'{found} is "{LR}" in param_groups.')
    return _with_factor(rule)


def _letter(name: str) -> str:
    return name.partition("_")[0]


def _likelihood(name: str) -> int:
    return (*_STEP_SIZES, _letter(name)).index(_letter(name))


def _with_factor(rule: Rule) -> Rule:
    parameter, names = rule.parameter, rule.new_names()
    factor, old = names.first_free(LR), Read(parameter.name, parameter.axes)
    value = Apply("add", (old, Apply("mul", (Read(factor), _change(rule)))))
    scaled = Statement(names.first_free(f"{parameter.key}_new"), parameter.axes, value)
    rule = replace(
        rule,
        parameter=replace(parameter, update=scaled.name),
        body=needed_for((*rule.body, scaled), [scaled.name, *(state.update for state in rule.states)]),
        settings=(*rule.settings, Input(factor, "constant", default=1.0)),
        step_size=factor,
    )
    return rule.remarking(f"The text has no step size, so {factor} scales the change that each step makes.")


def _change(rule: Rule) -> Node:
    """What a step adds to the parameter. Where the text writes that out, nothing need be subtracted."""
    name, axes = rule.parameter.name, rule.parameter.axes
    new = Read(rule.parameter.update, axes)
    for step in rule.body:
        if isinstance(step, Statement) and step.name == new.name:
            value = written_out(new, step)
            if isinstance(value, Apply) and value.function == "add" and name_of(value.arguments[0]) == name:
                return Apply("add", value.arguments[1:]) if value.arguments[2:] else value.arguments[1]
    return Apply("add", (new, Apply("neg", (Read(name, axes),))))


def with_asked_starts(rule: Rule) -> Rule:
    """A start that cannot be zero is a keyword: a plain number's, or one at which nothing would move."""
    for state in (state for state in rule.states if state.told is Start.UNSAID):
        name = rule.new_names().first_free(f"{state.key}_0", f"{state.key}_start")
        asking = replace(
            _starting(rule, state, Read(name)), settings=(*rule.settings, Input(name, "constant"))
        )
        is_stuck = _Trial(rule).effect() is None and _Trial(asking).effect() is not None
        if state.name not in rule.tensors or is_stuck:
            rule = asking.remarking(f"{name} is the start of {state.key}.")
    return rule


def with_iterates(rule: Rule) -> Rule:
    shaped = [s for s in rule.states if s.name in rule.tensors and rule.is_like_parameter(s)]
    open_ = [state for state in shaped if state.told is not Start.GIVEN]

    def starting(iterates: tuple[State, ...]) -> Rule:
        found = rule
        for state in iterates:
            found = _starting(found, state, Read(rule.parameter.name, state.axes))
        return found

    choices = [chosen for count in range(_MOST_ITERATES + 1) for chosen in combinations(open_, count)]
    iterates = max(choices, key=lambda chosen: _Trial(starting(chosen)).count_at_rest()) if open_ else ()
    rule = starting(iterates)
    zeros = [state.key for state in rule.states if state.told is Start.UNSAID]
    starts = {"the parameter": [state.key for state in iterates], "zero": zeros}
    remarks = (f"Taken to start at {start}: {', '.join(keys)}." for start, keys in starts.items() if keys)
    used = mentioned((*rule.opening, *rule.body)) | {state.update for state in rule.carried}
    settings = tuple(s for s in rule.settings if s.name in used or s.role != "constant")
    return replace(rule, settings=settings).remarking(*remarks)


def _starting(rule: Rule, state: State, value: Node) -> Rule:
    opening = tuple(
        replace(step, value=value) if isinstance(step, Statement) and step.name == state.start else step
        for step in rule.opening
    )
    states = tuple(replace(s, told=Start.GIVEN) if s.name == state.name else s for s in rule.states)
    return replace(rule, opening=opening, states=states)
