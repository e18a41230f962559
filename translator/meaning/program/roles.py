"""Each input's role: batched data, a learned parameter, a constant, or an index.

y = A x + b   ->   A is applied to a vector and b is its bias, so both are parameters; x is data
"""

from __future__ import annotations

from typing import cast

from translator.diagnostics import NOWHERE
from translator.ir.nodes import Role
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS, Features, features
from translator.meaning.program.usage import Usage
from translator.meaning.ranks.rows import INNER, MATMUL, MATRIX_POWER, cost
from translator.meaning.vocabulary.habits import earlier_step, is_constant, is_greek, is_parameter
from translator.meaning.vocabulary.kinds import VECTORS, rank_of
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import (
    Add,
    Builtin,
    Derivative,
    Divide,
    Elementwise,
    Fold,
    Folding,
    Integral,
    Join,
    Norm,
    Ones,
    Op,
    Power,
    Product,
    Ref,
    Subscript,
    Term,
    Times,
    factors_in,
    free_indices,
    parts,
    refs_in,
    symbol_of,
)

ROLE = Topic("the role of {}", Effect.NUMBERS, ", or give roles")


def roles_of(names: list[Name], usage: Usage, integers: set[Name]) -> dict[Name, Role]:
    """`integers` stand in subscripts."""
    candidates = _Candidates(usage)
    roles: dict[Name, Role] = {}
    for name in names:
        span = usage.uses[name][0].span if usage.uses.get(name) else NOWHERE
        given = usage.givens.roles.get(name)
        roles[name] = given or cast(
            Role, usage.choices.ask(ROLE.about(name.python), span, candidates.of(name, name in integers))
        )
    return roles


