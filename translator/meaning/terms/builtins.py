r"""Calls of known functions, with their scripts and hidden choices.

\log_2^2 x   ->   Power(Elementwise(log2, x), 2)
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from translator.diagnostics import Span, error
from translator.ir.functions import BY_SPELLING, FUNCTIONS, Function
from translator.meaning.choices.questions import Effect, Question, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.operators import SPELLINGS
from translator.meaning.symbols.candidates.bare_arguments import is_base_of_logarithm, multiplies_angle
from translator.meaning.terms.arguments import read_bare_argument
from translator.meaning.terms.cursor import Cursor
from translator.meaning.terms.groups import is_list
from translator.meaning.terms.scripts import raise_to, with_scripts
from translator.meaning.vocabulary.habits import is_capital
from translator.meaning.vocabulary.names import label, plain_name, stem_of
from translator.meaning.vocabulary.notation import CALL_BRACKETS
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    extent,
    has,
    only,
    scripts_of,
    show,
    sign,
    split,
    whole_number,
)
from translator.meaning.vocabulary.terms import (
    POSITIONS,
    Add,
    Bars,
    Builtin,
    Divide,
    Fold,
    Folding,
    Join,
    Joining,
    Moment,
    Neg,
    Num,
    Product,
    Ref,
    Softmax,
    Term,
    Times,
    Total,
    apply,
    listing_in,
    number_of,
    symbol_of,
)
from translator.syntax.tree import Group, Run, Word

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

VARIANT = Topic("the variant of {}", Effect.NUMBERS)
SETTING = Topic("the {}", Effect.NUMBERS)
ONE_BOUND = Topic("{} with one bound", Effect.NUMBERS)
_OF_MEMBERS = (Folding.SUM, Folding.PRODUCT, Folding.MEAN, Folding.MAX, Folding.MIN, Folding.LOGSUMEXP)
_INVERSES = {
    "erf": "erfinv",
    "erfc": "erfcinv",
    "sigmoid": "logit",
    "logit": "sigmoid",
    "normcdf": "normal_quantile",
}


def read_known(reader: Reader, cursor: Cursor, spelling: str) -> Term:
    start, item = cursor.position, cursor.take()
    sub, sup = scripts_of(item)
    if spelling == "log" and is_base_of_logarithm(item, cursor.item, cursor.following, reader.choices):
        sub = (cursor.take(),)
    group = bracket(cursor.item, CALL_BRACKETS)
    if group and multiplies_angle(spelling, cursor.run[cursor.position], cursor.following, reader.choices):
        group = None
    brackets = cursor.take() if group else None
    if group:
        _refuse_axes(group, spelling)
    group, sub, temperature = _without_temperature(reader, spelling, group, sub)
    args = _arguments(reader, group, spelling) if group else (read_bare_argument(reader, cursor, spelling),)
    span = cursor.since(start)
    if temperature:
        reader.choices.assume(SETTING.about(f"{show(temperature)} of {spelling}"), span, "a temperature")
        args = (Divide(span, (args[0], reader.expression(temperature, span))),)
    inverted = sign(at(sup, 0)) == "-" and whole_number(sup[1:]) == 1
    inverse = _INVERSES.get(spelling, f"arc{spelling}")
    if inverted and inverse in FUNCTIONS:
        spelling, sup = inverse, ()
    elif (inverted and spelling != "diag") or sign(at(sup, 0)) == "prime":
        message = f"the {'inverse' if inverted else 'derivative'} of {spelling} is not supported"
        raise error("not-supported", message, item.span, "write it out")
    if (order := bracket(only(sup))) and len(order.body) == 1:  # a derivative, a repetition or a layer
        help = "write a power without brackets, and leave a label out"
        raise error(
            "not-supported", f"cannot read the superscript {show(sup)} of {spelling}", item.span, help
        )
    if spelling == "cos" and type(args[0]) is Builtin and bracket(cursor.run[cursor.position - 1], ("<",)):
        args = args[0].args  # the angle between them
    if spelling == "cos" and len(args) == 2:
        spelling = "cosine"
    if spelling in ("det", "logdet") and type(args[0]) is Bars and type(item) is Word and not group:
        return _absolute_determinant(reader, spelling, args[0], span)
    read = _of_arrays if spelling in SPELLINGS else _of_elements
    term = raise_to(reader, read(reader, spelling, args, sub, span), sup, span)
    return with_scripts(reader, term, brackets) if brackets else term


def _without_temperature(
    reader: Reader, spelling: str, group: Group | None, sub: Run
) -> tuple[Group | None, Run, Run]:
    r"""The bracket, the subscript and the τ of `softmax(z; \tau)` or `softmax_\tau(z)`."""

    def is_temperature(run: Run) -> bool:
        name = plain_name(only(run))
        return name is not None and name.is_just(LETTERS.temperature) and name not in reader.eq.indices

    if spelling not in LETTERS.of_scores or group is None:
        return group, sub, ()
    scores, *others = split(group.body, (",", ";"))
    if len(others) == 1 and is_temperature(others[0]):
        return replace(group, body=scores), sub, others[0]
    return (group, (), sub) if is_temperature(sub) else (group, sub, ())


def _absolute_determinant(reader: Reader, spelling: str, bars: Bars, span: Span) -> Term:
    r"""Nobody takes the determinant of absolute values: `\det |J|` is `|\det J|`."""
    reader.choices.assume(SETTING.about(f"bars after {spelling}"), span, "around the determinant")
    size = apply(span, "abs", SPELLINGS["det"].build(span, bars.args))
    return apply(span, "log", size) if spelling == "logdet" else size


def _refuse_axes(group: Group, spelling: str) -> None:
    """The number in `dim=1` counts the author's batch axes too, which we cannot know."""
    help = r"name the axis with an index, as in \mathrm{softmax}_j(s_{ij}) or \sum_i x_{ij}"
    first, *others = split(group.body, (",", ";"))
    for part in others:
        if has(part, ("=",)) and type(part[0]) is Word:
            raise error("not-supported", f"{spelling} takes no keyword {part[0].text}", extent(part), help)
    if spelling in LETTERS.along_an_axis and len(others) == 1 and _is_array(first):
        number = others[0][1:] if sign(at(others[0], 0)) == "-" else others[0]
        if whole_number(number) is not None:
            raise error("not-supported", f"{spelling} takes no number of an axis", extent(others[0]), help)


