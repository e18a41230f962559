"""Random recurrences and algorithm boxes, whose right values come from a plain loop."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from hunting.matrix_notation import MatrixNotation
from hunting.programs import Program
from hunting.symbols import SIZES, Array, Symbols
from hunting.terms import ATOM, PRODUCT, RUN, SUM, Term

_STATE_LETTERS = {0: ["r", "f"], 1: ["s", "g"], 2: ["S", "G"]}


@dataclass
class Loop(Program):
    run: Callable = field(repr=False, default=dict)

    def results(self, values):
        return {key: np.asarray(np.add(value, 0.0)) for key, value in self.run(self.sizes | values).items()}


class _Sequences(Symbols):
    """An input may be a sequence, of which the terms see one step."""

    def __init__(self, rng):
        super().__init__(rng)
        self.sequences = {}

    def new(self, shape, kind, in_time=None):
        array = super().new(shape, kind)
        if kind == "input" and (self.pick([True, False]) if in_time is None else in_time):
            self.arrays[-1] = step = Array(tuple(f"{one}_t" for one in array.spellings), shape, kind)
            self.sequences[step.key] = array._replace(shape=("T", *shape))
        return self.arrays[-1]

    def known(self, spelling, shape):
        self.arrays.append(Array((spelling,), shape, "defined"))
        return _term(self.arrays[-1])

    def inputs(self):
        return [self.sequences.get(array.key, array) for array in self.arrays if array.kind != "defined"]

    def at_step(self, at, t):
        return {key: at[whole.key][t] for key, whole in self.sequences.items()}


def _term(array):
    return Term(array.key, ATOM, lambda at: at[array.key])


class _Updates(MatrixNotation):
    """Each kind is one that a rewrite looks for, or one that must not be taken for it."""

    def update(self, state, shape):
        kinds = [self.squashed, self.accumulated, self.decayed, self.gated, self.averaged, self.reset]
        return self.pick(kinds + [self.mixed] * bool(shape))(state, shape)

    def standardised(self, shape, depth):
        """A moment of x_t could as well be one over t."""
        return self.unit(shape, depth)

    def softmax(self, shape, depth):
        """What is added to a state in a softmax would be a mask, which may not be boolean."""
        return self.function(shape, depth)

    def step(self, shape):
        return _term(self.symbols.new(shape, "input", in_time=True))

    def drive(self, shape):
        if len(shape) == 2 and self.pick([True, False]):
            parts = (self.step(shape[:1]), ATOM), (self.step(shape[1:]), ATOM)
            return self.combined(r"# #^\top", PRODUCT, np.outer, *parts)
        step = self.step(shape)
        return self.pick([step, None, None]) or self.added(step, self.term(shape, self.pick([0, 1, 2])))

    def squashed(self, state, shape):
        return self.combined(r"\tanh(#)", RUN, np.tanh, (self.added(state, self.drive(shape)), SUM))

    def accumulated(self, state, shape):
        return self.added(state, self.drive(shape))

    def decayed(self, state, shape):
        return self.added(self.multiplied(self.term((), self.pick([0, 1])), state), self.drive(shape))

    def gated(self, state, shape):
        template = r"# \odot #" if shape else "# #"
        gated = self.combined(template, PRODUCT, np.multiply, (self.term(shape, 1), ATOM), (state, ATOM))
        return self.added(gated, self.drive(shape))

    def averaged(self, state, shape):
        parts = (state, ATOM), (self.drive(shape), SUM), (state, ATOM)
        return self.combined(r"# + \frac{# - #}{3}", SUM, lambda old, new, _: old + (new - old) / 3, *parts)

    def reset(self, state, shape):
        return self.cases(self.step(()), self.drive(shape), self.added(state, self.step(shape)))

    def mixed(self, state, shape):
        return self.added(self.multiplied(self.name(shape[:1] * 2), state, np.matmul), self.drive(shape))

    def read_out(self, states):
        """A term that needs all the new states, each given with its shape."""
        (state, shape), *others = states[::-1]
        if len(shape) == 2:
            state = self.multiplied(state, self.step(shape[1:]), np.matmul)
        elif shape:
            state = self.multiplied(self.name((self.pick(SIZES), *shape)), state, np.matmul)
        for other, shape in others:
            template = ["|#|", r"\lVert # \rVert_2", r"\lVert # \rVert_F"][len(shape)]
            state = self.added(state, self.combined(template, RUN, np.linalg.norm, (other, SUM)))
        return state

    def states(self):
        """One or two letters, each with a shape."""
        shapes = [tuple(self.pick(SIZES) for _ in range(self.pick([0, 1, 1, 2]))) for _ in range(2)]
        return {_STATE_LETTERS[len(shape)][n]: shape for n, shape in enumerate(shapes[: self.pick([1, 2])])}


def random_recurrence(rng):
    """Equations that run forwards or backwards, and read the states of one or two steps before."""
    symbols = _Sequences(rng)
    writer = _Updates(rng, symbols)
    states, sign = writer.states(), rng.choice("--+")
    lags = {letter: range(1, rng.choice([2, 2, 2, 3])) for letter in states}
    earlier = {
        (letter, lag): symbols.known(f"{letter}_{{t{sign}{lag}}}", shape)
        for letter, shape in states.items()
        for lag in lags[letter]
    }
    steps, new = {}, {}
    for letter, shape in states.items():
        steps[letter] = writer.update(earlier[letter, 1], shape)
        if (letter, 2) in earlier:
            steps[letter] = writer.added(steps[letter], earlier[letter, 2])
        new[letter] = symbols.known(f"{letter}_t", shape)
    steps["o"] = writer.read_out([(new[letter], shape) for letter, shape in states.items()])
    rows = [f"{letter}_t = {term.latex}" for letter, term in steps.items()]
    starts = [Array((f"{k}_0",), states[k], "input") for k in states if sign == "-" and len(lags[k]) == 1]
    if sign == "-":
        starts = [start for start in starts if rng.choice([True, False])]
        rows += [
            f"{k}_{{{1 - lag}}} = 0" for k, lag in earlier if f"{k}_0" not in [start.key for start in starts]
        ]
    is_summed = rng.choice([False, False, True])
    rows += [r"J = \sum_{t=1}^T o_t"] * is_summed

    def run(at):
        found = {letter: {} for letter in steps}
        for t in range(at["T"])[:: 1 if sign == "-" else -1]:
            now = at | symbols.at_step(at, t)
            for (letter, lag), term in earlier.items():
                start = at.get(f"{letter}_0", np.zeros([at[size] for size in states[letter]]))
                now[term.latex] = found[letter].get(t - lag if sign == "-" else t + lag, start)
            for letter, term in steps.items():
                found[letter][t] = now[f"{letter}_t"] = term.value(now)
        stacks = {letter: np.stack([one[t] for t in range(at["T"])]) for letter, one in found.items()}
        return stacks | {"J": stacks["o"].sum(0)}

    declared = {f"{letter}_t": shape for letter, shape in states.items()}
    results = ["J" if is_summed else "o", *[letter for letter in states if rng.choice([False, True])]]
    options = {"scan": "t", "outputs": results, "shapes": declared}
    return _loop(rng, r" \\ ".join(rows), [*symbols.inputs(), *starts], results, run, options)


def random_box(rng):
    """A box whose states are reassigned in a loop, some under a condition on the data or in an inner loop."""
    symbols = _Sequences(rng)
    writer = _Updates(rng, symbols)
    states = writer.states()
    terms = {letter: symbols.known(letter, shape) for letter, shape in states.items()}
    lines = []
    for letter in [*states, *[rng.choice(list(states))] * rng.choice([0, 1])]:
        line = _assignment(letter, writer.update(terms[letter], states[letter]))
        lines.append(rng.choice([_as_it_is, _as_it_is, _conditional, _repeated])(writer, line))
    counted, order = rng.choice([(r"1, \dots, T", 1), (r"T, \dots, 1", -1)])
    latex = "\n".join(
        [
            rf"\begin{{algorithmic}} \For{{$t = {counted}$}}",
            *(text for text, _ in lines),
            rf"\EndFor \State \Return ${', '.join(states)}$ \end{{algorithmic}}",
        ]
    )

    def run(at):
        now = dict(at)
        for t in range(at["T"])[::order]:
            now |= symbols.at_step(at, t)
            for _, perform in lines:
                perform(now)
        return {letter: now[letter] for letter in states}

    starts = [Array((letter,), shape, "input") for letter, shape in states.items()]
    return _loop(rng, latex, [*symbols.inputs(), *starts], list(states), run, {})


def _assignment(letter, term):
    return rf"\State ${letter} \gets {term.latex}$", lambda at: at.update({letter: term.value(at)})


def _as_it_is(writer, line):
    return line


def _conditional(writer, line):
    subject = writer.step(())
    text = rf"\If{{${subject.latex} > 0.1$}} {line[0]} \EndIf"
    return text, lambda at: subject.value(at) > 0.1 and line[1](at)


def _repeated(writer, line):
    return rf"\For{{$j = 1, \dots, 2$}} {line[0]} \EndFor", lambda at: [line[1](at) for _ in range(2)]


def _loop(rng, latex, inputs, results, run, options):
    lengths = [2, 3, 4, 5, 1]
    sizes = {size: lengths.pop(rng.choice(range(len(lengths)))) for size in ("T", *SIZES)}
    options |= {
        "roles": {array.key: rng.choice(["data", "data", "parameter"]) for array in inputs},
        "shapes": {array.key: array.shape for array in inputs} | options.get("shapes", {}),
    }
    batch = rng.choice([*((length,) for length in sizes.values()), (2, sizes["n"])])
    statements = [(Array((key,), (), "defined"), None) for key in results]
    return Loop(latex, latex, options, sizes, batch, rng.choice(range(100)), inputs, statements, run)
