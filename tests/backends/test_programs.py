"""Hand-built programs: how their code reads, what it checks, and the sizes and names that it must survive."""

import ast
import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from backends.running import BACKENDS, call, compiled

from translator.backends import generate, generate_many
from translator.ir.interpreter import interpret
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Dimension,
    Entry,
    Input,
    Kernel,
    Operand,
    Output,
    Position,
    Program,
    Read,
    Reduce,
    Requirement,
    Size,
    SizeBinding,
    Statement,
    Take,
)
from translator.limits import stack_room
from translator.runtime import load_layer

n, m = Size("n"), Size("m")
i, j, k = Axis("i", m), Axis("j", n), Axis("k", n)
INPUTS = {
    "x": Input("x", "data", (n,)),
    "X": Input("X", "data", (m, n)),
    "W": Input("W", "parameter", (m, n)),
    "b": Input("b", "parameter", (m,)),
    "z": Input("z", "data", loose=True),
    "c": Input("c", "constant"),
    "f": Input("f", "function"),
}
x, X, W, b, z, c = (
    Read("x", (j,)),
    Read("X", (i, j)),
    Read("W", (i, j)),
    Read("b", (i,)),
    Read("z"),
    Read("c"),
)
backends = pytest.mark.parametrize("backend", BACKENDS)
random = np.random.default_rng(0).normal


def op(function, *arguments):
    return Apply(function, tuple(a if not isinstance(a, int | float) else Const(a) for a in arguments))


def program(value, names, *, axes=None, before=(), name="g", latex="", requirements=()):
    inputs = tuple(INPUTS[key] if isinstance(key, str) else key for key in names)
    sizes = {
        s.name: Dimension(a.name, axis) for a in inputs[::-1] for axis, s in enumerate(a.shape) if s in (n, m)
    }
    bindings = tuple(SizeBinding(*pair) for pair in sizes.items())
    statements = (*before, Statement("y", value.free if axes is None else axes, value))
    return Program(name, latex, inputs, bindings, requirements, statements, (Output("y", "y"),))


def returned(source):
    return next(line for line in source.splitlines() if line.startswith("    return ")).removeprefix(
        "    return "
    )


LINEAR = program(op("add", Contract((W, x), (j,)), b), "Wxb")
shorter = Axis("p", op("add", n, -1))
halved = Axis("p", op("floordiv", n, 2))


@pytest.mark.parametrize(
    ("value", "names", "backend", "code"),
    [
        (op("add", Contract((W, x), (j,)), b), "Wxb", "numpy", "x @ W.T + b"),
        (Contract((W, b), (i,)), "Wb", "jax", "W.T @ b"),
        (Contract((X, x), (j,)), "Xx", "torch", "(X @ x[..., None])[..., 0]"),
        (Contract((x, x), (j,)), "x", "torch", "(x * x).sum(dim=-1)"),
        (op("div", x, Reduce("max", x, (j,))), "x", "numpy", "x / x.max(axis=-1, keepdims=True)"),
        (Take(x, j, op("add", Position(shorter), 1)), "x", "numpy", "x[..., 1:]"),
        (Take(x, j, Position(shorter)), "x", "torch", "x[..., :-1]"),
        (Take(Take(X, i, Const(0)), j, Const(2)), "X", "numpy", "X[..., 0, 2]"),
        (op("maximum", 0, x), "x", "torch", "torch.relu(x)"),
        (op("add", z, op("neg", op("add", z, -2))), "z", "numpy", "z - (z - 2)"),
        (op("neg", op("pow", op("neg", z), 2)), "z", "numpy", "-((-z) ** 2)"),
        (op("div", z, op("mul", 2, math.pi)), "z", "numpy", "z / (2 * math.pi)"),
        (op("div", x, op("sqrt", n)), "x", "torch", "x / math.sqrt(n)"),
    ],
)
def test_the_usual_things_read_as_a_person_would_write_them(value, names, backend, code):
    assert returned(generate(program(value, names), backend, optimize=False)) == code


