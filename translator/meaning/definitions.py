"""From equations to definitions: what is defined, and which member of a chain computes it."""

from __future__ import annotations

from itertools import pairwise

from translator.diagnostics import TranslationError, error
from translator.meaning.binders import read_ranges
from translator.meaning.clauses import Equation, not_a_computation
from translator.meaning.conventions import STEP_LETTERS
from translator.meaning.derivatives import is_derivative
from translator.meaning.heads import Head, argument_items, head_of, subscript_parameter, target_of
from translator.meaning.known import is_known
from translator.meaning.lexicon import Lexicon
from translator.meaning.mentions import subscript_pieces
from translator.meaning.names import Name, identifier, plain_name, stem_of
from translator.meaning.notation import ADDITIVE, RELATIONS, candidates, is_expectation, reduction_of
from translator.meaning.reader import Reader
from translator.meaning.readings import CLOSE
from translator.meaning.surface import (
    Phrase,
    at,
    bottom_up,
    bracket,
    core,
    descend,
    extent,
    has,
    show,
    sign,
    spell,
    word,
)
from translator.meaning.survey import Scope
from translator.meaning.terms import (
    Call,
    Definition,
    Index,
    Num,
    Op,
    Ref,
    Term,
    is_op,
    number_of,
    symbol_of,
    walk,
)
from translator.syntax.tree import Item, Run, Scripted

RESULT = Name("result", detail="unnamed")
_BRACKET_NAMES = {"||": "norm", "<": "inner", "|": "size"}


def name_descriptions(equations: list[Equation]) -> None:
    r"""A left side such as `\mathbb{E}[x]` becomes a name if another equation uses it."""
    for equation in equations if len(equations) > 1 else ():
        left = equation.members[0]
        if target_of(equation) != 0 or head_of(left) or len(left) > 3 or has(left, ADDITIVE | {","}):
            continue
        phrase = Phrase(extent(left), describe(left), left, spell(left))
        for other in equations:
            replaced = [bottom_up(member, _Replacer(phrase)) for member in other.members[other is equation :]]
            if other is not equation and replaced != other.members:
                other.members[:] = replaced
                equation.members[0] = (phrase,)


class _Replacer:
    def __init__(self, phrase: Phrase) -> None:
        self.phrase = phrase

    def __call__(self, run: Run) -> Run:
        width, position = len(self.phrase.items), 0
        while position + width <= len(run):
            window = run[position : position + width]
            last = window[-1]
            raised = type(last) is Scripted and not last.sub and type(self.phrase.items[-1]) is not Scripted
            if (
                spell((*window[:-1], last.base if raised and type(last) is Scripted else last))
                == self.phrase.detail
            ):
                name: Item = Phrase(extent(window), self.phrase.text, self.phrase.items, self.phrase.detail)
                name = (
                    Scripted(name.span, name, None, last.sup) if raised and type(last) is Scripted else name
                )
                run = (*run[:position], name, *run[position + width :])
            position += 1
        return run


def describe(left: Run) -> str:
    r"""A name for what a left side describes: `\log p(y \mid x)` is log_p."""
    if sign(left[0]) == "-" and left[1:] and describe(left[1:]) != RESULT.base:
        return f"neg_{describe(left[1:])}"
    group = bracket(left[0], _BRACKET_NAMES) if len(left) == 1 else None
    if group:
        return _BRACKET_NAMES[group.open]
    if len(left) == 2 and (inner := bracket(left[1], ("[",))) and len(inner.body) == 1:
        left = (left[0], *inner.body)
    names = [name.python.rstrip("_") for item in left if (name := plain_name(item))]
    simple = (
        0 < len(names) <= 3
        and not has(left, ADDITIVE)
        and (len(names) > 1 or left[1:] or type(left[0]) is Scripted)
    )
    return identifier("_".join(names)) if simple and stem_of(left[0]) else RESULT.base


def read_definitions(lexicon: Lexicon, scope: Scope) -> list[Definition]:
    equation = scope.equation
    reader = Reader(lexicon, scope)
    body, aliases = _choose_member(reader, scope)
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
        raise error("not-supported", "cannot assign to a slice", head.symbol.span, "give the slice a name of its own")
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


def _choose_member(reader: Reader, scope: Scope) -> tuple[Term, list[Head]]:
    equation, lexicon = scope.equation, reader.lexicon
    described = scope.target is not None and not scope.heads
    aliases: list[Head] = []
    members: dict[int, Term] = {}
    failures: list[TranslationError] = []
    last = len(equation.members) - 1
    for number, member in enumerate(equation.members):
        head = head_of(member) if last > 1 and scope.heads and number != scope.target else None
        if head and _is_alias(lexicon, scope, head) and (members or failures or number < last):
            aliases.append(head)
        elif number == 0 and scope.target == 1 and last > 1:
            continue
        elif number != scope.target or (described and _may_compute(member)):
            try:
                listed = len(scope.heads) > 1 and has(member, (",",))
                members[number] = (reader.listed if listed else reader.expression)(member, equation.span)
            except TranslationError as failure:
                if failure.diagnostic.code in ("malformed", "bad-option", "limit") and number != scope.target:
                    raise
                failures.append(failure)
                reader.bound[:] = [name for name in scope.free if name in scope.indices]
    if not members.keys() - {scope.target}:
        raise failures[-1] if failures else not_a_computation("a list of names", equation.span)
    _check_split(lexicon, scope)
    if described:
        _check_identity(equation, members, failures)
    _check_property(lexicon, scope, members)
    costs = {number: _cost(lexicon, scope, term, number) for number, term in members.items()}
    chosen = min(costs, key=costs.__getitem__)
    if len(members) > 1:
        # The members are equal, so a rival changes the inputs but not the numbers: it is no close doubt.
        ranking = sorted(costs, key=costs.__getitem__)
        answers = {f"member {n + 1}": place and CLOSE + 5 + place for place, n in enumerate(ranking)}
        question = f"the chain of {show(equation.members[0])}"
        answer = lexicon.readings.ask(question, answers, equation.span, retry=True)
        chosen = int(answer.split()[-1]) - 1
        lexicon.readings.note(f"computed as {show(equation.members[chosen])}")
    for number, member in enumerate(equation.members):
        if number not in (chosen, scope.target):
            lexicon.readings.forget(extent(member))
    if "approx" in equation.relations[:chosen]:
        lexicon.readings.note("the approximation is computed as written")
    return members[chosen], aliases


