r"""Sums, products, extremes and expectations: what they bind, and over which range.

\mathbb{E}_{x \sim p}[f(x)]   ->   Fold(MEAN, an index over the samples of x, f(x))
"""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from translator.diagnostics import Span, error
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.statements.clauses import not_a_computation
from translator.meaning.statements.loose_ranges import with_each_exclusion
from translator.meaning.statements.objectives import are_candidates
from translator.meaning.symbols.candidates.reach import body_end, takes_power_inside, term_end
from translator.meaning.terms.bounds import Bounds, read_ranges
from translator.meaning.terms.cursor import Cursor
from translator.meaning.terms.listed import WRITTEN_OUT, written_out
from translator.meaning.terms.loose_binders import (
    Binder,
    gives_the_member,
    idle_index,
    is_used,
    leaves_index_out,
    of_bare_sum,
)
from translator.meaning.terms.nesting import given_by, with_dependent_draws
from translator.meaning.terms.samples import drawn_too
from translator.meaning.terms.scripts import raise_to, with_scripts
from translator.meaning.vocabulary.habits import is_counter
from translator.meaning.vocabulary.names import Name, join_labels, label, plain_name
from translator.meaning.vocabulary.notation import (
    BACKWARDS,
    RELATIONS,
    SUCH_THAT,
    binder_variables,
    compared_variables,
    implied_indices,
    is_expectation,
    is_transpose,
    listed_values,
    listing_range,
    names_in,
    reduction_of,
    uses,
    variables_in,
)
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    descend,
    extent,
    has,
    is_letter,
    only,
    runs_within,
    scripts_of,
    show,
    sign,
    split,
    trimmed,
    unwrap,
    whole_number,
)
from translator.meaning.vocabulary.terms import (
    AVERAGES,
    EXTREMES,
    POSITIONS,
    Add,
    Fold,
    Folding,
    Index,
    Join,
    Joining,
    Moment,
    Num,
    Ref,
    Subscript,
    Term,
    Total,
    Transpose,
)
from translator.syntax.tree import Item, Run, Scripted, Sign

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

EVERY_INPUT = Name("*")  # sampled by an expectation that does not say what it is over
CONDITION_MET = Topic("the condition {}", Effect.NUMBERS)
AVERAGE = Topic("the average of {}", Effect.NUMBERS)
PAIRS = Topic("the members of {}", Effect.TERMS)
OVER_EVERY_INPUT = "over samples of its data inputs, stacked first"
_SAMPLE = Name("sample")


def read_binder(reader: Reader, cursor: Cursor) -> Term | None:
    start, item = cursor.position, cursor.run[cursor.position]
    reduction = (
        Folding.MEAN if is_expectation(item, cursor.following) else reduction_of(item, cursor.following)
    )
    if reduction is None:
        return None
    cursor.take()
    if cursor.item is None:
        raise error("malformed", f"nothing follows {show((item,))}", item.span, "complete the expression")
    sub, sup = scripts_of(item)
    binder = Binder(reduction, with_each_exclusion(sub, reader.bound), sup, sign(core(item)) in BACKWARDS)
    if reduction in AVERAGES and whole_number(binder.sup) is not None and not has(binder.sub, ("=",)):
        average = _read_body(reader, cursor, start, binder._replace(sup=()))
        return raise_to(reader, average, binder.sup, average.span)
    return _read_body(reader, cursor, start, binder)


def _read_body(reader: Reader, cursor: Cursor, start: int, binder: Binder) -> Term:
    item, reduction = cursor.run[start], binder.reduction
    group = bracket(cursor.item, ("[", "(", "{")) if reduction in AVERAGES else None
    if group and not takes_power_inside(item, cursor.run[cursor.position], reader.choices):
        brackets = cursor.take()
        body, given = _without_condition(reader, group.body)
        return with_scripts(
            reader, _fold(reader, binder._replace(given=given), body, cursor.since(start)), brackets
        )
    first = cursor.position
    names = _bound_names(reader, binder.sub, cursor.run[first : term_end(cursor.run, first)])
    is_idle = idle_index(reader, binder, cursor.run[first:])
    cursor.position = body_end(cursor.run, first, set() if is_idle else set(names), reader.choices)
    return _fold(reader, binder, cursor.run[first : cursor.position], cursor.since(start))


def _without_condition(reader: Reader, body: Run) -> tuple[Run, Run]:
    sides = split(body, ("mid",))
    if len(sides) > 1:
        reader.choices.assume(CONDITION_MET.about(show(sides[-1])), extent(body), "met by the samples given")
    return sides[0], sides[-1] if len(sides) > 1 else ()


