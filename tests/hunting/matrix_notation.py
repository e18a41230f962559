"""Random expressions of a given shape, written with whole vectors and matrices."""

import numpy as np
from hunting.symbols import SIZES
from hunting.terms import ATOM, PRODUCT, RUN, SCRIPTED, SUM, Term, Writer, of_reals
from scipy.special import softmax

TRANSPOSES = [r"^\top", "^T", r"^{\intercal}", r"^{\mathsf{T}}", r"^{\!\top}", "ᵀ"]


class MatrixNotation(Writer):
    def __init__(self, rng, symbols):
        super().__init__(rng)
        self.symbols = symbols

    def term(self, shape, depth):
        if not depth:
            return self.name(shape)
        common = [self.leaf, self.sum, self.sum, self.scaled, self.quotient, self.function, self.negative]
        by_rank = [
            [self.inner, self.inner, self.norm, self.trace, self.quadratic, self.determinant, self.choice],
            [*[self.product] * 3, self.transposed_product, self.hadamard, self.softmax, self.solved],
            [*[self.product] * 3, self.transposed, self.hadamard, self.outer, self.softmax, self.solved],
        ][len(shape)]
        if len(shape) == 1:
            by_rank += [self.standardised, self.unit]
        if len(shape) == 2:
            by_rank += [self.biased, self.attention, *([self.square] * 3 if shape[0] == shape[1] else [])]
        return self.pick(common + by_rank)(shape, depth - 1)

    def name(self, shape, kinds=("input", "defined")):
        array = self.symbols.any(shape, kinds)
        return Term(self.pick(array.spellings), ATOM, lambda at: at[array.key])

    def transpose(self, term):
        return self.combined("#" + self.pick(TRANSPOSES), SCRIPTED, np.transpose, (term, ATOM))

    def leaf(self, shape, depth):
        return self.name(shape)

    def sum(self, shape, depth):
        return self.added(self.term(shape, depth), self.term(shape, depth))

    def negative(self, shape, depth):
        return self.negated(self.term(shape, depth))

    def scaled(self, shape, depth):
        scale = self.number() if self.pick([True, False]) else self.term((), depth)
        return self.multiplied(scale, self.term(shape, depth))

    def quotient(self, shape, depth):
        return self.divided(self.term(shape, depth), self.positive(self.term((), depth)))

    def function(self, shape, depth):
        return self.applied(self.term(shape, depth), square=len(set(shape)) < len(shape))

    def choice(self, shape, depth):
        return self.cases(self.name((), ("input",)), self.term(shape, depth), self.term(shape, depth))

    def inner(self, shape, depth):
        size = self.pick(SIZES)
        left, right = self.term((size,), depth), self.term((size,), depth)
        if self.pick([True, False]):
            return self.combined(r"\langle #, # \rangle", ATOM, of_reals(np.dot), (left, SUM), (right, SUM))
        return self.combined("# #", PRODUCT, np.dot, (self.transpose(left), SCRIPTED), (right, ATOM))

    def quadratic(self, shape, depth):
        rows, columns = self.pick(SIZES), self.pick(SIZES)
        left = self.transpose(self.term((rows,), depth))
        parts = (left, SCRIPTED), (self.term((rows, columns), depth), SCRIPTED), (self.name((columns,)), ATOM)
        return self.combined("# # #", PRODUCT, lambda x, a, y: x @ a @ y, *parts)

    def norm(self, shape, depth):
        script, rank, operation = self.pick(
            [
                ("", 1, np.linalg.norm),
                ("_2^2", 1, lambda x: (abs(x) ** 2).sum()),
                ("_1", 1, lambda x: abs(x).sum()),
                (r"_\infty", 1, lambda x: abs(x).max()),
                ("_F", 2, np.linalg.norm),
                ("_F^2", 2, lambda x: (abs(x) ** 2).sum()),
            ]
        )
        body = self.term(tuple(self.pick(SIZES) for _ in range(rank)), depth)
        plain = [r"\|#\|", "||#||"] if "|" not in body.latex and "Vert" not in body.latex else []
        bars = self.pick([r"\lVert # \rVert", r"\left\| # \right\|", r"\norm{#}", *plain])
        return self.combined(bars + script, SCRIPTED, operation, (body, SUM))

    def trace(self, shape, depth):
        template = self.pick([r"\mathrm{tr}(#)", r"\operatorname{Tr}\left[#\right]"])
        return self.combined(template, RUN, np.trace, (self.term((self.pick(SIZES),) * 2, depth), SUM))

    def determinant(self, shape, depth):
        template, operation = self.pick(
            [(r"\det(#)", np.linalg.det), (r"(\log\det #)", lambda a: np.log(np.linalg.det(a)))]
        )
        return self.combined(
            template, RUN, operation, (self.name((self.pick(SIZES),) * 2, ("invertible",)), SUM)
        )

    def product(self, shape, depth):
        size = self.pick(SIZES)
        left, right = self.term((shape[0], size), depth), self.term((size, *shape[1:]), depth)
        return self.multiplied(left, right, np.matmul)

    def transposed_product(self, shape, depth):
        size = self.pick(SIZES)
        left = self.transpose(self.term((size, shape[0]), depth))
        return self.multiplied(left, self.term((size,), depth), np.matmul)

    def solved(self, shape, depth):
        script, operation = self.pick([("^{-1}", np.linalg.inv), (r"^{-\top}", lambda a: np.linalg.inv(a).T)])
        side = self.pick(range(len(shape)))
        inverse = self.combined(
            "#" + script, SCRIPTED, operation, (self.name((shape[side],) * 2, ("invertible",)), ATOM)
        )
        other = self.term(shape, depth)
        return self.multiplied(*((other, inverse) if side else (inverse, other)), np.matmul)

    def hadamard(self, shape, depth):
        parts = (self.term(shape, depth), RUN), (self.term(shape, depth), RUN)
        return self.combined(self.pick([r"# \odot #", r"# \circ #", "# ⊙ #"]), PRODUCT, np.multiply, *parts)

    def softmax(self, shape, depth):
        template = self.pick([r"\mathrm{softmax}(#)", r"\softmax\left(#\right)"])
        # In a product, a softmax over the rows may also be read as one over the columns.
        if len(shape) == 2:
            template = rf"\tanh({template})"
        outer = np.tanh if len(shape) == 2 else np.asarray
        return self.combined(template, RUN, lambda x: outer(softmax(x, -1)), (self.term(shape, depth), SUM))

    def attention(self, shape, depth):
        keys, width = self.pick(SIZES), self.pick(SIZES)
        q, k, v = self.name((shape[0], width)), self.name((keys, width)), self.term((keys, shape[1]), depth)
        scores = self.combined("# #", RUN, np.matmul, (q, ATOM), (self.transpose(k), SCRIPTED))
        scores = self.pick(
            [scores, self.divided(scores, Term(rf"\sqrt{{{width}}}", ATOM, lambda at: at[width] ** 0.5))]
        )
        if self.pick([False, True]):
            scores = self.added(scores, self.name((shape[0], keys)))
        template = r"\big( \mathrm{softmax}(#) # \big)"
        return self.combined(template, ATOM, lambda s, v: softmax(s, -1) @ v, (scores, SUM), (v, ATOM))

    def standardised(self, shape, depth):
        x = self.name(shape, ("input",))
        template = r"\frac{# - \mathrm{E}[#]}{\sqrt{\mathrm{Var}[#] + 0.01}}"
        return self.combined(
            template, RUN, lambda x, *_: (x - x.mean()) / np.sqrt(x.var() + 0.01), *[(x, ATOM)] * 3
        )

    def unit(self, shape, depth):
        x = self.name(shape, ("input",))
        return self.divided(x, self.combined(r"\lVert # \rVert", ATOM, np.linalg.norm, (x, SUM)))

    def transposed(self, shape, depth):
        return self.transpose(self.term(shape[::-1], depth))

    def outer(self, shape, depth):
        left, right = self.term(shape[:1], depth), self.term(shape[1:], depth)
        if self.pick([True, False]):
            return self.combined(r"# \otimes #", PRODUCT, np.outer, (left, RUN), (right, RUN))
        return self.combined("# #", PRODUCT, np.outer, (left, ATOM), (self.transpose(right), SCRIPTED))

    def biased(self, shape, depth):
        return self.added(self.term(shape, depth), self.name(shape[1:]))

    def square(self, shape, depth):
        template, binding, operation, rank, least = self.pick(
            [
                (r"\mathrm{diag}(#)", RUN, np.diag, 1, SUM),
                ("I - #", SUM, lambda a: np.eye(len(a)) - a, 2, RUN),
                ("#^2", SCRIPTED, lambda a: a @ a, 2, ATOM),
            ]
        )
        body = self.name(shape) if least == ATOM else self.term(shape[:rank], depth)
        return self.combined(template, binding, operation, (body, least))
