r"""The domain of each input, from what the formula does with it.

    -\sum_i y_i \log p_i + \log \det \Sigma + z_k   gives   p positive, Σ positive definite, k a label of z

An input is narrowed no further than it must be: a missing `abs` cannot show on positive numbers. Where only
custom says more, as that p sums to 1, the narrower domain is a second try.
"""

from __future__ import annotations

from collections.abc import Iterator

from translator.checking.inputs import domains
from translator.checking.inputs.domains import Domain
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

# What letters stand for, by custom.
_SCALES = frozenset({"sigma", "tau", "lambda", "epsilon", "eps", "nu", "var", "std", "scale"})
_COVARIANCES = frozenset({"Sigma", "K", "C", "P", "Q", "R", "S", "Lambda", "F", "H"})
_DISTRIBUTIONS = frozenset({"p", "q", "P", "Q", "pi", "y", "t", "target", "label"})
_DIAGONALS = frozenset({"D", "Lambda"})
_WEIGHTS = frozenset({"w", "alpha", "gamma", "weight"})
_VARIABLES = frozenset({"x", "y", "z", "u", "v", "h", "input"})
_LABELS = frozenset({"y", "Y", "target", "label"})
_FLAGS = frozenset({"d", "m", "M", "A", "r", "T", "mask", "done"})
_COUNTS = frozenset({"n", "N", "k", "K", "m", "M", "d", "D", "p", "t", "T", "C", "B", "L", "H", "i", "j"})


def letter_of(name: str) -> str:
    return name.partition("_")[0]


def is_a_count(name: str) -> bool:
    return letter_of(name) in _COUNTS


def is_square(given: Input) -> bool:
    return len(given.shape) >= 2 and repr(given.shape[-1]) == repr(given.shape[-2])


class Needs:
    """`of` has a domain for every input, and for what each supplied function returns."""

    def __init__(self, program: Program) -> None:
        self._inputs = {given.name: given for given in program.inputs}
        self._definitions = definitions_of(program)
        self._asked: dict[str, Domain] = {}
        self._seen: set[tuple[Node, str]] = set()
        self._limits: dict[str, list[tuple[Node, int]]] = {}
        self._compared: dict[str, list[float]] = {}
        self._paired: set[str] = set()  # compared with something that varies
        self._flags: set[str | None] = set()
        nodes = nodes_of(program)
        self._exponents = {self._source(part) for node in nodes for part in arguments_of(node, "pow")[1:]}
        self._logged = {self._source(part) for node in nodes for part in arguments_of(node, "log")}
        # The p of 1 - p may be a probability.
        sums = [
            terms for node in nodes if (terms := arguments_of(node, "add")) and 1 in map(number_in, terms)
        ]
        self._complemented = {
            self._source(x) for terms in sums for term in terms for x in arguments_of(term, "neg")
        }
        # `x > 0` in a condition keeps the rest of x out of a branch's logarithm.
        tests = [parts[0] for node in nodes if (parts := arguments_of(node, "where"))]
        self._tested = {name for test in tests for name in names_read(test, self._definitions)}
        branches = [branch for node in nodes for branch in arguments_of(node, "where")[1:]]
        self._guarded = set(walk(*branches))
        for node in nodes:
            self._survey(node)
        self.of = {name: self._domain(given) for name, given in self._inputs.items()}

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
        self._asked[name] = max(self._asked.get(name, domain), domain, key=_NARROWNESS.index)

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
        elif isinstance(node, Read) and node.name in self._inputs:
            if is_square(self._inputs[node.name]):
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
        asked = self._asked.get(name)
        if given.dtype == "boolean" or name in self._flags:
            return domains.BITS
        if name in self._limits:
            return domains.labels(self._limits[name])
        if given.dtype == "integer" or name in self._paired:
            return domains.FEW
        if name in self._compared:
            return _around(self._compared[name], is_label=letter in _LABELS | _FLAGS, asked=asked)
        if is_square(given) and (
            letter == "Sigma" or (asked is domains.INVERTIBLE and letter in _COVARIANCES)
        ):
            return domains.POSITIVE_DEFINITE
        if given.role == "constant" and not given.shape and asked in (None, domains.POSITIVE):
            return domains.UNIT  # a rate, a weight or a small ε
        if asked is None and letter in _SCALES and not given.shape and given.role != "function":
            return domains.POSITIVE
        return asked or domains.REAL

    def customs(self, sizes: list[str], is_refused: bool) -> dict[str, list[Domain]]:
        """Narrower domains that code may take for granted, the widest first.

        There are more if the code `is_refused`: if it raises or gives NaN, and so misleads nobody.
        """
        found = {}
        for name, given in self._inputs.items():
            if given.dtype == "real" and given.role != "function" and not self.of[name].is_whole:
                is_open = is_refused and self._asked.get(name) is not domains.UNIT
                options = [*self._customs(given, sizes), *(_refusals(given) if is_open else ())]
                found[name] = [option for option in dict.fromkeys(options) if option != self.of[name]]
        return {name: options for name, options in found.items() if options}

    def _customs(self, given: Input, sizes: list[str]) -> Iterator[Domain]:
        letter, domain = letter_of(given.name), self.of[given.name]
        is_estimate = "hat" in given.name
        if is_square(given) and (letter in _COVARIANCES or domain is domains.INVERTIBLE):
            yield domains.POSITIVE_DEFINITE
        if is_square(given) and letter in _DIAGONALS:
            yield domains.DIAGONAL
        if is_a_count(given.name) and not given.shape and self._asked.get(given.name) is not domains.UNIT:
            yield domains.WHOLE
            yield from map(domains.equal_to, sizes)
        if letter in _SCALES and domain is domains.REAL:
            yield domains.POSITIVE
        if given.name in self._logged | self._complemented:
            yield domains.UNIT
        if given.shape and (letter in _DISTRIBUTIONS or given.name in self._logged):
            yield domains.SIMPLEX
        # On two values much wrong code is right, so only the name of a label or a flag is evidence enough.
        if letter in _LABELS | _FLAGS and domain is domains.REAL and not is_estimate:
            yield from (domains.BITS, domains.SIGNS) if letter in _LABELS else (domains.BITS,)
        elif given.batched and given.name in self._exponents & self._complemented:
            yield domains.BITS  # the x of p^x (1 - p)^{1 - x}


def _refusals(given: Input) -> tuple[Domain, ...]:
    """A function may refuse odd values of its parameters, but it must take any x."""
    if letter_of(given.name) in _VARIABLES:
        return ()
    if given.shape:
        return (domains.POSITIVE, domains.UNIT) if letter_of(given.name) in _WEIGHTS | _SCALES else ()
    return domains.POSITIVE, domains.WHOLE, domains.LARGE


def _is_whole(exponent: Node) -> bool:
    number = number_in(exponent)
    return number is not None and float(number).is_integer()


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
