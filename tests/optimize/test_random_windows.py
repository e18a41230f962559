"""Windows with any stride, dilation, direction and start, over as many places as fit or fewer."""

import random
from collections import Counter

import numpy as np
import pytest
import torch

from translator.backends import generate
from translator.ir.interpreter import interpret
from translator.ir.nodes import (
    Apply,
    Axis,
    Const,
    Contract,
    Dimension,
    Input,
    Output,
    Position,
    Program,
    Read,
    Reduce,
    Size,
    SizeBinding,
    Statement,
    Take,
)
from translator.ir.walk import walk
from translator.optimize import optimize
from translator.optimize.scope import head

LENGTHS = {"n0": 11, "n1": 14, "k0": 2, "k1": 3, "c": 4, "o": 5}


def affine(constant, *terms):
    return Apply("add", (*(Apply("mul", (Const(scale), node)) for scale, node in terms), Const(constant)))


def windowed(seed):
    pick = random.Random(seed)
    axes = {name: Axis(name, Size(name)) for name in LENGTHS}
    spatial, channels = range(pick.randint(1, 2)), pick.sample(["c"], pick.randint(0, 1))
    x_names = pick.sample([*channels, *(f"n{n}" for n in spatial)], len(channels) + len(spatial))
    w_names = [*channels, *(f"k{n}" for n in spatial), *pick.sample(["o"], pick.randint(0, 1))]
    pick.shuffle(w_names)
    x, w = (Read(name, tuple(axes[n] for n in names)) for name, names in (("x", x_names), ("w", w_names)))
    for n in spatial:
        source, offset = axes[f"n{n}"], axes[f"k{n}"]
        stride, dilation = pick.choice([1, 1, 2, 3]), pick.choice([1, 1, 1, 2])
        start, spare, backwards = (pick.random() < 0.25 for _ in range(3))
        room = affine(dilation - 1 - start - spare, (1, source.size), (-dilation, offset.size))
        place = Axis("p", Apply("add", (Apply("floordiv", (room, Const(stride))), Const(1))))
        step = [(-dilation, Position(offset)), (dilation, affine(-1, (1, offset.size)))]
        step = step if backwards else [(dilation, Position(offset))]
        x = Take(x, source, affine(int(start), (stride, Position(place)), *step))
    offsets = tuple(axes[f"k{n}"] for n in spatial)
    summed = offsets + tuple(axes[name] for name in channels)
    value = pick.choice([Contract((w, x), summed), Reduce(pick.choice(["max", "mean"]), x, offsets)])
    shapes = {"x": x_names, "w": w_names}
    inputs = tuple(
        Input(name, role, tuple(map(Size, shapes[name])))
        for name, role in (("x", "data"), ("w", "parameter"))
    )
    sizes = {size: Dimension(name, place) for name in shapes for place, size in enumerate(shapes[name])}
    statement = Statement("y", tuple(pick.sample(value.free, len(value.free))), value)
    bindings = tuple(SizeBinding(*pair) for pair in sizes.items())
    program = Program("f", "", inputs, bindings, (), (statement,), (Output("y", "y"),))
    return program, *([LENGTHS[size] for size in names] for names in shapes.values())


@pytest.mark.parametrize(
    ("backend", "kernels"), [("numpy", {"windows"}), ("torch", {"convolution", "max_pool", "average_pool"})]
)
def test_windows_keep_their_value(backend, kernels):
    heads, convert = Counter(), torch.tensor if backend == "torch" else np.asarray
    for seed in range(150):
        program, x_shape, w_shape = windowed(seed)
        numbers = np.random.default_rng(seed)
        x, w = numbers.normal(size=(2, *x_shape)), numbers.normal(size=w_shape)
        expected = [interpret(program, {"x": sample, "w": w})["y"] for sample in x]
        better, namespace = optimize(program, backend), {}
        heads.update(map(head, walk(better.statements[0].value)))
        np.testing.assert_allclose(
            interpret(better, {"x": x[0], "w": w})["y"], expected[0], err_msg=str(seed)
        )
        exec(generate(better, backend), namespace)
        np.testing.assert_allclose(namespace["f"](x=convert(x), w=convert(w)), expected, err_msg=str(seed))
    assert kernels <= set(heads)
