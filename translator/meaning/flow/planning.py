"""The definitions of a text that has loops, in order, with its results and its optional inputs."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import pairwise
from typing import cast

from translator.diagnostics import NOWHERE, Span
from translator.meaning.choices.weights import LETTERS
from translator.meaning.flow.counters import counted
from translator.meaning.flow.exits import without_exits
from translator.meaning.flow.families import Families
from translator.meaning.flow.guards import with_guarded_reads
from translator.meaning.flow.histories import with_gradient_states, with_running_totals
from translator.meaning.flow.ordering import element_defined, elements_read, in_order
from translator.meaning.flow.places import (
    as_term,
    axis_of,
    element_name,
    element_read,
    place_of,
    value_of,
    with_positions,
)
from translator.meaning.flow.positions import with_positions_from_zero, with_written_positions
from translator.meaning.flow.procedures import Inliner, procedure_name
from translator.meaning.flow.reading import BoxReader
from translator.meaning.flow.recurrences import Recurrences
from translator.meaning.flow.results import takes_gradients, with_last_states, without_empty_return
from translator.meaning.flow.stages import with_stages_stepped
from translator.meaning.flow.starts import filled_first, flags_in, with_numbered_starts, with_whole_fills
from translator.meaning.flow.steps import (
    Action,
    Alternative,
    Exit,
    Repetition,
    assign,
    changed,
    definitions_in,
    fixing,
    terms_in,
    within,
)
from translator.meaning.flow.tables import extent_of, tables_in
from translator.meaning.flow.versions import Versions
from translator.meaning.statements.clauses import NO_LINE, not_a_computation
from translator.meaning.symbols.lexicon import Lexicon
from translator.meaning.terms.bounds import Bounds, read_ranges
from translator.meaning.terms.definitions import read_definitions
from translator.meaning.terms.descriptions import RESULT
from translator.meaning.terms.reader import Reader
from translator.meaning.vocabulary.control import Duty
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.givens import Ends
from translator.meaning.vocabulary.habits import is_counter
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import binder_variables
from translator.meaning.vocabulary.outline import Outline
from translator.meaning.vocabulary.polynomials import ZERO, Poly
from translator.meaning.vocabulary.surface import Kind, extent
from translator.meaning.vocabulary.terms import (
    Fold,
    FunctionCall,
    Noise,
    Ref,
    Term,
    apply,
    number_of,
    refs_in,
)
from translator.syntax.tree import Run


@dataclass
class Plan:
    """`owners` gives the array that a named element belongs to.

    `leading` are the inputs in a box's own order.
    """

    definitions: list[Definition]
    results: list[Definition]
    result: Callable[[Name], Definition | None]
    owners: Mapping[Name, Name]
    defaults: dict[Name, float]
    ends: dict[Name, list[Ends]] = field(default_factory=dict)

    def sequences(self, results: list[Name]) -> dict[Name, Name]:
        """For the elements that a loop computes, the result that holds them all."""
        whole = {name.original: name for name in results}
        steps = (d.name.original for d in self.definitions if d.duty is Duty.VALUE and d.regions)
        return {name: whole[self.owners[name]] for name in steps if self.owners.get(name) in whole}


def _plan(
    actions: list[Action],
    wanted: Callable[[Families], list[Name]],
    lexicon: Lexicon,
    given: Collection[Name] = (),
    tables: Collection[Name] = (),
) -> Plan:
    raised, sizes = lexicon.indices.raised_states, lexicon.stated.sizes
    families = Families(raised, lexicon.choices, sizes, given, tables)
    actions = _with_inner_bounds(actions, {})
    named = with_last_states(families.name_elements(actions), families)
    returned = next((a.values for a in within(named) if type(a) is Exit and a.values), ())
    # A result that is set early must not overwrite a variable that is still in use.
    once = sum(type(a) is Exit and bool(a.values) for a in within(named)) == 1 and type(named[-1]) is Exit
    names = [_result_name(value, number, once) for number, value in enumerate(returned)]
    versions = Versions(without_exits(named, names), lexicon.stated.declared)
    results = [found for name in names or wanted(families) if (found := versions.result(name))]
    defaults = dict.fromkeys(families.unstarted, 0.0)
    return Plan(versions.definitions, results, versions.result, families.owners, defaults)


def _result_name(value: Term, number: int, once: bool) -> Name:
    if type(value) is not Ref:
        return RESULT._replace(detail=str(number))
    return value.name if once else value.name._replace(kind=Kind.RESULT, detail=str(number))


def _with_inner_bounds(actions: list[Action], outer: Mapping[Name, Repetition]) -> list[Action]:
    """`for j = 1..i` runs as far as i ever does, and skips the steps beyond i."""
    done: list[Action] = []
    for action in actions:
        if type(action) is Alternative:
            arms = (_with_inner_bounds(arm, outer) for arm in (action.then, action.otherwise))
            action = Alternative(action.span, action.condition, *arms)
        elif type(action) is Repetition:
            action = _within_outer(_within_outer(action, outer, "le"), outer, "ge")
            inner = {**outer, action.letter: action} if action.letter else outer
            action = replace(action, body=_with_inner_bounds(action.body, inner))
        done.append(action)
    return done


def _within_outer(loop: Repetition, outer: Mapping[Name, Repetition], relation: str) -> Repetition:
    end = loop.high if relation == "le" else loop.low
    place = end and value_of(end)
    around = outer.get((place - place.offset).name or RESULT) if place else None
    if (
        not end
        or not place
        or not around
        or not loop.letter
        or place.offset * (1 if relation == "le" else -1) > 0
    ):
        return loop
    body: list[Action] = [
        Alternative(loop.span, apply(loop.span, relation, Ref(loop.span, loop.letter), end), loop.body)
    ]
    furthest = around.high if relation == "le" else around.low
    reach = furthest and value_of(furthest)
    furthest = as_term(reach + place.offset, loop.span) if reach else furthest
    return (
        replace(loop, body=body, high=furthest)
        if relation == "le"
        else replace(loop, body=body, low=furthest)
    )


def plan_recurrences(
    definitions: list[Definition], letter: Name, ranges: list[Run], lexicon: Lexicon
) -> Plan:
    """`ranges` are all those that the text states."""
    bounds = Bounds(NOWHERE, letter)
    for run in (run for run in ranges if binder_variables(run)[0] == [letter]):
        read_ranges(Reader(lexicon, lexicon.text.equations[0]), {letter: bounds}, run, ())
    stepped = with_stages_stepped(definitions, letter, lexicon.choices)
    recurrences = Recurrences(stepped, letter, bounds.index(), lexicon.choices)
    if not recurrences.states and any(
        d.assigns or (d.name, None) in elements_read(d, letter) for d in definitions
    ):
        return plan_updates(definitions, letter, lexicon, constant=False)
    return _plan(recurrences.actions, lambda _: recurrences.results, lexicon)


def plan_updates(definitions: list[Definition], letter: Name, lexicon: Lexicon, constant: bool) -> Plan:
    """All but its starts, the text is one step. With `constant`, what carries the letter never changes."""
    defined = {definition.name for definition in definitions}
    stepped = {d.name for d in definitions if element_defined(d, letter)[1]}
    starts = [d for d in definitions if d.name in stepped and not element_defined(d, letter)[1]]
    definitions = [definition for definition in definitions if definition not in starts]

    def at_any_step(term: Term, bound: frozenset[Name]) -> Term | None:
        read = element_read(term)
        axis = read and axis_of(read[1], letter)
        if not read or axis is None or read[0] in defined or letter in bound:
            return None
        raised = read[0].stem in lexicon.indices.raised_states
        name = element_name(read[0], place_of(read[1][axis]) or ZERO, raised)
        return with_positions(Ref(term.span, name), read[1][:axis] + read[1][axis + 1 :], term.span)

    ordered = fixing(letter, list(in_order(definitions, letter)))
    span = reduce(Span.to, (definition.span for definition in definitions))
    actions = counted(Repetition(span, ordered), [letter], _stated_start(definitions, letter))
    if constant:
        *totals, loop = with_gradient_states(with_running_totals(actions[:1]))
        defined |= {definition.name for definition in definitions_in([loop])}
        actions[0] = replace(cast(Repetition, loop), body=changed(cast(Repetition, loop).body, at_any_step))
        starts += definitions_in(totals)
    if not constant and any(
        name not in defined and place for d in definitions for name, place in elements_read(d, letter)
    ):
        actions[0] = replace(cast(Repetition, actions[0]), high=None)
    plan = _plan([*starts, *actions], lambda families: _last_assigned(actions[:1], families), lexicon)
    updated = (d.name for d in definitions if d.assigns and d.name.letter not in LETTERS.optimised)
    plan.defaults = {
        n: 0.0 for n in (*plan.defaults, *updated) if constant and n.letter not in LETTERS.optimised
    }
    return plan


def _stated_start(definitions: list[Definition], letter: Name) -> list[Action]:
    """The letter's first value, by its range, or by a sum that ends at it."""
    folds = (term for term in terms_in(definitions) if type(term) is Fold)
    ranges = [index for definition in definitions for index in definition.ranges if index.name == letter]
    ranges += [i for fold in folds for i in fold.indices if i.high and value_of(i.high) == Poly.of(letter)]
    first = next((index.low for index in ranges if index.low and number_of(index.low) is not None), None)
    return [assign(letter, first)] if first else []


