r"""A derivative of a name is at first a name itself. Those that are computed are opened later."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace
from itertools import product
from typing import NamedTuple, cast

from translator.meaning.choices.weights import LETTERS
from translator.meaning.operators import is_known
from translator.meaning.vocabulary.names import GRADIENT, HESSIAN, Name, label, plain_name, stem_of
from translator.meaning.vocabulary.notation import ARGUMENT_SEPARATORS, bound_by
from translator.meaning.vocabulary.surface import (
    Kind,
    Phrase,
    at,
    bracket,
    core,
    descend,
    extent,
    has,
    is_letter,
    only,
    scripts_of,
    sign,
    spell,
    split,
    unwrap,
    with_commas,
    word,
)
from translator.syntax.tree import Fraction, Group, Item, Letter, Number, Run, Scripted, Sign, Word


def name_derivatives(run: Run, text: Run) -> Run:
    """`text` holds the run, and the sums around it."""
    run = _slashes_as_quotients(run) if has(run, ("/",)) else run
    if not any(type(item) is Fraction or sign(core(item)) in ("nabla", "partial") for item in run):
        return run
    run = tuple([_with_both_differentials(item) if type(item) is Fraction else item for item in run])
    named: list[Item] = []
    position = 0
    while position < len(run):
        found = _derivative(run, position, text)
        named.append(found[0] if found else run[position])
        position = found[1] if found else position + 1
    return tuple(named)


def _slashes_as_quotients(run: Run) -> Run:
    """`df(t)/dt` is the fraction."""
    for slash in reversed([n for n, item in enumerate(run) if sign(item) == "/"]):
        end = slash - bool(slash and bracket(run[slash - 1]))
        for start, stop in product((end - 2, end - 1), (slash + 3, slash + 2)):
            if start < 0 or stop > len(run):
                continue
            written = Fraction(extent(run[start:stop]), run[start:slash], run[slash + 1 : stop])
            quotient = _with_both_differentials(written)
            sides = (quotient.numerator[: len(quotient.numerator) - slash + end], quotient.denominator)
            if all(len(side) == 2 and is_d(side[0]) and stem_of(side[1]) for side in sides):
                run = (*run[:start], quotient, *run[stop:])
                break
    return run


def _with_both_differentials(quotient: Fraction) -> Fraction:
    """Alone, df is a word. Over `d x` it is d and f."""

    def parted(run: Run, other: Run) -> Run:
        first = at(run, 0)
        base = first and core(first)
        if (
            type(base) is not Word
            or len(base.text) != 2
            or not (is_d(at(other, 0)) and stem_of(at(other, 1)))
        ):
            return run
        d, letter = (Letter(base.span, text) for text in base.text)
        last = replace(first, base=letter) if type(first) is Scripted else letter
        return (d, last, *run[1:]) if is_d(d) else run

    above, below = quotient.numerator, quotient.denominator
    return replace(quotient, numerator=parted(above, below), denominator=parted(below, above))


def is_derivative_name(item: Item | None) -> bool:
    base = item and core(item)
    return type(base) is Phrase and base.kind is Kind.DERIVATIVE


def parts_of(phrase: Phrase) -> tuple[Run, Run]:
    """The variables, and what is differentiated."""
    first, rest = phrase.items[0], phrase.items[1:]
    if type(first) is Fraction:
        return tuple(item for item in first.denominator if not is_d(item)), first.numerator[1:] + rest
    return scripts_of(first)[0], _unbracketed(rest)


def is_by_all_parameters(item: Item) -> bool:
    r"""`\nabla_\theta L_i(\theta)`, which is a whole gradient for each i."""
    if not is_derivative_name(item):
        return False
    phrase = cast(Phrase, core(item))
    variable = only(parts_of(phrase)[0])
    if not variable or (type(variable) is Scripted and _indexed(variable, ())):
        return False
    is_whole = is_letter(core(variable), LETTERS.parameter | LETTERS.optimised)
    return is_whole and sign(core(phrase.items[0])) == "nabla" and bracket(phrase.items[-1]) is not None


def variable_of(item: Item) -> Name | None:
    r"""The x_j of `\nabla_{x_j} k(x_j, x)`."""
    if not is_derivative_name(item):
        return None
    nabla = cast(Phrase, core(item)).items[0]
    sub, sup = scripts_of(nabla)
    return plain_name(only(sub)) if sign(core(nabla)) == "nabla" and not sup else None


def as_gradient_call(phrase: Phrase, following: Item | None, variables: Container[Name]) -> Run:
    """A derivative at a point that a loop changes, as a call. Empty if it is at no such point."""
    function, call = replace(phrase, detail=""), bracket(phrase.items[-1]) if len(phrase.items) > 2 else None
    first = phrase.items[0]
    by = first.denominator[1:] if type(first) is Fraction else scripts_of(first)[0]
    call = call or (bracket(first.numerator[-1]) if type(first) is Fraction else None)
    point = call or bracket(following) or Group(phrase.span, "(", by)
    if not any(stem_of(item) in variables for item in descend(point.body)):
        # In ∇_θ L(x), only the data are written out.
        moves = point is not following and any(stem_of(item) in variables for item in by)
        return (function, replace(point, body=(*by, Sign(point.span, ","), *point.body))) if moves else ()
    return (function,) if point is following else (function, point)


def _derivative(run: Run, position: int, text: Run) -> tuple[Item, int] | None:
    item = run[position]
    variable: Run = ()
    if sign(core(item)) in ("nabla", "partial"):
        second = type(item) is Scripted and bool(item.sup)
        variable = (item.sub or ()) if type(item) is Scripted else ()
        if sign(core(item)) == "partial" and not variable:
            return None
        subject, end = _subject(run, position + 1)
        if second and subject and (inverse := _inverse_hessian(run[position : end + 1], text)):
            return inverse, end + 1
        pattern = (HESSIAN if second else GRADIENT) + "_{variable}_{function}"
        return (_phrase(run[position:end], pattern, subject, variable, text), end) if subject else None
    if type(item) is not Fraction or not is_d(at(item.numerator, 0)) or not is_d(at(item.denominator, 0)):
        return None
    variable = tuple(part for part in item.denominator if not is_d(part))
    if not variable or not all(stem_of(part) for part in variable):
        return None
    if len(item.numerator) > 1:
        subject, stop = _subject(item.numerator, 1, whole=True)
        subject, end = (subject if stop == len(item.numerator) else ()), position + 1
    else:
        subject, end = _subject(run, position + 1)
    if not subject:
        return None
    order = label(item.numerator[0].sup or ()) if type(item.numerator[0]) is Scripted else ""
    return _phrase(run[position:end], f"d{order}{{function}}_d{{variable}}", subject, variable, text), end


def _inverse_hessian(run: Run, text: Run) -> Item | None:
    r"""`\nabla^2 f(x)^{-1}` is `(\nabla^2 f(x))^{-1}`."""
    sub, sup = scripts_of(run[-1])
    if not bracket(run[-1]) or sub or sign(at(sup, 0)) != "-":
        return None
    span = extent(run)
    return Scripted(span, Group(span, "(", name_derivatives((*run[:-1], core(run[-1])), text)), None, sup)


def is_d(item: Item | None) -> bool:
    base = item and core(item)
    if type(item) is Scripted and (item.sub or type(at(item.sup or (), 0)) is not Number):
        return False
    return sign(base) == "partial" or (
        type(base) is Letter and base.text in LETTERS.differential and base.font in ("", "roman")
    )


def _subject(run: Run, start: int, whole: bool = False) -> tuple[Run, int]:
    r"""A function such as `\log p(x)`. Arguments that are computed stay outside, to be passed at a call."""
    end = start
    while is_known(word(at(run, end))):
        end += 1
    if (inside := _unbracketed(run[start : end + 1])) != run[start : end + 1]:
        return inside, end + 1
    if stem_of(at(run, end)) is None or (stem_of(run[end]) or Name("")).font == "bb":
        return (), start
    end += 1
    call = at(run, end)
    if type(call) is Group and call.open == "(":
        plain = all(len(part) == 1 for part in split(call.body, ARGUMENT_SEPARATORS))
        if whole or plain:
            end += 1
    return run[start:end], end


def _unbracketed(subject: Run) -> Run:
    r"""`\log(p(x))` is `\log p(x)`, and `(u)` is `u`. The bracket of `\log(x)` stays."""
    *before, group = subject or (None,)
    if type(group) is not Group or group.open not in ("(", "[") or not all(is_known(word(f)) for f in before):
        return subject
    inside, end = _subject(group.body, 0)
    if not inside or end < len(group.body):
        return subject
    is_name = not before and not scripts_of(inside[-1])[1]
    return (*subject[:-1], *inside) if is_name or bracket(inside[-1]) else subject


def without_transpose(item: Item) -> Item:
    sub, sup = scripts_of(item)
    mark = only(sup)
    is_lettered = type(mark) is Letter and mark.text in (
        LETTERS.transpose if mark.font else LETTERS.plain_transpose
    )
    if sign(mark) != "top" and not is_lettered:
        return item
    return Scripted(item.span, core(item), sub, None) if sub else core(item)


def _phrase(items: Run, pattern: str, subject: Run, variable: Run, whole: Run) -> Item:
    """Indices inside the derivative become its own, so that a sum can run over them. So does a transpose."""
    call = bracket(subject[-1])
    *outer, written = subject[:-1] if call else subject
    function = (*outer, written if type(items[0]) is Fraction else without_transpose(written))
    turn = scripts_of(written)[1] if function[-1] is not written else None
    arguments = call.body if call else ()
    inside = {
        id(item): found
        for item in (*function, *arguments, *variable)
        if type(item) is Scripted and (found := _indexed(item, whole if item in arguments else ()))
    }
    letters = {spell(found.letters): found.letters for found in inside.values()}

    def bare(run: Run) -> Run:
        return tuple(inside[id(item)].bare if id(item) in inside else item for item in run)

    names = ("_".join(_python(item) for item in bare(run) if not sign(item)) for run in (function, variable))
    text = pattern.format(function=next(names), variable=next(names))
    places = (
        "".join(str(list(letters).index(spell(found.letters))) for found in inside.values())
        if len(letters) > 1
        else ""
    )
    span = extent(items)
    phrase = Phrase(span, text, items, Kind.DERIVATIVE, spell(bare(arguments)) + places)
    sub = with_commas(letters.values(), span)
    return Scripted(span, phrase, sub or None, turn) if sub or turn else phrase


class _Indexed(NamedTuple):
    letters: Run
    bare: Item


def _indexed(item: Scripted, text: Run) -> _Indexed | None:
    """What may be its indices: a lettered subscript, and a raised letter that numbers samples."""
    sub, sup = scripts_of(item)
    lettered = any(type(part) is Letter and part.text.islower() and len(part.text) == 1 for part in sub)
    if lettered and has(sub, ("dots", "<", "<=")):
        return None
    raised = unwrap(sup)
    is_sample = not lettered and bracket(only(sup)) and is_letter(only(raised), LETTERS.sample_number)
    numbered = is_sample or (is_letter(only(raised), LETTERS.index) and _is_summed(raised[0], text))
    if not (lettered or numbered):
        return None
    between = (Sign(item.span, ","),) if lettered and numbered else ()
    letters = (*(raised if numbered else ()), *between, *(sub if lettered else ()))
    below, above = None if lettered else item.sub, None if numbered else item.sup
    return _Indexed(letters, Scripted(item.span, item.base, below, above) if below or above else item.base)


def _is_summed(letter: Item, text: Run) -> bool:
    sums = (item for item in descend(text) if sign(core(item)) == "sum")
    return any(plain_name(letter) in bound_by(scripts_of(item)[0]) for item in sums)


def _python(item: Item) -> str:
    return (plain_name(item) or Name(label((item,)))).python.rstrip("_")
