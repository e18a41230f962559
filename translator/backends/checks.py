"""The one statement that checks a function's shapes. The helper `_check` does the work.

    _check("x: (..., n); W: (m, 2 * n)", x, W, derived={"2 * n": lambda n: 2 * n})

A size is read from the first unbatched array that has it, or else from the first batched one.
"""

from __future__ import annotations

from translator.backends.code import tuple_text
from translator.backends.names import Globals
from translator.backends.sizes import SizePrinter, measured_in, needed, sizes_in
from translator.ir.nodes import Apply, Const, Dimension, Input, Node, Program, SizeBinding

_PLAIN = SizePrinter()
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}


def check_statement(program: Program, module: Globals, spelling: dict[str, str]) -> str:
    """Nothing if no check could fail. `spelling` names the inputs that are not local variables."""
    measured = {name for binding in program.sizes for name in measured_in(binding.value)}
    arrays = [a for a in program.inputs if a.role not in ("function", "size", "random")]
    arrays = [array for array in arrays if not array.loose or array.name in measured]
    if len(arrays) == 1 and arrays[0].batched and not arrays[0].shape:
        arrays = []
    if not arrays and not program.requirements:
        return ""
    arrays = _sources_first(program, arrays)
    sizes = [size for array in arrays for size in array.shape]
    conditions = [requirement.condition for requirement in program.requirements]
    bindings = needed(program.sizes, set(sizes_in(*sizes, *conditions)))
    listed = {_text(size) for size in sizes}  # The helper reads an axis that has such a name itself.
    computed = [b for b in bindings if not (isinstance(b.value, Dimension) and b.name in listed)]
    used = sizes_in(*sizes, *conditions, *(binding.value for binding in computed))
    given = [a.name for a in program.inputs if a.role == "size" and a.name in used]

    printer = SizePrinter(program.inputs, {n: text for n, text in spelling.items() if n not in given})
    derived = {_label(binding): _rule(printer, binding.value) for binding in computed}
    derived |= {_text(size): _rule(printer, size) for size in sizes if isinstance(size, Apply)}
    required = {
        r.message: _rule(printer, _number_last(r.condition), whole=False) for r in program.requirements
    }
    arguments = [
        _quoted("; ".join(f"{array.name}{'?' * array.may_be_none}: {_shape(array)}" for array in arrays)),
        *(spelling.get(array.name, array.name) for array in arrays),
        *(f"{name}={spelling.get(name, name)}" for name in given),
        *(f"{module.respell(k)}={_table(v)}" for k, v in (("derived", derived), ("required", required)) if v),
    ]
    helper = "_check_given" if any(array.may_be_none for array in arrays) else "_check"
    return f"{module.respell(helper)}({', '.join(arguments)})"


def _sources_first(program: Program, arrays: list[Input]) -> list[Input]:
    """The arrays in the signature's order, unless the helper would then read a size from another array."""
    sources = {b.name: b.value.input for b in program.sizes if isinstance(b.value, Dimension)}
    read: dict[str, str] = {}
    for array in sorted(arrays, key=lambda array: array.batched):
        for size in array.shape:
            read.setdefault(_text(size), array.name)
    if all(read.get(size, source) == source for size, source in sources.items()):
        return arrays
    places = {source: place for place, source in enumerate(dict.fromkeys(sources.values()))}
    return sorted(arrays, key=lambda array: places.get(array.name, len(places)))


def _label(binding: SizeBinding) -> str:
    """Where a size comes from, as a message says it."""
    if sources := measured_in(binding.value):
        return f"{binding.name} is from {' and '.join(sources)}"
    return f"{binding.name} = {_text(binding.value)}"


def _number_last(condition: Node) -> Node:
    if (
        isinstance(condition, Apply)
        and isinstance(condition.arguments[0], Const)
        and condition.function in _MIRRORED
    ):
        return Apply(_MIRRORED[condition.function], condition.arguments[::-1])
    return condition


def _rule(printer: SizePrinter, node: Node, *, whole: bool = True) -> str:
    code = printer.integer(node) if whole else printer.code(node)
    return f"{' '.join(['lambda', ', '.join(sizes_in(node))]).strip()}: {code.text}"


def _table(rules: dict[str, str]) -> str:
    return "{" + ", ".join(f"{_quoted(label)}: {rule}" for label, rule in rules.items()) + "}"


def _shape(array: Input) -> str:
    return tuple_text(["..."] * array.batched + [_text(size) for size in array.shape])


def _text(size: Node) -> str:
    """The helper splits a shape at each comma and space."""
    return _PLAIN.code(size).text.replace(", ", ",")


def _quoted(text: str) -> str:
    plain = "".join(character if character.isprintable() else " " for character in text)
    return '"' + plain.replace("\\", "\\\\").replace('"', '\\"') + '"'
