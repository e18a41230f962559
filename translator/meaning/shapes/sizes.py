"""Equations between sizes, solved as they arrive. Two declared names are two sizes."""

from __future__ import annotations

from fractions import Fraction

from translator.diagnostics import error
from translator.meaning.choices.weights import LETTERS
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.polynomials import Poly
from translator.meaning.vocabulary.surface import Kind

_MAX_UNKNOWNS = 16  # tried in one equation


def is_anonymous(name: Name) -> bool:
    return not name.base


def _is_plain(size: Poly) -> bool:
    return all(c >= 1 and all(power > 0 for _, power in monomial) for monomial, c in size.terms.items())


class Sizes:
    def __init__(self, declared: set[Name]) -> None:
        self.declared = declared
        self.values: dict[Name, Poly] = {}
        self.named: dict[Name, None] = {}  # the symbols that are used as sizes
        self.derived: dict[Name, tuple[str, tuple[Poly, ...]]] = {}
        self.conditions: list[tuple[str, Poly, Poly, str]] = []  # to check at the call: a relation and why
        self._count = 0

    def fresh(self) -> Poly:
        self._count += 1
        return Poly.of(Name("", version=self._count))

    def use(self, size: Poly) -> Poly:
        self.named.update((name, None) for name in size.names if not is_anonymous(name))
        return size

    def derive(self, function: str, *operands: Poly) -> Poly:
        """A size that is no polynomial: "floordiv" or "minimum" of others."""
        known = [self.resolve(operand).constant for operand in operands]
        if None not in known:
            numbers = [number for number in known if number is not None]
            return Poly.of(min(numbers) if function == "minimum" else numbers[0] // numbers[1])
        size = self.fresh()
        self.derived[size.names[0]] = (function, operands)
        return size

    def resolve(self, size: Poly) -> Poly:
        if name := size.name:
            return self._value(name) if name in self.values else size
        if not any(name in self.values for name in size.names):
            return size
        resolved = size.substitute(self._value)
        if resolved is None:
            raise error("not-supported", "cannot divide a size by a sum of sizes")
        return resolved

    def _value(self, name: Name) -> Poly:
        path, value = [], Poly.of(name)
        while (step := value.name) in self.values and step:
            path.append(step)
            value = self.values[step]
        value = value if value.name else self.resolve(value)
        self.values.update((step, value) for step in path)
        return value

    def same(self, first: Poly, second: Poly) -> bool:
        return first is second or self.resolve(first) == self.resolve(second)

    def is_open(self, size: Poly) -> bool:
        """Whether it holds a length that nothing has named or fixed."""
        return any(is_anonymous(name) and name not in self.derived for name in self.resolve(size).names)

    def may_equal(self, first: Poly, second: Poly) -> bool:
        return self._solution(self.resolve(first) - self.resolve(second)) is not False

    def equate(self, first: Poly, second: Poly) -> bool:
        """False if they cannot be equal."""
        first, second = self.resolve(first), self.resolve(second)
        if first == second:
            return True
        if first.name and second.name and first.name not in self.derived and second.name not in self.derived:
            unknown, known = sorted((first.name, second.name), key=self._firmness)
            if unknown in self.declared:
                return False
            self.values[unknown] = Poly.of(known)
            return True
        solution = self._solution(first - second)
        if solution is True:
            self.conditions.append(("eq", first, second, "these sizes must agree"))
        elif solution:
            self.values[solution[0]] = solution[1]
        return solution is not False

    def define(self, unknown: Poly, value: Poly) -> bool:
        """Solve for this size rather than another, if it is still open."""
        name, value = unknown.name, self.resolve(value)
        if (
            name is None
            or name in self.values
            or name in value.names
            or not any(c > 0 for c in value.terms.values())
        ):
            return False
        self.values[name] = value
        return True

    def _firmness(self, name: Name) -> tuple[int, int]:
        """The least firm name in an equation is the one solved for."""
        if is_anonymous(name):
            return 0, -name.version
        firmness = 2 if name in self.declared else 1
        if name.kind is Kind.COUNT:
            return firmness, 0
        return firmness, 1 if name.base in LETTERS.length else 2

    def _solution(self, difference: Poly) -> tuple[Name, Poly] | bool:
        """What to bind so that it is zero; True if only the call can tell; False if it never is."""
        if difference.constant is not None:
            return difference.constant == 0
        names = difference.names
        simple = all(
            len(monomial) == 1 and abs(c) == 1 for monomial, c in difference.terms.items() if monomial
        )
        if (
            len(names) == 2
            and simple
            and self.declared.issuperset(names)
            and sum(difference.terms.values()) == difference.offset
        ):
            return False
        inside = {
            n
            for name in names
            if name in self.derived
            for p in self.derived[name][1]
            for n in self.resolve(p).names
        }
        unknowns = [name for name in names if name not in self.derived and name not in inside]
        solved = [
            (name, value)
            for name in unknowns[:_MAX_UNKNOWNS]
            if (value := difference.solve(name)) is not None
        ]
        if not solved:
            return True
        # The whole is the sum of its parts, rather than a part the difference.
        name, value = min(
            solved,
            key=lambda pair: (self._firmness(pair[0])[0], not _is_plain(pair[1]), self._firmness(pair[0])),
        )
        whole = value.constant is None or Fraction(value.constant).denominator == 1
        if value.constant == 1 and not difference.offset and not is_anonymous(name):
            return False  # nobody names a size that can only be 1
        return (name, value) if whole and any(c > 0 for c in value.terms.values()) else False

    def require(self, smaller: Poly, larger: Poly, why: str) -> bool:
        """That one size is at most another. False if it never is."""
        room = (self.resolve(larger) - self.resolve(smaller)).constant
        if room is None:
            self.conditions.append(("le", smaller, larger, why))
        return room is None or room >= 0

    def broken_condition(self) -> str:
        """Why sizes that are all known do not fit; "" if they do."""
        for name, (function, operands) in list(self.derived.items()):
            if name not in self.values and all(
                self.resolve(operand).constant is not None for operand in operands
            ):
                self.values[name] = self.derive(function, *operands)
        for relation, first, second, why in self.conditions:
            room = (self.resolve(second) - self.resolve(first)).constant
            if room and (relation == "eq" or room < 0):
                return why
        return ""

    def text(self, size: Poly) -> str:
        return self.resolve(size).text(lambda name: "?" if is_anonymous(name) else name.python)
