"""Lowering functions that work element by element."""

from __future__ import annotations

from collections.abc import Sequence

from translator.backends.arranging import aligned
from translator.backends.code import ATOM, PRODUCT, SCALING, SIGN, SUM, Code, at_least, scaled, subtracted
from translator.backends.scope import LONGEST_OPERAND, Scope
from translator.backends.sizes import ROUNDINGS
from translator.backends.tidying import tidied
from translator.backends.values import (
    ARRAY,
    EITHER,
    NUMBER,
    Layout,
    Value,
    frame_for,
    joined,
    masked,
    ordered,
)
from translator.ir.dtypes import FLOATS
from translator.ir.functions import FUNCTIONS, Function
from translator.ir.nodes import Apply, Axis, Const, Dtype, Node

_LOGIC = frozenset({"and", "or", "not"})
_SYMMETRIC = frozenset({"maximum", "minimum"})
# NumPy's power is 30 times slower than multiplying, except for squares.
_PRODUCT_POWERS = {3: "{0} * {0} * {0}", 4: "({0} ** 2) ** 2"}


def lower_apply(scope: Scope, node: Apply, hint: Layout) -> Value:
    frame = frame_for(node, hint)
    row, nodes = FUNCTIONS[node.function], node.arguments
    if row.name == "add":
        return _sum(scope, node, frame)
    if row.name == "imaginary" and isinstance(nodes[0], Const):
        return Value(
            f"{nodes[0].value!r}j", SIGN if nodes[0].value < 0 else ATOM, kind="complex", form=NUMBER
        )
    if nodes[0] not in scope.known and (plainer := tidied(node)):
        return scope.lower_wide(plainer, hint)
    values = [scope.lower_wide(argument, frame) for argument in nodes]
    if row.name == "nonzero" and values[0].kind == "boolean":
        return values[0]
    if row.name == "indicator":
        return scope.real(_condition(scope, values[0]))
    values, kind = _typed(scope, row, values, nodes)
    if row.name == "widen":
        return _widened(scope, values[0])
    values, layout = meet(scope, values, node.free, frame)
    if row.name == "mul":
        return product(scope, values, layout, kind)
    if row.name == "pow" and values[0].text.isdigit() and not _is_small(nodes[1]):
        values[0] = values[0]._replace(text=f"{values[0].text}.0")  # Powers of integers truncate or overflow.
    if row.name == "pow" and isinstance(nodes[1], Const):
        return _constant_power(scope, values, nodes[1].value, layout)
    while row.arity == 2 and len(values) > 2:
        first = _call(scope, row, values[:2], layout, kind)
        values[:2] = [scope.named(first) if len(first.text) > LONGEST_OPERAND else first]
    return _call(scope, row, values, layout, kind)


def _widened(scope: Scope, value: Value) -> Value:
    """NumPy has no wide dtype short of double, and half precision is hardly used there."""
    if value.wide or value.kind == "complex" or scope.library.is_literal or not scope.precision.may_be_half:
        return value
    return value.spelt(scope.call("to_wide", scope.array(value)))._replace(wide=True)


def _is_small(exponent: Node) -> bool:
    return isinstance(exponent, Const) and exponent.value <= 8


def meet(
    scope: Scope, values: list[Value], axes: tuple[Axis, ...], frame: Layout
) -> tuple[list[Value], Layout]:
    """The values aligned with each other, and the layout of their combination."""
    layouts = {value.layout for value in values if value.layout}
    if not layouts:
        return values, ()
    if len(layouts) == 1:
        (layout,) = layouts
    elif any(None in layout and len(layout) == len(frame) for layout in layouts):
        layout = masked(frame, axes) if all(axis in frame for axis in axes) else axes
    else:
        layout = ordered(axes, frame)
    values = [aligned(scope, value, layout) for value in values]
    return values, layout[len(layout) - max(len(value.layout) for value in values) :]


def _condition(scope: Scope, value: Value) -> Value:
    if value.kind == "boolean":
        return value
    return _operation(scope.spell("{0} != 0", value), [value], value.layout, "boolean")