class _Candidates:
    def __init__(self, usage: Usage) -> None:
        self.usage, self.ranked = usage, usage.ranked
        states = {before for name in usage.defined for before in (*earlier_step(name), name.original)}
        self.varying = usage.arguments | usage.starts | states | usage.sampled | usage.defined
        operations = [term for term in usage.terms if isinstance(term, Op)]
        self.settings = {ref.name for term in operations for ref in self._settings_in(term)}
        self.moving = {ref.name for term in operations for ref in _moved_by(term)}
        attention = {
            name.base for name in usage.uses if not name.sub and name not in usage.defined
        } & LETTERS.attention
        fixed = LETTERS.data_matrix | (attention if len(attention) > 1 else set())
        of_arrays = usage.terms if any(map(usage.rank, usage.uses)) else ()
        self.applied = {
            name for term in of_arrays for name in self._applied_in(term) if name.letter not in fixed
        }
        self.gains = {name for term in of_arrays for name in self._gains_in(term)}
        self.gains |= {name for name in usage.uses if name.letter in LETTERS.gain and usage.rank(name) == 1}
        self.weights = {name for name in usage.uses if is_parameter(name) and usage.rank(name)}
        self.of_layers = {name for term in operations for name in self._of_layer(term)}
        learned = (self.applied | self.gains | self.weights) - self.varying
        sums = (term for term in operations if learned and type(term) is Add)
        self.biases = {name for term in sums for name in _biases_in(term, learned)}

    def of(self, name: Name, integer: bool) -> dict[str, Features]:
        usage, scalar = self.usage, not self.usage.rank(name)
        labelled = integer and scalar and name.base in LETTERS.label
        outcome = (
            integer
            and scalar
            and name in usage.arguments
            and name.base not in LETTERS.step - LETTERS.sure_index
        )
        answers = {"data": features("role", data=True, class_label=labelled or outcome)}
        if not scalar or usage.has_arrays:
            answers["parameter"] = features(
                "role",
                parameter=True,
                weight_letter=name in self.weights,
                applied=name in self.applied,
                gain=name in self.gains,
                bias=name in self.biases,
                of_layer=name in self.of_layers,
                varies=name in self.varying,
            )
        if scalar:
            argument = name in usage.arguments and name.letter not in LETTERS.hyperparameter
            answers["constant"] = features(
                "role",
                constant=True,
                constant_letter=is_constant(name),
                setting=name in self.settings or (name in usage.givens.defaults and name not in usage.starts),
                argument=argument and not usage.has_arrays,
                moving=name in self.moving,
                drawn=name in usage.sampled | usage.starts,
            )
        return answers | {"index": cost("role.position")} if scalar and integer else answers

    def _settings_in(self, term: Term) -> list[Ref]:
        if type(term) is Norm or (type(term) is Power and self.ranked.readings.get(term) == MATRIX_POWER):
            return refs_in(*term.args[1:])
        divisor = term.args[1] if type(term) is Divide and self.usage.has_arrays else None
        return [divisor] if type(divisor) is Ref and divisor.name.is_just(LETTERS.divisor_count) else []

    def _applied_in(self, term: Term) -> list[Name]:
        """Matrices applied to a vector, and weights in an inner product."""
        reading = (
            INNER if type(term) is Builtin and term.function == "inner" else self.ranked.readings.get(term)
        )
        if type(term) is Fold:
            return self._summed_weights(term)
        if reading not in (INNER, MATMUL):
            return []
        operands = parts(term)
        if reading == INNER:
            mapped = any(isinstance(operand, Elementwise | Join) for operand in operands)
            letters = LETTERS.weight_vector | LETTERS.scoring_vector if mapped else LETTERS.weight_vector
            symbols = _symbols_in(term) or [symbol.name for symbol in map(symbol_of, operands) if symbol]
            return [name for name in symbols if name.base in letters]
        ranks = [rank_of(self.ranked.terms[operand]) for operand in operands]
        if sorted(ranks) != [1, 2] or type(operands[1]) is Ones:
            return []
        return [name for name in _symbols_in(operands[ranks.index(2)]) if self.usage.rank(name) > 1]

    def _summed_weights(self, fold: Fold) -> list[Name]:
        r"""The w of `\sum_k w_{jk} a_k`."""
        symbols = [symbol_of(factor) for factor in factors_in(fold.body)]
        if (
            fold.reduction is not Folding.SUM
            or len(fold.indices) > 1
            or len(symbols) != 2
            or not all(symbols)
        ):
            return []
        names = (symbol.name for symbol in symbols if symbol and not symbol.name.font)
        return [name for name in names if name.base in LETTERS.weight_vector and self.usage.rank(name) == 2]

    def _of_layer(self, term: Term) -> list[Name]:
        """`g^{(l)}`, in a loop that goes up through layers."""
        symbol = symbol_of(term) if type(term) is Subscript else None
        if symbol is None or symbol.name.letter in LETTERS.activation:
            return []
        counters = (index for index in free_indices(parts(term)[1]) if index in self.usage.forward_counters)
        return [symbol.name] if any(index.name.base in LETTERS.layer for index in counters) else []

    def _gains_in(self, term: Term) -> list[Name]:
        if type(term) is not Product or term.sign is not Times.HADAMARD:
            return []
        if any(self.ranked.terms[operand] not in VECTORS for operand in term.args):
            return []
        names = (symbol.name for symbol in map(symbol_of, term.args) if symbol)
        return [name for name in names if is_greek(name) and name.letter not in LETTERS.not_a_gain]


def _moved_by(term: Term) -> list[Ref]:
    """The variable of a derivative, or the bounds of an integral."""
    is_calculus = type(term) is Derivative or (type(term) is Integral and len(term.args) > 2)
    return [part for part in parts(term)[1:] if type(part) is Ref] if is_calculus else []


def _symbols_in(term: Term) -> list[Name]:
    """Those that are factors or terms of it."""
    if isinstance(term, Product | Add):
        return [name for operand in term.args for name in _symbols_in(operand)]
    return [symbol.name] if (symbol := symbol_of(term)) else []


def _biases_in(term: Add, learned: set[Name]) -> list[Name]:
    lone = [symbol.name for symbol in map(symbol_of, term.args) if symbol]
    biases = [
        name
        for name in lone
        if name.letter in LETTERS.learned_bias or (name.sub == "0" and name.letter in LETTERS.numbered_bias)
    ]
    products = [operand for operand in term.args if not symbol_of(operand)] if biases else []
    return biases if any(ref.name in learned for ref in refs_in(*products)) else []