def test_faster_spellings_keep_the_product_in_sight():
    assert returned(generate(LINEAR, "torch")) == "F.linear(x, W, b)"
    assert returned(generate(LINEAR, "numpy")) == "x @ W.T + b"
    assert returned(generate(program(op("pow", z, 3), "z"), "numpy")) == "z * z * z"


def test_an_intermediate_keeps_the_axis_that_it_is_broadcast_along():
    mean = Statement("mu", (), Reduce("mean", x, (j,)))
    source = generate(program(op("add", x, op("neg", Read("mu"))), "x", before=[mean]), "numpy")
    assert "    mu = x.mean(axis=-1, keepdims=True)  # (..., 1)\n    return x - mu\n" in source


@backends
@pytest.mark.parametrize("length", [6, 7])
def test_a_stride_stops_where_its_axis_does(backend, length):
    even = program(Take(x, j, op("mul", 2, Position(halved))), "x")
    assert call(compiled(even, backend), backend, {"x": np.arange(length)})[0].tolist() == [0, 2, 4]


@backends
def test_a_reversal_is_a_flip(backend):
    reversal = program(Take(x, j, op("add", n, -1, op("neg", Position(k)))), "x")
    assert "flip" in generate(reversal, backend)
    assert call(compiled(reversal, backend), backend, {"x": np.arange(3)})[0].tolist() == [2, 1, 0]


@backends
@pytest.mark.parametrize("role", ["index", "data"])
def test_a_position_before_the_start_does_not_wrap_around(backend, role):
    before, inputs = Take(x, j, op("add", Read("t"), -1)), ["x", Input("t", role, dtype="integer")]
    function, values = compiled(program(before, inputs), backend), np.array([1.0, 2, 4])
    assert call(function, backend, {"x": values, "t": 1})[0] == 1
    if backend == "jax":
        assert np.isnan(call(function, backend, {"x": values, "t": 0})[0])
    else:
        with pytest.raises((IndexError, RuntimeError), match="out of bounds"):
            call(function, backend, {"x": values, "t": 0})
    guarded = compiled(program(op("where", op("gt", Read("t"), 0), before, 7), inputs), backend)
    assert [call(guarded, backend, {"x": values, "t": t})[0] for t in (0, 3)] == [7, 4]


@backends
def test_integers_neither_truncate_nor_overflow(backend):
    halves = compiled(program(op("pow", 2, op("neg", x)), "x"), backend)
    assert call(halves, backend, {"x": np.array([1, 2])})[0].tolist() == [0.5, 0.25]
    fourth_powers = compiled(
        program(Contract((op("mul", *[Position(j)] * 4),), (j,)), [Input("n", "size")]), backend
    )
    assert call(fourth_powers, backend, {"n": 10**5})[0] == pytest.approx(sum(k**4 for k in range(10**5)))
    large = compiled(program(op("mul", op("add", op("pow", 2, 70), 2**70), x), "x"), backend)
    assert call(large, backend, {"x": np.ones(1)})[0] == 2.0**71


@backends
def test_the_principal_root_of_an_asymmetric_matrix(backend):
    power = Kernel("principal_power", (Operand(X, (i, j)), Operand(Const(0.5))), (i, j))
    matrices = np.array([[[4.0, 1], [0, 9]], [[0, -1], [1, 0]]])
    (roots,) = call(compiled(program(power, "X"), backend), backend, {"X": matrices})
    np.testing.assert_allclose(roots @ roots, matrices, atol=1e-12)


def test_sizes_are_read_from_a_sequence():
    built = program(op("mul", Size("s"), x), ["x", Input("stride", "size", (Const(2),))])
    built = replace(built, sizes=(*built.sizes, SizeBinding("s", Entry("stride", 1))))
    assert compiled(built, "numpy")(np.ones(1), np.array([2, 3])) == 3
    assert load_layer(generate(built, "torch", module=True), {"stride": (2, 3)})(torch.ones(1)) == 3


@backends
@pytest.mark.parametrize("batch", [(0,), (2, 0)])
def test_an_empty_batch_gives_an_empty_result(backend, batch):
    values = {"x": np.ones((*batch, 4)), "W": np.ones((3, 4)), "b": np.ones(3)}
    assert call(compiled(LINEAR, backend), backend, values)[0].shape == (*batch, 3)
    flat = Kernel("flatten", (Operand(X, (j, i)),), (Axis("c", op("mul", m, n)),))
    assert call(compiled(program(flat, "X"), backend), backend, {"X": np.ones((*batch, 3, 4))})[0].shape == (
        *batch,
        12,
    )


