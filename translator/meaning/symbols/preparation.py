"""From the surface tree to clauses, through the rewrites that come before any symbol is known."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace
from itertools import pairwise

from translator.diagnostics import error
from translator.meaning.boxes.updates import with_plain_gradients
from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.statements.clauses import (
    SENTENCE,
    Clauses,
    Equation,
    not_a_computation,
    split_clauses,
)
from translator.meaning.statements.declarations import from_brace
from translator.meaning.statements.ellipses import continue_patterns
from translator.meaning.statements.extremes import EXTREMES, over_positions
from translator.meaning.statements.objectives import take_objectives
from translator.meaning.statements.regrouping import regroup
from translator.meaning.statements.solving import solve_left_sides
from translator.meaning.statements.tidy import tidy
from translator.meaning.symbols.candidates.asterisks import asterisks_as_convolutions
from translator.meaning.symbols.candidates.primes import letters_as_transposes, primes_as_transposes
from translator.meaning.symbols.candidates.spaced_lists import with_spaced_lists
from translator.meaning.symbols.candidates.sums import typed_sums
from translator.meaning.symbols.candidates.words import Words
from translator.meaning.symbols.keys import Keys
from translator.meaning.symbols.stepping import number_the_steps
from translator.meaning.symbols.tables import subscript_tables
from translator.meaning.vocabulary.names import plain_name, stem_of
from translator.meaning.vocabulary.notation import DEFINES, OPERATORS, is_expectation, range_parts
from translator.meaning.vocabulary.outline import Cue, Outline
from translator.meaning.vocabulary.surface import LEAVES, descend, extent, has, scripts_of, show, split, word
from translator.syntax.tree import Brace, Group, Item, Run

BATCH_GRADIENT = Topic("the gradient in {}", Effect.TERMS)


def prepare(run: Run, keyed: Container[str], choices: Choices, elsewhere: Container[str] = ()) -> Clauses:
    words = Words(choices, keyed, elsewhere)
    words.survey(run)
    return _clauses(run, words)


def _rewritten(run: Run, words: Words, braces: list[Brace]) -> Run:
    choices = words.choices
    run = tidy(words.join(run), braces, choices)
    items = list(descend(run))
    leaves = {word(item) or item.text for item in items if isinstance(item, LEAVES)}
    if any(type(item) is Group and not has(item.body, OPERATORS) for item in items):
        run = with_spaced_lists(run, choices)
    run = regroup(run if leaves.isdisjoint(EXTREMES) else over_positions(run, choices), choices)
    run = primes_as_transposes(run, choices) if "prime" in leaves else run
    run = run if leaves.isdisjoint(LETTERS.small_transpose) else letters_as_transposes(run, choices)
    run = asterisks_as_convolutions(run, choices) if "*" in leaves else run
    run = run if leaves.isdisjoint(LETTERS.typed_sum) else typed_sums(run, choices)
    return continue_patterns(run) if "dots" in leaves else run


def _clauses(run: Run, words: Words) -> Clauses:
    braces: list[Brace] = []
    clauses = split_clauses(_rewritten(run, words, braces), words.choices)
    take_objectives(clauses, words.choices)
    solve_left_sides(clauses.equations)
    clauses.declarations += filter(None, map(from_brace, braces))
    return clauses


def prepare_box(outline: Outline, keyed: set[str], choices: Choices) -> Clauses:
    """Each equation knows its line. In a box every statement is carried out, so none may be a remark."""
    words, whole = Words(choices, keyed | outline.words), Clauses()
    words.survey(outline.items)
    for number, line in enumerate(outline.lines):
        for run in line.runs[1:] if line.cue is Cue.PROCEDURE else line.runs:
            run = _with_gradients_read(run, outline, choices)
            if line.cue is Cue.STEP or (line.cue is Cue.RETURN and has(run, DEFINES)):
                clauses = _carried_out(_clauses(run, words))
            else:
                clauses = Clauses([Equation([_rewritten(run, words, [])], [])])
            whole.equations += [replace(equation, line=number) for equation in clauses.equations]
            whole.declarations += clauses.declarations
            whole.signatures += clauses.signatures
            whole.sampled += clauses.sampled
            whole.remarks += [(run, kind) for run, kind in clauses.remarks if kind == SENTENCE]
    subscript_tables(outline, whole)
    number_the_steps(outline, whole.equations)
    return whole


def _with_gradients_read(run: Run, outline: Outline, choices: Choices) -> Run:
    plain = with_plain_gradients(run, outline)
    if plain == run:
        return run
    received = {_letter(own[0]) for line in outline.lines if line.cue is Cue.RECEIVE for own in line.runs}
    present = features(
        "batch_gradient",
        base=True,
        sampled=any(_letter(item) in received for item in descend(run) if stem_of(item)),
    )
    question = BATCH_GRADIENT.about(show(run))
    is_plain = choices.whether(question, extent(run), "supplied whole", "as written", present)
    return plain if is_plain else run


def _letter(item: Item) -> str:
    return stem.base if (stem := stem_of(item)) else ""


def _carried_out(clauses: Clauses) -> Clauses:
    drawn = {equation.span for equation in clauses.draws}
    for run, kind in clauses.remarks:
        if kind != SENTENCE and extent(run) not in drawn:
            raise not_a_computation(kind, extent(run))
    for equation in (equation for equation in clauses.equations if equation.goals):
        help = "have a function solve it, and supply that function"
        raise error("not-supported", "cannot solve an optimisation problem", equation.span, help)
    for equation in clauses.draws:
        equation.ranges = list(clauses.ranges)
    clauses.equations = sorted(clauses.equations + clauses.draws, key=lambda equation: equation.span.start)
    return clauses


def with_draws(clauses: Clauses, keys: Keys) -> Clauses:
    """What has the role "random" is drawn from its distribution, rather than passed."""
    wanted = {
        name
        for text, role in keys.roles.items()
        if role == "random"
        for name in (text, keys.by_text[text].name)
    }
    if not wanted:
        return clauses
    stated = [
        *clauses.draws,
        *(draw for equation in clauses.equations for draw in _take_sampled(equation, wanted)),
    ]
    drawn = [draw for draw in stated if _is_wanted(draw.members[0], wanted)]
    remarks = [
        (run, kind) for run, kind in clauses.remarks if extent(run) not in {draw.span for draw in drawn}
    ]
    return replace(clauses, equations=[*drawn, *clauses.equations], remarks=remarks)


def _is_wanted(left: Run, wanted: Container[object]) -> bool:
    names = (name for item in left for name in (plain_name(item), stem_of(item)) if name)
    return any(name in wanted or name.python in wanted or name._replace(font="") in wanted for name in names)


def _take_sampled(equation: Equation, wanted: Container[object]) -> list[Equation]:
    """Distributions under an expectation. One that is over nothing else is estimated by a single draw."""
    draws: list[Equation] = []

    def change(run: Run) -> Run:
        kept: list[Item] = []
        for item, following in pairwise((*run, None)):
            stated = range_parts(scripts_of(item)[0]) if item and is_expectation(item, following) else []
            sides = [split(part, ("sim",)) for part in stated]
            own = [
                Equation(pair, ["sim"]) for pair in sides if len(pair) == 2 and _is_wanted(pair[0], wanted)
            ]
            draws.extend(own)
            kept += [item] if item and not (own and len(own) == len(stated)) else []
        return tuple(kept)

    equation.rewrite(change)
    return draws