def _typed(
    scope: Scope, row: Function, values: list[Value], nodes: Sequence[Node]
) -> tuple[list[Value], Dtype]:
    """The arguments in the kinds that the function wants, and the kind of its result."""
    if row.name in _LOGIC:
        return [_condition(scope, value) for value in values], "boolean"
    conditions = [_condition(scope, values[0])] if row.name == "where" else []
    values, nodes = values[len(conditions) :], nodes[len(conditions) :]
    kinds = {value.kind for value in values}
    if row.result == "boolean" and (len(kinds) == 1 or sum(value.form == ARRAY for value in values) < 2):
        return values, "boolean"
    may_overflow = row.name == "mul" and sum(value.form == ARRAY for value in values) > 1
    if (row.result == "same" and kinds == {"integer"} and not may_overflow) or (
        conditions and kinds == {"boolean"}
    ):
        return conditions + values, values[0].kind
    values = [scope.wide_real(value, node) for value, node in zip(values, nodes, strict=True)]
    if row.name in ROUNDINGS and values[0].form == NUMBER:
        return values, "integer"
    return conditions + values, "boolean" if row.result == "boolean" else "real"


def _promoted(code: Code, parts: Sequence[Value], layout: Layout, kind: Dtype) -> Value:
    """The result of a function that gives the precision of its widest argument."""
    wide = kind == "real" and any(part.wide for part in parts)
    value = joined(code, parts, layout, kind)
    return value._replace(wide=True) if wide else value


def _operation(code: Code, parts: Sequence[Value], layout: Layout, kind: Dtype) -> Value:
    """The result of Python's own arithmetic, which is a Python number if its operands all are."""
    value = _promoted(code, parts, layout, kind)
    form = max(part.form for part in parts)
    if form == ARRAY:
        return value
    return value._replace(form=form, scalars=frozenset().union(*[part.scalars for part in parts]))


def _call(scope: Scope, row: Function, values: list[Value], layout: Layout, kind: Dtype) -> Value:
    library = scope.library.name
    if row.code(library) == "{0}":
        return values[0]
    if row.name == "neg" and values[0].precedence == SCALING and not values[0].text.startswith("-"):
        return _operation(Code(f"-{values[0].text}", SCALING), values, layout, kind)
    # The functions of `math` take no complex number.
    are_numbers = all(value.form == NUMBER and value.kind != "complex" for value in values)
    if row.python and (row.python == row.code(library) or are_numbers):
        code = scope.spell(row.code("python"), *values)
        if row.name == "div":
            code = code._replace(precedence=scaled(values[0]))
        return _operation(code, values, layout, kind)
    if row.name in _SYMMETRIC and values[0].form < values[1].form:
        values = values[::-1]
    if not scope.library.takes_numbers and row.torch_numbers and _are_numbers(row, values[1:]):
        code = scope.spell(row.code("torch_numbers"), scope.array(values[0]), *values[1:])
    else:
        values = _arguments(scope, row, values)
        code = scope.spell(row.code(library), *values)
    return _promoted(code, values, layout, kind)


def _are_numbers(row: Function, values: list[Value]) -> bool:
    if all(value.form == NUMBER for value in values):
        return True
    # torch.clamp takes numbers or tensors as its bounds, but not one of each.
    alike = len({(value.form, value.scalars) for value in values}) == 1
    return (
        row.torch_numbers.startswith("torch.clamp")
        and alike
        and bool(values[0].scalars)
        and values[0].form == EITHER
    )


