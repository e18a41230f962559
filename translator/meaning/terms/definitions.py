"""From equations to definitions: what the left side defines, and with which indices and arguments.

f(x)_i = x_i^2   ->   Definition(f, positions=(i,), parameters=(x,), body=Power(Subscript(x, i), 2))
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

from translator.diagnostics import error
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.clauses import NO_LINE, not_a_computation
from translator.meaning.statements.objectives import OBJECTIVE
from translator.meaning.symbols.heads import Head, argument_items, subscript_parameter
from translator.meaning.symbols.lexicon import Lexicon
from translator.meaning.symbols.mentions import Piece, Place, subscript_pieces
from translator.meaning.symbols.occurrences import EquationFacts
from translator.meaning.terms.bounds import Bounds, read_ranges
from translator.meaning.terms.chains import read_chain
from translator.meaning.terms.descriptions import RESULT, describe
from translator.meaning.terms.draws import NOISE, law_of, read_draw, read_sampler
from translator.meaning.terms.einstein import with_implied_sums
from translator.meaning.terms.reader import Reader
from translator.meaning.terms.scripts import read_positions
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.habits import is_counter
from translator.meaning.vocabulary.names import Name, join_labels, plain_name, stem_of
from translator.meaning.vocabulary.notation import ADDITIVE, binder_variables
from translator.meaning.vocabulary.surface import Kind, has, show
from translator.meaning.vocabulary.terms import (
    Component,
    Index,
    Join,
    Num,
    Ref,
    Slice,
    Subscript,
    Term,
    WholeAxis,
    number_of,
    refs_in,
)

AXES = Topic("the axes of {}", Effect.NUMBERS)


def read_definitions(lexicon: Lexicon, eq: EquationFacts, number: int) -> list[Definition]:
    """`number` is the equation's, and tells apart results that have no name."""
    equation, reader = eq.equation, Reader(lexicon, eq)
    if equation.relations == ["sim"]:
        return _drawn(reader, number)
    body, aliases, goal = read_chain(reader)
    if goal:
        return [_objective(reader, body, goal, number)]
    body, count = with_implied_sums(reader, body), len(eq.heads)
    definitions = [
        _define(reader, head, _component(body, place, count)) for place, head in enumerate(eq.heads)
    ]
    if not eq.heads:
        text = RESULT.base if eq.target is None else describe(equation.members[0])
        name = Name(text, kind=Kind.RESULT, detail=str(number))
        definitions.append(Definition(equation.span, name, body, _loose_positions(reader, ())))
    # Where one name of a tuple is updated, all are, at once.
    swaps = count > 1 and any(
        not d.positions and d.name in {r.name for r in refs_in(d.body)} for d in definitions
    )
    assigns, ranges = swaps or "leftarrow" in equation.relations, _free_ranges(reader)
    definitions = [
        replace(d, assigns=assigns, borrowed=bool(equation.origin), ranges=ranges) for d in definitions
    ]
    for alias in aliases if len(definitions) == 1 else ():
        first = definitions[0]
        named = _define(reader, alias, Ref(alias.symbol.span, first.name))
        if named.name == first.name and not named.positions:
            continue
        if named.parameters is not None and first.parameters is None:
            definitions[0] = replace(first, title=named.name.python, leading=named.parameters)
        elif named.parameters is None and not named.positions and not first.positions:
            definitions.append(replace(named, alias=True))
        elif named.positions and not named.is_function:
            definitions.append(replace(named, body=body))
    return definitions


def _drawn(reader: Reader, number: int) -> list[Definition]:
    """Standard noise for each name on the left, and the value that is made of it."""
    eq, (_, right) = reader.eq, reader.eq.equation.members
    law, span, definitions = law_of(right), eq.equation.span, []
    if not eq.heads or any(head.arguments for head in eq.heads):
        raise not_a_computation("a statement about a distribution", span)
    for place, head in enumerate(eq.heads):
        drawn = replace(_define(reader, head, Num(span, 0)), ranges=_free_ranges(reader), assigns=law is None)
        if law is None:
            definitions.append(
                replace(drawn, body=_component(read_sampler(reader, right), place, len(eq.heads)))
            )
            continue
        name = Name(NOISE, sub=drawn.name.python.rstrip("_"), detail=str(number))
        noise: Term = Ref(span, name)
        noise = Subscript(span, (noise, *drawn.positions)) if drawn.positions else noise
        source, value = read_draw(reader, right, law, noise)
        definitions += [replace(drawn, name=name, body=source, look=None), replace(drawn, body=value)]
    return definitions


