r"""An optimisation problem over continuous values gives its objective.

\hat{w} = \arg\min_w \|X w - y\|^2 \text{ s.t. } w \ge 0   ->   w_hat_objective = \|X w - y\|^2
"""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.statements.clauses import Clauses, Equation, not_a_computation
from translator.meaning.vocabulary.habits import is_capital, is_counter, is_greek
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import (
    CALL_BRACKETS,
    DEFINES,
    OPERATORS,
    bound_by,
    listed_values,
    names_in,
)
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    descend,
    extent,
    has,
    only,
    runs_in,
    runs_within,
    scripts_of,
    show,
    sign,
    split,
    unwrap,
    word,
)
from translator.syntax.tree import Group, Item, Run

OPTIMISED = Topic("what {} ranges over", Effect.TERMS)
OBJECTIVE = "objective"
_SOLVE = {"minimize": "minimised", "minimise": "minimised", "maximize": "maximised", "maximise": "maximised"}
_DIRECTIONS = _SOLVE | {"min": "minimised", "argmin": "minimised", "max": "maximised", "argmax": "maximised"}


def take_objectives(clauses: Clauses, choices: Choices) -> None:
    """Strip the leading minima and maxima that run over no candidates, and record what they asked for."""
    for equation in clauses.equations:
        _drop_name_of_objective(equation)
        for number, member in enumerate(equation.members):
            goals = []
            while _is_optimised(member, bool(clauses.constraints), choices):
                variables = scripts_of(member[0])[0]
                ball = bracket(at(variables, 0), ("||",))  # as in ||δ|| ≤ ε
                equation.optimised |= frozenset(bound_by(ball.body if ball else variables))
                over = f" over {show(_unconstrained(variables))}" if variables else ""
                goals.append(_DIRECTIONS[word(member[0])] + over)
                member = member[2:] if sign(at(member, 1)) == ":" else member[1:]
            if goals and member:
                equation.members[number], equation.goals[number] = member, " and ".join(goals)
    if not any(equation.goals for equation in clauses.equations):
        _take_definitions(clauses)
    defines = any(equation.relations[:1] == [":="] for equation in clauses.equations)
    if defines and not any(equation.goals for equation in clauses.equations):
        clauses.remarks += [(constraint, "a constraint") for constraint in clauses.constraints]
        clauses.constraints.clear()
    if clauses.constraints and not any(equation.goals for equation in clauses.equations):
        raise not_a_computation("an optimisation problem", extent(clauses.constraints[0]))
    if clauses.constraints:
        _drop_what_only_constraints_use(clauses)


def _drop_name_of_objective(equation: Equation) -> None:
    r"""`\min_x \{ f(x) := x^2 \}` becomes `\min_x \{ x^2 \}`."""
    for number, member in enumerate(equation.members):
        *leading, group = member
        if type(group) is not Group or not leading or any(word(item) not in _DIRECTIONS for item in leading):
            continue
        name, *bodies = split(group.body, DEFINES)
        if bodies and bodies[-1] and stem_of(at(name, 0)) and len(name) <= 2:
            equation.members[number] = (*leading, replace(group, body=bodies[-1]))


def _take_definitions(clauses: Clauses) -> None:
    """Where nothing is optimised, "such that" only says what a name stands for."""
    if not clauses.constraints:
        return
    members = [member for equation in clauses.equations for member in equation.members[1:]]
    used = {plain_name(item) for member in members for item in descend(member)} - {None}
    for constraint in list(clauses.constraints):
        left, *right = split(constraint, DEFINES)
        if len(right) == 1 and right[0] and plain_name(at(left, 0)) in used and not has(left, OPERATORS):
            clauses.constraints.remove(constraint)
            clauses.equations.append(Equation([left, *right], ["="]))


