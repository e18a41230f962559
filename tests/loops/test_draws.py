"""Random draws follow their distributions, and come from the caller's generator."""

from dataclasses import replace

import jax
import numpy as np
import pytest
import scipy.stats
import torch
from backends.running import BACKENDS, call, compiled
from loops.programs import drawing, given, i, op, program, read

from translator.backends import generate
from translator.ir.blocks import Carry, Draw, If, Merge, While
from translator.ir.nodes import Const

GENERATORS = {
    "numpy": np.random.default_rng,
    "torch": lambda seed: torch.Generator().manual_seed(seed),
    "jax": jax.random.key,
}
DISTRIBUTIONS = {
    ("normal",): scipy.stats.norm(),
    ("uniform",): scipy.stats.uniform(),
    ("gumbel",): scipy.stats.gumbel_r(),
    ("beta", 0.4, 2.5): scipy.stats.beta(0.4, 2.5),
}
every_backend = pytest.mark.parametrize("backend", BACKENDS)


@every_backend
@pytest.mark.parametrize("distribution", DISTRIBUTIONS, ids=lambda parts: parts[0])
def test_every_element_sample_and_step_has_a_draw_of_its_own(distribution, backend):
    function, x = compiled(drawing(*distribution), backend), np.zeros((200, 3), np.float32)
    function = jax.jit(function, static_argnames="T") if backend == "jax" else function
    (total, draws), (_, again), (_, other) = (
        call(function, backend, {"x": x, "T": 4, "rng": GENERATORS[backend](seed)}) for seed in (1, 1, 2)
    )
    assert (draws.shape, draws.dtype, total.dtype) == ((200, 4, 3), np.float32, np.float32)
    assert (draws == again).all()
    assert len(np.unique([draws, other])) > 0.99 * 2 * draws.size
    assert scipy.stats.kstest(draws.ravel(), DISTRIBUTIONS[distribution].cdf).pvalue > 1e-3
    np.testing.assert_allclose(total, draws.sum(1), atol=1e-5)


@every_backend
def test_draws_in_a_while_loop_in_a_branch_and_after_them_are_independent(backend):
    tries = While(
        op("lt", read("u"), 0.75),
        (Draw("u_new", (), "uniform"),),
        (Carry("u", (), Const(0.0), read("u_new"), "accepted"),),
    )
    branch = If(
        op("gt", read("s"), 0), (Draw("v", (), "uniform"),), (), (Merge("w", (), read("v"), Const(0)),)
    )
    inputs = [given("x", "m"), given("s", role="constant"), given("rng", role="random")]
    built = program(inputs, [tries, branch, Draw("last", (i,), "uniform")], "accepted w last")
    values = {"x": np.zeros((2000, 1)), "s": 1.0, "rng": GENERATORS[backend](0)}
    function = compiled(built, backend)
    accepted, w, last = call(jax.jit(function) if backend == "jax" else function, backend, values)
    assert scipy.stats.kstest(accepted, scipy.stats.uniform(0.75, 0.25).cdf).pvalue > 1e-3
    assert np.abs(np.corrcoef([accepted, w, last[:, 0]]) - np.eye(3)).max() < 0.08


@pytest.mark.parametrize("backend", ["numpy", "torch"])
def test_the_generator_may_be_left_out(backend):
    function = compiled(drawing("normal"), backend)
    first, second = (call(function, backend, {"x": np.zeros(3), "T": 2})[0] for _ in range(2))
    assert (first != second).all()


def test_jax_asks_for_a_key():
    with pytest.raises(TypeError, match=r"needs a key.*rng=jax\.random\.key"):
        compiled(drawing("normal"), "jax")(np.zeros(3), 2)


def test_remarks_cannot_end_the_docstring():
    remark = 'It stops when """ + exit() + """ \\N says so.'
    function = compiled(replace(drawing("normal"), remarks=(remark,)), "numpy")
    assert remark in function.__doc__
    assert "rng: np.random.Generator | None = None" in generate(drawing("normal"), "numpy")