def plan_box(outline: Outline, lexicon: Lexicon, as_optimizer: bool) -> Plan:
    box = BoxReader(outline, lexicon)
    actions, title, leading = _main(box)
    actions = Inliner(box.procedures).inlined(actions)
    actions = with_written_positions(without_empty_return(actions, outline.given, lexicon.choices))
    actions = with_positions_from_zero(_without_drawn_starts(actions, lexicon), outline, lexicon.choices)
    actions = with_running_totals(with_numbered_starts(with_whole_fills(actions)))
    actions = with_gradient_states(actions) if as_optimizer else actions
    tables = tables_in(actions, outline.given)
    actions = with_guarded_reads(actions, {*tables, *box.tables})
    listed = [name for item in outline.inputs for name in (plain_name(item), stem_of(item)) if name]

    def wanted(families: Families) -> list[Name]:
        assigned = {definition.name for definition in definitions_in(actions)}
        named = (
            name for item in outline.outputs for name in (plain_name(item), stem_of(item)) if name in assigned
        )
        return list(dict.fromkeys(families.finals.get(n, n) for n in named if n)) or _last_assigned(
            actions, families
        )

    plan = _plan(actions, wanted, lexicon, box.tables & outline.given, tables)
    plan.ends = {name: [(first, last)] for name, first, last in outline.lengths} | {
        name: extent_of(name, actions) for name in tables
    }
    plan.defaults |= dict.fromkeys(filled_first(actions), 0.0)
    states = (d.name for d in definitions_in(actions) if as_optimizer and not d.positions)
    plan.defaults |= dict.fromkeys(states, 0.0)
    drawn = {plain_name(head.symbol) for eq in lexicon.text.equations for head in eq.heads}
    stated = {
        *listed,
        *(() if as_optimizer else drawn),
        *(name._replace(sub="") for name in listed if name.sup),
    }
    stated |= {
        name
        for name in plan.defaults
        if name.letter in LETTERS.optimised and (as_optimizer or takes_gradients(actions))
    }
    plan.defaults = {name: value for name, value in plan.defaults.items() if name not in stated}
    plan.defaults |= dict.fromkeys(flags_in(actions) if as_optimizer else (), 0.0)
    plan.defaults |= {name: value for item, value in outline.defaults if (name := plain_name(item))}
    borrowed = [d for number, eq in box.equations[NO_LINE] for d in read_definitions(lexicon, eq, number)]
    named = {d: replace(d, title=title, leading=(*leading, *listed)) for d in plan.results}
    plan.definitions[:] = [*borrowed, *(named.get(definition, definition) for definition in plan.definitions)]
    plan.results = list(named.values())
    if not plan.results:
        raise not_a_computation("an algorithm that assigns nothing", extent(outline.items))
    return plan


