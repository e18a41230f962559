"""Random expressions written element by element, with sums and other reductions over indices."""

import math
import operator

import numpy as np
from hunting.symbols import SIZES
from hunting.terms import BIG, PRODUCT, RUN, SCRIPTED, SUM, Term, Writer, of_reals

INDICES = "ijklrst"


class IndexNotation(Writer):
    """`scope` maps each index in force to its size. A term uses at least the indices in `needed`."""

    def __init__(self, rng, symbols):
        super().__init__(rng)
        self.symbols = symbols

    def term(self, scope, needed, depth):
        if not depth:
            return self.element(scope, needed)
        options = [self.leaf, self.sum, self.product, self.product, self.quotient, self.function, self.raised]
        options += [self.choice, self.negative]
        if len(needed) < 3 and len(scope) < 4:
            options += [*[self.reduction] * 4, self.mean, self.log_sum_exp, self.differences]
            options += [self.masked, self.masked, self.normalised, self.centred] if needed else []
        options += [self.indicated] if len(set(scope.values())) < len(scope) else []
        return self.pick(options)(scope, needed, depth - 1)

    def subscripted(self, array, indices):
        name = self.pick(array.spellings)
        if len(indices) == 1:
            return name + self.pick(["_@", "_{@}"]).replace("@", indices[0])
        return name + (f"_{{{self.pick(['', ',', ', ']).join(indices)}}}" if indices else "")

    def chosen_indices(self, scope, needed):
        """The needed ones in any order, and sometimes one more, which may repeat one of them."""
        rest = [
            *needed,
            *([self.pick(sorted(scope))] if scope and len(needed) < 3 and not self.pick(range(3)) else []),
        ]
        return [rest.pop(self.pick(range(len(rest)))) for _ in range(len(rest))]

    def read(self, array, indices):
        latex = self.subscripted(array, indices)
        return Term(latex, SCRIPTED, lambda at: at[array.key][tuple(at[index] for index in indices)])

    def element(self, scope, needed, kinds=("input", "defined")):
        indices = self.chosen_indices(scope, needed)
        return self.read(self.symbols.any(tuple(scope[index] for index in indices), kinds), indices)

    def pair(self, scope, needed, depth):
        sides = {index: self.pick(["left", "right", "both"]) for index in needed}
        return [
            self.term(scope, [index for index in needed if sides[index] != other], depth)
            for other in ("right", "left")
        ]

    def leaf(self, scope, needed, depth):
        return self.element(scope, needed)

    def sum(self, scope, needed, depth):
        return self.added(*self.pair(scope, needed, depth))

    def product(self, scope, needed, depth):
        return self.multiplied(*self.pair(scope, needed, depth), signs=(r"\cdot", r"\times"))

    def quotient(self, scope, needed, depth):
        top, bottom = self.pair(scope, needed, depth)
        return self.divided(top, self.positive(bottom))

    def function(self, scope, needed, depth):
        return self.applied(self.term(scope, needed, depth))

    def negative(self, scope, needed, depth):
        return self.negated(self.term(scope, needed, depth))

    def raised(self, scope, needed, depth):
        return self.power(self.term(scope, needed, depth))

    def choice(self, scope, needed, depth):
        return self.cases(self.element(scope, needed, ("input",)), *self.pair(scope, needed, depth))

    def indicated(self, scope, needed, depth):
        first, second = next((a, b) for a in scope for b in scope if a < b and scope[a] == scope[b])
        sign, holds = self.pick(
            [("=", operator.eq), (r"\ne", operator.ne), ("<", operator.lt), (r"\ge", operator.ge)]
        )
        frame = self.pick([r"\mathbb{1}[@]", r"\mathbb{1}\{@\}", r"\mathbb{1}_{@}"])
        indicator = Term(
            frame.replace("@", f"{first} {sign} {second}"), RUN, lambda at: holds(at[first], at[second]) * 1.0
        )
        body = self.term(scope, needed, depth)
        return self.combined(r"# \cdot #", PRODUCT, np.multiply, (indicator, RUN), (body, RUN))

    def bound(self, scope, needed, depth, size=None):
        """A new index, its size, and a body that uses it."""
        index = self.pick([index for index in INDICES if index not in scope][:2])
        size = size or self.pick(SIZES)
        return index, size, self.term(scope | {index: size}, [*needed, index], depth)

    def whole_range(self, index, size):
        spellings = ["_@", "_{@}", "_{@=1}^{#}", r"\limits_{@=1}^#", "^{#}_{@ = 1}", r"_{1 \le @ \le #}"]
        return self.pick(spellings).replace("@", index).replace("#", size)

    def over(self, head, index, size, body, operation, keep=lambda at: True):
        def value(at):
            points = [at | {index: position} for position in range(at[size])]
            return operation([body.value(point) for point in points if keep(point)])

        return Term(f"{head} {self.at_least(BIG if body.binding == BIG else RUN, body)}", BIG, value)

    def reduction(self, scope, needed, depth):
        name, operation = self.pick(
            [*[(r"\sum", sum)] * 5, (r"\max", of_reals(max)), (r"\min", of_reals(min)), (r"\prod", math.prod)]
        )
        index, size, body = self.bound(scope, needed, depth)
        if operation is math.prod:
            body = self.combined(r"\tanh(#)", RUN, np.tanh, (body, SUM))
        return self.over(name + self.whole_range(index, size), index, size, body, operation)

    def mean(self, scope, needed, depth):
        index, size, body = self.bound(scope, needed, depth)
        return self.over(rf"\frac{{1}}{{{size}}} \sum_{{{index}=1}}^{{{size}}}", index, size, body, np.mean)

    def log_sum_exp(self, scope, needed, depth):
        index, size, body = self.bound(scope, needed, depth)
        body = self.combined(r"\exp(\sin(#))", RUN, lambda x: np.exp(np.sin(x)), (body, SUM))
        total = self.over(r"\sum" + self.whole_range(index, size), index, size, body, sum)
        return self.combined(r"\log #", BIG, np.log, (total, BIG))

    def masked(self, scope, needed, depth):
        outer = self.pick(needed)
        index, size, body = self.bound(scope, needed, depth, scope[outer])
        head, holds, operation = self.pick(
            [
                (r"\sum_{@ \ne #}", operator.ne, sum),
                (r"\sum_{@=1}^{#}", operator.le, sum),
                (r"\sum_{@ \le #}", operator.le, sum),
                (r"\sum_{@ < #}", operator.lt, sum),
                (r"\sum_{@=1}^{#-1}", operator.lt, sum),
                (rf"\sum_{{@=#}}^{{{size}}}", operator.ge, sum),
                (rf"\sum_{{@=#+1}}^{{{size}}}", operator.gt, sum),
                (r"\max_{@ \le #}", operator.le, of_reals(max)),
            ]
        )
        head = head.replace("@", index).replace("#", outer)
        return self.over(head, index, size, body, operation, lambda at: holds(at[index], at[outer]))

    def differences(self, scope, needed, depth):
        """A sum over neighbouring pairs, which is empty if the size is 1."""
        index, size = next(index for index in INDICES if index not in scope), self.pick(SIZES)
        indices = [*needed]
        place = self.pick(range(len(indices) + 1))
        indices.insert(place, index)
        array = self.symbols.any(tuple((scope | {index: size})[name] for name in indices), ("input",))
        shift, first, last = self.pick([(1, "1", f"{size}-1"), (-1, "2", size)])
        written = [f"{name}{shift:+}" if name == index else name for name in indices]
        own = self.read(array, indices)
        other = Term(
            f"{array.key}_{{{', '.join(written)}}}",
            SCRIPTED,
            lambda at: own.value(at | {index: at[index] + shift}),
        )
        body = self.power(self.combined("# - #", SUM, np.subtract, (other, SUM), (own, BIG)))
        head = rf"\sum_{{{index}={first}}}^{{{last}}}"
        return self.over(head, index, size, body, sum, lambda at: 0 <= at[index] + shift < at[size])

    def along(self, scope, needed):
        """An element, and the same with one of its indices replaced by a new one."""
        indices = self.chosen_indices(scope, needed)
        array = self.symbols.any(tuple(scope[index] for index in indices), ("input",))
        place = self.pick(range(len(indices)))
        index = next(index for index in INDICES if index not in scope)
        others = [*indices[:place], index, *indices[place + 1 :]]
        return self.read(array, indices), self.read(array, others), index, array.shape[place]

    def normalised(self, scope, needed, depth):
        own, other, index, size = self.along(scope, needed)
        template = self.pick([r"\exp(#)", "e^{#}"])
        top, each = (self.combined(template, RUN, np.exp, (term, SUM)) for term in (own, other))
        return self.divided(top, self.over(r"\sum" + self.whole_range(index, size), index, size, each, sum))

    def centred(self, scope, needed, depth):
        own, other, index, size = self.along(scope, needed)
        head = rf"\frac{{1}}{{{size}}} \sum_{{{index}=1}}^{{{size}}}"
        return self.combined(
            "# - #", SUM, np.subtract, (own, SUM), (self.over(head, index, size, other, np.mean), BIG)
        )