def _is_alias(lexicon: Lexicon, scope: Scope, head: Head) -> bool:
    """In `y = f(x) = ...` and `y = ... = z`, a member that is only one more name."""
    found = lexicon.resolve(head.symbol, scope)
    if head.arguments:
        return all(argument_items(head.arguments)) and found.name not in lexicon.heads and not head.subscript
    return not found.positions and found.name not in lexicon.values and found.name not in lexicon.survey.keys


def _may_compute(left: Run) -> bool:
    """Whether a left side is an expression in its own right, not just a description of the right."""
    return any(reduction_of(item, at(left, 1)) and not is_expectation(item, at(left, 1)) for item in left[:2])


def _check_identity(equation: Equation, members: dict[int, Term], failures: list[TranslationError]) -> None:
    """An equation between two expressions is to be solved, unless its left side describes a result."""
    left = equation.members[0]
    if (
        failures
        and failures[0].diagnostic.code == "not-a-computation"
        and 0 not in members
        and _may_compute(left)
    ):
        raise failures[0]
    if any(number_of(term) is not None or is_op(term, "identity") for term in members.values()):
        raise not_a_computation("an equation to solve or a constraint", equation.span)
    if has(left[1:], ADDITIVE) and len(equation.members) == 2:
        on_left = {stem_of(item) for item in descend(left)} - {None}
        if not on_left <= {stem_of(item) for item in descend(equation.members[1])} or len(on_left) < 2:
            raise not_a_computation("an equation to solve", equation.span)


def _check_split(lexicon: Lexicon, scope: Scope) -> None:
    """`[k_1; ...; k_h] = W x` would define the parts, which are of no stated size."""
    first = list(descend(scope.equation.members[0])) if scope.equation.relations else []
    stems = {stem_of(item) for item in first} if any(sign(core(item)) == "each" for item in first) else set()
    others = (mention for other in lexicon.survey.scopes if other is not scope for mention in other.right)
    if stems and any(mention.stem in stems and mention.stem.font for mention in others):
        help = "define each part, as in k_i = W_i x"
        raise error("not-supported", "cannot define the parts of a list with dots", extent(scope.equation.members[0]), help)


def _check_property(lexicon: Lexicon, scope: Scope, members: dict[int, Term]) -> None:
    """Refuse what states a fact about unknown functions, such as `f(a x) = f(x)`, or only names a thing."""
    equation = scope.equation
    terms = [term for number, term in members.items() if number != scope.target]
    if all(type(term) is Ref and is_derivative(term.name) and term.name not in lexicon.values for term in terms):
        if not scope.heads or len(lexicon.survey.scopes) == 1:
            raise not_a_computation("a derivative of an unknown function", equation.span)
    if scope.target != 0:
        return
    left, head = equation.members[0], next(iter(scope.heads), None)
    calls = [name for item, after in pairwise(left) if bracket(after) and not is_known(word(item)) and (name := plain_name(item))]
    if head and head.arguments and not all(argument_items(head.arguments)) and not has(head.arguments.body, RELATIONS | ADDITIVE):
        if all(type(term) is Call and term.name.stem == stem_of(head.symbol) for term in terms):
            raise not_a_computation("a property of an unknown function", equation.span)
    if not head and len(calls) > 1 and all(type(term) is Call or has(left[1:], ADDITIVE) for term in terms):
        raise not_a_computation("a relation between unknown functions", equation.span)


def _cost(lexicon: Lexicon, scope: Scope, term: Term, number: int) -> int:
    """Lower for a member whose symbols are all known, then for a later one."""
    terms = list(walk(term))
    names = {t.name for t in terms if isinstance(t, Ref | Call)} - scope.indices - scope.in_bounds
    known = lexicon.survey.keys | lexicon.values | lexicon.evidence.arrays | lexicon.heads.keys()
    unknown = names - known
    own = {name for name, where in lexicon.head_scopes.items() if not where.equation.origin}
    others = [m for n, m in enumerate(scope.equation.members) if n != number]
    elsewhere = {stem_of(item) for member in others for item in descend(member)}
    product = all(isinstance(t, Ref | Num) or any(is_op(t, op) for op in ("product", "transpose", "pow", "neg")) for t in terms)
    fresh = product and not any(name.stem in elsewhere for name in names) and bool(unknown)
    calls = any(type(t) is Call and t.name not in lexicon.survey.keys and t.name not in own for t in terms)
    keyed = bool(lexicon.survey.keys or lexicon.evidence.arrays)
    renamed = symbol_of(term) is not None and not any(type(t) is Ref and t.name in lexicon.values for t in terms)
    flaws = 4 * bool(fresh or renamed or not names) + 2 * bool(unknown and keyed) + (any(map(is_derivative, unknown)) or calls)
    inexact = "approx" in scope.equation.relations[1:number]
    return len(scope.equation.members) * (2 * flaws + inexact) - number