def _is_array(argument: Run) -> bool:
    stem = stem_of(only(argument))
    return bool(bracket(only(argument), ("[",)) or (stem and (stem.font == "bold" or is_capital(stem))))


def _arguments(reader: Reader, group: Group, spelling: str) -> tuple[Term, ...]:
    listing = spelling in SPELLINGS and SPELLINGS[spelling].arity == 1 and is_list(group.body)
    if listing and type(SPELLINGS[spelling].build(group.span, (Num(group.span, 0),))) is Total:
        listed = reader.expression((group,), group.span)
        return (replace(listed, style=Joining.ENTRIES) if type(listed) is Join else listed,)
    if listing or (group.open == "{" and has(group.body, ("mid", ":", "forall"))):
        return (reader.expression((group,), group.span),)
    joins = SPELLINGS.get(spelling) is SPELLINGS["concat"]
    return reader.each(split(group.body, (",", ";", "parallel") if joins else (",", ";")), group.span)


def _of_arrays(reader: Reader, spelling: str, args: tuple[Term, ...], sub: Run, span: Span) -> Term:
    build, arity = SPELLINGS[spelling]
    if arity and len(args) != arity:
        raise _wrong_count(spelling, len(args), span)
    if spelling == "diag" and args[1:] and all(type(arg) is Ref and is_capital(arg.name) for arg in args):
        reader.choices.assume(SETTING.about("arguments of diag"), span, "numbers, not blocks")
    term = build(span, args)
    listing = listing_in(term.args[0]) if isinstance(term, Moment | Total) and len(args) == 1 else None
    if listing and isinstance(term, Moment | Total) and _is_over_members(reader, listing, term):
        term = _over_members(reader, listing, term.reduction, span)
    if isinstance(term, Moment | Total) and term.reduction is Folding.DEVIATION:
        kind = _usual(reader, SETTING.about("standard deviation"), span, ["biased", "unbiased"])
        term = replace(term, unbiased=kind == "unbiased")
    if not sub:
        return term
    index, axis = plain_name(only(sub)), label(sub).lower()
    if type(term) is Softmax and index and index in reader.eq.indices:
        return replace(term, args=(*term.args, Ref(extent(sub), index)))
    if type(term) is Softmax and axis in LETTERS.first_axis | LETTERS.last_axis:
        return replace(term, axis=0 if axis in LETTERS.first_axis else -1)
    raise error(
        "not-supported",
        f"cannot read the subscript of {spelling}",
        extent(sub),
        "name an index, or remove it",
    )


def _is_over_members(reader: Reader, listing: Fold, term: Moment | Total) -> bool:
    """The mean of a list of vectors is a vector."""
    if listing.conditions:
        return term.reduction in _OF_MEMBERS
    member = symbol_of(listing.body)
    if member is None or member.name.font != "bold" or term.reduction in POSITIONS:
        return False
    question, present = (
        SETTING.about(f"{term.reduction.value} of the {member.name.python}"),
        features("axis", of_members=True),
    )
    return reader.choices.whether(question, term.span, "over the members", "over all their entries", present)


