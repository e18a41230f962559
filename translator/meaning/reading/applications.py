"""Calls of functions: known, defined in the formula, or supplied by the caller."""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.diagnostics import error
from translator.ir.functions import FUNCTIONS
from translator.meaning.reading.arguments import CALL_BRACKETS, read_arguments
from translator.meaning.reading.builtins import read_known
from translator.meaning.reading.conditions import read_condition
from translator.meaning.reading.cursor import Cursor
from translator.meaning.reading.densities import is_gaussian, read_divergence, read_gaussian
from translator.meaning.reading.groups import is_list
from translator.meaning.statements.clauses import not_a_computation
from translator.meaning.statements.rows import is_prose
from translator.meaning.symbols.calls import is_function
from translator.meaning.symbols.heads import (
    same_arguments,
    subscript_parameter,
    takes_square_brackets,
)
from translator.meaning.vocabulary.known import (
    DISTRIBUTIONS,
    NOT_COMPUTATIONS,
    OPERATORS,
    is_known,
)
from translator.meaning.vocabulary.names import Name, label, plain_name, stem_of
from translator.meaning.vocabulary.notation import ADDITIVE, RELATIONS, uses
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    descend,
    has,
    sign,
    spell,
    split,
    unwrap,
    whole_number,
    word,
)
from translator.meaning.vocabulary.terms import Call, Op, Ref, Term, apply
from translator.syntax.tree import Group, Item, Letter, Number, Scripted, Word

if TYPE_CHECKING:
    from translator.meaning.reading.reader import Reader

_LETTER_FUNCTIONS = {Name("sigma"): "sigmoid", Name("Gamma"): "gamma", Name("B"): "beta"}
_LENGTH_METHODS = ("size", "nelement", "numel")  # as in x.size(0)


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
    group = bracket(cursor.following, CALL_BRACKETS)
    if (
        group is None
        and spelling not in OPERATORS
        and stem not in _LETTER_FUNCTIONS
        and not _is_given(reader, item)
    ):
        return None
    if (
        group
        and isinstance(item, Word)
        and item.text.partition(".")[2] in _LENGTH_METHODS
        and spell(group.body) in ("", "0")
    ):
        cursor.position += 2
        array = Ref(item.span, Name(item.text.partition(".")[0]))
        return Op(item.span.to(group.span), "length", (array,), "first" * bool(group.body))
    found = reader.lexicon.resolve(item, reader.scope)
    lexicon = reader.lexicon
    own = {found.name, _family(reader, item) or found.name}
    supplied = any(
        name in lexicon.evidence.functions and (name in lexicon.survey.keys or not spelling) for name in own
    )
    valued = (found.name in lexicon.values and found.name not in _LETTER_FUNCTIONS) or (
        found.name in lexicon.evidence.arrays and not group
    )
    if not supplied and not valued and own.isdisjoint(lexicon.heads.keys() - _being_defined(reader)):
        if spelling == "cat" and group and not is_list(group.body):
            raise not_a_computation("a distribution", item.span)
        if is_known(spelling) and cursor.following is not None and (group or spelling in OPERATORS):
            return read_known(reader, cursor, spelling)
        if group and group.open in "([" and group.open and _is_letter_function(reader, found.name, group):
            return read_known(reader, cursor, _letter_function(reader, found.name, cursor))
        if (
            group
            and "KL" in (stem.base, found.name.sub)
            and (divergence := read_divergence(reader, cursor, group))
        ):
            return divergence
        if group and group.open == "(" and is_gaussian(stem, group):
            return read_gaussian(reader, cursor, group)
    if group is None:
        return None
    if spelling in DISTRIBUTIONS or (stem.font == "cal" and stem.base == "U"):
        raise not_a_computation("a distribution", item.span)
    if group.open != "(" and not (_is_given(reader, item) or takes_square_brackets(found.name, group)):
        return None
    raised = type(cursor.following) is Scripted or bool(found.exponent)
    if not own.isdisjoint(lexicon.heads) or is_function(lexicon, found.name, group, raised):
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
    if name not in _LETTER_FUNCTIONS or name in reader.lexicon.evidence.arrays:
        return False
    if len(split(group.body, (",", ";"))) != FUNCTIONS[_LETTER_FUNCTIONS[name]].arity:
        return False
    if name.base == "B":
        costs = {"the beta function": 0, "a function to supply": 15}
        return reader.readings.ask("B", costs, group.span) == "the beta function"
    if (
        type(group.body[0] if group.body else None) is Number
        and has(group.body, ADDITIVE)
        and name in reader.scope.values
    ):
        return False
    if name.base == "sigma" and Name("mu") in reader.lexicon.survey.called - reader.scope.values:
        return False  # a standard deviation, beside a mean
    if name in reader.scope.values or name in reader.lexicon.values:
        costs = (
            {"a product": 0, "a call": 10} if name in reader.scope.values else {"a call": 0, "a product": 15}
        )
        return reader.readings.ask(f"the bracket after {name.python}", costs, group.span) == "a call"
    if name.base == "sigma" and label(group.body) in ("t", "s", "tau"):
        costs = {"a function to supply": 0, "the logistic function": 10}
        return (
            reader.readings.ask(rf"\sigma({label(group.body)})", costs, group.span) == "the logistic function"
        )
    if name.base == "sigma" and _may_be_any_activation(reader, group):
        costs = {"the logistic function": 0, "a function to supply": 15}
        return reader.readings.ask(r"\sigma", costs, group.span) == "the logistic function"
    return True


