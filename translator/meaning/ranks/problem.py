"""The rank of every symbol and term, and the reading of every operator, as one problem.

W x + b   ->   variables for W, x, W x, b and the sum;  a prior for each symbol, and rows for each operator
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from typing import Any, NamedTuple, Protocol

from translator.diagnostics import NOWHERE, Span
from translator.meaning.choices.questions import Choices, Effect, Question, Topic
from translator.meaning.choices.weights import FREE, LETTERS, features
from translator.meaning.ranks.faces import (
    CAPITAL,
    DATA_CAPITAL,
    DERIVATIVE,
    DIRECTION,
    GREEK_VECTOR,
    SCORED,
    SIZE,
    VECTOR_LETTER,
    Face,
    face_of,
    prior,
)
from translator.meaning.ranks.looks import MATRIX_LOOKS, Look
from translator.meaning.ranks.network import NUMBER, Constraint
from translator.meaning.ranks.rows import Lines, Rule, by_rank, cost, filling, keeps, one_of, rule, stacking
from translator.meaning.vocabulary.control import Duty
from translator.meaning.vocabulary.definitions import Assignment
from translator.meaning.vocabulary.givens import Givens
from translator.meaning.vocabulary.habits import is_capital, is_greek
from translator.meaning.vocabulary.kinds import KINDS, RANK_NAMES, ROW, SCALAR, kinds_of, rank_of
from translator.meaning.vocabulary.names import SUPPLIED, Name
from translator.meaning.vocabulary.terms import Component, Index, Num, Op, Ref, Term, Var, WholeAxis, parts

RANK = Topic("the rank of {}", Effect.RANKS, ", or give shapes={'{}': ...}")
RESULT_RANK = Topic("the result of {}", Effect.RANKS)
OPERATION = Topic("{}", Effect.RANKS, ", or give shapes")


class RankRules(Protocol):
    """An operator, as far as ranks go. `verb` has a place for each operand, for an error."""

    @property
    def ranks(self) -> Callable[[RankProblem, Any], int]: ...
    @property
    def look(self) -> Callable[[Any, list[Look]], Look]: ...
    @property
    def verb(self) -> str: ...


class Choice(NamedTuple):
    """An operator with several readings. The last variable of its constraint holds the one taken."""

    question: Question
    term: Term
    constraint: Constraint


class Prior(NamedTuple):
    rule: Rule
    indices: int
    use: Ref


class RankProblem:
    def __init__(
        self,
        givens: Givens,
        choices: Choices,
        quote: Callable[[Span], str],
        entry: Callable[[Term], RankRules],
    ) -> None:
        self.givens, self.choices, self.quote, self.entry = givens, choices, quote, entry
        self.constraints = [Constraint((NUMBER,), rule(one_of, (SCALAR,)))]
        self.variables: dict[Term, int] = {}
        self.symbols: dict[Name, int] = {}
        self.looks: dict[Term, Look] = {}
        self.users: dict[Term, Op] = {}
        self.open_readings: list[Choice] = []
        self.only_reading: dict[Term, str] = {}
        self.priors: dict[Name, list[Prior]] = {}
        self.defined: set[Name] = set()
        self.definitions: dict[Name, Assignment] = {}
        self.free: set[Index] = set()  # on the left of the statement being read
        self.counters: set[Index] = set()  # of the loops around it
        self.steps: set[Term] = set()  # one step of a sequence, which looks as it would alone
        self.gates: set[Name] = set()  # defined by the logistic function
        self.noise = set(givens.sampled)
        self.opaque: set[Name] = set()  # seen only by supplied functions
        self.pointwise_calls: set[Term] = set()
        self.gradient_calls: set[Term] = set()  # shaped like their first argument
        self.gradients: set[Name] = set()  # defined as such a call
        self.tokens: set[Term] = set()  # lists that a model of sequences takes
        self.carries: set[Name] = set()
        self.is_looping = False
        self.results: dict[Term, int] = {}  # of each call, without any axis of a family
        self.usual: dict[tuple[Name, int, int], int] = {}  # the first call's variables, by arity and place
        self.arguments: Container[Name] = ()  # of the head whose definition is being added
        self.indexed: set[Name] = set()  # the symbols that have a position somewhere
        self.components: dict[Span, int] = {}  # the names of one tuple are alike
        self.lifted: dict[int, int] = {}  # for each call of a local function, whether it applies to rows
        self.lifts: dict[tuple[int, Name], tuple[int, int]] = {}  # for each argument, outside and inside
        self._count = NUMBER

    def fresh(self) -> int:
        self._count += 1
        return self._count

    def prefer(self, variable: int, priced: Rule, span: Span = NOWHERE) -> None:
        self.constraints.append(Constraint((variable,), priced, span=span))

    def require_scalar(self, term: Term, user: Term) -> None:
        if (variable := self.visit(term)) != NUMBER:
            self.constraints.append(Constraint((variable,), rule(one_of, (SCALAR,)), user, (term,)))

    def obey(self, question: Question, variable: int) -> None:
        """Hold a variable to the rank that `readings` or the search gives it."""
        self.choices.offer(question, RANK_NAMES)
        if (answer := self.choices.settled(question)) and answer in RANK_NAMES:
            self.prefer(variable, rule(one_of, kinds_of(RANK_NAMES.index(answer))))

    def relate(
        self, term: Term, operands: Iterable[Term], scope: Iterable[int], rows: Rule, result: int = 0
    ) -> int:
        """Apply an operator's rows to its operands' variables, and return the result's."""
        result = result or self.fresh()
        if len(rows.readings) == 1:
            self.constraints.append(Constraint((*scope, result), rows, term, tuple(operands)))
            if rows.readings[0]:
                self.only_reading[term] = rows.readings[0]
            return result
        reading, question = self.fresh(), OPERATION.about(self.quote(term.span))
        self.choices.offer(question, rows.readings)
        if (answer := self.choices.settled(question)) in rows.readings:
            self.prefer(reading, Rule({(answer,): 0}, {}, ()))
        self.constraints.append(Constraint((*scope, result, reading), rows, term, tuple(operands)))
        self.open_readings.append(Choice(question, term, self.constraints[-1]))
        return result

    def symbol(self, name: Name) -> int:
        if name not in self.symbols:
            self.symbols[name] = variable = self.fresh()
            self.priors[name] = []
            stated = self.givens.shapes_of(name)
            for given in stated:
                self.prefer(variable, rule(_stated, given.kinds, given.row, bool(given.origin)))
            if name.version == SUPPLIED:  # a function that is passed on
                self.prefer(variable, rule(one_of, (SCALAR,)))
            if name in self.givens.sizes and not stated:
                self.prefer(variable, rule(by_rank, FREE, cost("rank.size_as_array")))
            self.obey(RANK.about(name.python), variable)
        return self.symbols[name]

    def expect(
        self, ref: Ref, indices: int, *, sample: bool = False, step: bool = False, halved: bool = False
    ) -> None:
        """Price a symbol's rank by its face, once for each way in which it is written.

        With `step`, one of its indices only says which step of a loop is meant.
        """
        plain = indices == 1 and face_of(ref.look or ref.name) in (
            CAPITAL,
            DATA_CAPITAL,
        )  # K_t is often a row
        variable, line = (
            self.symbol(ref.name),
            self._line(ref, indices - 1 if step and not plain else indices, sample),
        )
        priced, seen = prior(line, indices, halved), self.priors[ref.name]
        if any(priced is earlier.rule for earlier in seen) or (ref.name in self.defined and not halved):
            return
        if self.givens.defaults.get(ref.name) == 0:  # a start that the text never writes has no face
            return
        seen.append(Prior(priced, indices, ref))
        stated = self.givens.shapes_of(ref.name)
        if all(given.origin for given in stated):
            self.prefer(variable, prior(line, indices, halved=True) if stated else priced, ref.span)

    def _line(self, ref: Ref, indices: int, sample: bool) -> str:
        written = ref.look or ref.name
        if indices and written != ref.name:
            return "face.element"
        face = self._face(written)
        if (
            face.look is Look.CONSTANT
            and is_greek(written)
            and ((sample and written.letter not in LETTERS.drawn_scalar) or written in self.noise)
        ):
            face = VECTOR_LETTER
        if sample:
            is_gradient = face is DERIVATIVE and written.base.rpartition("_d")[2] not in LETTERS.coordinate
            return "face.drawn_derivative" if is_gradient else face.line(0)
        if not indices and self._is_member_of_indexed(written):
            return "face.element"
        if indices and face is DERIVATIVE and ref.name in self.givens.gradients:
            return "face.gradients"
        numbered = indices == 1 and ref.name in self.givens.numbered_samples and not written.font
        return (
            "face.numbered_sample"
            if numbered and written.base in LETTERS.sample_vector
            else face.line(indices)
        )

    def _is_member_of_indexed(self, name: Name) -> bool:
        r"""The `X_w` of `P(w) = X_w / \sum_v X_v`."""
        others, _, last = name.sub.rpartition("_")
        is_picked = is_capital(name) and not name.font and Name(last) in self.arguments
        return is_picked and name not in self.indexed and name._replace(sub=others) in self.indexed

    def add(self, assignment: Assignment) -> None:
        name, definition = assignment.name, assignment.definition
        whole = Ref(definition.span, name, definition.look if definition.look != name.original else None)
        self.counters, self.is_looping = set(definition.counters), bool(definition.regions)
        self.free, self.arguments = set(assignment.indices) | self.counters, definition.leading
        for bound in (
            bound for index in (*definition.counters, *assignment.indices) for bound in index.bounds
        ):
            if bound not in self.variables:
                self.require_scalar(bound, bound)
        for positions, body in assignment.parts:
            taken = [position for position in positions if type(position) is not WholeAxis]
            for position in taken:
                self.require_scalar(position, position)
            variable = self.visit(body)
            held = definition.duty in (Duty.CARRY, Duty.UPDATE)
            priced = rule(filling, variable == NUMBER) if held else rule(stacking, len(taken))
            self.relate(whole, (body,), (variable,), priced, self.symbol(name))
        self._tie(assignment)
        for argument in () if assignment.indices else definition.leading:
            if argument.font == "bold" and argument in self.symbols and argument not in self.defined:
                self.expect(Ref(definition.span, argument), 0, halved=True)
        # A result's face counts for half: the right side says more.
        if (
            definition.look
            and not (name.version and variable == NUMBER)
            and (name.font or name.base not in LETTERS.scalar_result)
        ):
            self.expect(whole, len(taken), halved=type(body) is not Component)
        self.defined.add(name)
        self.definitions[name] = assignment
        self.gradients.update([name] if body in self.gradient_calls else [])
        if self.looks[body] is Look.GATE and face_of(name).look not in MATRIX_LOOKS:
            self.gates.add(name)
        earlier = name._replace(version=name.version - 1)
        if name.version and earlier in self.symbols and (taken or not self._is_only_indexed(earlier)):
            self.constraints.append(
                Constraint((self.symbols[earlier], self.symbols[name]), rule(_reassigned))
            )

    def _is_only_indexed(self, name: Name) -> bool:
        r"""The stack on the right of `w \leftarrow \sum_k p_k w_k` is not the old value of w."""
        return name not in self.defined and min((p.indices for p in self.priors[name]), default=0) > 0

    def _tie(self, assignment: Assignment) -> None:
        definition, own = assignment.definition, self.symbols[assignment.name]
        if definition.duty is Duty.CARRY:
            self.carries.add(assignment.name)
        elif definition.duty is Duty.UPDATE and definition.partner:
            self.constraints.append(Constraint((self.symbols[definition.partner], own), rule(keeps, KINDS)))
            self.prefer(own, rule(by_rank, FREE, cost("rank.vector_state"), cost("rank.matrix_state")))
        elif definition.duty is Duty.CONDITION:
            body = assignment.bodies[0]
            self.constraints.append(Constraint((own,), rule(one_of, (SCALAR,)), body, (body,)))

    def visit(self, term: Term) -> int:
        if type(term) is Ref:
            self.expect(term, 0)
            variable, look = self.symbols[term.name], self._look_of(term)
        elif isinstance(term, (Num, Var)):
            variable, look = NUMBER, Look.NUMBER
        else:
            if isinstance(term, Op):
                self.users.update(dict.fromkeys(term.args, term))
            entry = self.entry(term)
            variable = entry.ranks(self, term)
            inner = [self.looks.get(part, Look.NUMBER) for part in parts(term)]
            look = inner[0] if term in self.steps else entry.look(term, inner)
        self.variables[term], self.looks[term] = variable, look
        return variable

    def visit_as(self, ref: Ref, face: Face | None) -> int:
        """With another face than its own, or none."""
        if face:
            self.prefer(self.symbol(ref.name), prior(face.line(0), 0), ref.span)
        self.variables[ref], self.looks[ref] = self.symbol(ref.name), self._look_of(ref)
        return self.variables[ref]

    def _look_of(self, ref: Ref) -> Look:
        if ref.name in self.gates:
            return Look.GATE
        return Look.LOWER if ref.name in self.noise else self._face(ref.look or ref.name).look

    def _face(self, name: Name) -> Face:
        if name in self.givens.optimised and name.letter in LETTERS.optimised_vector and not name.font:
            return GREEK_VECTOR
        if name in self.givens.directions:
            return DIRECTION
        if name in self.givens.matrices:
            return SCORED
        return SIZE if name in self.givens.numbers else face_of(name)


def _stated(kinds: tuple[int, ...], row: bool, borrowed: bool) -> Lines:
    for kind in KINDS:
        if kind in kinds:
            yield (kind,), "", features("rank", row=kind == ROW and not row)
        elif borrowed:
            yield (kind,), "", cost("rank.against_context")


def _reassigned() -> Lines:
    for old in KINDS:
        for new in KINDS:
            yield (old, new), "", features("rank", changed_by_update=rank_of(old) != rank_of(new))
