"""Generated programs give the values that their generator knows, on every route."""

from hunting.agreement import check
from hunting.effort import examples
from hunting.programs import random_program
from hypothesis import given, strategies

programs = strategies.randoms(use_true_random=False, note_method_calls=False).map(random_program)


@examples(200)
@given(programs)
def test_numpy_and_torch(program):
    check(program, ("numpy", "torch"))


# JAX compiles each operation for each new shape, so it gets fewer.
@examples(15)
@given(programs)
def test_jax(program):
    check(program, ("jax",))