def _arguments(scope: Scope, row: Function, values: list[Value]) -> list[Value]:
    """Arguments that the library accepts, and from which it takes the inputs' dtype."""
    takes_numbers = scope.library.takes_numbers
    if row.name == "not":
        return [scope.array(values[0])]
    if row.name == "clip" and takes_numbers:
        return [scope.argument(values[0]), *values[1:]]  # NumPy makes a float64 array of a Python number.
    start = int(row.name == "where")
    if not takes_numbers and not start:
        if len({value.kind for value in values}) == 1 and values[0].kind == "integer":
            return [scope.array(value) for value in values]
        return [scope.array(scope.real(value)) for value in values]
    if start and not takes_numbers:
        values = [scope.array(values[0]), *values[1:]]
    if all(value.form != ARRAY for value in values[start:]) and values[start].kind in FLOATS:
        scalars = frozenset().union(*[value.scalars for value in values[start:]])
        if not (takes_numbers and scalars and scope.precision.sets_dtype(scalars)):
            best = max(range(start, len(values)), key=lambda n: (bool(values[n].batch), values[n].form))
            values = [scope.argument(value) if n == best else value for n, value in enumerate(values)]
    return values


def _constant_power(scope: Scope, values: list[Value], exponent: float, layout: Layout) -> Value:
    base, power = values
    if scope.optimize and scope.library.is_literal and exponent in _PRODUCT_POWERS and base.form != NUMBER:
        base = scope.named(base, "base")
        return _operation(scope.spell(_PRODUCT_POWERS[int(exponent)], base), [base], layout, "real")
    if base.form == EITHER and not float(exponent).is_integer():
        base = scope.array(base)  # Python's own power of a negative number would be complex.
    elif isinstance(exponent, int) and exponent < 0 and base.form != NUMBER:
        power = power._replace(text=f"{exponent}.0")  # Integer arrays have no negative integer powers.
    return _operation(scope.spell("{0} ** {1}", base, power), [base, power], layout, "real")


def product(scope: Scope, values: Sequence[Value], layout: Layout, kind: Dtype = "real") -> Value:
    """The product of aligned values."""
    result = values[0]
    for value in values[1:]:
        if len(result.text) > LONGEST_OPERAND:
            result = scope.named(result, "product")
        # Dropping brackets regroups the product, which must not multiply a large factor twice over.
        covers = result.batch <= value.batch and all(axis in value.layout for axis in result.axes)
        right = at_least(value, SCALING if covers and not value.text.startswith("-") else SIGN)
        width = max(len(result.layout), len(value.layout))
        own = masked(layout[len(layout) - width :], (*result.axes, *value.axes))
        result = _operation(
            Code(f"{at_least(result, PRODUCT)} * {right}", scaled(result)), [result, value], own, kind
        )
    return result


def _sum(scope: Scope, node: Apply, frame: Layout) -> Value:
    taken = [None, *map(subtracted, node.arguments[1:])]
    nodes = [inner or argument for inner, argument in zip(taken, node.arguments, strict=True)]
    values, kind = _typed(scope, FUNCTIONS["add"], [scope.lower_wide(term, frame) for term in nodes], nodes)
    signs = [" - " if inner else " + " for inner in taken]
    if scope.optimize and "linear" in scope.library.spellings and not scope.has_complex:
        _fuse_biases(scope, values, signs)
    values, layout = meet(scope, values, node.free, frame)
    text, start, name = at_least(values[0], SUM), 1, ""
    if len(values) == 1:
        return values[0]
    for count, (sign, value) in enumerate(zip(signs[1:], values[1:], strict=True), 1):
        if len(text) > LONGEST_OPERAND and count > start:
            name = name or scope.names.fresh("total")
            text, start = scope.assign(name, Value(text)).text, count
        text += sign + at_least(value, SUM + 1)
    return _operation(Code(text, SUM), values, layout, kind)


def _fuse_biases(scope: Scope, values: list[Value], signs: list[str]) -> None:
    """Replace each `x @ W.T + b` by the library's one call."""
    for n in range(len(values) - 2, -1, -1):
        for term, bias in ((values[n], values[n + 1]), (values[n + 1], values[n])):
            fits = term.linear and bias.layout == term.layout[-1:] and not bias.batch
            if (
                term.linear
                and fits
                and signs[n] == signs[n + 1] == " + "
                and "(" not in bias.text
                and not bias.wide
            ):
                values[n : n + 2] = [term.spelt(scope.call("linear", *term.linear, bias))]
                del signs[n + 1]
                break
