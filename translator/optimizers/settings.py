"""What a rule reads beside its states: sizes come from the parameter, and the rest from the constructor."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from translator.backends.sizes import measured_in, needed, sizes_in
from translator.ir.nodes import Dimension, Input, Program, Size, SizeBinding
from translator.optimizers.rule import Rule, has_draws, mentioned, not_an_optimizer, unsupported


def with_settings(rule: Rule, program: Program, sequences: Collection[str]) -> Rule:
    """`sequences` are the inputs of which a step reads one element."""
    block, measured = (*rule.opening, *rule.body), _measured(rule)
    used = mentioned(block) | {state.update for state in rule.carried}
    computed = tuple(b for b in program.sizes if b.name not in measured and not measured_in(b.value))
    derived = needed(computed, used)
    used |= {size for binding in derived for size in sizes_in(binding.value)}
    used -= {*rule.names, *measured, *(binding.name for binding in derived)}
    settings = [_setting(given, rule, sequences) for given in program.inputs if given.name in used]
    # A length that the text reads from a sequence has nothing to be read from here.
    settings += [Input(b.name, "size", dtype="integer") for b in program.sizes if b.name in used]
    settings += [given for given in program.inputs if given.role == "random" and has_draws(block)]
    return replace(rule, settings=tuple(settings), sizes=(*measured.values(), *derived))


def _measured(rule: Rule) -> dict[str, SizeBinding]:
    names = [axis.size.name for axis in rule.parameter.axes if isinstance(axis.size, Size)]
    if len(set(names)) < len(rule.parameter.axes):
        help = r"give each axis a letter of its own, as in W \in \mathbb{R}^{m \times n}"
        raise unsupported("for parameters of one shape only", rule.span, help)
    return {name: SizeBinding(name, Dimension(rule.parameter.name, n)) for n, name in enumerate(names)}


def _setting(given: Input, rule: Rule, sequences: Collection[str]) -> Input:
    if given.role == "function":
        return given
    if len(given.shape) > (given.name in sequences) and given.name in mentioned(rule.body):
        help = "beside its parameter and the gradient, an optimizer takes only numbers and functions"
        raise not_an_optimizer(f"it needs the array {given.name}", rule.span, help)
    role = given.role if given.role == "size" else "constant"
    return Input(given.name, role, dtype=given.dtype, default=given.default)