@backends
@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("x", np.ones((2, 5)), "x has shape (2, 5), expected (..., 4): n is from W"),
        ("x", 1.0, "x has shape (), expected (..., 4): n is from W"),
        ("W", np.ones(4), "W has shape (4,), expected (m, n)"),
        ("b", np.ones((3, 3)), "b has shape (3, 3), expected (3,): m is from W"),
    ],
)
def test_a_wrong_shape_is_named_with_its_reason(backend, name, value, message):
    values = {"x": np.ones(4), "W": np.ones((3, 4)), "b": np.ones(3), name: value}
    with pytest.raises(ValueError) as caught:
        call(compiled(LINEAR, backend), backend, values)
    assert str(caught.value) == message


@backends
def test_batches_scalars_and_supplied_functions_are_checked(backend):
    value = op("mul", c, X, Call("f", (Operand(x, (j,)),), (j,)))
    function = compiled(program(value, "Xxcf"), backend)
    values = {"X": np.ones((2, 3, 4)), "x": np.ones((5, 1, 4)), "c": 2, "f": lambda x: x}
    assert call(function, backend, values)[0].shape == (5, 2, 3, 4)
    for change, message in [
        ({"x": np.ones((5, 4))}, r"x has batch axes \(5,\), which clash with X's \(2,\)"),
        ({"c": np.ones(4)}, r"c has shape \(4,\), expected \(\)"),
        ({"f": lambda x: x[..., :1]}, r"f returned shape \(5, 1, 1\), expected one that ends in \(4,\)"),
    ]:
        with pytest.raises(ValueError, match=message):
            call(function, backend, values | change)


def test_a_requirement_gives_its_message_as_text():
    even = Requirement(op("eq", op("mod", n, 2), 0), 'n must be {even} \\ "whole"')
    with pytest.raises(ValueError) as caught:
        compiled(program(x, "x", requirements=(even,)), "numpy")(np.ones(3))
    assert str(caught.value) == 'n must be {even} \\ "whole" (n = 3)'


def test_without_checks_nothing_is_raised():
    assert "raise" not in generate(LINEAR, "numpy", checks=False)


@backends
@pytest.mark.parametrize("shape", [(3,), (1, 3)])
def test_a_row_is_accepted_in_either_shape(backend, shape):
    function = compiled(program(op("add", X, b), ["X", Input("b", "parameter", (m,), row=True)]), backend)
    assert call(function, backend, {"X": np.ones((3, 4)), "b": np.ones(shape)})[0].shape == (3, 4)


@pytest.mark.parametrize("other", [x, X])
@pytest.mark.parametrize("shape", [(2, 4), (2, 1, 4)])
def test_a_batch_of_rows_lines_up_with_the_other_data(other, shape):
    row = Input("r", "data", (n,), row=True)
    function = compiled(program(op("add", other, Read("r", (j,))), [other.name, row]), "numpy")
    values = np.zeros((2, 3, 4) if other is X else (2, 4))
    assert function(values, np.ones(shape)).shape == values.shape


@backends
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64])
def test_a_python_number_takes_the_arrays_precision_and_is_never_truncated(backend, dtype):
    (result,) = call(
        compiled(program(op("mul", op("sqrt", c), x), "xc"), backend),
        backend,
        {"x": np.ones(2, dtype), "c": 0.1},
    )
    assert result.dtype == (np.float32 if dtype is np.float32 else np.float64)
    np.testing.assert_allclose(result, math.sqrt(0.1), rtol=np.finfo(result.dtype).eps)


@backends
def test_a_mask_of_zeros_and_ones_is_as_good_as_a_boolean_one(backend):
    kept = op("not", Read("M", (j,)))
    function = compiled(
        program(Reduce("sum", x, (j,), kept), ["x", Input("M", "data", (n,), "boolean")]), backend
    )
    assert call(function, backend, {"x": np.array([1.0, 2, 4]), "M": np.array([0, 1, 0])})[0] == 5


