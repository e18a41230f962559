"""The hunt can fail: faults planted in the compiler, which keep every shape right, are found."""

import dataclasses
import random

import pytest
from hunting.agreement import check
from hunting.programs import random_program

from translator import formula
from translator.ir.nodes import Read
from translator.ir.rebuild import with_children
from translator.ir.walk import children


def finds_wrong_numbers():
    for seed in range(300):
        try:
            check(random_program(random.Random(seed)), ("numpy",))
        except (AssertionError, ValueError, IndexError) as failure:
            # A fault that only breaks a shape would be too easy.
            if "wrong numbers" in str(failure):
                return str(failure)
    pytest.fail("the planted fault was not found")


def test_a_rewrite_that_transposes_square_matrices(monkeypatch):
    def faulty(program, backend):
        square = {given.name for given in program.inputs if _is_square(given.shape)}

        def transposed(node):
            if isinstance(node, Read) and node.name in square:
                return Read(node.name, node.axes[::-1])
            return (
                with_children(node, [transposed(child) for child in children(node)])
                if children(node)
                else node
            )

        statements = tuple(dataclasses.replace(s, value=transposed(s.value)) for s in program.statements)
        return rewrite(dataclasses.replace(program, statements=statements), backend)

    rewrite = formula.rewrite
    monkeypatch.setattr(formula, "rewrite", faulty)
    assert "optimize=True" in finds_wrong_numbers()


def test_a_back_end_that_reduces_over_the_first_axis(monkeypatch):
    def faulty(*arguments, **options):
        return generate(*arguments, **options).replace(".sum(axis=-1", ".sum(axis=0")

    generate = formula.generate
    monkeypatch.setattr(formula, "generate", faulty)
    assert "numpy" in finds_wrong_numbers()


def _is_square(shape):
    return len(shape) == 2 and repr(shape[0]) == repr(shape[1])
