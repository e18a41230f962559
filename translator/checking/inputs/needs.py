r"""The domain of each input, from what the formula does with it.

    -\sum_i y_i \log p_i + \log \det \Sigma + z_k   gives   p positive, Σ positive definite, k a label of z

An input is narrowed no further than it must be: a missing `abs` cannot show on positive numbers. Where only
custom says more, as that p sums to 1, that is left to `customs`.
"""

from __future__ import annotations

from translator.checking.inputs import domains, letters
from translator.checking.inputs.domains import Domain
from translator.checking.inputs.letters import is_a_count, letter_of
from translator.checking.programs import arguments_of, definitions_of, names_read, nodes_of, number_in
from translator.ir.nodes import (
    Apply,
    Call,
    Const,
    Contract,
    Input,
    Kernel,
    Node,
    Position,
    Program,
    Read,
    Reduce,
    Size,
    Take,
)
from translator.ir.walk import children, walk
from translator.optimize.scope import head

_OF_ARGUMENTS = {
    **dict.fromkeys(("log", "log2", "log10", "log1p", "sqrt", "rsqrt"), domains.POSITIVE),
    **dict.fromkeys(("gamma", "lgamma", "digamma", "beta"), domains.POSITIVE),
    **dict.fromkeys(("arcsin", "arccos", "arctanh", "erfinv"), domains.SIGNED_UNIT),
    **dict.fromkeys(("logit", "probit"), domains.UNIT),
    **dict.fromkeys(("factorial", "binomial"), domains.WHOLE),
    "arccosh": domains.ABOVE_ONE,
}
_OF_MATRICES = {
    **dict.fromkeys(("inverse", "determinant", "matrix_power"), domains.INVERTIBLE),
    **dict.fromkeys(("symmetric_power", "principal_power"), domains.POSITIVE_DEFINITE),
}
# Positive if their operands are. Anything else is either positive anyway, or left to luck.
_KEEP_SIGN = frozenset(
    {"mul", "div", "Contract", "sum", "mean", "prod", "max", "min", "minimum", "median", "cumsum", "cumprod"}
)
# Where two domains are asked for, the later one is taken.
_NARROWNESS = (
    *(domains.SIGNED_UNIT, domains.POSITIVE, domains.ABOVE_ONE, domains.UNIT, domains.WHOLE),
    *(domains.INVERTIBLE, domains.POSITIVE_DEFINITE),
)


def is_square(given: Input) -> bool:
    return len(given.shape) >= 2 and repr(given.shape[-1]) == repr(given.shape[-2])


