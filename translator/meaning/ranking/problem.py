"""The rank of every symbol and term, and the reading of every operator, chosen together."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from translator.diagnostics import NOWHERE, Span, error
from translator.ir.functions import BY_SPELLING, FUNCTIONS
from translator.meaning.ranking import rules
from translator.meaning.ranking.idioms import attended_values, has_bold_weights, is_gate
from translator.meaning.ranking.looks import look_of
from translator.meaning.ranking.network import NUMBER, Constraint
from translator.meaning.ranking.solver import Table
from translator.meaning.reading.expansion import Assignment
from translator.meaning.symbols.faces import FACES, Costs, face_of
from translator.meaning.symbols.givens import Givens
from translator.meaning.vocabulary.conventions import (
    MODEL_LABELS,
    SCALAR_FUNCTIONS,
    SCALAR_RESULTS,
    SMALL_GREEK,
)
from translator.meaning.vocabulary.kinds import (
    KINDS,
    ROW,
    SCALAR,
    TENSORS,
    kinds_of,
    rank_of,
)
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.readings import Readings
from translator.meaning.vocabulary.surface import fold_case
from translator.meaning.vocabulary.terms import (
    Call,
    Fold,
    Index,
    Num,
    Op,
    Ref,
    Term,
    Var,
    free_indices,
    is_op,
    number_of,
)

_SCALAR_ONLY: Table = {(SCALAR,): 0}
_SIZE_COSTS: Table = {(kind,): 60 * (kind != SCALAR) for kind in KINDS}
_BORROWED = 45  # the cost of going against a declaration from elsewhere in the document


RANK_ANSWERS = ("a scalar", "a vector", "a matrix", *(f"{rank} axes" for rank in TENSORS))


def rank_question(name: Name) -> str:
    return f"the rank of {name.python}"


def result_question(name: Name) -> str:
    return f"the result of {name.python}"


class Choice(NamedTuple):
    term: Term
    variable: int
    question: str
    answers: tuple[str, ...]


@cache
def _table(rule: Callable[..., rules.Rule] | str, *settings: Hashable) -> tuple[Table, tuple[str, ...]]:
    rows = rules.FIXED[rule] if isinstance(rule, str) else list(rule(*settings))
    answers = tuple(dict.fromkeys(reading for _, reading, _ in rows))
    table: Table = {}
    for kinds, reading, cost in sorted(rows, key=lambda row: row[2]):
        table.setdefault((*kinds, reading) if len(answers) > 1 else kinds, cost)
    return table, answers


@cache
def _prior(costs: Costs, indices: int, halved: bool) -> Table:
    return {
        (kind,): (costs[min(item, 3)] >> halved) + (6 if not indices else 1) * (kind == ROW)
        for item in range(7 if halved else 4)
        for kind in kinds_of(item + indices)
    }


@dataclass
class RankProblem:
    givens: Givens
    readings: Readings
    quote: Callable[[Span], str]
    constraints: list[Constraint] = field(default_factory=lambda: [Constraint((NUMBER,), _SCALAR_ONLY)])
    variables: dict[Term, int] = field(default_factory=dict)
    symbols: dict[Name, int] = field(default_factory=dict)
    looks: dict[Term, str] = field(default_factory=dict)
    choices: list[Choice] = field(default_factory=list)
    only_reading: dict[Term, str] = field(default_factory=dict)
    priors: dict[Name, list[tuple[Table, int, Term]]] = field(default_factory=dict)
    defined: set[Name] = field(default_factory=set)
    free: set[Index] = field(default_factory=set)  # on the left of the statement being read
    handed: set[Term] = field(default_factory=set)  # the arguments of supplied functions
    gates: set[Name] = field(default_factory=set)  # defined by the logistic function
    entries: set[Term] = field(default_factory=set)  # calls with a subscript after them
    followed: set[Term] = field(default_factory=set)  # the left operands of products
    noise: set[Name] = field(default_factory=set)
    pointwise_calls: set[Term] = field(default_factory=set)
    results: dict[Term, int] = field(default_factory=dict)  # of each call, without any axis of a family
    components: dict[Span, int] = field(default_factory=dict)
    count: int = 1
    stuck: tuple[Constraint, dict[int, set[Hashable]]] | None = None  # where propagation last failed

    def _fresh(self) -> int:
        self.count += 1
        return self.count - 1

    def _symbol(self, name: Name) -> int:
        if name not in self.symbols:
            self.symbols[name] = variable = self._fresh()
            self.priors[name] = []
            for given in self.givens.shapes_of(name):
                table: Table = {(kind,): _BORROWED for kind in KINDS} if given.origin else {}
                table.update({(kind,): 6 * (kind == ROW and not given.row) for kind in given.kinds})
                self.constraints.append(Constraint((variable,), table))
            if name in self.givens.sizes and not self.givens.shapes_of(name):
                self.constraints.append(Constraint((variable,), _SIZE_COSTS))
            self._settle_rank(rank_question(name), variable)
        return self.symbols[name]

    def _settle_rank(self, question: str, variable: int) -> None:
        self.readings.check(question, RANK_ANSWERS, NOWHERE)
        if (answer := self.readings.settled(question)) in RANK_ANSWERS and answer:
            self.constraints.append(
                Constraint((variable,), {(k,): 0 for k in kinds_of(RANK_ANSWERS.index(answer))})
            )

    def _expect(self, ref: Ref, indices: int, *, sample: bool = False, halved: bool = False) -> None:
        """Price a symbol's rank by its face, once for each way in which it is written."""
        variable, look = self._symbol(ref.name), ref.look or ref.name
        face = face_of(look)
        if face.look == "constant" and look.base in SMALL_GREEK and (sample or self._is_noise(look)):
            face = FACES["vector letter"]
        costs = (
            face.whole
            if sample or not indices
            else face.once
            if indices == 1
            else face.twice
            if indices == 2
            else _ELEMENT
        )
        if look != ref.name and indices:
            costs = _ELEMENT
        elif (
            indices == 1
            and not sample
            and self.givens.is_sample(ref.name)
            and look.base in "xzhuv"
            and not look.font
        ):
            costs = (22, 0, 45, 70)
        table = _prior(costs, indices, halved)
        seen = self.priors[ref.name]
        if all(table is not earlier for earlier, _, _ in seen) and (halved or ref.name not in self.defined):
            seen.append((table, indices, ref))
            stated = self.givens.shapes_of(ref.name)
            if all(given.origin for given in stated):
                self.constraints.append(
                    Constraint((variable,), _prior(costs, indices, True) if stated else table)
                )

    def _is_noise(self, name: Name) -> bool:
        return name in self.givens.sampled or name in self.noise

    def _relate(
        self,
        term: Term,
        operands: Iterable[Term],
        scope: Iterable[int],
        rule: tuple[Table, tuple[str, ...]],
        result: int = 0,
    ) -> int:
        table, answers = rule
        result = result or self._fresh()
        scope = (*scope, result)
        if len(answers) > 1:
            scope += (self._choice(term, answers),)
        elif answers[0]:
            self.only_reading[term] = answers[0]
        self.constraints.append(Constraint(scope, table, term, tuple(operands)))
        return result

    def _choice(self, term: Term, answers: tuple[str, ...]) -> int:
        choice = Choice(term, self._fresh(), self.quote(term.span) or getattr(term, "op", ""), answers)
        self.choices.append(choice)
        self.readings.check(choice.question, answers, term.span)
        if (answer := self.readings.settled(choice.question)) in answers:
            self.constraints.append(Constraint((choice.variable,), {(answer,): 0}))
        return choice.variable

    def _scalar(self, term: Term, user: Term) -> None:
        if (variable := self.visit(term)) != NUMBER:
            self.constraints.append(Constraint((variable,), _SCALAR_ONLY, user, (term,)))

    def add(self, assignment: Assignment) -> None:
        name, definition = assignment.name, assignment.definition
        whole = Ref(
            definition.span, name, definition.look if definition.look != name._replace(version=0) else None
        )
        self.free = set(assignment.indices)
        for index in assignment.indices:
            for bound in filter(None, (index.low, index.high)):
                self._scalar(bound, bound)
        for positions, body in assignment.parts:
            taken = [position for position in positions if not is_op(position, "all")]
            for position in taken:
                self._scalar(position, position)
            variable = self.visit(body)
            self._relate(
                whole, (body,), (variable,), _table(rules.assignment, len(taken)), self._symbol(name)
            )
        for argument in definition.leading:
            if (
                argument.font == "bold"
                and argument in self.symbols
                and argument not in self.defined
                and not assignment.indices
            ):
                self._expect(Ref(definition.span, argument), 0, halved=True)
        if definition.look and (name.font or name.base not in SCALAR_RESULTS):
            self._expect(whole, len(taken), halved=not is_op(body, "component"))
        self.defined.add(name)
        self.gates.update(
            [name] * (self.looks[body] == "gate" and face_of(name).look not in rules.MATRIX_LOOKS)
        )
        if name.version and name._replace(version=name.version - 1) in self.symbols:
            before = self.symbols[name._replace(version=name.version - 1)]
            self.constraints.append(Constraint((before, self.symbols[name]), _UNCHANGED))

    def visit(self, term: Term) -> int:
        inner: list[str] = []
        if isinstance(term, Num | Var):
            variable = NUMBER
        elif isinstance(term, Ref):
            self._expect(term, 0)
            variable = self.symbols[term.name]
        elif isinstance(term, Fold):
            variable, inner = self._fold(term), [self.looks[term.body]]
        else:
            variable = self._call(term) if isinstance(term, Call) else self._op(term)
            inner = [self.looks.get(arg, "number") for arg in term.args]
        self.variables[term] = variable
        look = "lower" if type(term) is Ref and self._is_noise(term.name) else look_of(term, inner)
        complement = is_op(term, "add") and set(inner) == {"number", "gate"}
        gate = (
            complement or is_op(term, "apply", "sigmoid") or (type(term) is Ref and term.name in self.gates)
        )
        self.looks[term] = "gate" if gate else look
        return variable

    def _fold(self, fold: Fold) -> int:
        bounds = [bound for index in fold.indices for bound in (index.low, index.high) if bound]
        for term in (*bounds, *fold.conditions):
            self._scalar(term, fold)
        if fold.reduction.startswith("arg"):
            self._scalar(fold.body, fold)
            return NUMBER
        variable = self.visit(fold.body)
        if fold.reduction == "sum" and (values := attended_values(fold.body)):
            self.constraints.append(Constraint((self.variables[values],), _VECTOR_ARGUMENT))
        if fold.reduction in ("max", "min", "logsumexp") or (
            fold.reduction == "prod" and self.looks[fold.body] not in rules.MATRIX_LOOKS
        ):
            self.constraints.append(Constraint((variable,), _table(rules.habit, "", False)[0]))
        return variable

    def _call(self, call: Call) -> int:
        self.handed.update(call.args)
        variables = [self.visit(arg) for arg in call.args]
        signature = self.givens.signature_of(call.name)
        indices, name = free_indices(call), call.name
        spelling = fold_case(name.base)
        activation = spelling in BY_SPELLING or (name.letter == "sigma" and name.sub not in MODEL_LABELS)
        if len(variables) == 1 and (signature.is_pointwise if signature else activation):
            self.pointwise_calls.add(call)
            return variables[0]
        result = self.results[call] = self._fresh()
        scoring = not SCALAR_FUNCTIONS.isdisjoint((name.letter, spelling)) and (
            name.base != "s" or call.args[1:]
        )
        if call in self.entries or (scoring and name.font != "bold"):
            gives = "scalar"
        else:
            gives = "any" if self.free.issuperset(indices) or call in self.handed else "summand"
        if indices:
            # Beside an index, the axes of the arguments decide what the function sees.
            for arg, variable in zip(call.args, variables, strict=True):
                if self.looks[arg] in (
                    "element",
                    "lower",
                    "lower vector",
                    "word",
                ) and not self.givens.is_target(arg):
                    self.constraints.append(Constraint((variable,), _VECTOR_ARGUMENT))
        stated = (
            [*zip(variables, signature.arguments, strict=False), (result, signature.result)]
            if signature
            else []
        )
        for variable, shape in stated:
            if shape is not None:
                self.constraints.append(
                    Constraint((variable,), {(k,): 0 for k in kinds_of(len(shape))}, call)
                )
        self._settle_rank(result_question(name), result)
        self._relate(call, call.args[:1], variables[:1] or [NUMBER], _table(rules.call, gives), result)
        if name.font == "bold" and call not in self.entries:
            self.constraints.append(Constraint((result,), _prior(face_of(name).whole, 0, True)))
        return result

    def _op(self, term: Op) -> int:
        op, args = term.op, term.args
        if op in ("all", "slice"):
            raise error("not-supported", "a colon belongs in the subscript of an array", term.span)
        self.followed.update(args[:1] if op == "product" else ())
        if op == "index":
            return self._index(term)
        if op in ("identity", "ones", "moment", "norm", "softmax_over"):
            for extra in args[op not in ("identity", "ones") :]:
                self._scalar(extra, term)
            args = args[: op not in ("identity", "ones")]
        if (
            op == "product"
            and type(args[1]) is Ref
            and args[1].name.letter == "epsilon"
            and type(args[0]) is not Num
        ):
            self.noise.add(args[1].name)  # a scaled ε is noise; the small constant stands alone or first
        variables = [self.visit(arg) for arg in args]
        looks = [self.looks[arg] for arg in args]
        if op in ("neg", "softmax_over"):
            return variables[0]
        if op in ("add", "apply"):
            return self._pointwise(term, variables, looks)
        if op in ("join", "blocks"):
            return self._parts(term, variables, looks)
        if variables and not any(variables) and op in ("product", "div", "pow", "bars"):
            return NUMBER
        result = self._relate(term, args, variables, self._rule(term, looks))
        if op == "component" and self.components.setdefault(term.span, result) != result:
            self.constraints.append(Constraint((self.components[term.span], result), _SAME_RANK, term))
        return result

    def _rule(self, term: Op, looks: list[str]) -> tuple[Table, tuple[str, ...]]:
        op = term.op
        if op == "product":
            left, right = term.args
            if looks[0] == "element" and type(right) is Ref and looks[1] == "weight":
                looks = ["lower vector", "weight"]
            elif (
                looks == ["element"] * 2
                and term.option == "cdot"
                and set(free_indices(left)).isdisjoint(free_indices(right))
            ):
                looks = ["lower vector"] * 2
            if (
                looks[1] == "transposed"
                and looks[0] in ("lower", "lower vector")
                and term not in self.followed
            ):
                looks = ["column", "transposed"]  # nothing follows a b^T, so it is an outer product
            gated = term.option == "otimes" and any(map(is_gate, term.args))
            return _table(rules.product, "gate" if gated else term.option, *looks)
        if op == "pow":
            number = number_of(term.args[1])
            exponent = term.option or ("inverse" if number == -1 else "square" if number == 2 else "other")
            return _table(rules.power, looks[0], exponent)
        if op == "softmax":
            return _table(rules.softmax, bool(free_indices(term)))
        if op == "moment":
            return _table(rules.moment, len(term.args) - 1)
        if op in ("div", "bars"):
            return _table(rules.divide) if op == "div" else _table(rules.bars, looks[0])
        return _table("matrix norm" if op == "norm" and term.option in ("frobenius", "nuclear") else op)

    def _pointwise(self, term: Op, variables: list[int], looks: list[str]) -> int:
        additive = term.op == "add"
        for number, arg in enumerate(term.args):
            if (
                additive
                and type(arg) is Ref
                and arg.name.base in ("b", "beta", "bias")
                and (number or "constant" not in looks[1:])
            ):
                looks[number] = "constant" if not arg.name.font and has_bold_weights(term) else "bias"
        result, look = variables[0], looks[0]
        for number in range(1, len(variables)):
            if result == NUMBER and not additive:
                result = variables[number]
            elif variables[number] != result and (variables[number] != NUMBER or additive):
                rule = _table(rules.broadcast, look, looks[number], additive)
                result = self._relate(
                    term, term.args[number - 1 : number + 1], (result, variables[number]), rule
                )
            both = (look, looks[number])
            look = next(
                (kept for kept in ("matrices", "matrix sum") if kept in both),
                look if set(both) <= {"number", "constant"} else "other",
            )
        if not additive and result != NUMBER:
            activation = FUNCTIONS[term.option].torch.startswith("F.") or looks[0] == "vector"
            self.constraints.append(Constraint((result,), _table(rules.habit, term.option, activation)[0]))
        return result

    def _parts(self, term: Op, variables: list[int], looks: list[str]) -> int:
        result = self._fresh()
        for number, (arg, variable) in enumerate(zip(term.args, variables, strict=True)):
            listed = type(arg) is Fold and arg.reduction.startswith("each")
            look = self.looks[arg.body] if type(arg) is Fold and listed else looks[number]
            rule = _table(rules.join, term.option, look, listed) if term.op == "join" else _table("block")
            if number and len(rule[1]) > 1:  # one question for the whole list
                self.constraints.append(Constraint((variable, result, self._fresh()), rule[0], term, (arg,)))
            else:
                self._relate(term, (arg,), (variable,), rule, result)
        return result

    def _index(self, term: Op) -> int:
        base, positions = term.args[0], term.args[1:]
        kept = [position for position in positions if is_op(position, "all") or is_op(position, "slice")]
        for position in positions:
            for number in position.args if position in kept and type(position) is Op else (position,):
                self._scalar(number, term)
        if type(base) is Ref:
            if kept:
                self.constraints.append(
                    Constraint((self._symbol(base.name),), _prior(_SLICED, len(positions), False))
                )
            else:
                self._expect(base, len(positions), sample=term.option == "sample")
            self.variables[base], self.looks[base] = self.symbols[base.name], look_of(base, [])
            look = "rows" if kept and kept[0] is positions[-1] else "columns" if kept else self.looks[base]
        elif type(base) is Call and not kept:
            self.entries.update([base] * (term.option != "family"))
            member = self.visit(base)
            self.pointwise_calls.discard(base)
            self.results.setdefault(base, member)
            self.variables[base] = self._relate(base, (), (member,), _table(rules.assignment, len(positions)))
            return member
        else:
            self.visit(base)
            look = "sampled" if is_op(base, "index", "sample") else "expression"
        return self._relate(
            term, (base,), (self.variables[base],), _table(rules.index, len(positions), len(kept), look)
        )


_ELEMENT: Costs = (0, 40, 60, 70)
_SLICED: Costs = (0, 30, 50, 70)
_VECTOR_ARGUMENT: Table = {(kind,): 20 * (kind == SCALAR) for kind in KINDS}
_SAME_RANK: Table = {(a, b): 0 for a in KINDS for b in KINDS if rank_of(a) == rank_of(b)}
_UNCHANGED: Table = {(a, b): 30 * (rank_of(a) != rank_of(b)) for a in KINDS for b in KINDS}
