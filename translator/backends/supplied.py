"""Lowering calls of the functions that the caller supplies, and of those in the same module.

Arrays go whole, with the axes that the call is repeated over in front. But where an operand is only part of
an axis, its length varies, and there is one call for each position:

    p(x_t | x_{<t})   ->   np.stack([p(x[..., t, :], x[..., :t, :]) for t in range(T)], axis=-1)
"""

from __future__ import annotations

from collections.abc import Mapping

from translator.backends.arranging import aligned, compact, spread, subscript
from translator.backends.code import ATOM, Code, tuple_text
from translator.backends.kernels import Axes, outer_axes, whole
from translator.backends.scope import Scope, name_for
from translator.backends.slices import slices_of
from translator.backends.values import ARRAY, EITHER, Layout, Value, joined
from translator.ir.calls import Selection, grouped, selection_in
from translator.ir.nodes import Axis, Call, Link, Node, Operand, Read
from translator.ir.order import natural_order
from translator.ir.usage import Use

Counters = Mapping[Axis, str]  # the variable of the loop over each axis


def lower_call(scope: Scope, node: Call, hint: Layout) -> Value:
    if node.link:
        return _linked(scope, node, node.link, hint)
    repeated = outer_axes(node, hint)
    looped = _looped_axes(node)
    counters = {axis: scope.names.fresh(_counter_stem(axis)) for axis in repeated if axis in looped}
    outer = tuple([axis for axis in repeated if axis not in looped])
    values = [passed_operand(scope, node, operand, outer, counters) for operand in node.operands]
    if all(value.form != ARRAY or value.is_opaque for value in values):
        values = [scope.argument(value) if value.scalars else value for value in values]
    layout = (*outer, *node.result)
    known = scope.checks and all(axis.size is not None for axis in layout)
    asked = [scope.size(axis).text for axis in layout if known]
    use = scope.usage.nodes.get(node, Use.COMPUTED)
    if use != Use.PASSED or counters:
        asked.append(f"like={tuple_text(scope.precision.models() if use != Use.EXACT else [])}")
    arguments = grouped(node, [value.text for value in values], tuple_text)
    alias = alias_of(scope, node.function, () if node.part else tuple(asked))
    code = Code(f"{alias}({', '.join(arguments)})")
    if node.part:
        returned = code.text if counters else _results(scope, code.text)
        settings = [returned, f'"{node.function}"', *map(str, node.part), *asked]
        settings += [] if node.result else ["entry=True"]
        code = Code(f"{scope.module.respell('_part')}({', '.join(settings)})")
    for axis, counter in reversed(counters.items()):
        layout = (axis, *layout)
        results = Code(f"[{code.text} for {counter} in range({scope.size(axis).text})]")
        code = scope.call("stack", results, axis=scope.along(-len(layout)))
    for counter in counters.values():
        scope.names.release(counter)
    return joined(code, values, layout)


def _linked(scope: Scope, node: Call, link: Link, hint: Layout) -> Value:
    """A function of the same module, whose result needs no check."""
    outer = outer_axes(node, hint)
    values = [passed_operand(scope, node, operand, outer, {}) for operand in node.operands]
    computed = [place for place, use in enumerate(link.uses) if use == Use.COMPUTED]
    for place in computed:
        values[place] = scope.real(values[place])
    if all(values[place].form != ARRAY for place in computed):
        # Of Python numbers alone, the function could not know the dtype that is wanted.
        for place in [place for place in computed if values[place].batch][:1]:
            values[place] = scope.argument(values[place])
    code = f"{node.function}({', '.join(value.text for value in values)})"
    if link.field:
        code = f"{_results(scope, code)}.{link.field}"
    needed = [value for value, use in zip(values, link.uses, strict=True) if use is not None]
    result = joined(Code(code), needed, (*outer, *node.result))
    if result.layout or not computed or any(values[place].form == ARRAY for place in computed):
        return result
    return result._replace(form=EITHER, scalars=frozenset().union(*(values[n].scalars for n in computed)))


def _results(scope: Scope, code: str) -> str:
    """The name of a call's several results. It is made once, for all of them."""
    known = (line.name for line in scope.lines if line.code == code)
    return next(known, None) or scope.named(Value(code), "results").text


def _looped_axes(node: Call) -> set[Axis]:
    parts = [selection for operand in node.operands if (selection := selection_in(operand))]
    return {axis for part in parts for axis in part.mask.free if axis is not part.axis}


def _counter_stem(axis: Axis) -> str:
    """Linters object to l, I and O."""
    return axis.name if axis.name.isidentifier() and axis.name not in "lIO" else "i"


def passed_operand(scope: Scope, call: Call, operand: Operand, outer: Axes, counters: Counters) -> Value:
    frame = (*[None if axis in operand.core else axis for axis in outer], *operand.core)
    own = {axis: counter for axis, counter in counters.items() if axis not in operand.core}
    node = operand.value
    if selection := selection_in(operand):
        value = _stepped(scope, selection.source, operand.core, own)
        return aligned(scope, _selected(scope, call, value, selection, own), frame)
    if any(axis in own for axis in node.free):
        return aligned(scope, _at(_stepped(scope, node, operand.core, own), own), frame)
    given = scope.inputs.get(node.name) if isinstance(node, Read) else None
    if given and given.role == "function":
        return Value(alias_of(scope, given.name, ()), is_opaque=True)
    if isinstance(node, Read) and given and scope.usage.is_opaque(given):
        return _opaque(scope, node, frame, operand.core)
    value = whole(scope, operand, outer, real=False)
    return scope.named(value, name_for(node, value)) if counters else value