def _bound_names(reader: Reader, sub: Run, body: Run) -> list[Name]:
    if not sub or whole_number(sub) is not None:
        implied = implied_indices(body)
        return of_bare_sum(reader, [name for name in implied if name not in reader.bound] or implied, body)
    names, possible = binder_variables(sub)
    if not names:
        unbound = [name for name in possible if name not in reader.bound]
        used = [name for name in unbound if uses(body, {name})]
        names = compared_variables(used) or (unbound or possible)[:1]
    else:
        names += [
            name
            for name in _listed_with_a_test(sub, names)
            if name not in reader.bound and uses(body, {name})
        ]
    # A sum over x_i is one over i.
    by_index = {name: Name(name.sub) for name in names if name.sub in LETTERS.sure_index}
    return list(dict.fromkeys(by_index[n] if by_index.get(n) in reader.eq.indices else n for n in names))


def _listed_with_a_test(sub: Run, sure: list[Name]) -> list[Name]:
    r"""The j of `i, j \ne i` and of `i \in S, j \notin S`, but not that of `i = 1, j \ne i`."""
    first, *others = split(sub, (",",))
    if has(first, ("=",)):
        return []
    tests = (part for part in others if sign(at(part, 1)) in RELATIONS)
    letters = (name for part in tests if (name := plain_name(part[0])) and name.is_just(LETTERS.paired_index))
    return [
        name
        for name in letters
        if all(other.is_just(LETTERS.paired_index) and other < name for other in sure)
    ]


def _fold(reader: Reader, binder: Binder, body: Run, span: Span) -> Term:
    reduction, sub = binder.reduction, binder.sub
    names = [] if reduction in AVERAGES and not sub else _bound_names(reader, sub, body)
    if reduction in AVERAGES and not any(is_used(reader, name, body) for name in names):
        return read_moment(reader, reduction, names, body, span, _source(binder))
    samples = tuple(name for name in names if name not in reader.eq.indices and not _is_counted(sub))
    if all(name.is_just(LETTERS.length) for name in samples) and leaves_index_out(reader, binder, body, span):
        return _over_every_input(reader, binder.sup, body, span)
    if len(names) == len(samples) == 1 and reduction in WRITTEN_OUT and (values := listed_values(sub)):
        return written_out(reader, reduction, samples[0], values, body, span)
    given = plain_name(at(sub, 2)) in reader.lexicon.text.arguments and sign(at(sub, 1)) == "in"
    if reduction in EXTREMES and (
        not names or (samples and not given and not are_candidates(list(samples), sub))
    ):
        raise not_a_computation("an optimisation problem", span)
    if not names:
        if sub or reduction not in (Folding.SUM, Folding.PRODUCT):
            raise error(
                "not-supported", f"cannot tell what {show(sub)} ranges over", span, r"write it as _{i=1}^{n}"
            )
        return Total(span, (reader.expression(body, span),), reduction)
    ranges = {name: Bounds(span, name) for name in names if name not in samples}
    if samples and any(map(listing_range, sub)):
        samples += (EVERY_INPUT,)  # a drawn group brings all that is known of its members
    if samples and reduction is Folding.MEAN:
        samples += drawn_too(reader, samples, body, span)
    if _takes_every_pair(reader, reduction, samples, sub, body):
        ranges |= {name: Bounds(span, _SAMPLE, sampled=(name,)) for name in samples}
    elif samples:
        ranges[samples[0]] = Bounds(span, _SAMPLE, sampled=samples)
        sets = (name for side in split(sub, ("in",))[1:] for name in variables_in(side) if len(names) == 1)
        reader.lexicon.stacks.update(dict.fromkeys(sets, samples[0]))
    sub = _with_later_conditions(reader, sub, set(names) - set(reader.bound), span)
    depth = len(reader.bound)
    reader.bound += names
    conditions = tuple(read_ranges(reader, ranges, sub, binder.sup, is_average=reduction in AVERAGES))
    term = reader.expression(body, span)
    del reader.bound[depth:]
    indices = tuple(bounds.index() for bounds in ranges.values())
    if reduction is Folding.CONCAT:
        return Join(span, (Fold(span, Folding.EACH, indices, conditions, term),))
    fold = Fold(span, reduction, indices, conditions, term, binder.backwards)
    if reduction in POSITIONS and gives_the_member(reader, samples, fold):
        return Subscript(span, (Ref(Span(span.end, span.end), samples[0]), fold))  # last among the arguments
    if reduction is not Folding.MEAN or not samples or len(indices) > 1:
        return fold
    drawn = replace(indices[0], given=given_by(sub, samples))
    return with_dependent_draws(reader, replace(fold, indices=(drawn,)))


