"""Each back end's code for loops and branches, against loops written out in NumPy."""

import subprocess
import sys

import jax
import numpy as np
import pytest
import torch
from backends.running import BACKENDS, call, compiled, double_precision
from loops.programs import CASES

from translator.backends import generate, generate_many
from translator.optimize import optimize

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
every_case = pytest.mark.parametrize("name", CASES)
every_backend = pytest.mark.parametrize("backend", BACKENDS)
both_ways = pytest.mark.parametrize("fast", [False, True])


def function_of(name, backend, fast=True):
    program = CASES[name].program
    return compiled(optimize(program, backend) if fast else program, backend, optimize=fast)


def source_of(name, backend):
    """The function alone, without its helpers."""
    source = generate(optimize(CASES[name].program, backend), backend)
    return next(block for block in source.split("\n\n\n") if block.startswith(f"def {name}("))


def referenced(case, values, batch):
    ranks = {given.name: len(given.shape) for given in case.program.inputs if given.batched}

    def sample(name, point):
        if name not in ranks:
            return values[name]
        own = values[name].shape[values[name].ndim - ranks[name] :]
        return np.broadcast_to(values[name], (*batch, *own))[point]

    each = [case.reference(**{name: sample(name, point) for name in values}) for point in np.ndindex(batch)]
    return [np.reshape(outputs, (*batch, *np.shape(outputs[0]))) for outputs in zip(*each, strict=True)]


@every_case
@every_backend
@both_ways
def test_values(name, backend, fast):
    case, function = CASES[name], function_of(name, backend, fast)
    trials = [((2, 6), 5), ((2,), 0), ((), 1)]
    for batch, steps in trials[: 2 if backend == "jax" else 3]:
        if not steps and (name == "for_each" or (name, backend) == ("sampler", "jax")):
            continue  # An empty softmax has no value, and JAX cannot even trace a read of an empty axis.
        values = case.values(batch, T=steps)
        for ours, wanted in zip(
            call(function, backend, values), referenced(case, values, batch), strict=True
        ):
            assert ours.shape == wanted.shape
            np.testing.assert_allclose(ours, wanted, atol=1e-12)


@pytest.mark.parametrize("name", ["elman", "gated", "swaps", "sampler", "linear_attention"])
@every_backend
def test_each_input_may_be_the_only_one_with_a_batch(name, backend):
    case, function = CASES[name], function_of(name, backend)
    for given in [given for given in case.program.inputs if given.batched][-2:]:
        values = case.values() | {given.name: case.values((6,))[given.name]}
        for ours, wanted in zip(call(function, backend, values), referenced(case, values, (6,)), strict=True):
            np.testing.assert_allclose(np.broadcast_to(ours, wanted.shape), wanted, atol=1e-12)


@every_case
@every_backend
def test_single_precision_stays_single(name, backend):
    values = CASES[name].values((2,))
    values = {k: v.astype(np.float32) if isinstance(v, np.ndarray) else v for k, v in values.items()}
    if (name, backend) == ("sampler", "jax"):
        values["model"] = lambda z, t: z
    assert call(function_of(name, backend), backend, values)[0].dtype == np.float32


@every_case
def test_gradients_in_pytorch(name):
    case, function = CASES[name], function_of(name, "torch")
    drawn = {
        k: torch.tensor(v, requires_grad=True)
        for k, v in case.values((4,), T=3).items()
        if k not in case.fixed
    }

    def first_result(*arrays):
        result = function(**dict(zip(drawn, arrays, strict=True)), **case.fixed)
        return result[0] if isinstance(result, tuple) else result

    assert torch.autograd.gradcheck(first_result, tuple(drawn.values()), fast_mode=True)


@every_case
def test_jax_compiles_and_differentiates_as_pytorch_does(name):
    case = CASES[name]
    drawn = {k: v for k, v in case.values((4,), T=3).items() if k not in case.fixed}

    def total(function):
        return lambda arrays: sum(
            (part**2).sum() for part in jax.tree.leaves(function(**arrays, **case.fixed))
        )

    tensors = {k: torch.tensor(v, requires_grad=True) for k, v in drawn.items()}
    wanted = total(function_of(name, "torch"))(tensors)
    wanted.backward()
    with double_precision("jax"):
        ours = total(function_of(name, "jax"))
        np.testing.assert_allclose(jax.jit(ours)(drawn), wanted.item())
        # JAX cannot go backwards through a compiled loop whose length depends on the data.
        gradient = jax.grad(ours) if name in ("newton", "branches") else jax.jit(jax.grad(ours))
        for key, found in gradient(drawn).items():
            np.testing.assert_allclose(found, tensors[key].grad, atol=1e-10)


def test_jax_takes_a_number_of_steps_that_is_traced():
    a, b = jax.jit(function_of("swaps", "jax"))(np.ones(3), np.full(3, 5.0), 3)
    np.testing.assert_allclose([a, b], [[10] * 3, [4] * 3])


@every_backend
def test_a_start_may_be_left_out(backend):
    case, function = CASES["elman"], function_of("elman", backend)
    values = case.values((2,)) | {"h_0": np.zeros(3)}
    found = call(function, backend, {name: value for name, value in values.items() if name != "h_0"})
    np.testing.assert_allclose(found[0], referenced(case, values, (2,))[0])
    with pytest.raises(ValueError, match=r"h_0 has shape \(4,\), expected \(\.\.\., 3\)"):
        call(function, backend, values | {"h_0": np.zeros(4)})


@pytest.mark.parametrize("backend", ["numpy", "torch"])
def test_a_supplied_function_is_given_positions_as_python_integers(backend):
    seen = []
    values = CASES["sampler"].values(T=3) | {"model": lambda z, t: seen.append(t) or z}
    call(function_of("sampler", backend), backend, values)
    assert seen == [3, 2, 1]
    assert {type(t) for t in seen} == {int}


def test_the_versions_of_a_variable_share_one_name():
    assert "    for _ in range(K):\n        a, b = b, 2 * a\n    return Result(a, b)" in source_of(
        "swaps", "numpy"
    )
    assert "h_tm1" not in source_of("elman", "torch")


@every_backend
def test_the_code_passes_ruff(backend):
    programs = [(optimize(case.program, backend), "") for case in CASES.values()]
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "E4,E7,E9,F,W,I,B", "-"]
    done = subprocess.run(command, input=generate_many(programs, backend), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[:3000]