def _over_members(reader: Reader, listing: Fold, reduction: Folding, span: Span) -> Term:
    if reduction is not Folding.DEVIATION:
        return replace(listing, span=span, reduction=reduction)
    reader.choices.assume(SETTING.about("standard deviation"), span, "biased")
    return apply(span, "sqrt", replace(listing, span=span, reduction=Folding.VARIANCE))


def _usual(reader: Reader, question: Question, span: Span, answers: list[str]) -> str:
    """The first answer is the usual one."""
    return reader.choices.ask(
        question, span, {a: features("variant", usual=a == answers[0]) for a in answers}
    )


def _of_elements(reader: Reader, spelling: str, args: tuple[Term, ...], sub: Run, span: Span) -> Term:
    # A letter or an inverse reaches a row under its own name.
    variants = {row.variant: row for row in BY_SPELLING.get(spelling) or (FUNCTIONS[spelling],)}
    row = variants[
        _usual(reader, VARIANT.about(spelling), span, [*variants]) if len(variants) > 1 else min(variants)
    ]
    takes_setting = row.default is not None and len(args) == row.arity - 1
    if sub and not takes_setting:
        return _with_subscript(reader, row.name, args, sub, span)
    if takes_setting:
        args = (*args, reader.expression(sub, span) if sub else _hidden_setting(reader, row, spelling, span))
    args = _value_then_ends(args) if row.name == "clip" else args
    if row.name == "clip" and len(args) == 2:
        reader.choices.assume(ONE_BOUND.about(spelling), span, "between its negative and itself")
        args = (args[0], Neg(span, args[1:]), args[1])
    if len(args) != row.arity:
        raise _wrong_count(spelling, len(args), span)
    return apply(span, row.name, *args)


def _value_then_ends(args: tuple[Term, ...]) -> tuple[Term, ...]:
    """Of `clip(x, [a, b])`, `clip(0, 1, x)` and `clip(x, 1, 0)`."""
    match args:
        case (value, Join(args=(low, high))):
            return value, low, high
        case (_, _, _):
            ends = sorted((number, n) for n, arg in enumerate(args) if (number := number_of(arg)) is not None)
            values = [arg for arg in args if number_of(arg) is None]
            return (values[0], *(args[n] for _, n in ends)) if len(values) == 1 else args
    return args


def _with_subscript(reader: Reader, function: str, args: tuple[Term, ...], sub: Run, span: Span) -> Term:
    if function == "log" and len(args) == 1:
        if (with_base := f"log{label(sub)}") in ("log2", "log10"):
            return apply(span, with_base, *args)
        if label(sub) in LETTERS.euler:
            return apply(span, "log", *args)
        return Divide(span, (apply(span, "log", *args), apply(span, "log", reader.expression(sub, span))))
    interval = bracket(only(sub), ("[",))
    if (
        function == "clip"
        and len(args) == 1
        and len(ends := split(interval.body if interval else sub, (",",))) == 2
    ):
        first, second = reader.each(ends, span)
        if not interval and _is_centre_and_radius(reader, first, second, span):
            first, second = Add(span, (first, Neg(span, (second,)))), Add(span, reader.each(ends, span))
        return apply(span, "clip", *args, first, second)
    if function == "silu" and len(args) == 1:
        scaled = Product(span, (reader.expression(sub, span), args[0]), Times.POINTWISE)
        return Product(span, (args[0], apply(span, "sigmoid", scaled)), Times.POINTWISE)
    raise error("not-supported", f"cannot read the subscript of {function}", extent(sub), "remove it")


def _is_centre_and_radius(reader: Reader, first: Term, second: Term, span: Span) -> bool:
    r"""Papers on adversarial examples write `\mathrm{Clip}_{x, \epsilon}` for x ± ε."""
    if type(first) is not Ref or type(second) is not Ref or second.name.letter not in LETTERS.smoothing:
        return False
    answers = ["a centre and a radius", "its two bounds"]
    return _usual(reader, SETTING.about("subscript of clip"), span, answers) == answers[0]


def _hidden_setting(reader: Reader, row: Function, spelling: str, span: Span) -> Term:
    """A last argument that papers leave out. `readings` may give any number for it."""
    assert row.default is not None
    setting, values = row.default
    question = SETTING.about(f"{setting} of {spelling}")
    # Scores between two indices are those of graph attention, which uses the steeper slope.
    answers = [f"{value:g}" for value in (values[::-1] if len(reader.eq.indices) > 1 else values)]
    given = reader.choices.settled(question) or ""
    answers += [given] if given.replace(".", "", 1).isdecimal() else []
    if len(answers) == 1:
        reader.choices.assume(question, span, answers[0])
    return Num(span, float(_usual(reader, question, span, answers)))


def _wrong_count(spelling: str, count: int, span: Span) -> Exception:
    help = f"to supply your own, give roles={{{spelling!r}: 'function'}}"
    return error("not-supported", f"{spelling} does not take {count} arguments", span, help)