def _objective(reader: Reader, body: Term, goal: str, number: int) -> Definition:
    """It is never named as if it were the solution."""
    eq = reader.eq
    solved = [stem.python for head in eq.heads[:1] if (stem := plain_name(head.symbol))]
    name = Name(join_labels([*solved, OBJECTIVE]), kind=Kind.RESULT, detail=str(number))
    return Definition(
        eq.equation.span, name, body, _loose_positions(reader, ()), ranges=_free_ranges(reader), goal=goal
    )


def _component(body: Term, number: int, count: int) -> Term:
    if count == 1 or number_of(body) is not None:
        return body
    if type(body) is Join and len(body.args) == count:
        return body.args[number]
    return Component(body.span, (body,), number, count)


def _define(reader: Reader, head: Head, body: Term) -> Definition:
    lexicon, eq = reader.lexicon, reader.eq
    found = lexicon.resolve(head.symbol, eq, defining=True)
    pieces = found.positions + subscript_pieces(head.subscript)
    positions = _by_index(reader, head, pieces) or read_positions(reader, pieces)
    if eq.equation.line == NO_LINE and any(type(position) is Slice for position in positions):
        raise error(
            "not-supported", "cannot assign to a slice", head.symbol.span, "give the slice a name of its own"
        )
    mention = lexicon.text.mention(head.symbol)
    first = next(iter(mention.at(Place.SUB)), None) if mention else None
    if positions and first and first not in pieces and first.variable in eq.values:
        positions = (WholeAxis(head.symbol.span), *positions)  # as in PE_{pos, 2i}, where pos is an input
    if head.arguments is None:
        return Definition(eq.equation.span, found.name, body, positions, look=found.look)
    arguments = [item and lexicon.resolve(item, eq) for item in argument_items(head.arguments)]
    leading = tuple(argument.name for argument in arguments if argument)
    plain = all(argument and not argument.positions and not argument.exponent for argument in arguments)
    return Definition(
        eq.equation.span,
        lexicon.function_name(found.name, head.arguments),
        body,
        positions + _loose_positions(reader, {name for piece in pieces for name in piece.names}),
        _parameters(eq, head, leading) if plain else None,
        is_function=True,
        leading=leading,
        look=found.look if found.look.font == "bold" else None,
    )


def _by_index(reader: Reader, head: Head, pieces: list[Piece]) -> tuple[Term, ...]:
    """Positions that mix indices, as `P_{i+k}` does, fill no array. So each index gets an axis."""
    eq, text, span = reader.eq, reader.lexicon.text, head.symbol.span
    mixed = [piece for piece in pieces if len(piece.names & eq.indices) > 1 and has(piece.run, ADDITIVE)]
    if eq.equation.counters or not mixed or not all(is_counter(n) for piece in mixed for n in piece.names):
        return ()
    if any(mention.stem == stem_of(head.symbol) for other in text.equations for mention in other.right):
        return ()
    letters = list(dict.fromkeys(name for piece in pieces for name in piece.letters if name in eq.indices))
    answer = f"one for each of {' and '.join(name.python for name in letters)}, not the written positions"
    reader.choices.assume(AXES.about(show((head.symbol,))), span, answer)
    return tuple(Ref(span, name) for name in letters)


def _parameters(eq: EquationFacts, head: Head, leading: tuple[Name, ...]) -> tuple[Name, ...] | None:
    # In `q(x_T) = \alpha_T x_T`, an argument x_t would need another alpha too.
    steps = {name.sub for name in leading} & LETTERS.step
    if any(name.sub in steps and name not in leading for name in eq.values):
        return None
    leading = tuple(eq.rows_of(name) or name for name in leading)
    extra = subscript_parameter(head.symbol)
    return (*leading, extra) if extra and extra in eq.values else leading


def _loose_positions(reader: Reader, taken: Container[Name]) -> tuple[Term, ...]:
    """The free indices of a left side that is not simply an indexed name."""
    span = reader.eq.equation.span
    return tuple(Ref(span, name) for name in reader.lexicon.free_on_left(reader.eq, taken))


def _free_ranges(reader: Reader) -> tuple[Index, ...]:
    """`for i = 1, ..., n` after an equation."""
    ranges = {name: Bounds(reader.eq.equation.span, name) for name in reader.bound}
    for run in reader.eq.equation.ranges:
        sure, possible = binder_variables(run)
        if sure and set(sure) <= ranges.keys() and not possible:
            read_ranges(reader, ranges, run, ())
    return tuple(bounds.index() for bounds in ranges.values())
