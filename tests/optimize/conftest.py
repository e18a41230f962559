from collections import Counter

import numpy as np
import pytest
import torch
from backends.running import double_precision

import translator
from translator.ir.interpreter import interpret
from translator.ir.walk import walk
from translator.optimize import optimize
from translator.optimize.scope import head


class Rewritten:
    """A formula after the rewrites. Making one checks it, and its code, against the literal interpreter.

    An input is given as a value, or as a shape to fill with random numbers. With `known` the
    translation is told the shapes too.
    """

    def __init__(self, latex, inputs, backend="torch", known=False, **options):
        options |= {"shapes": self._shapes(inputs)} if known else {}
        self.formula = translator.translate(latex, **options)
        self.literal = self.formula._analysis.program
        self.program = optimize(self.literal, backend)
        self.backend = backend
        self.code = self.formula.code(backend)
        self.nodes = list(walk(*(statement.value for statement in self.program.statements)))
        self.heads = Counter(map(head, self.nodes))
        self.names = [statement.name for statement in self.program.statements]
        self.most_axes = max(len(node.free) for node in self.nodes)
        self._check(inputs)

    def operands(self, kernel):
        """How many the kernel has, or 0 if it is not there."""
        return max((len(node.operands) for node in self.nodes if head(node) == kernel), default=0)

    @staticmethod
    def _shapes(inputs):
        return {name: shape for name, shape in inputs.items() if isinstance(shape, tuple)}

    def _check(self, inputs):
        random, given = np.random.default_rng(0), {one.name: one for one in self.literal.inputs}
        inputs = {name: inputs[name] for name in given}
        first, second = (
            {name: random.normal(size=x) if isinstance(x, tuple) else x for name, x in inputs.items()}
            for _ in range(2)
        )
        data = [name for name in self._shapes(inputs) if given[name].batched]
        samples = [first, first | {name: second[name] for name in data}]
        expected = [list(interpret(self.literal, sample).values()) for sample in samples]
        assert not any(np.isnan(value).all() for value in expected[0])
        for found in (interpret(self.program, first).values(), self._run(first)):
            for ours, reference in zip(found, expected[0], strict=True):
                assert ours.shape == reference.shape
                np.testing.assert_allclose(ours, reference, rtol=1e-8, atol=1e-10)
        batch = first | {name: np.stack([sample[name] for sample in samples]) for name in data}
        for ours, *each in zip(self._run(batch), *expected, strict=True):
            np.testing.assert_allclose(np.broadcast_to(ours, np.shape(each)), each, rtol=1e-8, atol=1e-10)

    def _run(self, values):
        if self.backend == "torch":
            values = {name: torch.tensor(x) if isinstance(x, np.ndarray) else x for name, x in values.items()}
        with double_precision(self.backend):
            result = self.formula.compile(self.backend)(**values)
        return [np.asarray(part) for part in (result if isinstance(result, tuple) else [result])]


@pytest.fixture
def rewritten():
    return Rewritten
