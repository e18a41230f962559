"""Functions applied to arguments: known ones, those that the formula defines, and those that the caller supplies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.diagnostics import Span, error
from translator.ir.functions import BY_SPELLING
from translator.meaning.clauses import is_prose, not_a_computation
from translator.meaning.conditions import read_condition
from translator.meaning.conventions import MODEL_LABELS
from translator.meaning.cursor import Cursor
from translator.meaning.heads import (
    ARGUMENT_SEPARATORS,
    same_arguments,
    subscript_parameter,
    takes_square_brackets,
)
from translator.meaning.known import DISTRIBUTIONS, INVERSES, KNOWN, NOT_COMPUTATIONS, OPERATORS, is_known
from translator.meaning.names import Name, label, plain_name, stem_of
from translator.meaning.notation import ADDITIVE, RELATIONS, reduction_of, uses
from translator.meaning.surface import (
    at,
    bracket,
    core,
    extent,
    has,
    show,
    sign,
    spell,
    split,
    unwrap,
    whole_number,
    word,
)
from translator.meaning.terms import Call, Fold, Num, Op, Ref, Term, apply, is_op
from translator.syntax.tree import Fraction, Group, Item, Letter, Number, Run, Scripted, Word

if TYPE_CHECKING:
    from translator.meaning.reader import Reader

_CALL_BRACKETS = ("(", "[", "{", "")
_LETTER_FUNCTIONS = {Name("sigma"): "sigmoid", Name("Gamma"): "gamma"}
_LENGTH_METHODS = ("size", "nelement", "numel")  # as in x.size(0)
_OWN_AXIS = ("last", "row", "rows", "rowwise", "m1")
_FIRST_AXIS = ("col", "cols", "column", "columns")


def read_application(reader: Reader, cursor: Cursor) -> Term | None:
    """The call at the cursor, or None if what stands there is no function."""
    item = cursor.item
    assert item is not None
    if indicator := _indicator(reader, cursor):
        return indicator
    stem = stem_of(item)
    if stem is None or is_prose(core(item)):
        return None
    spelling = word(item)
    if spelling in NOT_COMPUTATIONS and cursor.following is not None:
        raise not_a_computation(NOT_COMPUTATIONS[spelling], item.span)
    group = bracket(cursor.following, _CALL_BRACKETS)
    if (
        group is None
        and spelling not in OPERATORS
        and stem not in _LETTER_FUNCTIONS
        and not _is_given(reader, item)
    ):
        return None
    if group and isinstance(item, Word) and item.text.partition(".")[2] in _LENGTH_METHODS and spell(group.body) in ("", "0"):
        cursor.position += 2
        array = Ref(item.span, Name(item.text.partition(".")[0]))
        return Op(item.span.to(group.span), "length", (array,), "first" * bool(group.body))
    found = reader.lexicon.resolve(item, reader.scope)
    lexicon = reader.lexicon
    own = {found.name, _family(reader, item) or found.name}
    supplied = any(
        name in lexicon.evidence.functions and (name in lexicon.survey.keys or not spelling) for name in own
    )
    valued = (found.name in lexicon.values and found.name not in _LETTER_FUNCTIONS) or (found.name in lexicon.evidence.arrays and not group)
    if not supplied and not valued and own.isdisjoint(lexicon.heads.keys() - _being_defined(reader)):
        if spelling == "cat" and group and not reader.is_list(group.body):
            raise not_a_computation("a distribution", item.span)
        if is_known(spelling) and cursor.following is not None and (group or spelling in OPERATORS):
            return _known(reader, cursor, spelling)
        if group and group.open in "([" and group.open and _is_letter_function(reader, found.name, group):
            return _known(reader, cursor, _LETTER_FUNCTIONS[found.name])
        if group and "KL" in (stem.base, found.name.sub) and (divergence := _divergence(reader, cursor, group)):
            return divergence
        if group and group.open == "(" and _is_gaussian(stem, group):
            return _gaussian(reader, cursor, group)
    if group is None:
        return None
    if spelling in DISTRIBUTIONS or (stem.font == "cal" and stem.base == "U"):
        raise not_a_computation("a distribution", item.span)
    if group.open != "(" and not (_is_given(reader, item) or takes_square_brackets(found.name, group)):
        return None
    raised = type(cursor.following) is Scripted or bool(found.exponent)
    if not own.isdisjoint(lexicon.heads) or lexicon.is_function(found.name, group, raised):
        return _call(reader, cursor, group)
    return None


def _being_defined(reader: Reader) -> set[Name]:
    """In `\\text{ReLU}(x) = \\text{ReLU}(2x) / 2` the right side means the known function."""
    return {
        name
        for head in reader.scope.heads
        if (name := plain_name(head.symbol)) and is_known(word(head.symbol))
    }


def _is_given(reader: Reader, item: Item) -> bool:
    name = plain_name(item)
    return name in reader.lexicon.evidence.functions or name in reader.lexicon.heads


def _is_letter_function(reader: Reader, name: Name, group: Group) -> bool:
    if name not in _LETTER_FUNCTIONS or name in reader.lexicon.evidence.arrays or has(group.body, (",", ";")):
        return False
    if type(group.body[0] if group.body else None) is Number and has(group.body, ADDITIVE) and name in reader.scope.values:
        return False
    if name.base == "sigma" and Name("mu") in reader.lexicon.survey.called - reader.scope.values:
        return False  # a standard deviation, beside a mean
    if name in reader.scope.values or name in reader.lexicon.values:
        costs = {"a product": 0, "a call": 10} if name in reader.scope.values else {"a call": 0, "a product": 15}
        return reader.readings.ask(f"the bracket after {name.python}", costs, group.span) == "a call"
    if name.base == "sigma" and label(group.body) in ("t", "s", "tau"):
        costs = {"a function to supply": 0, "the logistic function": 10}
        return (
            reader.readings.ask(rf"\sigma({label(group.body)})", costs, group.span) == "the logistic function"
        )
    return True


def _family(reader: Reader, item: Item) -> Name | None:
    r"""The definition `\text{Swish}_\beta` that a call of `\text{Swish}_1` means."""
    if type(item) is not Scripted or not item.sub:
        return None
    stem = stem_of(item)
    for name, head in reader.lexicon.heads.items():
        parameter = subscript_parameter(head.symbol) if name.stem == stem else None
        if parameter and any(
            parameter in scope.values for scope in reader.lexicon.survey.scopes if head in scope.heads
        ):
            return name
    return None


def _indicator(reader: Reader, cursor: Cursor) -> Term | None:
    item = cursor.item
    base = item and core(item)
    one = type(base) is Number and base.text == "1"
    if not (
        one
        or (type(base) is Letter and base.text in ("I", "chi", "delta"))
        or word(base) in ("ind", "indicator")
    ):
        return None
    assert item is not None
    sub = unwrap(item.sub or (), _CALL_BRACKETS) if type(item) is Scripted else ()
    group = bracket(cursor.following, _CALL_BRACKETS)
    condition = sub if has(sub, RELATIONS) else group.body if group and has(group.body, RELATIONS) else ()
    if not condition:
        return None
    start = cursor.position
    cursor.position += 1 if condition is sub else 2
    span = cursor.since(start)
    return apply(span, "indicator", read_condition(reader, condition, span))


def _arguments(reader: Reader, group: Group) -> tuple[Term, ...]:
    parts = split(group.body, ARGUMENT_SEPARATORS) if group.body else []
    if any(has(part, RELATIONS) for part in parts):
        parts = [_outcome(part) for part in parts]
    return tuple(reader.expression(part, group.span) for part in parts)


def _outcome(part: Run) -> Run:
    """`P(Y = y)` is called with y."""
    sides = split(part, ("=",))
    if has(part, RELATIONS - {"="}) or len(sides) > 2:
        raise error(
            "not-supported", "cannot pass an event to a function", extent(part), "give its probability a name"
        )
    return sides[-1]


def _call(reader: Reader, cursor: Cursor, group: Group) -> Term:
    start, item = cursor.position, cursor.take()
    brackets = cursor.take()
    span, lexicon = cursor.since(start), reader.lexicon
    found = lexicon.resolve(item, reader.scope)
    name = lexicon.function_name(found.name, group)
    positions = tuple(reader.position(piece) for piece in found.positions)
    head = lexicon.heads.get(name)
    exponent = found.exponent
    if has(group.body, ("parallel",)) and any(bracket(part) for part in group.body):
        raise not_a_computation("a divergence between distributions", span)
    inverted = sign(at(exponent, 0)) == "-" and whole_number(exponent[1:]) == 1
    if inverted and (not name.base[0].isupper() or name.base in ("F", "Phi") or name.font == "cal"):
        name, exponent = name._replace(sup=f"{name.sup}_inv".lstrip("_")), ()
        head = None
    term: Term
    if head and head.arguments and same_arguments(head.arguments, group) and head not in reader.scope.heads:
        taken = {letter for piece in lexicon.resolve(head.symbol, lexicon.head_scopes[name]).positions for letter in piece.names}
        positions += tuple(Ref(span, letter) for letter in lexicon.free_on_left(lexicon.head_scopes[name], taken))
        term = Ref(span, name)
    elif head is None and positions and any(uses(group.body, set(piece.names)) for piece in found.positions):
        reader.readings.assume(f"the index of {name.python}", "its last argument", span)
        term, positions = Call(span, name, _arguments(reader, group) + positions), ()
    elif head is None and (family := _family(reader, item)) and type(item) is Scripted:
        term, positions = (
            Call(span, family, (*_arguments(reader, group), reader.expression(item.sub or (), span))),
            (),
        )
    else:
        term = Call(span, name, _arguments(reader, group))
    term = Op(span, "index", (term, *positions)) if positions else term
    return reader.with_scripts(reader.raise_to(term, exponent, span, found.transposed), brackets)


def _known(reader: Reader, cursor: Cursor, spelling: str) -> Term:
    start, item = cursor.position, cursor.take()
    sub, sup = (item.sub or (), item.sup or ()) if type(item) is Scripted else ((), ())
    group = bracket(cursor.item, _CALL_BRACKETS)
    brackets = cursor.take() if group else None
    args = _known_arguments(reader, group, spelling) if group else (_bare_argument(reader, cursor),)
    span = cursor.since(start)
    if spelling in INVERSES and len(sup) == 2 and sign(sup[0]) == "-" and whole_number(sup[1:]) == 1:
        spelling, sup = INVERSES[spelling], ()
    if sign(at(sup, 0)) == "prime" or (sign(at(sup, 0)) == "-" and whole_number(sup[1:]) == 1 and spelling != "diag"):
        message = (
            f"the {'derivative' if sign(sup[0]) == 'prime' else 'inverse'} of {spelling} is not supported"
        )
        raise error("not-supported", message, item.span, "write it out")
    if spelling == "exp" and group:
        reader.flag_imaginary(group.body)
    if spelling == "cos" and len(args) == 2:
        spelling = "cosine"
    term = _structural(reader, spelling, args, sub, span) if spelling in KNOWN else None
    term = term or _pointwise(reader, spelling, args, sub, span)
    term = reader.raise_to(term, sup, span)
    return reader.with_scripts(term, brackets) if brackets else term


def _known_arguments(reader: Reader, group: Group, spelling: str) -> tuple[Term, ...]:
    listing = spelling in KNOWN and KNOWN[spelling].arities == (1,) and reader.is_list(group.body)
    if listing or (group.open == "{" and has(group.body, ("mid", ":"))):
        return (reader.expression((group,), group.span),)
    separators = (
        (",", ";") if spelling not in KNOWN or KNOWN[spelling].op != "join" else (",", ";", "parallel")
    )
    return tuple(reader.expression(part, group.span) for part in split(group.body, separators))


def _bare_argument(reader: Reader, cursor: Cursor) -> Term:
    """One leading fraction, or else the run up to the next operator or function."""
    start = cursor.position
    negative = sign(cursor.item) == "-" and bool(cursor.take())
    first = cursor.item
    term = reader.factor(cursor)
    alone = type(first and core(first)) is Fraction or isinstance(term, Call | Fold) or is_known(word(first))
    if type(first) is Fraction and whole_number(first.numerator) and cursor.item and reduction_of(cursor.item, cursor.following):
        right = reader.factor(cursor)  # the logarithm of a mean
        term = Op(cursor.since(start), "product", (term, right))
    while not alone and cursor.starts_factor() and not _starts_function(reader, cursor):
        right = reader.factor(cursor)
        term = Op(cursor.since(start), "product", (term, right))
    return Op(term.span, "neg", (term,)) if negative else term


def _starts_function(reader: Reader, cursor: Cursor) -> bool:
    item, group = cursor.item, bracket(cursor.following)
    assert item is not None
    if is_known(word(item)) or reduction_of(item, cursor.following):
        return True
    name = plain_name(item)
    return bool(name and group and reader.lexicon.is_function(name, group, raised=False))


def _structural(reader: Reader, spelling: str, args: tuple[Term, ...], sub: Run, span: Span) -> Term:
    op, option, arities = KNOWN[spelling]
    if arities and len(args) not in arities:
        raise _wrong_count(spelling, len(args), span)
    if op == "extreme" and len(args) == 1 and type(args[0]) is not Fold:
        op = "reduce"
    elif op == "extreme":
        parts = tuple(_extreme_of(arg, option) for arg in args)
        return parts[0] if len(parts) == 1 else _folded(span, f"{option}imum", parts)
    elif op == "diag" and (len(args) > 1 or (type(args[0]) is Fold and args[0].reduction == "each")):
        args = (Op(span, "join", args, "entries"),)
    elif op == "join" and len(args) == 1 and is_op(args[0], "join"):
        return args[0]
    elif op == "reduce" and option in ("mean", "var", "std") and not is_op(args[0], "join"):
        op = "moment"
    if option == "std":
        kind = reader.readings.ask("the standard deviation", {"biased": 0, "unbiased": 10}, span)
        option += "_unbiased" * (kind == "unbiased")
    if not sub:
        return Op(span, op, args, option)
    index = plain_name(sub[0]) if len(sub) == 1 else None
    if op == "softmax" and index and index in reader.scope.indices:
        return Op(span, "softmax_over", (args[0], Ref(extent(sub), index)), option)
    if op == "softmax" and label(sub).lower() in _OWN_AXIS + _FIRST_AXIS:
        return Op(span, op, args, option + (" first" if label(sub).lower() in _FIRST_AXIS else " last"))
    raise error(
        "not-supported",
        f"cannot read the subscript of {spelling}",
        extent(sub),
        "name an index, or remove it",
    )


def _extreme_of(term: Term, reduction: str) -> Term:
    listed = type(term) is Fold and term.reduction.startswith("each")
    return (
        Fold(term.span, reduction, term.indices, term.conditions, term.body)
        if listed and type(term) is Fold
        else term
    )


def _folded(span: Span, function: str, args: tuple[Term, ...]) -> Term:
    if len(args) == 1:
        return args[0]
    half = (len(args) + 1) // 2
    return apply(span, function, _folded(span, function, args[:half]), _folded(span, function, args[half:]))


def _pointwise(reader: Reader, spelling: str, args: tuple[Term, ...], sub: Run, span: Span) -> Term:
    rows = BY_SPELLING.get(spelling)
    if rows is None:  # reached by a letter or an inverse, under the row's own name
        return apply(span, spelling, *args)
    row = rows[0]
    if len(rows) > 1:
        costs = {other.variant: 10 * (other is not row) for other in rows}
        variant = reader.readings.ask(f"the variant of {spelling}", costs, span)
        row = next(other for other in rows if other.variant == variant)
    if sub and row.name == "log" and len(args) == 1:
        if whole_number(sub) in (2, 10):
            return apply(span, f"log{whole_number(sub)}", *args)
        base = reader.expression(sub, span) if label(sub) != "e" else None
        return (
            Op(span, "div", (apply(span, "log", *args), apply(span, "log", base)))
            if base
            else apply(span, "log", *args)
        )
    if sub and row.name == "silu" and len(args) == 1:
        scaled = Op(span, "product", (reader.expression(sub, span), args[0]), "pointwise")
        return Op(span, "product", (args[0], apply(span, "sigmoid", scaled)), "pointwise")
    if sub and row.default and len(args) == row.arity - 1:
        args = (*args, reader.expression(sub, span))
    elif sub:
        raise error("not-supported", f"cannot read the subscript of {spelling}", extent(sub), "remove it")
    if row.name == "clip" and len(args) == 2:
        reader.readings.assume(f"{spelling} with one bound", "between its negative and itself", span)
        args = (args[0], Op(span, "neg", (args[1],)), args[1])
    if row.default and len(args) == row.arity - 1:
        parameter, values = row.default
        # Scores between two indices are those of graph attention, which uses the steeper slope.
        usual = values[-1] if row.name == "leaky_relu" and len(reader.scope.indices) > 1 else values[0]
        costs = {f"{value:g}": 10 * (value != usual) + 45 * (len(values) == 1) for value in values}
        given = reader.readings.given.get(f"the {parameter} of {spelling}", "")
        costs |= {given: 10} if given.replace(".", "", 1).isdecimal() else {}
        args = (*args, Num(span, float(reader.readings.ask(f"the {parameter} of {spelling}", costs, span))))
    if len(args) != row.arity:
        raise _wrong_count(spelling, len(args), span)
    return apply(span, row.name, *args)


def _wrong_count(spelling: str, count: int, span: Span) -> Exception:
    help = f"to supply your own, give roles={{{spelling!r}: 'function'}}"
    return error("not-supported", f"{spelling} does not take {count} arguments", span, help)


def _divergence(reader: Reader, cursor: Cursor, group: Group) -> Term | None:
    """The Kullback-Leibler divergence, if it is of two arrays rather than two densities."""
    sides = split(group.body, ("parallel", ","))
    names = [plain_name(side[0]) if len(side) == 1 else None for side in sides]
    functions = reader.lexicon.survey.called | reader.lexicon.evidence.functions
    if len(names) != 2 or any(name is None or name in functions or name.sub in MODEL_LABELS for name in names):
        return None
    cursor.position += 2
    span = cursor.since(cursor.position - 2)
    reader.readings.assume("the arguments of KL", "vectors of probabilities", span)
    p, q = (reader.expression(side, span) for side in sides)
    summand = Op(span, "product", (p, apply(span, "log", Op(span, "div", (p, q)))), "pointwise")
    safe = apply(span, "where", apply(span, "gt", p, Num(span, 0)), summand, Num(span, 0))
    return reader.with_scripts(Op(span, "reduce", (safe,), "sum"), cursor.run[cursor.position - 1])


def _is_gaussian(stem: Name, group: Group) -> bool:
    named = (
        stem == Name("N", "cal")
        or stem.base in ("Normal", "Gaussian")
        or (stem.base == "N" and has(group.body, ("mid", ";")))
    )
    return named and has(group.body, (",",))


def _gaussian(reader: Reader, cursor: Cursor, group: Group) -> Term:
    """The density. Where the point is left out, it is the first argument of the density being defined."""
    start = cursor.position
    cursor.position += 2
    span, args = cursor.since(start), _arguments(reader, group)
    head = next((head for head in reader.scope.heads if head.arguments), None)
    if len(args) == 2 and head and head.arguments and len(cursor.run) == 2:
        point = split(head.arguments.body, ARGUMENT_SEPARATORS)[0]
        if not has(point, RELATIONS | ADDITIVE):
            reader.readings.note(f"the normal distribution stands for its density at {show(point)}")
            args = (reader.expression(point, span), *args)
    if len(args) != 3:
        raise not_a_computation("a distribution", span)
    return reader.with_scripts(Op(span, "gaussian", args), cursor.run[start + 1])
