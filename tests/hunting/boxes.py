"""Random algorithm boxes that change arrays and numbers in place, each with the same steps in Python."""

import random
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

LENGTH = 5
GIVEN, FRESH, NUMBERS = "xy", "z", "ab"
GUARDS = {("i", "1"): ["i-1"], ("n", "i"): ["i+1"]}  # what may be read where one is greater than the other


class Text(NamedTuple):
    latex: str
    python: str


class Array(dict):
    """Positions count from 1. Reading one that was never assigned is an error."""

    def whole(self):
        if sorted(self) != list(range(1, LENGTH + 1)):
            raise KeyError
        return np.array([self[place] for place in sorted(self)])


@dataclass
class Writer:
    draws: random.Random
    brackets: bool
    places: tuple[str, ...] = ("1", "n")  # those that are within the arrays, at this point of the box
    latex: list[str] = field(default_factory=list)
    python: list[str] = field(default_factory=list)

    def add(self, latex, python, depth):
        self.latex.append(latex)
        self.python += [f"{'    ' * depth}{python}"] * bool(python)

    def element(self, letters):
        array, place = self.draws.choice(GIVEN + FRESH), self.draws.choice([*self.places, *letters * 4])
        return Text(f"{array}[{place}]" if self.brackets else f"{array}_{{{place}}}", f"{array}[{place}]")

    def value(self, letters, depth=2):
        kind = self.draws.randrange(5 if depth else 3)
        if kind < 2:
            return self.element(letters)
        if kind == 2:
            return Text(*[self.draws.choice([*NUMBERS, *letters, "2"])] * 2)
        forms = self.draws.choice(
            [
                ("{} + {}", "{} + {}"),
                (r"\sin({} - ({}))", "np.sin({} - ({}))"),
                (r"\max({}, {})", "max({}, {})"),
            ]
        )
        parts = (self.value(letters, depth - 1) for _ in range(2))
        return Text(*(form.format(*own) for form, *own in zip(forms, *parts, strict=True)))

    def block(self, letters, depth, places=()):
        outer, self.places = self.places, (*self.places, *places, *places)
        for _ in range(self.draws.randint(1, 2 if depth else 3)):
            self.statement(letters, depth)
        self.places = outer

    def statement(self, letters, depth):
        roll = self.draws.random()
        if len(letters) < 2 and roll < (0.2 if letters else 0.75):
            self.loop(letters, depth)
        elif depth < 3 and roll > 0.8:
            left, right = self.value(letters, 0), self.element(letters)
            if letters and self.draws.random() < 0.5:
                left, right = (Text(own, own) for own in self.draws.choice(list(GUARDS)))
            self.add(rf"\If{{${left.latex} > {right.latex}$}}", f"if {left.python} > {right.python}:", depth)
            self.block(letters, depth + 1, GUARDS.get((left.python, right.python), ()))
            if letters and self.draws.random() < 0.3:
                leaving = self.draws.choice(["break", "continue"])
                self.add(rf"\State \textbf{{{leaving}}}", leaving, depth + 1)
            self.add(r"\EndIf", "", depth)
        else:
            is_number = self.draws.random() < 0.3
            target = Text(*[self.draws.choice(NUMBERS)] * 2) if is_number else self.element(letters)
            value = self.value(letters)
            self.add(
                rf"\State ${target.latex} \gets {value.latex}$", f"{target.python} = {value.python}", depth
            )

    def loop(self, letters, depth):
        letter = "ij"[len(letters)]
        inner = [("1", "i"), ("i+1", "n"), ("1", "i-1")] * len(letters)
        first, last = self.draws.choice([("1", "n"), ("1", "n"), ("2", "n"), ("1", "n-1"), *inner])
        places = f"range({first}, {last} + 1)"
        if self.draws.random() < 0.2:
            self.add(
                rf"\For{{${letter} = {last}$ downto ${first}$}}", f"for {letter} in {places}[::-1]:", depth
            )
        else:
            self.add(rf"\For{{${letter} = {first}$ to ${last}$}}", f"for {letter} in {places}:", depth)
        neighbours = [f"{letter}-1"] * (first in ("2", "i+1")) + [f"{letter}+1"] * last.endswith("-1")
        self.block(letters + letter, depth + 1, neighbours)
        self.add(r"\EndFor", "", depth)


class Sample(NamedTuple):
    latex: str
    inputs: dict
    expected: np.ndarray


def sample(seed):
    """The first box from this seed that reads only what is there, and stays within its arrays."""
    draws, values = random.Random(seed), np.random.default_rng(seed)
    inputs = {name: values.normal(size=LENGTH) for name in GIVEN} | {
        name: values.normal() for name in NUMBERS
    }
    while True:
        writer = Writer(draws, brackets=draws.random() < 0.3)
        writer.block("", 0)
        result = draws.choice([writer.element(""), *(Text(name, name) for name in GIVEN + FRESH + NUMBERS)])
        scope = {**inputs, "np": np, "n": LENGTH, FRESH: Array()}
        scope |= {name: Array(enumerate(inputs[name], 1)) for name in GIVEN}
        try:
            exec("\n".join(writer.python), scope)
            expected = eval(result.python, scope)
            expected = expected.whole() if isinstance(expected, Array) else expected
            for name in GIVEN:
                scope[name].whole()
        except KeyError:
            continue
        changes = any(line.strip().startswith(result.python[0]) for line in writer.python)
        if changes and any("for" in line for line in writer.python):
            header = r"\Require $x, y \in \mathbb{R}^n$, $a, b \in \mathbb{R}$"
            latex = "\n".join([header, *writer.latex, rf"\State \Return ${result.latex}$"])
            return Sample(latex, inputs | {"n": LENGTH}, np.asarray(expected, dtype=float))