def _opaque(scope: Scope, read: Read, frame: Layout, core: Axes) -> Value:
    """An array gains the axes that the call is repeated over. Any other object goes as it is."""
    value = scope.lower(read)._replace(form=ARRAY, scalars=frozenset())
    arranged = aligned(scope, value._replace(loose=False), frame)
    if arranged.text == value.text:
        return value._replace(is_opaque=True)
    if read.axes and read.axes[1:] == core and read.name not in scope.measured:
        return _lined_up(scope, read, arranged, frame[: len(frame) - len(core)])
    code = scope.spell(
        '{0} if getattr({1}, "ndim", 0) >= {rank} else {1}', arranged, value, rank=len(read.axes) or 1
    )
    return scope.named(arranged.spelt(code), f"each_{read.name}")._replace(is_opaque=True)


def _lined_up(scope: Scope, stack: Read, arranged: Value, outer: Layout) -> Value:
    """The members of a stack may have other axes than were guessed, so its own axis is found at the call."""
    own, *core = stack.axes
    length = "-1" if own.size is None else scope.size(own).text
    lengths = tuple_text([length if axis is own else "1" for axis in outer])
    helper = scope.module.respell("_lined_up")
    code = Code(f'{helper}({scope.lower(stack).text}, "{stack.name}", {lengths}, member_axes={len(core)})')
    value = arranged.spelt(code, (*(axis if axis is own else None for axis in outer), *core))
    return scope.named(value, f"each_{stack.name}")._replace(is_opaque=True)


def _stepped(scope: Scope, node: Node, core: Axes, counters: Counters) -> Value:
    """The whole array that each call takes a part of, computed once."""
    value = compact(scope, scope.lower(node, natural_order(node)))
    if (
        isinstance(node, Read)
        and node.name in scope.inputs
        and scope.inputs[node.name].loose
        and scope.checks
    ):
        for axis in [axis for axis in value.axes if axis in counters]:
            place, length = Code(str(value.position(axis))), scope.size(axis)
            value = value.spelt(
                scope.spell('_indexable({0}, "{name}", {1}, {2})', value, place, length, name=node.name)
            )
    missing = tuple([axis for axis in core if axis not in value.layout])
    value = spread(scope, value, (*value.axes, *missing), missing)
    return scope.named(value, node.name if isinstance(node, Read) else name_for(node, value))


def _at(value: Value, counters: Counters, items: Mapping[Axis, str] | None = None) -> Value:
    """The value at the loops' positions, and with these slices."""
    chosen = {**counters, **(items or {})}
    layout = tuple([axis for axis in value.axes if axis not in counters])
    return subscript(value, [chosen.get(axis, ":") for axis in value.axes], layout)


def _selected(scope: Scope, call: Call, value: Value, selection: Selection, counters: Counters) -> Value:
    mask, _, axis = selection
    if slices := slices_of(scope, mask, axis, counters):
        first, *others = parts = [_at(value, counters, {axis: item}) for item in slices]
        if not others:
            return first
        listed = Code(f"[{', '.join(part.text for part in parts)}]")
        return first.spelt(scope.call("concatenate", listed, axis=scope.along(first.position(axis))))
    kept = compact(scope, scope.lower(mask, natural_order(mask)))
    if kept.kind != "boolean":
        kept = kept.spelt(scope.spell("{0} != 0", kept), kind="boolean")
    if kept.batch:
        code = scope.spell(
            '_unbatched({0}, {rank}, "{name}")', kept, rank=len(kept.layout), name=call.function
        )
        kept = kept._replace(text=code.text, precedence=ATOM, batch=frozenset())
    # In two steps, since NumPy would move a mask's axis to the front if a number stood apart from it.
    return _at(_at(value, counters), {}, {axis: _at(scope.named(kept, "mask"), counters).text})


def alias_of(scope: Scope, function: str, asked: tuple[str, ...]) -> str:
    """The name to call a supplied function by, where this is asked of its result."""
    aliases = scope.aliases.setdefault(function, {})
    if function in scope.usage.names:  # It is passed on too, as the caller's own object.
        aliases.setdefault((), scope.spelling.get(function, function))
    if asked not in aliases:
        own = function if asked else scope.spelling.get(function, function)
        aliases[asked] = scope.names.fresh(function) if aliases else own
    return aliases[asked]


def wrappers(scope: Scope) -> list[str]:
    """The lines that define those names."""
    lines = []
    for function, aliases in scope.aliases.items():
        own = given = scope.spelling.get(function, function)
        if rank := function in scope.inputs and scope.inputs[function].family:
            given = f"{scope.module.respell('_as_one')}({own}, axis={-rank})"
        # The alias that reuses the function's own name must be made last.
        for asked, alias in reversed(aliases.items()):
            is_guarded = function in scope.real_only and any(item.startswith("like=") for item in asked)
            inner = f"{scope.module.respell('_returning_reals')}({given})" if is_guarded else given
            wrapped = f'{scope.module.respell("_returning")}({inner}, "{function}", {", ".join(asked)})'
            if asked or alias != own:
                lines.append(f"{alias} = {wrapped if asked else given}")
    return lines
