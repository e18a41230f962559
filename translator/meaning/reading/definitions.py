"""From equations to definitions: what is defined, and which member of a chain computes it."""

from __future__ import annotations

from translator.diagnostics import error
from translator.meaning.reading.bounds import read_ranges
from translator.meaning.reading.chains import choose_member
from translator.meaning.reading.descriptions import RESULT, describe
from translator.meaning.reading.reader import Reader
from translator.meaning.symbols.heads import Head, argument_items, subscript_parameter
from translator.meaning.symbols.lexicon import Lexicon
from translator.meaning.symbols.mentions import subscript_pieces
from translator.meaning.symbols.scopes import Scope
from translator.meaning.vocabulary.conventions import STEP_LETTERS
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.notation import (
    candidates,
)
from translator.meaning.vocabulary.surface import (
    extent,
)
from translator.meaning.vocabulary.terms import (
    Definition,
    Index,
    Op,
    Ref,
    Term,
    is_op,
)


def read_definitions(lexicon: Lexicon, scope: Scope) -> list[Definition]:
    equation = scope.equation
    reader = Reader(lexicon, scope)
    body, aliases = choose_member(reader, scope)
    assigns = "leftarrow" in equation.relations
    definitions = []
    for number, head in enumerate(scope.heads, 1):
        part = body if len(scope.heads) == 1 else _component(body, number, len(scope.heads))
        definitions.append(_define(reader, head, part))
    if not scope.heads:
        left = equation.members[0] if scope.target is not None else ()
        name = Name(describe(left), detail=f"described {equation.span}") if left else RESULT
        definitions.append(Definition(equation.span, name, body, _loose_positions(reader, ())))
    for definition in definitions:
        definition.assigns, definition.borrowed = assigns, bool(equation.origin)
        definition.ranges = _free_ranges(reader)
    first = definitions[0]
    for alias in aliases if len(definitions) == 1 else ():
        named = _define(reader, alias, Ref(extent((alias.symbol,)), first.name))
        if named.parameters is not None and first.parameters is None:
            first.title, first.leading = named.name.python, named.parameters
        elif named.parameters is None and not named.positions and not first.positions:
            named.alias = True
            definitions.append(named)
    return definitions


def _component(body: Term, number: int, count: int) -> Term:
    if type(body) is Op and body.op == "join" and len(body.args) == count:
        return body.args[number - 1]
    return Op(body.span, "component", (body,), f"{number} {count}")


def _define(reader: Reader, head: Head, body: Term) -> Definition:
    lexicon, scope = reader.lexicon, reader.scope
    found = lexicon.resolve(head.symbol, scope, defining=True)
    pieces = found.positions + subscript_pieces(head.subscript)
    positions = tuple(map(reader.position, pieces))
    if any(is_op(position, "slice") for position in positions):
        raise error(
            "not-supported", "cannot assign to a slice", head.symbol.span, "give the slice a name of its own"
        )
    mention = lexicon.survey.mention(head.symbol)
    first = mention.pieces[0] if mention and mention.pieces else None
    if positions and first and first not in pieces and first.variable in scope.values:
        positions = (Op(head.symbol.span, "all"), *positions)  # as in PE_{pos, 2i}, where pos is an input
    definition = Definition(scope.equation.span, found.name, body, positions, look=found.look)
    if head.arguments:
        definition.name = lexicon.function_name(found.name, head.arguments)
        items = argument_items(head.arguments)
        arguments = [lexicon.resolve(item, scope) if item else None for item in items]
        definition.leading = tuple(argument.name for argument in arguments if argument)
        # In `q(x_T) = \alpha_T x_T`, an argument x_t would need another alpha too.
        steps = {name.sub for name in definition.leading} & STEP_LETTERS
        tied = any(name.sub in steps and name not in definition.leading for name in scope.values)
        if not tied and all(a and not a.positions and not a.exponent for a in arguments):
            extra = subscript_parameter(head.symbol)
            definition.parameters = definition.leading + ((extra,) if extra in scope.values and extra else ())
        definition.positions += _loose_positions(reader, {name for piece in pieces for name in piece.names})
        definition.look = found.look if found.look.font == "bold" else None
        definition.is_function = True
    return definition


def _loose_positions(reader: Reader, taken: set[Name] | tuple[()]) -> tuple[Term, ...]:
    """The free indices of a left side that is not simply an indexed name."""
    span = reader.scope.equation.span
    return tuple(Ref(span, name) for name in reader.lexicon.free_on_left(reader.scope, taken))


def _free_ranges(reader: Reader) -> tuple[Index, ...]:
    """`for i = 1, ..., n` after an equation."""
    indices = {name: Index(reader.scope.equation.span, name) for name in reader.bound}
    for run in reader.scope.equation.ranges:
        sure, possible = candidates(run)
        if sure and set(sure) <= indices.keys() and not possible:
            read_ranges(reader, indices, run, ())
    return tuple(indices.values())