norm = Kernel("vector_norm", (Operand(x, (j,)), Operand(Const(2))))
first = Take(x, j, Const(0))
root = op("sqrt", Contract((x, x), (j,)))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "value",
    [
        op("where", op("gt", x, 0), op("mul", x, op("log", x)), 0),
        op("where", op("le", x, 0), 0, op("where", op("gt", x, 1), op("div", 1, x), op("pow", x, 0.5))),
        op("where", op("gt", x, 0), x, op("exp", x)),
        op("where", op("gt", x, 0), x, op("pow", 10, x)),
        op("where", op("gt", norm, 0), op("div", x, norm), 0),
        op("where", op("gt", root, 0), op("div", x, root), 0),
        Reduce("sum", op("log", x), (j,), op("gt", x, 0)),
        Reduce("sum", op("where", op("gt", first, 0), op("log", first), x), (j,), op("ne", Position(j), 1)),
    ],
)
def test_a_branch_that_is_not_taken_harms_neither_values_nor_gradients(value):
    import jax

    values, built = np.array([[-1.0, 0, 0.5, 1000], [0, 0, 0, 0]]), program(value, "x")
    np.testing.assert_allclose(
        compiled(built, "numpy")(values), [interpret(built, {"x": row})["y"] for row in values]
    )
    tensor = torch.tensor(values, requires_grad=True)
    compiled(built, "torch")(tensor).sum().backward()
    gradient = jax.jit(jax.grad(lambda x: compiled(built, "jax")(x).sum()))(values)
    assert tensor.grad.isfinite().all()
    np.testing.assert_allclose(gradient, tensor.grad, rtol=1e-4, atol=1e-6)


def test_a_definition_that_only_a_branch_reads_is_guarded_under_its_own_name():
    before = [
        Statement("r", (k,), op("sqrt", Read("x", (k,)))),
        Statement("s", (k,), op("log", Read("r", (k,)))),
    ]
    built = program(op("where", op("gt", x, 0), Read("s", (j,)), 0), "x", before=before)
    values = torch.tensor([-1.0, 4], requires_grad=True)
    compiled(built, "torch")(values).sum().backward()
    assert values.grad.tolist() == [0, 1 / 8]
    assert "    r = torch.sqrt(" in generate(built, "torch")


@backends
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_minus_infinity_gives_a_weight_of_exactly_zero(backend):
    values = {"x": np.array([[1000.0, -np.inf, 1000]])}
    weights = program(Kernel("softmax", (Operand(x, (j,)),), (j,)), "x")
    assert call(compiled(weights, backend), backend, values)[0].tolist() == [[0.5, 0, 0.5]]
    total = compiled(program(Reduce("logsumexp", x, (j,)), "x"), backend)
    assert call(total, backend, values)[0] == pytest.approx(1000 + math.log(2))
    assert call(total, backend, {"x": np.full(2, -np.inf)})[0] == -np.inf


square = Operand(Contract((Read("X", (i, j)), Read("X", (i, k))), (i,)), (j, k))
inverse_axes = (Axis("r", n), Axis("c", n))
stack = Operand(op("add", op("mul", X, Read("X", (i, k))), X), (i, j, k))


@backends
@pytest.mark.parametrize(
    "kernel",
    [
        Kernel("symmetric_power", (square, Operand(Const(-0.5))), inverse_axes),
        Kernel("ordered_product", (stack,), inverse_axes),
        Kernel("pseudo_inverse", (Operand(X, (i, j)),), (j, i)),
        Kernel("nuclear_norm", (Operand(X, (i, j)),)),
        Kernel("log_abs_determinant", (square,)),
        *[Kernel("matrix_norm", (Operand(X, (j, i)), Operand(Const(order)))) for order in (1, 2, math.inf)],
        *[Kernel(name, (Operand(X, (i,)),), (i,)) for name in ("cumprod", "cummin", "logcumsumexp")],
        Kernel("vector_norm", (Operand(X, (i,)), Operand(Const(0)))),
        Kernel("vector_norm", (Operand(X, (i,)), Operand(op("add", Position(i), 1)))),
        Reduce("argmin", X, (i,)),
    ],
    ids=lambda node: getattr(node, "name", "argmin"),
)
def test_kernels_agree_with_the_interpreter(backend, kernel):
    built, values = program(kernel, "X"), random(size=(2, 5, 3))
    wanted = [interpret(built, {"X": sample})["y"] for sample in values]
    np.testing.assert_allclose(call(compiled(built, backend), backend, {"X": values})[0], wanted, 1e-8)