def _letter_function(reader: Reader, name: Name, cursor: Cursor) -> str:
    """`σ(z)_i` is as often a softmax."""
    brackets = cursor.following
    if name.base != "sigma" or type(brackets) is not Scripted or not brackets.sub:
        return _LETTER_FUNCTIONS[name]
    costs = {"the logistic function": 0, "softmax": 10}
    return (
        "softmax"
        if reader.readings.ask(r"\sigma of a vector", costs, brackets.span) == "softmax"
        else "sigmoid"
    )


def _may_be_any_activation(reader: Reader, group: Group) -> bool:
    """σ of a layer, in a text with no gate or probability, is often just "some nonlinearity"."""
    survey = reader.lexicon.survey
    layer = any((stem := stem_of(item)) and stem.base in ("W", "U", "Theta") for item in descend(group.body))
    items = (item for scope in survey.scopes for run in scope.equation.members for item in descend(run))
    return layer and not any(
        sign(item) in ("odot", "circ", "*", "otimes") or word(item) in ("log", "tanh") for item in items
    )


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
    sub = unwrap(item.sub or (), CALL_BRACKETS) if type(item) is Scripted else ()
    group = bracket(cursor.following, CALL_BRACKETS)
    condition = sub if has(sub, RELATIONS) else group.body if group and has(group.body, RELATIONS) else ()
    if not condition:
        return None
    start = cursor.position
    cursor.position += 1 if condition is sub else 2
    span = cursor.since(start)
    return apply(span, "indicator", read_condition(reader, condition, span))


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
        taken = {
            letter
            for piece in lexicon.resolve(head.symbol, lexicon.head_scopes[name]).positions
            for letter in piece.names
        }
        positions += tuple(
            Ref(span, letter) for letter in lexicon.free_on_left(lexicon.head_scopes[name], taken)
        )
        term = Ref(span, name)
    elif head is None and positions and any(uses(group.body, set(piece.names)) for piece in found.positions):
        reader.readings.assume(f"the index of {name.python}", "its last argument", span)
        term, positions = Call(span, name, read_arguments(reader, group) + positions), ()
    elif head is None and (family := _family(reader, item)) and type(item) is Scripted:
        term, positions = (
            Call(span, family, (*read_arguments(reader, group), reader.expression(item.sub or (), span))),
            (),
        )
    else:
        term = Call(span, name, read_arguments(reader, group))
    if type(term) is Call and (after := bracket(cursor.item)) and has(after.body, (",",)):
        raise error(
            "not-supported", "cannot call the result of a call", after.span, "name the inner function"
        )
    term = Op(span, "index", (term, *positions), "family") if positions else term
    return reader.with_scripts(reader.raise_to(term, exponent, span, found.transposed), brackets)
