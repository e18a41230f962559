r"""Calls of functions: known, defined in the formula, or supplied by the caller.

\pi_\theta(y \mid x)   ->   FunctionCall(pi_theta, y, x)
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from translator.diagnostics import Span, error
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS
from translator.meaning.operators import SPELLINGS, is_known
from translator.meaning.statements.clauses import NO_LINE, not_a_computation
from translator.meaning.statements.rows import is_prose
from translator.meaning.symbols.candidates.calls import is_call, letter_function
from translator.meaning.symbols.candidates.prefixes import is_prefix
from translator.meaning.symbols.heads import same_arguments, subscript_parameter, takes_square_brackets
from translator.meaning.symbols.lexicon import Resolved
from translator.meaning.terms.arguments import is_placeholder, read_arguments, with_joined_arguments
from translator.meaning.terms.builtins import read_known
from translator.meaning.terms.conditions import read_condition, read_membership
from translator.meaning.terms.cursor import Cursor
from translator.meaning.terms.densities import is_gaussian, read_divergence, read_gaussian
from translator.meaning.terms.groups import is_list
from translator.meaning.terms.scripts import raise_symbol, read_positions, with_scripts
from translator.meaning.terms.specials import read_special
from translator.meaning.vocabulary.habits import is_divergence, is_word
from translator.meaning.vocabulary.names import INVERSE, Name, join_labels, label, plain_name, stem_of
from translator.meaning.vocabulary.notation import (
    ARGUMENT_SEPARATORS,
    CALL_BRACKETS,
    NOT_COMPUTATIONS,
    RELATIONS,
    may_be_transpose,
    names_in,
    uses,
)
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    descend,
    fold_case,
    has,
    is_letter,
    only,
    scripts_of,
    sign,
    spell,
    split,
    unwrap,
    whole_number,
    word,
)
from translator.meaning.vocabulary.terms import Builtin, FunctionCall, Indexing, Ref, Subscript, Term, apply
from translator.syntax.tree import Group, Item, Letter, Number, Run, Scripted, Word

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

FUNCTION_INDEX = Topic("the index of {}", Effect.TERMS)
SECOND_CALL = Topic("the second bracket after {}", Effect.NUMBERS)
RING = Topic("the raised ring of {}", Effect.NUMBERS)
_LENGTH_METHODS = ("size", "nelement", "numel")  # as in x.size(0)


def read_application(reader: Reader, cursor: Cursor) -> Term | None:
    """The call at the cursor, or None if what stands there is no function."""
    item, lexicon = cursor.run[cursor.position], reader.lexicon
    if indicator := _indicator(reader, cursor):
        return indicator
    spelling, group = word(item), bracket(cursor.following, CALL_BRACKETS)
    if spelling in NOT_COMPUTATIONS and cursor.following is not None:
        raise not_a_computation(NOT_COMPUTATIONS[spelling], item.span)
    if stem_of(item) is None or is_prose(core(item)):
        return None
    if group is None and not is_prefix(lexicon, item, cursor.following):
        return None
    if length := _length_method(cursor):
        return length
    found = lexicon.resolve(item, reader.eq)
    own = {found.name, _family(reader, item) or found.name}
    # σ_i is no logistic function, but the order of a Bessel function may be an index.
    is_element = not spelling and bool(found.positions) and found.name.base not in LETTERS.bessel
    may_be_known = not is_element and not _is_overridden(reader, item, own, group)
    if may_be_known and (known := _known(reader, cursor, found.name, group)):
        return known
    if group is None:
        return None
    if spelling in LETTERS.distribution or _is_uniform(found.name, group):
        raise not_a_computation("a distribution", item.span)
    given = plain_name(item) in lexicon.stated.functions or plain_name(item) in lexicon.functions
    if group.open != "(" and not (given or takes_square_brackets(found.name, group)):
        return None
    raised = type(cursor.following) is Scripted or bool(found.exponent)
    indexed = bool(found.positions and scripts_of(cursor.following)[0])
    turned = may_be_transpose(only(scripts_of(cursor.following)[1]))
    if not own.isdisjoint(lexicon.functions) or is_call(
        lexicon, found.name, group, raised, found.transposed, indexed, turned
    ):
        return _call(reader, cursor, found, group)
    return None


def _is_uniform(name: Name, group: Group) -> bool:
    r"""`\mathcal{U}(0, 1)`, but no operator with a label or with arrays for its argument."""
    if name.font != "cal" or name.base not in LETTERS.uniform or name.sub or name.sup:
        return False
    stems = filter(None, map(stem_of, descend(group.body)))
    return label(group.body) not in LETTERS.drawn and all(stem.font != "bold" for stem in stems)


def _is_overridden(reader: Reader, item: Item, own: set[Name], group: Group | None) -> bool:
    """Whether the text or an option gives a known name another meaning."""
    lexicon, stated, spelling = reader.lexicon, reader.lexicon.stated, word(item)
    supplied = any(name in stated.functions and (name in stated.keys or not spelling) for name in own)
    valued = not own.isdisjoint(lexicon.values) and (bool(spelling) or group is None)
    # In `\text{ReLU}(x) = \text{ReLU}(2x) / 2` the right side means the known function.
    being_defined = {plain_name(head.symbol) for head in reader.eq.heads if is_known(word(head.symbol))}
    defined = any(name in lexicon.functions and name not in being_defined for name in own)
    return supplied or valued or defined or (group is None and not own.isdisjoint(stated.arrays))


def _known(reader: Reader, cursor: Cursor, name: Name, group: Group | None) -> Term | None:
    item, following = cursor.run[cursor.position], cursor.following
    spelling = word(item)
    if following is None:
        return None
    if spelling in LETTERS.often_supplied and not (group and _has_known_arity(spelling, item, group)):
        return None
    if spelling in LETTERS.distribution and group and not is_list(group.body):
        raise not_a_computation("a distribution", item.span)
    if (
        known := spelling
        if is_known(spelling)
        else letter_function(reader.lexicon, reader.eq, name, following)
    ):
        return read_known(reader, cursor, known)
    if group is None or name in reader.lexicon.values:
        return None
    if spelling == "rms" and reader.eq.equation.line != NO_LINE:  # in a formula it is the caller's to supply
        cursor.position += 2
        span = cursor.since(cursor.position - 2)
        return with_scripts(reader, Builtin(span, reader.each([group.body], span), "rms"), following)
    if special := read_special(reader, cursor, group):
        return special
    if is_divergence(name):
        return read_divergence(reader, cursor, group)
    return (
        read_gaussian(reader, cursor, group) if group.open == "(" and is_gaussian(name.stem, group) else None
    )


def _has_known_arity(spelling: str, item: Item, group: Group) -> bool:
    return (
        type(item) is not Scripted
        and len(split(group.body, ARGUMENT_SEPARATORS)) == SPELLINGS[spelling].arity
    )


def _length_method(cursor: Cursor) -> Term | None:
    item, group = cursor.item, bracket(cursor.following)
    if type(item) is not Word or group is None or spell(group.body) not in ("", "0"):
        return None
    array, _, method = item.text.partition(".")
    if method not in _LENGTH_METHODS:
        return None
    cursor.position += 2
    return Builtin(
        item.span.to(group.span), (Ref(item.span, Name(array)),), "length" if group.body else "numel"
    )


def _family(reader: Reader, item: Item) -> Name | None:
    r"""The definition `\text{Swish}_\beta` that a call of `\text{Swish}_1` means."""
    stem = stem_of(item)
    for name, (head, eq) in reader.lexicon.functions.items() if scripts_of(item)[0] else ():
        if name.stem == stem and eq is not reader.eq and subscript_parameter(head.symbol) in eq.values:
            return name
    return None


def _indicator(reader: Reader, cursor: Cursor) -> Term | None:
    start, item = cursor.position, cursor.run[cursor.position]
    base = core(item)
    one = type(base) is Number and base.text == "1"
    if not (one or is_letter(base, LETTERS.indicator) or word(base) in ("ind", "indicator")):
        return None
    sub, group = unwrap(scripts_of(item)[0], CALL_BRACKETS), bracket(cursor.following, CALL_BRACKETS)
    if has(sub, RELATIONS):
        condition, cursor.position = sub, start + 1
    elif group and has(group.body, RELATIONS | {"land", "lor"}):
        condition, cursor.position = group.body, start + 2
    elif sub and group and group.open == "(" and _names_a_set(scripts_of(item)[0], one):
        element = reader.expression(group.body, group.span)
        cursor.position = start + 2
        return apply(
            cursor.since(start), "indicator", read_membership(reader, [element], scripts_of(item)[0])
        )
    else:
        return None
    return apply(cursor.since(start), "indicator", read_condition(reader, condition, cursor.since(start)))


def _names_a_set(sub: Run, under_one: bool) -> bool:
    """An interval, a list, or under a 1 a capital that is no size."""
    name, group = plain_name(only(sub)), bracket(only(sub), ("[", "(", "{"))
    if name:
        return under_one and name.base.isupper() and (name.font == "cal" or name.base not in LETTERS.size)
    return group is not None and has(group.body, (",",))


def _call(reader: Reader, cursor: Cursor, found: Resolved, group: Group) -> Term:
    start, item, brackets = cursor.position, cursor.take(), cursor.take()
    span, name = cursor.since(start), reader.lexicon.function_name(found.name, group)
    group = group if name in reader.lexicon.functions else with_joined_arguments(reader, name, group)
    inner = [bracket(part) for part in group.body if bracket(part)]
    of_vectors = all(call and is_placeholder(split(call.body, ARGUMENT_SEPARATORS)[0]) for call in inner)
    if has(group.body, ("parallel",)) and not of_vectors:
        raise not_a_computation("a divergence between distributions", span)
    inverted = sign(at(found.exponent, 0)) == "-" and whole_number(found.exponent[1:]) == 1
    if inverted and (not name.base[0].isupper() or name.base in LETTERS.invertible or name.font == "cal"):
        name, found = name._replace(sup=join_labels((name.sup, INVERSE))), found._replace(exponent=())
    if sign(at(found.exponent, 0)) == "circ" and found.exponent[1:]:
        reader.choices.assume(RING.about(name.python), span, "a power of its result, not repeated calls")
    term, positions = _called(reader, item, name, found, group, span)
    if (
        type(term) is FunctionCall
        and (after := bracket(cursor.item))
        and _is_called_again(name, group, after)
    ):
        is_layer = (
            is_word(name) and reader.eq.equation.line == NO_LINE and len(reader.eq.equation.members) < 3
        )
        if not is_layer or name in reader.lexicon.functions or type(brackets) is Scripted:
            help = "name the inner function"
            raise error("not-supported", "cannot call the result of a call", after.span, help)
        brackets, span = cursor.take(), cursor.since(start)
        reader.choices.assume(SECOND_CALL.about(name.python), span, "more arguments of the one function")
        term = replace(term, span=span, args=term.args + read_arguments(reader, after))
    term = Subscript(span, (term, *positions), Indexing.FAMILY) if positions else term
    return with_scripts(reader, raise_symbol(reader, term, found, span), brackets)


def _is_called_again(function: Name, first: Group, second: Group) -> bool:
    """Nobody brackets a list, or one symbol, for a product. And `Linear(m, n)` only builds a layer."""
    is_layer = fold_case(function.base) in LETTERS.built_layer and has(first.body, (",",))
    return is_layer or has(second.body, (",",)) or type(only(second.body)) is Letter


def _called(
    reader: Reader, item: Item, name: Name, found: Resolved, group: Group, span: Span
) -> tuple[Term, tuple[Term, ...]]:
    """The call, and the positions to take of its result."""
    lexicon, positions = reader.lexicon, read_positions(reader, found.positions)
    if name in reader.bound and name in reader.eq.indices:  # a sum over operations
        return FunctionCall(span, read_arguments(reader, group), name), (*positions, Ref(span, name))
    if name in lexicon.functions:
        head, eq = lexicon.functions[name]
        updated = eq.equation.span.start > span.start and any(mention.name() == name for mention in eq.right)
        if (
            head.arguments
            and same_arguments(head.arguments, group)
            and head not in reader.eq.heads
            and not updated
            and not (eq.equation.origin and lexicon.arguments_by_rows(head, eq))
        ):
            # With the head's own arguments it is the value that the head defines.
            taken = {letter for piece in lexicon.resolve(head.symbol, eq).positions for letter in piece.names}
            taken |= names_in(head.subscript)
            return Ref(span, name), (
                *positions,
                *(Ref(span, letter) for letter in lexicon.free_on_left(eq, taken)),
            )
    elif any(uses(group.body, set(piece.names)) for piece in found.positions):
        reader.choices.assume(FUNCTION_INDEX.about(name.python), span, "its last argument")
        return FunctionCall(span, read_arguments(reader, group) + positions, name), ()
    elif family := _family(reader, item):
        return FunctionCall(
            span, (*read_arguments(reader, group), reader.expression(scripts_of(item)[0], span)), family
        ), ()
    return FunctionCall(span, read_arguments(reader, group), name), positions
