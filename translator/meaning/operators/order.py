"""Sorting, quantiles, and the largest entries of a vector."""

from __future__ import annotations

from translator.diagnostics import Span, error
from translator.ir.nodes import Kernel, Node, Operand, Position, Take
from translator.meaning.operators.entry import Operator, Spelling, TermKey, builtin, rows
from translator.meaning.ranks.rows import cost, gives, keeps
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.shapes.values import Axes, Value, call, negate
from translator.meaning.vocabulary.kinds import GRIDS, SCALAR, VECTORS
from translator.meaning.vocabulary.polynomials import Poly
from translator.meaning.vocabulary.terms import Builtin, Divide, Num, Term

_PER_CENT = 100


def _sorted(context: Elaborator, term: Builtin) -> Value:
    (value,) = context.operands(term)
    if term.function == "argsort":
        context.choices.note("argsort gives positions counted from 0, of the smallest value first")

    def at(axes: Axes) -> Node:
        node = value.at(axes)
        if term.function == "sort_descending":
            return negate(Kernel("sort", (Operand(negate(node), axes[-1:]),), axes[-1:]))
        return Kernel(term.function, (Operand(node, axes[-1:]),), axes[-1:])

    return Value(value.shape, at)


def _quantile(context: Elaborator, term: Builtin) -> Value:
    values, level = context.operands(term)
    context.choices.note("a quantile is interpolated linearly between the two nearest values")
    return Value((), lambda _: Kernel("quantile", (context.whole(values), Operand(level.at(())))))


def _spell_percentile(span: Span, args: tuple[Term, ...]) -> Term:
    return Builtin(span, (args[0], Divide(span, (args[1], Num(span, _PER_CENT)))), "quantile")


def _count_kept(context: Elaborator, term: Builtin, length: Poly) -> Poly:
    form = context.written_form(term.args[1])
    if form is None or form.factors:
        raise error("not-supported", "the number of entries to keep must be a size", term.args[1].span)
    count = context.sizes.use(form.rest)
    context.sizes.require(count, length, "there are fewer entries than are to be kept")
    return count


def _kth_largest(context: Elaborator, term: Builtin) -> Value:
    values = context.value(term.args[0])
    count = _count_kept(context, term, values.shape[0])
    return Value(
        (), lambda _: Kernel("kth_largest", (context.whole(values), Operand(context.size_node(count))))
    )


def _largest(context: Elaborator, term: Builtin) -> Value:
    """The largest first."""
    values = context.value(term.args[0])
    count = _count_kept(context, term, values.shape[-1])

    def at(axes: Axes) -> Node:
        along = context.axis(values.shape[-1])
        ordered = Kernel("sort", (Operand(negate(values.at((*axes[:-1], along))), (along,)),), (along,))
        return negate(Take(ordered, along, Position(axes[-1])))

    return Value((*values.shape[:-1], count), at)


def _only_largest(context: Elaborator, term: Builtin) -> Value:
    """The others become the last argument. Entries that tie with the last one kept are kept too."""
    values, fill = context.value(term.args[0]), context.value(term.args[2])
    count = _count_kept(context, term, values.shape[-1])

    def at(axes: Axes) -> Node:
        along = context.axis(values.shape[-1])
        operands = (Operand(values.at((*axes[:-1], along)), (along,)), Operand(context.size_node(count)))
        own = values.at(axes)
        return call("where", call("ge", own, Kernel("kth_largest", operands)), own, fill.at(()))

    return Value(values.shape, at)


_ALONG = rows(keeps(VECTORS), keeps(GRIDS, cost("whole.many_axes")), arrays=1)
_PICKS_ONE = rows(gives(VECTORS, SCALAR), arrays=1)

ENTRIES: dict[TermKey, Operator] = {
    "sort": Operator(_ALONG, _sorted, spellings={"sort sorted": builtin("sort")}),
    "sort_descending": Operator(_ALONG, _sorted),
    "argsort": Operator(_ALONG, _sorted, spellings={"argsort": builtin("argsort")}),
    "quantile": Operator(
        _PICKS_ONE,
        _quantile,
        spellings={"quantile": builtin("quantile", 2), "percentile": Spelling(_spell_percentile, 2)},
    ),
    "kth_largest": Operator(_PICKS_ONE, _kth_largest),
    "largest": Operator(_ALONG, _largest),
    "only_largest": Operator(_ALONG, _only_largest),
}
