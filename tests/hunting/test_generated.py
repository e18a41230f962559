"""Generated programs give the values that their generator knows, on every route."""

from hunting.agreement import check
from hunting.effort import examples
from hunting.programs import random_program
from hunting.recurrences import random_box, random_recurrence
from hypothesis import given, strategies

choices = strategies.randoms(use_true_random=False, note_method_calls=False)
programs = choices.map(random_program)
loops = choices.map(random_recurrence) | choices.map(random_box)


@examples(200)
@given(programs)
def test_numpy_and_torch(program):
    check(program, ("numpy", "torch"))


# JAX compiles each operation for each new shape, so it gets fewer.
@examples(15)
@given(programs)
def test_jax(program):
    check(program, ("jax",))


@examples(80)
@given(loops)
def test_loops_in_numpy_and_torch(program):
    check(program, ("numpy", "torch"))


@examples(8)
@given(loops)
def test_loops_in_jax(program):
    check(program, ("jax",))
