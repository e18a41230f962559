"""Sums, products, extremes and expectations: what they bind, over which range, and how far they reach."""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.diagnostics import Span, error
from translator.meaning.reading.bounds import read_ranges
from translator.meaning.reading.cursor import Cursor
from translator.meaning.statements.clauses import not_a_computation
from translator.meaning.vocabulary.conventions import INDEX_LETTERS, SURE_INDICES
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import (
    MULTIPLICATIVE,
    bound_by,
    candidates,
    implied_indices,
    is_bare_sum,
    is_expectation,
    listing_range,
    names_in,
    reduction_of,
    uses,
    variables_in,
)
from translator.meaning.vocabulary.surface import (
    bracket,
    extent,
    has,
    show,
    sign,
    split,
    unwrap,
    whole_number,
)
from translator.meaning.vocabulary.terms import Fold, Index, Op, Ref, Term
from translator.syntax.tree import Item, Run, Scripted, Sign

if TYPE_CHECKING:
    from translator.meaning.reading.reader import Reader

EVERY_INPUT = Name("*")  # sampled by an expectation that does not say what it is over
_CHOICES = ("a", "y", "c")  # a maximum over one of these is over a finite stack
_EXTREMES = ("max", "min", "argmax", "argmin")


def read_binder(reader: Reader, cursor: Cursor) -> Term | None:
    item = cursor.item
    assert item is not None
    reduction = reduction_of(item, cursor.following) or "mean" * is_expectation(item, cursor.following)
    if not reduction:
        return None
    start = cursor.position
    cursor.take()
    sub, sup = (item.sub or (), item.sup or ()) if type(item) is Scripted else ((), ())
    if cursor.item is None:
        raise error("malformed", f"nothing follows {show((item,))}", item.span, "complete the expression")
    averages = reduction in ("mean", "var")
    if averages and bracket(cursor.item, ("[", "(", "{")):
        brackets = cursor.take()
        group = bracket(brackets, ("[", "(", "{"))
        assert group is not None
        body = _unconditioned(reader, group.body)
        term = _fold(reader, reduction, sub, sup, body, cursor.since(start))
        return reader.with_scripts(term, brackets)
    names = _bound_names(reader, sub, cursor.run[cursor.position : cursor.term_end(cursor.position)])
    first, cursor.position = cursor.position, _reach(cursor, set(names))
    return _fold(reader, reduction, sub, sup, cursor.run[first : cursor.position], cursor.since(start))


def _unconditioned(reader: Reader, body: Run) -> Run:
    sides = split(body, ("mid",))
    if len(sides) > 1:
        reader.readings.assume(f"the condition {show(sides[-1])}", "met by the samples given", extent(body))
    return sides[0]


def _reach(cursor: Cursor, names: set[Name]) -> int:
    """The body runs over operators for as long as its index is used."""
    end = cursor.term_end(cursor.position)
    inner = (
        item.sub
        for item in cursor.run[cursor.position : end]
        if type(item) is Scripted and reduction_of(item, item)
    )
    names = names and names.union(
        *(bound_by(sub) for sub in inner if sub)
    )  # an inner sum's body is in this one
    if not names:  # a sum over all entries ends at the next one
        end = next((n for n in range(cursor.position + 1, end) if is_bare_sum(cursor.run[n])), end)
        end -= sign(cursor.run[end - 1]) in MULTIPLICATIVE and end - 1 > cursor.position
    while (
        names
        and end < len(cursor.run)
        and uses(cursor.run[end + 1 : (further := cursor.term_end(end + 1))], names)
    ):
        end = further
    factor_end = min(cursor.term_end(cursor.position, MULTIPLICATIVE), end)
    while factor_end < end and (not names or uses(cursor.run[factor_end + 1 : end], names)):
        if not names and sign(cursor.run[factor_end]) == "/":
            break
        factor_end = min(cursor.term_end(factor_end + 1, MULTIPLICATIVE), end)
    return factor_end


def _bound_names(reader: Reader, sub: Run, body: Run) -> list[Name]:
    if not sub or whole_number(sub) is not None:
        implied = implied_indices(body)
        return [name for name in implied if name not in reader.bound] or implied
    sure, possible = candidates(sub)
    if not sure:
        fresh = [name for name in possible if name not in reader.bound and uses(body, {name})]
        pair = len(fresh) == 2 and fresh == sorted(fresh) and all(name.base in "ijkl" for name in fresh)
        sure = (
            fresh
            if pair
            else (fresh or [name for name in possible if name not in reader.bound] or possible)[:1]
        )
    indices = reader.scope.indices
    return list(
        dict.fromkeys(Name(n.sub) if n.sub in SURE_INDICES and Name(n.sub) in indices else n for n in sure)
    )


