"""Each input's role, and whether its shape matters at all."""

from __future__ import annotations

from translator.ir.nodes import Role
from translator.meaning.ranking import rules
from translator.meaning.ranking.answers import Ranked
from translator.meaning.reading.expansion import Assignment
from translator.meaning.symbols.faces import is_constant, is_parameter
from translator.meaning.symbols.givens import Givens, earlier_step
from translator.meaning.vocabulary.conventions import (
    ATTENTION_LETTERS,
    DATA_MATRICES,
    LABEL_LETTERS,
    SMALL_GREEK,
)
from translator.meaning.vocabulary.kinds import (
    rank_of,
)
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import (
    Call,
    Fold,
    Op,
    Ref,
    Term,
    free_indices,
    is_op,
    parts,
    symbol_of,
    walk,
)

_COUNTS = (Name("r"), Name("h"))  # as divisors, a rank and a number of heads
_ALWAYS_POINTWISE = ("add", "neg", "div", "apply")


def is_pointwise(term: Term, ranked: Ranked) -> bool:
    if type(term) is Call:
        return not any(ranked.terms[part] for part in (term, *term.args))
    if type(term) is Op and term.op in ("product", "pow", "bars"):
        return ranked.readings.get(term, rules.POINTWISE) == rules.POINTWISE
    return type(term) is not Fold and (type(term) is not Op or term.op in _ALWAYS_POINTWISE)


