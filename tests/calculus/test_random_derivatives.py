"""Derivatives of random programs: against finite differences, and against PyTorch's autograd.

DERIVATIVE_PROGRAMS=3000 makes a longer run, which takes in the whole corpus too.
"""

import os
import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from backends.running import call
from backends.test_random_ir import BATCH, Generator
from calculus.building import by, extended, function, literal, op
from corpus import cases, scoring
from hunting.programs import random_program

import translator
from translator.ir.literal_calculus import pulled_back
from translator.ir.nodes import Call, Const, Contract, Derivative, Input, Output, Read
from translator.ir.rebuild import fresh
from translator.ir.steps import all_nodes, axes_by_name

COUNT = int(os.environ.get("DERIVATIVE_PROGRAMS", "60"))
FIRST = int(os.environ.get("DERIVATIVE_FIRST", "0"))
CASES = cases.load()


def first_sample(source, values):
    ranks = {given.name: len(given.shape) for given in source.inputs if given.batched}
    batches = {name: np.ndim(values[name]) - rank for name, rank in ranks.items()}
    return values | {name: np.asarray(values[name])[(*[0] * count, ...)] for name, count in batches.items()}


@pytest.mark.parametrize("order", [1, 2])
def test_a_jacobian_agrees_with_finite_differences(order):
    compared = 0
    for seed in range(FIRST, FIRST + COUNT // order):
        generator = Generator(seed)
        source, values = generator.program(), generator.values
        operand = source.statements[-1].name
        read = {node.name for node in all_nodes(source.statements) if isinstance(node, Read)}
        names = [
            a.name for a in source.inputs if a.dtype == "real" and a.name in read and len(a.shape) < 4 - order
        ]
        names += [statement.name for statement in source.statements if len(statement.axes) < 4 - order]
        if not names:
            continue
        for count in range(order):
            source = by(source, operand, generator.random.choice(names), operand := f"g{count}")
            names = names if count == 0 and order == 1 else [a for a in names if a.startswith("a")] or names
        sample = first_sample(source, values)
        wanted = literal(source, sample)
        supplied = any(isinstance(node, Call) for node in all_nodes(source.statements))
        backend = "jax" if seed % 30 == 29 else "torch" if supplied or seed % 3 == 0 else "numpy"
        generated = function(source, backend, optimize=bool(seed % 2))
        (found,) = call(generated, backend, sample)
        assert found.shape == wanted.shape, seed
        # Differences go wrong next to a kink, and then change with their step.
        if not np.allclose(found, wanted, 1e-4, 1e-5) and not is_smooth(source, sample, wanted):
            continue
        if np.isnan(found).any() and any(map(is_norm_of_any_order, all_nodes(source.statements))):
            continue  # Below order 1 or 2, a slope at 0 is infinite.
        np.testing.assert_allclose(found, wanted, 1e-4, 1e-5, err_msg=f"seed {seed}")
        (batch,) = call(generated, backend, values)
        first = np.broadcast_to(batch, (*BATCH, *wanted.shape))[0, 0]
        np.testing.assert_allclose(first, found, 1e-7, 1e-9, err_msg=f"seed {seed}")
        compared += 1
    assert compared > 0.8 * (COUNT // order)


def is_norm_of_any_order(node):
    return getattr(node, "name", "") == "vector_norm" and not isinstance(node.operands[1].value, Const)


def is_smooth(source, sample, wanted):
    rng = np.random.default_rng(0)
    reals = {a.name for a in source.inputs if a.dtype == "real" and a.role != "function"}
    moved = {
        name: x + 1e-5 * rng.normal(size=np.shape(x)) if name in reals else x for name, x in sample.items()
    }
    return np.allclose(literal(source, moved), wanted, 1e-3, 1e-4)


def agree_with_autograd(source, values, backend):
    """The gradient of a weighted sum of each result, by each real input. Gives how many were compared."""
    rows = {given.name for given in source.inputs if given.row and len(given.shape) == 1}
    values = {name: np.ravel(x) if name in rows else x for name, x in values.items()}
    rng, axes, compared = np.random.default_rng(0), axes_by_name(source), 0
    tensors = {
        name: torch.tensor(x) if isinstance(x, np.ndarray | float) else x for name, x in values.items()
    }
    tensors |= {
        name: torch.tensor(x, dtype=torch.float64) for name, x in values.items() if isinstance(x, float)
    }
    reals = [a for a in source.inputs if a.dtype == "real" and a.role in ("data", "parameter", "constant")]
    reals = [a for a in reals if torch.is_tensor(tensors[a.name]) and tensors[a.name].is_floating_point()]
    for given in reals:
        tensors[given.name].requires_grad_()
    for output in source.outputs:
        result = function(replace(source, outputs=(output,)), "torch", optimize=False)(**tensors)
        if not getattr(result, "requires_grad", False) or not result.isfinite().all():
            continue
        own = axes[output.source]
        weights = rng.normal(size=result.shape[result.ndim - len(own) :])
        with_weights = replace(source, outputs=(Output("", output.source),))
        if all(axis.size for axis in own):
            extra, total = {"weights_": weights}, (result * torch.tensor(weights)).sum()
            weighted = op("mul", Read("weights_", own), Read(output.source, own))
            given = Input("weights_", "parameter", tuple(axis.size for axis in own), loose=True)
            with_weights = replace(with_weights, inputs=(*source.inputs, given))
        else:  # No input can have a length that only a supplied function knows.
            extra, total, weighted = {}, result.sin().sum(), op("sin", Read(output.source, own))
        gradients = torch.autograd.grad(total, [tensors[a.name] for a in reals], materialize_grads=True)
        for given, wanted in zip(reals, gradients, strict=True):
            by_axes = tuple(map(fresh, axes[given.name]))
            derivative = Derivative(Contract((weighted,), own) if own else weighted, given.name, by_axes)
            generated = function(extended(with_weights, ("gradient_", by_axes, derivative)), backend)
            (found,) = call(generated, backend, values | extra)
            samples = np.broadcast_to(
                found, result.shape[: result.ndim - len(own)] + found.shape[found.ndim - len(by_axes) :]
            )
            shape = wanted.shape
            if given.row or given.column:
                wanted = wanted.reshape(found.shape[found.ndim - len(by_axes) :])
            summed = (
                torch.tensor(samples).sum_to_size(wanted.shape)
                if samples.ndim >= len(wanted.shape)
                else torch.tensor(samples).expand(shape)
            )
            known = wanted.isfinite()
            np.testing.assert_allclose(summed[known], wanted[known], 1e-6, 1e-8, err_msg=f"by {given.name}")
            compared += 1
    return compared


def test_the_hunts_programs_agree_with_autograd():
    compared = 0
    for seed in range(FIRST, FIRST + COUNT):
        program = random_program(random.Random(seed))
        formula = translator.translate(program.latex, **program.options)
        sample = program.sample(np.random.default_rng(seed))
        values = {formula.symbol(key).name: value for key, value in sample.items()}
        try:
            compared += agree_with_autograd(formula._analysis.program, values, ["numpy", "torch"][seed % 2])
        except Exception as failure:
            raise AssertionError(f"seed {seed}: {program.latex}") from failure
    assert compared > COUNT


class ByDifferences(torch.autograd.Function):
    """A function of NumPy's arrays, as one that PyTorch can differentiate."""

    @staticmethod
    def forward(context, function, *arguments):
        context.function = function
        context.arguments = [a.detach().numpy() if torch.is_tensor(a) else a for a in arguments]
        return torch.tensor(np.array(function(*context.arguments)))

    @staticmethod
    def backward(context, weights):
        pullbacks = (pulled_back(context.function, (place,)) for place in range(len(context.arguments)))
        return None, *(
            torch.tensor(pullback(*context.arguments, weights.detach().numpy())) if is_needed else None
            for pullback, is_needed in zip(pullbacks, context.needs_input_grad[1:], strict=True)
        )


def corpus_agrees(formula, sample):
    values = scoring.arguments(formula, sample)
    functions = {name: partial(ByDifferences.apply, f) for name, f in values.items() if callable(f)}
    source = formula._analysis.program
    try:
        return agree_with_autograd(source, values | functions, "torch" if functions else "numpy")
    except ValueError as refusal:
        # The formula leaves open what shape its function gives, as it would not under a derivative.
        if "result of rank 0" not in str(refusal) or axes_by_name(source)[source.outputs[0].source]:
            raise
        return 0


@pytest.mark.parametrize("name", list(CASES)[:: max(1, 900 // COUNT)])
def test_the_corpus_agrees_with_autograd(name):
    case = CASES[name]
    formula, sample = scoring.read(case, "shaped"), case.sample(0)
    if scoring.verdict(case, formula) != "right":
        pytest.skip("it is not read rightly")
    if not corpus_agrees(formula, sample):
        pytest.skip("it has no gradient")