def _fold(reader: Reader, reduction: str, sub: Run, sup: Run, body: Run, span: Span) -> Term:
    averages = reduction in ("mean", "var")
    names = [] if averages and not sub else _bound_names(reader, sub, body)
    if averages and not any(_is_used(reader, name, body) for name in names):
        return _moment(reader, reduction, names, body, span)
    if not names:
        if reduction in _EXTREMES and sub:
            raise not_a_computation("an optimisation problem", span)
        if sub or reduction not in ("sum", "prod"):
            raise error(
                "not-supported", f"cannot tell what {show(sub)} ranges over", span, r"write it as _{i=1}^{n}"
            )
        return Op(span, "reduce", (reader.expression(body, span),), reduction)
    samples = tuple(name for name in names if name not in reader.scope.indices and not _is_counted(sub))
    if samples and reduction in _EXTREMES and not _is_finite(samples, sub):
        raise not_a_computation("an optimisation problem", span)
    indices = {name: Index(span, name) for name in names if name not in samples}
    if samples:
        reader.lexicon.stacks.update(dict.fromkeys(_sets_in(sub), samples[0]) if len(samples) == 1 else {})
        indices[samples[0]] = Index(span, Name("sample"), sampled=samples)
    for run in reader.scope.equation.ranges:  # `where i \ne y`, after the formula
        stated = has(run, ("=", "in")) and has(sub, ("=", "in", "<="))
        if not stated and not names_in(run).isdisjoint(set(names) - set(reader.bound)):
            sub = (*sub, Sign(span, ","), *run)
            reader.lexicon.conditions_used.append(run)
    depth = len(reader.bound)
    reader.bound += names
    conditions = read_ranges(reader, indices, sub, sup)
    term = reader.expression(body, span)
    del reader.bound[depth:]
    fold = Fold(
        span, "each" if reduction == "concat" else reduction, tuple(indices.values()), tuple(conditions), term
    )
    return Op(span, "join", (fold,), "concat") if reduction == "concat" else fold


def _sets_in(sub: Run) -> list[Name]:
    return [name for side in split(sub, ("in",))[1:] for name in variables_in(side)]


def _is_counted(sub: Run) -> bool:
    return has(sub, ("=", "<=", "<")) and not has(sub, ("sim", "in"))


def _is_used(reader: Reader, name: Name, body: Run) -> bool:
    """In the body, or in a definition that the body may use."""
    mentioned = names_in(body)
    stems = {other.stem for other in mentioned}
    scopes = (scope for scope in reader.lexicon.survey.scopes if scope is not reader.scope)
    others = (scope for scope in scopes if any(stem_of(head.symbol) in stems for head in scope.heads))
    used = name in mentioned and not (name.base[0].isupper() and name in reader.lexicon.evidence.sizes)
    as_model = name.letter in ("pi", "theta", "phi", "p", "q") and name not in reader.scope.values
    return (used or any(name in scope.values | scope.indices for scope in others)) and not as_model


def _is_finite(samples: tuple[Name, ...], sub: Run) -> bool:
    over = split(sub, ("in",))[1:]
    members = plain_name(over[0][0]) if over and len(over[0]) == 1 else None
    discrete = all(name.base in _CHOICES and not name.font for name in samples)
    listed = (
        members is not None and members.font != "bb" and members.base not in ("Theta", "Pi", "F", "H", "X")
    )
    return (discrete and not over) or (listed and len(samples[0].base) == 1 and samples[0].base.islower())


def read_average(reader: Reader, body: Run, span: Span) -> Term:
    r"""`\langle x \rangle`."""
    return _moment(reader, "mean", [], body, span)


def _moment(reader: Reader, reduction: str, names: list[Name], body: Run, span: Span) -> Term:
    """An average that names no variable of its body: over named axes, an array's own axis, or every input."""
    term = reader.expression(body, span)
    if names and all(name in reader.lexicon.evidence.sizes for name in names):
        return Op(span, "moment", (term, *(Ref(span, name) for name in names)), reduction)
    if type(term) is Ref and not names:
        return Op(span, "moment", (term,), reduction)
    reader.readings.assume(
        f"the average of {show(body)}", "over samples of its data inputs, stacked first", span
    )
    return Fold(span, reduction, (Index(span, Name("sample"), sampled=(EVERY_INPUT,)),), (), term)


def read_listing(reader: Reader, item: Item) -> Term:
    r"""`\{x_i\}_{i=1}^n` or `\{x_i \mid 1 \le i \le n\}`."""
    group = bracket(item, ("{", "(", "["))
    assert group is not None
    scripted = type(item) is Scripted
    body = group.body if scripted else split(group.body, ("mid", ":"))[0]
    sup = item.sup or () if type(item) is Scripted else ()
    each = _fold(reader, "each", listing_range(item), sup, unwrap(body, ("",)), item.span)
    if not isinstance(each, Fold) or any(index.name.base not in INDEX_LETTERS for index in each.indices):
        raise not_a_computation("a set", item.span)
    return Op(item.span, "join", (each,), "entries")
