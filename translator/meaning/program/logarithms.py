r"""Inputs that are passed as their logarithms. Each stands for the exponential of what is passed.

y = p / q(x), with logs p and q   ->   p = exp(log_p);  y = p / exp(log_q(x))
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from translator.diagnostics import TranslationError, error
from translator.ir.nodes import Apply, Call, Dimension, Input, Node, Program, Read, Statement
from translator.ir.rebuild import bottom_up, fresh
from translator.ir.steps import all_nodes, changed
from translator.meaning.program.assembly import Assembly
from translator.meaning.vocabulary.givens import Givens
from translator.meaning.vocabulary.names import Namer


def pass_logarithms(assembly: Assembly, givens: Givens, keys: Sequence[str]) -> None:
    """`keys` are the entries of the option `logs`."""
    inputs = {given.name: given for given in assembly.program.inputs}
    passed = {
        name: symbol
        for name, symbol in assembly.symbols.items()
        if name.original in givens.logs and symbol in assembly.inputs
    }
    for key in keys:
        if all(givens.logs[name.original] != key for name in passed):
            raise _refusal(key, "it is not one of the inputs")
    renamed, namer = {}, Namer()
    namer.taken.update(symbol.name for symbol in assembly.symbols.values())
    for name, symbol in passed.items():
        if inputs[symbol.name].dtype != "real" or symbol.role in ("size", "index", "random"):
            raise _refusal(givens.logs[name.original], "it is not a real number that is computed with")
        renamed[symbol.name] = python = namer.claim(f"log_{symbol.name.rstrip('_')}")
        assembly.symbols[name] = replace(symbol, name=python, latex=rf"\log {symbol.latex}")
    new = {symbol: assembly.symbols[name] for name, symbol in passed.items()}
    assembly.inputs = tuple(new.get(symbol, symbol) for symbol in assembly.inputs)
    assembly.program = _exponentiated(assembly.program, renamed)


def _refusal(key: str, reason: str) -> TranslationError:
    return error("bad-option", f"{key} cannot be passed as a logarithm: {reason}", help="take it out of logs")


def _exponentiated(program: Program, renamed: dict[str, str]) -> Program:
    def change(node: Node) -> Node:
        if isinstance(node, Call) and node.function in renamed:
            return Apply("exp", (replace(node, function=renamed[node.function]),))
        if isinstance(node, Dimension) and node.input in renamed:
            return replace(node, input=renamed[node.input])
        return node

    def passed(given: Input) -> Input:
        if given.name not in renamed:
            return given
        return replace(given, name=renamed[given.name], default=None, logarithm=True)

    reads = {node.name: node for node in all_nodes(program.statements) if isinstance(node, Read)}
    values = []
    for given in program.inputs:
        if given.name in renamed and given.name in reads:
            if given.role == "function":
                raise _refusal(given.name, "it is handed to another function")
            axes = tuple(map(fresh, reads[given.name].axes))
            values.append(Statement(given.name, axes, Apply("exp", (Read(renamed[given.name], axes),))))
    return replace(
        program,
        inputs=tuple(map(passed, program.inputs)),
        sizes=tuple(replace(size, value=bottom_up(size.value, change)) for size in program.sizes),
        statements=(*values, *changed(program.statements, lambda node, _: bottom_up(node, change))),
    )
