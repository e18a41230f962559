"""Truth values: tests joined by "and" and "or", and membership of sets."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from translator.diagnostics import Span, TranslationError, error
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.declarations import steps_by_one
from translator.meaning.statements.rows import is_prose
from translator.meaning.symbols.candidates.counts import is_count
from translator.meaning.symbols.mentions import Place
from translator.meaning.terms.comparisons import is_one_or_other, read_comparison
from translator.meaning.terms.descriptions import RESULT
from translator.meaning.terms.scripts import read_positions
from translator.meaning.vocabulary.names import (
    COUNTER,
    Name,
    count_name,
    join_labels,
    label,
    plain_name,
    position_of,
    stem_of,
)
from translator.meaning.vocabulary.notation import (
    COMPARISONS,
    RELATIONS,
    SET_OPERATORS,
    names_in,
    set_builder,
)
from translator.meaning.vocabulary.surface import (
    Kind,
    at,
    bracket,
    core,
    extent,
    has,
    only,
    scripts_of,
    show,
    sign,
    split,
    unwrap,
    word,
)
from translator.meaning.vocabulary.terms import (
    Builtin,
    Evaluated,
    Fold,
    Folding,
    Index,
    Num,
    Ref,
    Subscript,
    Term,
    apply,
)
from translator.syntax.tree import Group, Item, Number, Run, Sign, Word

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

LENGTHS = Topic("the length {}", Effect.NUMBERS)
_INTERVALS = {"(": ("gt", "lt"), "[)": ("ge", "lt"), "(]": ("gt", "le")}
_IN_THE_TOP = re.compile(r"(?:is )?(?:in|among|one of) (?:the )?(?:top|largest)-?")
PARITY = {"even": 0, "iseven": 0, "odd": 1, "isodd": 1}


def _chained(function: str, terms: list[Term]) -> Term:
    result = terms[0]
    for term in terms[1:]:
        result = apply(result.span.to(term.span), function, result, term)
    return result


def read_condition(reader: Reader, run: Run, span: Span, *, of_case: bool = False) -> Term:
    if has(inner := unwrap(run, ("", "(", "{", "[")), RELATIONS | {"land", "lor"}):
        run = inner
    run = _with_both_ends(run)
    if tests := _parted_by(reader, run, _either_signs(run), span, of_case):
        return _chained("or", tests)
    if tests := _parted_by(reader, run, ("and", "land", ","), span, of_case):
        is_either = not has(run, ("and", "land")) and is_one_or_other(reader, tests)
        return _chained("or" if is_either else "and", tests)
    span = extent(run, span)
    if sign(at(run, 0)) == "lnot" or (word(at(run, 0)) == "not" and run[1:]):
        return apply(span, "not", read_condition(reader, run[1:], span))
    if (parity := PARITY.get(word(at(run, len(run) - 1)))) is not None:
        remainder = apply(span, "mod", reader.expression(run[:-1], span), Num(span, 2))
        return apply(span, "eq", remainder, Num(span, parity))
    if among_largest := _among_largest(reader, run, span):
        return among_largest
    sides = split(run, RELATIONS)
    relations = [sign(item) for item in run if sign(item) in RELATIONS]
    if relations in (["in"], ["notin"]):
        listed = split(unwrap(sides[0]), (",",))
        member = read_membership(reader, [reader.expression(part, span) for part in listed], sides[1])
        return member if relations == ["in"] else apply(span, "not", member)
    if len(run) == 1 and stem_of(run[0]) and not is_prose(core(run[0])):
        return apply(span, "nonzero", reader.expression(run, span))
    if not relations or not all(relation in COMPARISONS for relation in relations):
        help = "a condition compares with =, \\ne, <, \\le, > or \\ge, or uses \\in"
        raise error("not-supported", f"cannot test the condition {show(run)}", span, help)
    links = zip(sides, relations, sides[1:], strict=False)
    return _chained("and", [read_comparison(reader, *link, span, of_case) for link in links])


def _parted_by(reader: Reader, run: Run, signs: tuple[str, ...], span: Span, of_case: bool) -> list[Term]:
    """The tests between those signs, if there are several."""
    parts = [part for part in split(run, signs) if part]
    if len(parts) < 2:
        return []
    return [read_condition(reader, part, span, of_case=of_case) for part in _shared(parts)]


def _either_signs(run: Run) -> tuple[str, ...]:
    """Between two tests, a double bar is the "or" of code."""
    between_tests = all(has(part, RELATIONS) for part in split(run, ("parallel",)))
    return ("or", "lor", "parallel") if between_tests else ("or", "lor")


def _among_largest(reader: Reader, run: Run, span: Span) -> Term | None:
    """`v_i is in the top k elements of v`, where the last words may be left out."""
    words, count, rest = at(run, 1), at(run, 2), run[3:]
    if type(words) is not Word or not _IN_THE_TOP.fullmatch(words.text.strip()) or not stem_of(count):
        return None
    element = reader.expression(run[:1], span)
    others = [stem_of(item) for item in rest if type(item) is not Word]
    if type(element) is not Subscript or len(element.args) != 2 or others not in ([], [stem_of(run[0])]):
        return None
    arguments = (element.args[0], reader.expression(run[2:3], span))
    return apply(span, "ge", element, Builtin(span, arguments, "kth_largest"))


def _with_both_ends(run: Run) -> Run:
    """`0 < x, y < 1` bounds each of them on both sides."""
    match split(run, (",",)):
        case [(Number() as low, above, first), (second, below, high)] if stem_of(first) and stem_of(second):
            if {sign(above), sign(below)} <= {"<", "<="}:
                return (low, above, first, below, high, Sign(high.span, ","), low, above, second, below, high)
    return run


def _shared(parts: list[Run]) -> list[Run]:
    """`x, y > 0` says it of both."""
    last = split(parts[-1], RELATIONS)
    tail = parts[-1][len(last[0]) :]
    indices = {name for item in last[0] for name in names_in(scripts_of(item)[0])}
    if letter := next((part for part in parts[:-1] if plain_name(only(part)) in indices), None):
        message = f"cannot tell whether this must hold for every {show(letter)}, or for one"
        raise error("not-supported", message, extent(letter), r"write \forall or \exists")
    return [
        part if has(part, RELATIONS) or not stem_of(part[0]) or part[1:] else part + tail for part in parts
    ]


def read_membership(reader: Reader, elements: list[Term], run: Run) -> Term:
    """Whether the elements, together, are in a set: a union, an interval, a list or a named one."""
    span, element = extent(run, elements[0].span), elements[0]
    run = run if has(unwrap(run), (",",)) else unwrap(run)
    for position in range(len(run) - 1, 0, -1):
        written = sign(run[position])
        if written in ("cup", "cap", "setminus", "-"):
            left = read_membership(reader, elements, run[:position])
            right = read_membership(reader, elements, run[position + 1 :])
            right = right if written in ("cup", "cap") else apply(span, "not", right)
            return apply(span, "or" if written == "cup" else "and", left, right)
    if len(run) == len(elements) == 1 and (built := set_builder(run[0])):
        return Evaluated(span, (read_condition(reader, built[1], span), element), (built[0],))
    if ends := set_range(run):
        if not steps_by_one(unwrap(run, ("{",))):
            raise stride_error(span)
        low, high = (reader.expression(end, span) if end else Num(span, 1) for end in ends)
        return apply(span, "and", apply(span, "ge", element, low), apply(span, "le", element, high))
    item = only(run)
    if type(item) is Group and item.open == "{" and not has(item.body, RELATIONS):
        values = [reader.expression(part, span) for part in split(item.body, (",",))]
        return _chained("or", [apply(span, "eq", element, value) for value in values])
    if type(item) is Group and item.open in _INTERVALS and len(limits := split(item.body, (",",))) == 2:
        tests = zip(_INTERVALS[item.open], reader.each(limits, span), strict=True)
        return _chained("and", [apply(span, relation, element, limit) for relation, limit in tests])
    return _in_named_set(reader, elements, run, span)


def _in_named_set(reader: Reader, elements: list[Term], run: Run, span: Span) -> Term:
    element, call = elements[0], bracket(at(run, 1)) if len(run) == 2 else None
    args = [reader.expression(part, span) for part in split(call.body, (",",))] if call else []
    if word(at(run, 0)) == "topk" and len(args) == 1:
        raise error("not-supported", "nothing says how many are picked", span, "write TopK(x, k)")
    if word(at(run, 0)) == "topk" and len(args) == 2:
        ranked = type(element) is Ref and (
            element.name in reader.eq.indices or element.name.is_just(LETTERS.index)
        )
        value = Subscript(span, (args[0], element)) if ranked else element
        return apply(span, "ge", value, Builtin(span, tuple(args), "kth_largest"))
    if not run or stem_of(run[0]) is None or (len(run) > 1 and call is None):
        raise error(
            "not-supported",
            f"cannot read the set {show(run)}",
            span,
            "name it, and pass it as a boolean mask",
        )
    found = reader.lexicon.resolve(run[0], reader.eq)
    if found.name.font == "bb":
        raise error("not-supported", f"cannot test membership of {show(run)}", span)
    if found.name in reader.lexicon.values and found.name.font != "cal":
        raise error("not-supported", f"{show(run)} is defined as a value, not as a set", span)
    own = [Ref(span, found.name)] if found.name in reader.eq.bound else []  # the c of a sum over classes
    drawn = reader.drawn
    places = [Ref(a.span, position_of(a.name)) if type(a) is Ref and a.name in drawn else a for a in args]
    positions = [*own, *read_positions(reader, found.positions), *places, *elements]
    is_complement = label(found.exponent) in LETTERS.complement
    marks = join_labels((found.name.sup, "" if is_complement else label(found.exponent)))
    mask = Ref(run[0].span, found.name._replace(kind=Kind.SET, sup=marks))
    member = apply(span, "nonzero", Subscript(span, (mask, *positions)))
    return apply(span, "not", member) if is_complement else member


def stride_error(span: Span) -> TranslationError:
    return error("not-supported", "this range does not count in steps of 1", span)


def set_range(run: Run) -> tuple[Run, Run] | None:
    r"""The ends of `\{1, \ldots, n\}`, `[a, b]` or `[n]`, whose first end is left empty."""
    item = only(run)
    body = item.body if type(item) is Group else run
    parts = [part for part in split(body, (",", "dots", ":", ".")) if part]
    if parts and sign(body[-1]) == "dots":
        return parts[0], (Sign(body[-1].span, "infty"),)
    if len(parts) > 1 and (
        has(body, ("dots", ":", ".")) or (type(item) is Group and item.open in ("[", "[["))
    ):
        return parts[0], parts[-1]
    return ((), body) if type(item) is Group and item.open == "[" and body else None


def read_set_size(reader: Reader, bars: Group) -> Term | None:
    """`|B|` if B is a set, or the number of a node's neighbours."""
    first = at(bars.body, 0)
    if first and len(bars.body) == 1 and (members := set_builder(first)):
        counted_test = apply(bars.span, "indicator", read_condition(reader, members[1], bars.span))
        return Fold(bars.span, Folding.SUM, (Index(bars.span, members[0]),), (), counted_test)
    name = plain_name(first)
    if has(bars.body, SET_OPERATORS) or (name and len(bars.body) == 1 and _is_mask(reader, bars.body[0])):
        return _count_members(reader, bars)
    if (
        first is None
        or name is None
        or len(bars.body) > 2
        or (len(bars.body) == 2 and not bracket(bars.body[1]))
    ):
        return None
    if len(bars.body) == 1 and _has_elements(reader, name):
        reader.choices.assume(LENGTHS.about(show((bars,))), bars.span, "one for all, without padding")
        return Ref(bars.span, count_name(name))
    sets = reader.lexicon.text.sets
    counted = count_name(name) in reader.lexicon.stated.sizes
    array = (
        name.stem in reader.lexicon.stated.arrays
        or len(reader.lexicon.resolve(first, reader.eq).positions) > 1
    )
    if not (
        (name.font == "cal" and not array)
        or counted
        or name in sets
        or name.stem in reader.lexicon.text.masks
        or any(name.stem == s.stem and s.sub for s in sets)
        or (len(bars.body) == 1 and not array and is_count(reader.lexicon, name, bars))
    ):
        return None
    if len(bars.body) == 1 and not reader.lexicon.resolve(first, reader.eq).positions:
        namesakes = [other for other in sorted(sets) if name in (other.stem, other._replace(font=""))]
        return Ref(bars.span, count_name(namesakes[0] if len(namesakes) == 1 else name))
    return _count_members(reader, bars)


def _has_elements(reader: Reader, name: Name) -> bool:
    r"""The sequence `o_i`, beside a sum of the `o_{i,t}` that runs to `|o_i|`."""
    if name not in reader.lexicon.text.sets or Name(name.sub) not in reader.eq.indices:
        return False
    return any(m.stem == name.stem and len(m.at(Place.SUB)) == 2 for m in reader.eq.right)


def _is_mask(reader: Reader, item: Item) -> bool:
    r"""It stands beside `\cap` or its like as it is; the U of `U_i \cap V_j` is a family of masks."""
    return plain_name(item) in reader.lexicon.text.masks.get(stem_of(item) or RESULT, ())


def _count_members(reader: Reader, bars: Group) -> Term:
    index = Index(bars.span, Name(COUNTER))
    member = read_membership(reader, [Ref(bars.span, index.name)], bars.body)
    return Fold(bars.span, Folding.SUM, (index,), (), apply(bars.span, "indicator", member))