class Needs:
    """`of` has a domain for every input, and for what each supplied function returns."""

    def __init__(self, program: Program) -> None:
        self.inputs = {given.name: given for given in program.inputs}
        self._definitions = definitions_of(program)
        self.asked: dict[str, Domain] = {}
        self._seen: set[tuple[Node, str]] = set()
        self._limits: dict[str, list[tuple[Node, int]]] = {}
        self._compared: dict[str, list[float]] = {}
        self._paired: set[str] = set()  # compared with something that varies
        self._flags: set[str | None] = set()
        nodes = nodes_of(program)
        self.exponents = {self._source(part) for node in nodes for part in arguments_of(node, "pow")[1:]}
        self.logged = {self._source(part) for node in nodes for part in arguments_of(node, "log")}
        self.divisors = {self._source(part) for node in nodes for part in arguments_of(node, "div")[1:]}
        # The p of 1 - p may be a probability.
        sums = [
            terms for node in nodes if (terms := arguments_of(node, "add")) and 1 in map(number_in, terms)
        ]
        self.complemented = {
            self._source(x) for terms in sums for term in terms for x in arguments_of(term, "neg")
        }
        differences = [terms for node in nodes if -1 in map(number_in, terms := arguments_of(node, "add"))]
        self._decremented = {self._source(term) for terms in differences for term in terms}
        # `x > 0` in a condition keeps the rest of x out of a branch's logarithm.
        tests = [parts[0] for node in nodes if (parts := arguments_of(node, "where"))]
        self._tested = {name for test in tests for name in names_read(test, self._definitions)}
        branches = [branch for node in nodes for branch in arguments_of(node, "where")[1:]]
        self._guarded = set(walk(*branches))
        for node in nodes:
            self._survey(node)
        self.of = {name: self._domain(given) for name, given in self.inputs.items()}

    def _survey(self, node: Node) -> None:
        if isinstance(node, Take):
            self._bound(node.position, node.axis.size)
        elif isinstance(node, Kernel) and node.name in _OF_MATRICES:
            for exponent in node.operands[1:] if node.name == "matrix_power" else ():
                self._ask(exponent.value, domains.WHOLE)
            self._ask_of_matrix(node.operands[0].value, _OF_MATRICES[node.name])
        elif sides := arguments_of(node, "eq", "ne"):
            self._compare(*sides)
            self._compare(*reversed(sides))
        elif sides := arguments_of(node, "lt", "le", "gt", "ge"):
            # The s of |i - j| < s counts positions. Only on whole numbers does an off-by-one show.
            for side, other in (sides, sides[::-1]):
                if _counts_positions(other) and (name := self._source(side)) in self.inputs:
                    self._settle(name, domains.WHOLE)
        elif tested := arguments_of(node, "nonzero"):
            self._flags.add(self._source(tested[0]))
        elif node in self._guarded and names_read(node, self._definitions) & self._tested:
            return
        elif isinstance(node, Apply) and node.function in _OF_ARGUMENTS:
            for argument in node.arguments:
                self._ask(argument, _OF_ARGUMENTS[node.function])
        elif (power := arguments_of(node, "pow")) and not _is_whole(power[1]):
            self._ask(power[0], domains.POSITIVE)

    def _settle(self, name: str, domain: Domain) -> None:
        self.asked[name] = max(self.asked.get(name, domain), domain, key=_NARROWNESS.index)

    def _ask(self, node: Node, domain: Domain) -> None:
        if (node, domain.words) in self._seen:
            return
        self._seen.add((node, domain.words))
        if isinstance(node, Read) and node.name in self._definitions:
            self._ask(self._definitions[node.name], domain)
        elif isinstance(node, Read):
            self._settle(node.name, domain)
        elif isinstance(node, Call):
            self._settle(node.function, domain)
        elif isinstance(node, Take):
            self._ask(node.operand, domain)
        elif cases := arguments_of(node, "where"):
            for case in cases[1:]:
                if not names_read(case, self._definitions) & self._tested:
                    self._ask(case, domain)
        elif head(node) == "add":
            self._ask_of_terms(children(node), domain)
        elif (power := arguments_of(node, "pow")) and (number_in(power[1]) or 1) % 2:
            self._ask(power[0], domain)
        elif domain is domains.UNIT and (ratio := arguments_of(node, "div")) and number_in(ratio[1]) is None:
            # That t / T is below 1 does not make either of them small.
            for part in ratio:
                self._ask(part, domains.POSITIVE)
        elif head(node) in _KEEP_SIGN and not _is_a_square(node):
            for part in (node.operand,) if isinstance(node, Reduce) else children(node):
                self._ask(part, domain)

    def _ask_of_matrix(self, node: Node, domain: Domain) -> None:
        """A matrix whose row sums make a diagonal need only be positive: symmetry would hide a transpose."""
        if (node, domain.words) in self._seen or isinstance(node, Const):
            return
        self._seen.add((node, domain.words))
        if len(node.free) < 2:
            if head(node) in ("Contract", "sum") and node.free:
                self._ask(node, domains.POSITIVE)
        elif isinstance(node, Read) and node.name in self.inputs:
            if is_square(self.inputs[node.name]):
                self._settle(node.name, domain)
        elif isinstance(node, Read) and node.name in self._definitions:
            self._ask_of_matrix(self._definitions[node.name], domain)
        else:
            for part in children(node):
                self._ask_of_matrix(part, domain)

    def _ask_of_terms(self, terms: tuple[Node, ...], domain: Domain) -> None:
        """In 1 - p, p is below 1."""
        has_one = any(number_in(term) == 1 for term in terms)
        for term in terms:
            if not (subtracted := arguments_of(term, "neg")):
                self._ask(term, domain)
            elif has_one and domain is not domains.WHOLE:
                squared = arguments_of(subtracted[0], "pow")
                self._ask(squared[0] if squared else subtracted[0], domains.UNIT)

    def _source(self, node: Node) -> str | None:
        """The input whose elements these are."""
        while isinstance(node, Take):
            node = node.operand
        if isinstance(node, Read) and node.name in self._definitions:
            return self._source(self._definitions[node.name])
        return node.name if isinstance(node, Read) else None

    def _bound(self, position: Node, size: Node | None, shift: int = 0) -> None:
        terms = arguments_of(position, "add") or (position,)
        offset = _offset(position) - shift
        for name in filter(None, map(self._source, terms)):
            self._limits.setdefault(name, []).append((size or Const(2), offset))

    def _compare(self, side: Node, other: Node) -> None:
        """Two random numbers are never equal, so what is compared is drawn from a few values."""
        name = self._source(side)
        if name is None:
            return
        positions = [part for part in arguments_of(other, "add") or (other,) if isinstance(part, Position)]
        if positions:
            self._bound(side, positions[0].axis.size, _offset(other))
        elif (number := number_in(other)) is not None:
            self._compared.setdefault(name, []).append(number)
        else:
            self._paired.add(name)

    def _domain(self, given: Input) -> Domain:
        name, letter = given.name, letter_of(given.name)
        asked = self.asked.get(name)
        if given.dtype == "boolean" or name in self._flags:
            return domains.BITS
        if name in self._limits:
            return domains.labels(self._limits[name])
        if given.dtype == "integer" or name in self._paired:
            return domains.FEW
        if name in self._compared:
            return _around(
                self._compared[name], is_label=letter in letters.LABELS | letters.FLAGS, asked=asked
            )
        if is_square(given) and (
            letter == "Sigma" or (asked is domains.INVERTIBLE and letter in letters.COVARIANCES)
        ):
            return domains.POSITIVE_DEFINITE
        if given.role == "constant" and not given.shape and asked in (None, domains.POSITIVE):
            if name in self._decremented and is_a_count(name) and letter not in letters.PROBABILITIES:
                return domains.ABOVE_ONE  # or N - 1 is negative, and a case such as n <= N - 1 is never met
            return domains.UNIT  # a rate, a weight or a small ε
        if asked is None and letter in letters.SCALES and not given.shape and given.role != "function":
            return domains.POSITIVE
        return asked or domains.REAL