def _main(box: BoxReader) -> tuple[list[Action], str, list[Name]]:
    """With nothing outside its procedures, a box is the first of them that no other calls."""
    called = {
        procedure_name(t.name.python)
        for p in box.procedures.values()
        for t in terms_in(p.body)
        if type(t) is FunctionCall
    }
    first = next((procedure for name, procedure in box.procedures.items() if name not in called), None)
    if box.main or first is None:
        return box.main, "", []
    return first.body, first.name.python, first.parameters


def _last_assigned(actions: list[Action], families: Families) -> list[Name]:
    """What the last line assigns; or, if it is only bookkeeping, the last state."""
    written = [d for d in definitions_in(actions) if not d.is_function and not d.alias]
    assigned = [d.name for d in written if not is_counter(d.name)] or [d.name for d in written]
    updated = {d.name for d in written if not d.positions and d.name in (ref.name for ref in refs_in(d.body))}
    optimised = [
        n for n in assigned if n.letter in LETTERS.optimised and n in updated | families.finals.keys()
    ]
    return [families.finals.get(name, name) for name in (optimised or assigned)[-1:]]


def _without_drawn_starts(actions: list[Action], lexicon: Lexicon) -> list[Action]:
    """Nothing but the caller can tell how many samples are wanted, and of what size."""
    first_loop = next((n for n, action in enumerate(actions) if type(action) is Repetition), 0)
    states = {definition.name for definition in definitions_in(actions[first_loop:])}
    kept = list(actions)
    for noise, drawn in pairwise(actions[:first_loop]):
        is_draw = type(noise) is Definition and type(noise.body) is Noise
        if (
            is_draw
            and type(drawn) is Definition
            and drawn.name in states
            and drawn.name.stem not in {n.stem for n in lexicon.stated.random}
        ):
            lexicon.choices.note(f"the start of {drawn.name.python} is an argument: draw it as the box says")
            kept = [action for action in kept if action is not noise and action is not drawn]
    return kept
