"""Truth values: comparisons, membership of sets, and `cases`."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING

from translator.diagnostics import Span, error
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.rows import is_prose
from translator.meaning.symbols.candidates.counts import is_count
from translator.meaning.symbols.mentions import Place
from translator.meaning.terms.descriptions import RESULT
from translator.meaning.terms.scripts import read_positions
from translator.meaning.vocabulary.names import COUNTER, Name, count_name, plain_name, position_of, stem_of
from translator.meaning.vocabulary.notation import (
    COMPARISONS,
    OPERATORS,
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
    fold_case,
    has,
    only,
    scripts_of,
    show,
    sign,
    spell,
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
from translator.syntax.tree import Group, Item, Number, Run, Sign, Table, Word

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

LENGTHS = Topic("the length {}", Effect.NUMBERS)
_OTHERWISE = ("otherwise", "else", "ow", "o.w.", "o/w", "elsewhere", "others", "otherwise.")
# In other languages, these are only known at the start of a case's condition.
_FOREIGN_IF = ("si", "se", "wenn", "falls", "если", "如果", "若")
_FOREIGN_OTHERWISE = ("sinon", "sonst", "altrimenti", "enotrocaso", "иначе", "否则", "其他")
_INTERVALS = {"(": ("gt", "lt"), "[)": ("ge", "lt"), "(]": ("gt", "le")}
_IN_THE_TOP = re.compile(r"(?:is )?(?:in|among|one of) (?:the )?(?:top|largest)-?")
PARITY = {"even": 0, "iseven": 0, "odd": 1, "isodd": 1}
_LEADS = (",", ".", ";", ":", "if", "for", "where", "forall")
_CONDITIONS = ("if", "for", "otherwise", ",")  # what may part a value from its condition
_OPENS_CONDITION = RELATIONS | set(_CONDITIONS)
_OPPOSITE = {"<": ">=", ">": "<=", "<=": ">", ">=": "<", "=": "!=", "!=": "=", "in": "notin", "notin": "in"}


def _chained(function: str, terms: list[Term]) -> Term:
    result = terms[0]
    for term in terms[1:]:
        result = apply(result.span.to(term.span), function, result, term)
    return result


def read_condition(reader: Reader, run: Run, span: Span) -> Term:
    if has(inner := unwrap(run, ("", "(", "{", "[")), RELATIONS | {"land", "lor"}):
        run = inner
    run = _with_both_ends(run)
    for function, signs in (("or", ("or", "lor")), ("and", ("and", "land", ","))):
        parts = [part for part in split(run, signs) if part]
        if len(parts) > 1:
            return _chained(function, [read_condition(reader, part, span) for part in _shared(parts)])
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
    tests: list[Term] = []
    for left, relation, right in zip(sides, relations, sides[1:], strict=False):
        operands = (reader.expression(left, span), reader.expression(right, span))
        tests.append(apply(extent(left + right), COMPARISONS[relation], *operands))
    return _chained("and", tests)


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
    mask = Ref(run[0].span, found.name._replace(kind=Kind.SET))
    return apply(span, "nonzero", Subscript(span, (mask, *positions)))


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


def read_cases(reader: Reader, table: Table) -> Term:
    rows = [_branch(row, table.span) for row in _with_continued_rows(table.rows)]
    if not rows:
        raise error("malformed", "there are no cases", table.span)
    if any(not condition for _, condition in rows[:-1]):
        raise error("not-supported", "only the last case can go without a condition", table.span)
    result: Term = Num(table.span, math.nan)
    if not rows[-1][1] or (len(rows) == 2 and _are_opposite(rows[0][1], rows[1][1])):
        result = _value(reader, rows.pop()[0], table.span)
    else:
        reader.choices.note("where no case applies, the result is NaN")
    for value, condition in reversed(rows):
        test = read_condition(reader, condition, table.span)
        result = apply(table.span, "where", test, _value(reader, value, table.span), result)
    return result


def _value(reader: Reader, run: Run, span: Span) -> Term:
    """Of a chain, the last member."""
    members = split(run, ("=",))
    if len(members) > 1 and all(members) and (len(members[0]) > 1 or not stem_of(members[0][0])):
        reader.choices.note(f"computed as {show(members[-1])}")
        return reader.expression(members[-1], span)
    return reader.expression(run, span)


def _with_continued_rows(rows: tuple[tuple[Run, ...], ...]) -> list[tuple[Run, ...]]:
    """A long value may leave its condition, or its last terms, for the next row."""
    joined: list[tuple[Run, ...]] = []
    for row in rows:
        above = joined[-1] if joined else ()
        is_open = bool(above) and not any(above[1:]) and not has(above[0], _CONDITIONS)
        if is_open and (not row[0] or sign(row[0][0]) in OPERATORS):
            joined[-1] = (above[0] + row[0], *row[1:])
        elif is_open and len(row) == 1 and has(split(row[0], _CONDITIONS)[0] or row[0][:1], _OPENS_CONDITION):
            joined[-1] = (above[0], *row)
        else:
            joined.append(row)
    return joined


def _branch(row: tuple[Run, ...], span: Span) -> tuple[Run, Run]:
    """A case's value and its condition, which is empty for "otherwise"."""
    cells = [cell for cell in row if _trim(cell)] or [()]
    value, condition = cells[0], tuple(item for cell in cells[1:] for item in cell)
    inline = split(value, _CONDITIONS)[0]
    value, condition = inline, value[len(inline) :] + condition
    said = [item.text for item in condition if isinstance(item, Word | Sign)]
    first = word(at(_trim(condition), 0)).replace(" ", "")
    if first in _FOREIGN_OTHERWISE or any(fold_case(text).strip(",") in _OTHERWISE for text in said):
        return _trim(value), ()
    condition = _trim(condition)[1:] if first in _FOREIGN_IF else condition
    if not _trim(condition):
        raise error(
            "not-supported", "this case has no condition", extent(value, span), r"add \text{otherwise}"
        )
    return _trim(value), _trim(condition)


def _trim(run: Run) -> Run:
    while run and (sign(run[0]) in _LEADS or word(run[0]) == "when"):
        run = run[1:]
    while run and sign(run[-1]) in _LEADS:
        run = run[:-1]
    return run


def _are_opposite(first: Run, second: Run) -> bool:
    sides = [[spell(side) for side in split(run, RELATIONS)] for run in (first, second)]
    signs = [[sign(item) for item in run if sign(item) in RELATIONS] for run in (first, second)]
    return sides[0] == sides[1] and len(signs[0]) == 1 and [_OPPOSITE.get(signs[0][0])] == signs[1]