@backends
def test_a_real_power_of_an_asymmetric_matrix_is_nan_rather_than_wrong(backend):
    power = Kernel("symmetric_power", (Operand(X, (i, j)), Operand(Const(0.5))), inverse_axes)
    values = {"X": np.array([[[4.0, 0], [0, 9]], [[4, 1], [0, 9]]])}
    good, bad = call(compiled(program(power, "X"), backend), backend, values)[0]
    assert good.tolist() == [[2, 0], [0, 3]] and np.isnan(bad).all()


def nested(depth, step):
    node = z
    for _ in range(depth):
        node = step(node)
    return node


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        (op("add", *[op("mul", count, z) for count in range(5000)]), 4999 * 5000 / 2),
        (op("mul", *[z] * 5000), 1),
        (op("maximum", *[op("mul", count, z) for count in range(2000)]), 1999),
        (nested(5000, lambda node: op("add", 1, op("div", node, 1))), 5001),
        (nested(300, lambda node: op("abs", node)), 1),
        (nested(100, lambda node: op("add", node, node)), 2.0**100),
        (nested(100, lambda node: op("where", op("gt", node, 0), op("sqrt", node), op("exp", node))), 1),
        (nested(100, lambda node: op("where", op("lt", z, 0), op("log", z), node)), 1),
        (nested(3000, lambda node: op("div", node, op("where", op("gt", z, 0), op("sqrt", z), 1))), 1),
    ],
)
def test_long_and_deep_programs_compile_to_code_of_linear_size(value, wanted):
    with stack_room():
        function = compiled(program(value, "z"), "numpy")
    assert function(np.ones(2)).tolist() == [wanted] * 2


@pytest.mark.parametrize(
    "text",
    ['""" + marker() + """', "ends in \\", 'ends in "', '"opens', "a\x00b\ud800\r\nc", "\\N{x}", "x" * 9000],
)
def test_the_formula_stays_text(text):
    tree = ast.parse(generate_many([(program(z, "z", latex=text), text)], "numpy").encode())
    function = next(node for node in tree.body if isinstance(node, ast.FunctionDef))
    assert [type(node) for node in function.body] == [ast.Expr, ast.Return]
    assert isinstance(function.body[0].value, ast.Constant)
    assert text in ast.get_docstring(function) or not text.isprintable() or len(text) > 100


@pytest.mark.parametrize("name", ["F", "_tensor", "like", "term", "array", "_check", "_floats", "wide"])
@pytest.mark.parametrize("use", ["function", "argument"])
def test_the_codes_own_names_make_way_for_the_formulas(name, use):
    own = Input(name if use == "argument" else "v", "data", (n,))
    shared = op("silu", op("add", Read(own.name, (j,)), x))
    value = op("mul", shared, shared, op("exp", c), op("indicator", op("gt", x, 0)))
    function = compiled(program(value, [own, "x", "c"], name=name if use == "function" else "g"), "torch")
    assert function(torch.ones(2), torch.ones(2), 0).tolist() == pytest.approx(
        [(2 / (1 + math.exp(-2))) ** 2] * 2
    )


def test_several_programs_share_their_imports_and_helpers():
    softmax = Kernel("softmax", (Operand(x, (j,)),), (j,))
    source = generate_many([(program(softmax, "x", name=name), f"eq:{name}") for name in "pq"], "numpy")
    namespace = {}
    exec(source, namespace)
    assert source.count("import numpy") == source.count("def _softmax") == 1
    assert namespace["q"].__doc__.startswith("eq:q") and namespace["p"](np.ones(2)).tolist() == [0.5, 0.5]