def _over_every_input(reader: Reader, count: Run, body: Run, span: Span) -> Term:
    bounds = Bounds(span, _SAMPLE, sampled=(EVERY_INPUT,))
    if count:  # samples are numbered from 0
        bounds.low, bounds.high = Num(span, 0), Add(span, (reader.expression(count, span), Num(span, -1)))
    return Fold(span, Folding.SUM, (bounds.index(),), (), reader.expression(body, span))


def _source(binder: Binder) -> Name | None:
    """What tells the samples of this average from those of another: its distribution and its condition."""
    distribution = split(binder.sub, ("sim",))[-1]
    if any(map(is_counter, variables_in(distribution))) and not binder.given:
        return None
    text = join_labels(label(run) for run in (distribution, binder.given) if run)
    return Name(text) if text else None


def _takes_every_pair(
    reader: Reader, reduction: Folding, samples: tuple[Name, ...], sub: Run, body: Run
) -> bool:
    r"""`x, y \in S` may be a sample with its label, or any two members."""
    members = split(sub, ("in",))
    if reduction in AVERAGES or len(samples) < 2 or EVERY_INPUT in samples:
        return False
    if len(members) == len(samples) + 1:  # each has a set of its own
        return True
    if len(members) > 2 or len(samples) != 2 or not has(members[0], (",",)):
        return False
    first, second = samples
    bars = (group.body for item in descend(body) if (group := bracket(item, ("|", "||"))))
    present = features(
        "pairs",
        base=True,
        marginals=all(_has_own_density(name, body) for name in samples),
        namesakes=first.base == second.base,
        distance=any(len(inner) == 3 and {*map(plain_name, inner[::2])} == {first, second} for inner in bars),
    )
    question = PAIRS.about(show(sub))
    return reader.choices.whether(question, extent(sub), "every pair", "one pair for each sample", present)


def _has_own_density(sample: Name, body: Run) -> bool:
    calls = (
        bracket(b)
        for run in runs_within(body)
        for a, b in pairwise(run)
        if is_letter(core(a), LETTERS.density)
    )
    return any(call and plain_name(only(call.body)) == sample for call in calls)


def _with_later_conditions(reader: Reader, sub: Run, names: set[Name], span: Span) -> Run:
    r"""`where i \ne y`, after the formula."""
    for run in reader.eq.equation.ranges:
        stated = has(run, ("=", "in")) and has(sub, ("=", "in", "<="))
        if not stated and not names.isdisjoint(names_in(run)):
            sub = (*sub, Sign(span, ","), *run)
            reader.lexicon.conditions_used.append(run)
        elif plain_name(run[0]) in names and sign(at(run, 1)) == "in" and _is_other_set(run[2:], sub):
            reader.choices.assume(CONDITION_MET.about(show(run)), extent(run), "met by every term")
    return sub


def _is_counted(sub: Run) -> bool:
    return has(sub, ("=", "<=", "<")) and not has(sub, ("sim", "in"))


def read_moment(
    reader: Reader, reduction: Folding, names: list[Name], body: Run, span: Span, source: Name | None = None
) -> Term:
    """An average that names no variable of its body: over named axes, an array's own axis, or every input."""
    term = reader.expression(body, span)
    if all(name in reader.lexicon.stated.sizes for name in names) and (names or type(term) is Ref):
        return Moment(span, (term, *(Ref(span, name) for name in names)), reduction)
    reader.choices.assume(AVERAGE.about(show(body)), span, OVER_EVERY_INPUT)
    return Fold(span, reduction, (Index(span, _SAMPLE, sampled=(EVERY_INPUT,), group=source),), (), term)


def read_listing(reader: Reader, item: Item) -> Term:
    r"""`\{x_i\}_{i=1}^n` or `\{x_i \mid 1 \le i \le n\}`."""
    group = bracket(item, ("{", "(", "["))
    assert group is not None
    body = group.body if type(item) is Scripted else trimmed(split(group.body, SUCH_THAT)[0])
    sup = scripts_of(item)[1]
    turned = is_transpose(only(sup))
    each = _fold(
        reader,
        Binder(Folding.EACH, listing_range(item), () if turned else sup),
        unwrap(body, ("",)),
        item.span,
    )
    if not isinstance(each, Fold) or not all(_is_numbered(index, each) for index in each.indices):
        raise not_a_computation("a set", item.span)
    listed = Join(item.span, (each,), Joining.ENTRIES)
    return Transpose(item.span, (listed,)) if turned else listed


def _is_numbered(index: Index, listing: Fold) -> bool:
    """A letter that counts, or one that runs over some of the positions, as a node's neighbours do."""
    return is_counter(index.name) or (bool(listing.conditions or index.group) and not index.sampled)


def _is_other_set(members: Run, sub: Run) -> bool:
    name = plain_name(only(members))
    return name is not None and name.font != "bb" and name not in names_in(sub)
