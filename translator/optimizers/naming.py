"""Names for the states. A key is saved in every checkpoint, so it must never change between releases.

m_tm1   ->   m           x_km1, beside x_k   ->   x_previous
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile

from translator.backends.names import Names
from translator.ir.blocks import Block, Carry
from translator.ir.nodes import Dimension, Node, Read
from translator.ir.steps import changed, substituted
from translator.optimizers.rule import STEP_KEY, Rule, State

_STEP_SUFFIX = re.compile(r"(_[tkni]([mp]\d+)?)+$")


def symbol_of(carry: Carry) -> str:
    """The symbol without its step. Both of a carry's names begin with the symbol's."""
    pairs = zip(carry.name.split("_"), carry.final.split("_"), strict=False)
    symbol = "_".join(part for part, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    return _STEP_SUFFIX.sub("", symbol) or carry.name


def renamed(block: Block, names: Mapping[str, str]) -> Block:
    def read(node: Node) -> Node | None:
        return Read(names[node.name], node.axes) if isinstance(node, Read) and node.name in names else None

    return changed(block, lambda root, _: substituted(root, read))


def with_plain_names(rule: Rule) -> Rule:
    """Each state has a key of its own, which is also its name where nothing else has that."""
    keys = Names([STEP_KEY])
    namesakes = {state.name: state.key for state in rule.carried}

    def key_of(state: State) -> str:
        lags = state.update != state.name and namesakes.get(state.update) == state.key
        return keys.fresh(f"{state.key}_previous" if lags else state.key)

    keyed = [replace(state, key=key_of(state)) for state in rule.carried]
    names = {state.name: state.key for state in keyed if state.key not in rule.names}
    parameter, *states = (
        replace(state, name=names.get(state.name, state.name), update=names.get(state.update, state.update))
        for state in keyed
    )
    opening = renamed(rule.opening, {rule.parameter.name: parameter.name})
    body = renamed(rule.body, names)
    sizes = tuple(
        replace(size, value=replace(size.value, input=parameter.name))
        if isinstance(size.value, Dimension)
        else size
        for size in rule.sizes
    )
    return replace(rule, parameter=parameter, states=tuple(states), opening=opening, body=body, sizes=sizes)