def _unconstrained(variables: Run) -> Run:
    r"""`w` of `w : |w| < 1`, and `a` of `a_1, \dots, a_n`."""
    named = split(variables, (":", "mid", "st"))[0]
    listed = {id(group) for binder, group in pairwise(named) if sign(core(binder)) == "each"}
    kept = (item for item in named if sign(core(item)) != "each")
    return tuple(core(runs_in(item)[0][0]) if id(item) in listed else item for item in kept)


def _is_optimised(member: Run, constrained: bool, choices: Choices) -> bool:
    first, body = at(member, 0), member[1:]
    if first is None or word(first) not in _DIRECTIONS or not body:
        return False
    sub = scripts_of(first)[0]
    if word(first) in _SOLVE:
        return True
    if not sub:
        return constrained and not (bracket(body[0], CALL_BRACKETS) and _is_list(body[0]))
    names = bound_by(sub)
    scripted = [
        (item, after) for run in runs_within(body) for item, after in pairwise((*run, None)) if stem_of(item)
    ]
    on_arrays = {
        n
        for item, after in scripted
        if not bracket(after)
        for n in names_in(scripts_of(item)[0]) | {n for n in names_in(scripts_of(item)[1]) if not is_greek(n)}
    }
    on_functions = {n for item, after in scripted if bracket(after) for n in names_in(scripts_of(item)[0])}
    present = features(
        "optimised",
        base=True,
        counted=(
            has(sub, ("=", "<=", "<"))
            and not has(sub, ("sim", "in", ":", "||"))
            and len(sub) > 2
            and stem_of(sub[0])
        )
        or (names and all(_counts(name, on_arrays) for name in names)),
        candidates=names and are_candidates(names, sub),
        of_matrix=any(name.font == "bold" and is_capital(name) for name in names),
        of_function=any(name in on_functions and not is_counter(name) for name in names),
        constrained=constrained,
    )
    question = OPTIMISED.about(show((first,)))
    return choices.whether(question, first.span, "continuous values", "candidates", present)


def _is_list(item: Item) -> bool:
    group = bracket(item, CALL_BRACKETS)
    return group is not None and has(group.body, (",",))


def _counts(name: Name, in_scripts: set[Name]) -> bool:
    if name.font or name.letter in LETTERS.model:
        return False
    lettered = is_counter(name) and name.sup in ("", "prime") and name.sub not in LETTERS.small_greek
    return name in in_scripts or name.sub in LETTERS.sure_index or lettered


def are_candidates(names: list[Name], sub: Run) -> bool:
    over = split(sub, ("in",))[1:]
    if not over:
        return all(name.base in LETTERS.choice and not name.font for name in names)
    if listed_values(sub) or _is_count_in_brackets(over[0]):
        return True
    among = split(over[0], (",", "st", ":", "setminus"))[0]
    if len(among) == 2 and bracket(among[1]) and names[0].is_just(LETTERS.choice):  # the actions of a state
        among = among[:1]
    members = plain_name(only(unwrap(among, ("|",))))  # a misprint, but a common one
    listed = members is not None and members.font != "bb" and members.base not in LETTERS.continuous_set
    own_set = members is not None and members.font == "cal" and members.base == names[0].base
    return listed and len(names[0].base) == 1 and (names[0].base.islower() or own_set)


def _is_count_in_brackets(run: Run) -> bool:
    """`[n]`."""
    group = bracket(only(run), ("[",))
    return group is not None and plain_name(only(group.body)) is not None


def _drop_what_only_constraints_use(clauses: Clauses) -> None:
    kept = [equation for equation in clauses.equations if equation.goals]
    for equation in kept:  # grows as definitions are found
        used = {plain_name(item) for item in equation.items()}
        kept += [
            other
            for other in clauses.equations
            if other not in kept and plain_name(other.members[0][0]) in used
        ]
    clauses.constraints += [other.members[0] for other in clauses.equations if other not in kept]
    clauses.equations[:] = [equation for equation in clauses.equations if equation in kept]