def _is_whole(exponent: Node) -> bool:
    number = number_in(exponent)
    return number is not None and float(number).is_integer()


def _counts_positions(node: Node) -> bool:
    """Whether it is made of positions and whole numbers by adding and subtracting."""
    leaves = [part for part in walk(node) if head(part) not in ("add", "neg", "abs")]
    is_whole = all(isinstance(leaf, Position | Size) or _is_whole(leaf) for leaf in leaves)
    return is_whole and any(isinstance(leaf, Position) for leaf in leaves)


def _is_a_square(node: Node) -> bool:
    """x x, or the inner product of x with itself."""
    names = [part.name if isinstance(part, Read) else None for part in children(node)]
    is_product = isinstance(node, Contract) or head(node) == "mul"
    return is_product and len(names) == 2 and names[0] is not None and names[0] == names[1]


def _offset(position: Node) -> int:
    return int(sum(number_in(term) or 0 for term in arguments_of(position, "add")))


def _around(numbers: list[float], is_label: bool, asked: Domain | None) -> Domain:
    """The numbers that an input is compared with, and others."""
    chosen = sorted(set(numbers))
    if is_label and chosen in ([0], [1], [0, 1]):
        return domains.BITS
    if is_label and len(chosen) > 1:
        return domains.among("one of the values that it is compared with", *chosen)
    return domains.sometimes(chosen, asked or domains.REAL)