class Usage:
    """How the inputs are used. `tight` terms feed something that does not work element by element."""

    def __init__(self, assignments: list[Assignment], ranked: Ranked, givens: Givens) -> None:
        self.ranked, self.givens = ranked, givens
        self.defined = {assignment.name for assignment in assignments}
        self.tight: set[Term] = set()
        self.tight_names: set[Name] = set()
        self.folded: set[Name] = set()  # indexed where it matters which axis the index takes
        self.arguments = {
            name for a in assignments if a.definition.is_function for name in a.definition.leading
        }
        self.states = {
            before for name in self.defined for before in (*earlier_step(name), name._replace(version=0))
        }
        self.terms = [
            term for assignment in assignments for _, body in assignment.parts for term in walk(body)
        ]
        for assignment in reversed(assignments):
            for _, body in assignment.parts:
                self._mark(
                    body,
                    bool(assignment.indices) or assignment.name in self.tight_names,
                    len(assignment.indices) != 1,
                )
        self._results = {body: assignment.name for assignment in assignments for _, body in assignment.parts}
        self._users = {part: term for term in self.terms for part in parts(term)}
        self._first_uses: dict[Name, Term] = {t.name: t for t in reversed(self.terms) if type(t) is Ref}
        self.has_arrays = any(ranked.terms.values())
        elements = (t for t in self.terms if type(t) is Op and t.op == "index" and not ranked.terms[t])
        self.folded.update(symbol.name for t in elements if (symbol := symbol_of(t)) and self._meets_array(t))
        self._handed_on = self._only_handed_on()
        self.sampled = givens.sampled | {
            term.args[0].name
            for term in self.terms
            if type(term) is Op and term.option == "sample" and type(term.args[0]) is Ref
        }
        self._learned = self._parameters()
        orders = (t.args[1] for t in self.terms if type(t) is Op and t.args[1:] and self._takes_setting(t))
        self._settings = {term.name for term in walk(*orders) if type(term) is Ref}
        divisors = (
            term.args[1] for term in self.terms if type(term) is Op and term.op == "div" and self.has_arrays
        )
        self._settings |= {
            t.name for t in divisors if type(t) is Ref and t.name in _COUNTS and not ranked.terms[t]
        }

    def _takes_setting(self, term: Op) -> bool:
        return term.op == "norm" or self.ranked.readings.get(term) == rules.MATRIX_POWER

    def _mark(self, body: Term, tight: bool, crossed: bool) -> None:
        pending = [(body, tight, crossed)]
        while pending:
            term, tight, crossed = pending.pop()
            if tight:
                self.tight.add(term)
            if type(term) is Ref:
                self.tight_names.update([term.name] * tight)
            elif crossed and type(term) is Op and term.op == "index" and type(term.args[0]) is Ref:
                self.folded.add(term.args[0].name)
            inner = tight or not is_pointwise(term, self.ranked)
            pending += [(part, inner, crossed or type(term) is Fold) for part in parts(term)]

    def _meets_array(self, term: Term) -> bool:
        return (
            term in self._users
            and is_op(self._users[term], "add")
            and self.ranked.terms[self._users[term]] != 0
        )

    def spreads(self, scalar: Term) -> bool:
        """Whether a scalar reaches an array through work that is all element by element."""
        pending, seen = [scalar], set()
        while pending:
            term = pending.pop()
            user = self._users.get(term)
            if user is None and term in self._results and term not in seen:
                seen.add(term)
                pending += [t for t in self.terms if type(t) is Ref and t.name == self._results[term]]
            elif user is not None and is_pointwise(user, self.ranked):
                if self.ranked.terms[user]:
                    return True
                pending.append(user)
        return False

    def user_of(self, name: Name) -> Term | None:
        """The operation around a symbol's first use, beyond its indices and transposes."""
        term = self._first_uses.get(name)
        while term in self._users and term is not None and symbol_of(term):
            term = self._users[term]
        return term

    def _only_handed_on(self) -> set[Name]:
        """Arrays that go to supplied functions as they come, so that any shape will do."""
        handed: set[Term] = set()
        for term in self.terms:
            if type(term) is Call:
                arrays = [arg for arg in term.args if self.ranked.terms[arg] or free_indices(arg)]
                if len({tuple(free_indices(arg)) for arg in arrays}) == 1:
                    direct = (
                        arg
                        for arg in arrays
                        if type(arg) is Ref or (is_op(arg, "index") and len(list(walk(arg))) == 3)
                    )
                    handed.update(symbol for arg in direct if (symbol := symbol_of(arg)))
        others = {term.name for term in self.terms if type(term) is Ref and term not in handed}
        return {term.name for term in handed if type(term) is Ref} - others

    def _parameters(self) -> set[Name]:
        refs = {term.name for term in self.terms if type(term) is Ref} - self.defined
        attention = {name.base for name in refs if not name.sub} & ATTENTION_LETTERS
        fixed = DATA_MATRICES | (attention if len(attention) > 1 else set())
        learned = {name for name in refs if is_parameter(name) and self._rank(name)}
        learned |= {
            name
            for name in refs
            if (name.letter, self._rank(name)) in (("gamma", 1), ("w", 2)) and self._is_applied(name)
        }
        for term in self.terms:
            if type(term) is Op and term.op in ("product", "inner"):
                learned.update(name for name in self._applied(term) if name.letter not in fixed)
        learned -= self.arguments | self.states | self.sampled | self.defined
        for term in self.terms:
            if type(term) is Op and term.op == "add":
                symbols = [symbol.name for arg in term.args if (symbol := symbol_of(arg))]
                biases = [
                    name for name in symbols if name.letter in ("b", "beta", "c", "bias") or name.sub == "0"
                ]
                if biases and any(
                    self._has_parameter(arg, learned) for arg in term.args if not symbol_of(arg)
                ):
                    learned.update(
                        name for name in biases if name.letter in ("b", "beta", "c", "bias", "w", "theta")
                    )
        return learned - self.arguments - self.states - self.sampled

    def _is_applied(self, name: Name) -> bool:
        """A lowercase w with two indices is a layer's weights only under a sum."""
        sums = (term for term in self.terms if type(term) is Fold and term.reduction == "sum")
        return name.letter != "w" or (
            not name.font
            and any(type(t) is Ref and t.name == name for term in sums for t in _factors_in(term))
        )

    def _rank(self, name: Name) -> int:
        return rank_of(self.ranked.symbols.get(name, 0))

    def _applied(self, term: Op) -> list[Name]:
        """Matrices applied to a vector, weights in an inner product, and Greek partners of ⊙."""
        reading = rules.INNER if term.op == "inner" else self.ranked.readings.get(term)
        ranks = [rank_of(self.ranked.terms[arg]) for arg in term.args]
        names = [symbol.name for arg in term.args if (symbol := symbol_of(arg))]
        if reading == rules.MATMUL and sorted(ranks) == [1, 2] and not is_op(term.args[1], "ones"):
            factors = [symbol_of(factor) for factor in _factors(term.args[ranks.index(2)])]
            return [symbol.name for symbol in factors if symbol and self._rank(symbol.name) > 1]
        if reading == rules.INNER:
            mapped = any(is_op(arg, "apply") or is_op(arg, "join") for arg in term.args)
            names = [symbol.name for factor in _factors(term) if (symbol := symbol_of(factor))] or names
            return [name for name in names if name.base == "w" or (mapped and name.base in ("v", "a"))]
        scales = term.option == "odot" and ranks == [1, 1]
        return [
            name
            for name in names
            if scales and name.base in SMALL_GREEK and name.letter not in ("sigma", "epsilon", "mu")
        ]

    def _has_parameter(self, term: Term, learned: set[Name]) -> bool:
        return any(type(inner) is Ref and inner.name in learned for inner in walk(term))

    def role(self, name: Name, integer: bool) -> Role:
        given = self.givens.roles.get(name)
        if given:
            return given
        rank = self._rank(name)
        if integer and not rank:
            return "data" if name.base in LABEL_LETTERS else "index"
        if name in self._settings:
            return "constant"
        if name in self._learned and (rank or self.has_arrays):
            return "parameter"
        argument = name in self.arguments and name.letter not in (
            "epsilon",
            "alpha",
            "beta",
            "gamma",
            "lambda",
            "tau",
        )
        setting = is_constant(name) and not rank and name not in self.sampled
        return "constant" if setting and (self.has_arrays or not argument) else "data"

    def is_loose(self, name: Name, role: Role) -> bool:
        if self.givens.shapes_of(name) or role in ("size", "index", "function"):
            return False
        if self._rank(name):
            return name in self._handed_on and role == "data"
        stepwise = name.sub[:1] == "t"  # such a scalar may well come one for each sample
        return name not in self.tight_names and (not self.has_arrays or (role == "constant" and not stepwise))


def _factors_in(fold: Fold) -> list[Term | None]:
    """The symbols of a plain product of two, such as `w_{jk} a_k`."""
    symbols: list[Term | None] = [symbol_of(factor) for factor in _factors(fold.body)]
    return symbols if len(symbols) == 2 and all(symbols) and len(fold.indices) == 1 else []


def _factors(term: Term) -> list[Term]:
    return (
        [factor for arg in term.args for factor in _factors(arg)]
        if type(term) is Op and term.op in ("product", "add")
        else [term]
    )
