"""Programs built by hand, or translated and then extended, and ways to run them."""

from dataclasses import replace

import numpy as np
from backends.running import BACKENDS, call, compiled

import translator
from translator.calculus import worked_out
from translator.ir.interpreter import interpret
from translator.ir.nodes import (
    Apply,
    Axis,
    Const,
    Derivative,
    Dimension,
    Input,
    Kernel,
    Node,
    Operand,
    Output,
    Program,
    Read,
    Size,
    SizeBinding,
    Statement,
)
from translator.ir.rebuild import fresh
from translator.ir.steps import axes_by_name
from translator.optimize import optimize as rewrite

i, j, k = (Axis(name, Size("n")) for name in "ijk")
p, q = (Axis(name, Size("m")) for name in "pq")


def op(function, *arguments):
    return Apply(function, tuple(part if isinstance(part, Node) else Const(part) for part in arguments))


def minus(first, second):
    return op("add", first, op("neg", second))


def kernel(name, value, core, *numbers, result=()):
    others = (Operand(part if isinstance(part, Node) else Const(part)) for part in numbers)
    return Kernel(name, (Operand(value, core), *others), result)


def program(inputs, *steps):
    """An input is an Input, or for data the letters of its sizes. The last step is the result."""
    given = [
        one if isinstance(one, Input) else Input(name, "data", tuple(map(Size, one)), loose=not one)
        for name, one in inputs.items()
    ]
    sizes = {}
    for one in given:
        for place, size in enumerate(one.shape):
            sizes.setdefault(size.name, SizeBinding(size.name, Dimension(one.name, place)))
    steps = [Statement(*step) if isinstance(step, tuple) else step for step in steps]
    outputs = (Output(steps[-1].name, steps[-1].name),)
    return Program("formula", "", tuple(given), tuple(sizes.values()), (), tuple(steps), outputs)


def translated(latex, **options):
    return translator.translate(latex, **options)._analysis.program


def extended(source, *steps):
    """The program with more statements, the last of which is its only result."""
    steps = [Statement(*step) for step in steps]
    outputs = (Output(steps[-1].name, steps[-1].name),)
    return replace(source, statements=(*source.statements, *steps), outputs=outputs)


def by(source, operand, variable, name="g"):
    """The program with the derivative of one of its names by another as its result."""
    axes = axes_by_name(source)
    own, others = (tuple(map(fresh, axes[one])) for one in (operand, variable))
    return extended(source, (name, (*own, *others), Derivative(Read(operand, own), variable, others)))


def final(source, backend, optimize=True):
    source = worked_out(source, backend)
    return rewrite(source, backend) if optimize else source


def function(source, backend, optimize=True):
    return compiled(final(source, backend, optimize), backend, optimize=optimize)


def run(source, backend, values, optimize=True):
    return call(function(source, backend, optimize), backend, values)[0]


def literal(source, values):
    return next(iter(interpret(source, values).values()))


def check(source, values, wanted, backends=BACKENDS, rtol=1e-9, atol=1e-11):
    """Every back end gives what is wanted, with and without the rewrites."""
    for backend in backends:
        for optimize in (True, False):
            found = run(source, backend, values, optimize)
            assert found.shape == np.shape(wanted), (backend, optimize)
            np.testing.assert_allclose(found, wanted, rtol, atol, err_msg=f"{backend}, optimize={optimize}")
