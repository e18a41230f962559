"""What people really pass: integers, booleans, lists, columns, and objects that only their functions know."""

import ast
from dataclasses import replace

import numpy as np
import pytest
import torch
from backends.running import BACKENDS, call, compiled, double_precision

import translator
from translator.ir.interpreter import interpret

backends = pytest.mark.parametrize("backend", BACKENDS)
routes = pytest.mark.parametrize(("checks", "optimize"), [(True, True), (True, False), (False, True)])


def run(latex, backend, values, options=None, **route):
    return call(translator.translate(latex, **options or {}).compile(backend, **route), backend, values)[0]


def marked(latex, names, shapes=None, **flags):
    """The formula's program, with these flags set on the inputs of these names."""
    program = translator.translate(latex, shapes=shapes)._analysis.program
    inputs = tuple(replace(given, **flags) if given.name in names else given for given in program.inputs)
    return replace(program, inputs=inputs)


@backends
@routes
def test_integers_and_booleans_are_numbers(backend, checks, optimize):
    route = {"checks": checks, "optimize": optimize}
    bytes_ = {"a": np.array([0, 200], "u1"), "b": np.array([100, 0], "u1")}
    assert run(r"\sum_i (a_i - b_i)^2", backend, bytes_, **route) == 50_000
    assert run(r"a^\top b", backend, dict.fromkeys("ab", np.ones(3, bool)), **route) == 3
    mixed = {"A": np.array([[2, 0], [0, 4]]), "b": np.array([0.5, 1.0])}
    assert run(r"A^{-1} \mathbf{b}", backend, mixed, **route).tolist() == [0.25, 0.25]


@backends
@pytest.mark.parametrize("dtype", ["u1", "i1", "i4", bool])
def test_labels_of_any_width_are_positions(backend, dtype):
    values = {"E": np.array([[1.0, 2, 3], [4, 5, 6]]), "y": np.array([1, 0], dtype)}
    found = run(r"Z_{nc} = E_{y_n, c}", backend, values, {"roles": {"E": "parameter"}})
    assert found.tolist() == [[4, 5, 6], [1, 2, 3]]


def test_integers_take_the_dtype_of_a_layer():
    layer = translator.translate("y = W x").module(n=3, m=2, dtype=torch.bfloat16)
    torch.testing.assert_close(layer(torch.arange(3)), layer(torch.arange(3.0).bfloat16()))


@pytest.mark.parametrize("backend", ["numpy", "jax"])
@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_lists_and_matrices_are_arrays(backend):
    assert translator.translate("2 x").compile(backend)([1, 2]).tolist() == [2, 4]
    square = np.matrix([[1.0, 2], [3, 4]])
    assert translator.translate(r"A \odot B").compile(backend)(square, square).tolist() == [[1, 4], [9, 16]]


def test_pytorch_takes_an_array_and_refuses_a_list():
    function = translator.translate(r"a^\top b").compile("torch")
    assert function(torch.ones(2), np.array([1, 2])).dtype == torch.float32
    with pytest.raises(TypeError, match="is a list"):
        function(torch.ones(2), [1, 2])


@backends
@routes
@pytest.mark.parametrize(
    "latex",
    [
        r"\mathrm{softmax}(Q K^\top / \sqrt{d_k} + M) V",
        r"\mathrm{softmax}((Q K^\top + M) / \sqrt{d_k}) V",
        r"S = Q K^\top + M, \quad Y_{ie} = \sum_j \frac{\exp(S_{ij})}{\sum_l \exp(S_{il})} V_{je}",
    ],
)
def test_a_boolean_is_refused_as_a_mask_that_is_added(latex, backend, checks, optimize):
    values = {"Q": np.ones((2, 1)), "K": np.ones((2, 1)), "V": np.eye(2), "M": np.tri(2, dtype=bool)}
    with pytest.raises(TypeError, match="M is added to scores"):
        run(latex, backend, values, checks=checks, optimize=optimize)


@backends
@routes
def test_a_boolean_mask_with_a_weight_is_zeros_and_ones(backend, checks, optimize):
    values = {"Q": np.ones((2, 1)), "K": np.ones((2, 1)), "V": np.eye(2), "M": ~np.tri(2, dtype=bool)}
    found = run(r"\mathrm{softmax}(Q K^\top - 1000 M) V", backend, values, checks=checks, optimize=optimize)
    assert found.tolist() == [[1, 0], [0.5, 0.5]]


@backends
@pytest.mark.parametrize("state", ["start", None, {"x": 1}, 3, [1, 2], np.array([1, 2], "u1")], ids=repr)
def test_what_only_a_function_sees_is_untouched(backend, state):
    seen = []
    program = marked(r"y = \sqrt{c} \log f(s)", "s", loose=True)
    with double_precision(backend):
        found = compiled(program, backend)(s=state, c=4.0, f=lambda s: seen.append(s) or 1 + 1)
    assert seen[0] is state and float(found) == pytest.approx(2 * np.log(2))
    assert interpret(program, {"s": state, "c": 4.0, "f": lambda s: 2})["y"] == pytest.approx(float(found))


@backends
@pytest.mark.parametrize("shape", [(), (3,)])
def test_only_an_array_gains_the_axis_of_the_candidates(backend, shape):
    seen = []

    def value(s, a):
        seen.append(getattr(s, "shape", s))
        return a.reshape(4, -1)[:, 0]

    program = marked(r"\max_a Q(s, a)", "s", {"s": shape, "a": (4, *shape)}, loose=True)
    candidates = np.arange(4.0 * np.prod(shape)).reshape(4, *shape)
    for state in (np.zeros((5, *shape)), "start", 2):
        call(compiled(program, backend), backend, {"s": state, "a": candidates, "Q": value})
    assert seen == [(5, 1, *shape), "start", 2]


@backends
@pytest.mark.parametrize("result", [2, 2.0, np.float64(2), np.array([2, 2], "u1")], ids=repr)
def test_a_function_may_return_a_number_or_a_numpy_value(backend, result):
    values = {"x": np.ones(2, "f"), "f": lambda x: result}
    found = run(r"y = x \exp(f(x) - 3)", backend, values)
    assert found.dtype == np.float32 or isinstance(result, np.float64)
    np.testing.assert_allclose(found, [np.exp(-1)] * 2, rtol=1e-6)


def test_integers_pass_between_functions_as_they_are():
    table = torch.nn.Embedding(5, 3)
    function = translator.translate(r"\mathbf{y} = 2 f(g(\mathbf{x}))").compile("torch")
    tokens = torch.tensor(3)
    torch.testing.assert_close(function(x=tokens, g=lambda x: x + 1, f=table), 2 * table(tokens + 1))


@backends
def test_a_column_is_never_a_batch(backend):
    inner = compiled(marked(r"a^\top b", "ab", column=True), backend)
    for shape, wanted in [((3,), 3), ((3, 1), 3), ((2, 3), [3, 3]), ((2, 3, 1), [3, 3])]:
        assert call(inner, backend, {"a": np.ones(shape), "b": np.ones((3, 1))})[0].tolist() == wanted
    linear = compiled(marked("W x + b", "xb", column=True), backend)
    values = {"W": np.ones((2, 3)), "x": np.ones((3, 1)), "b": np.ones((2, 1))}
    assert call(linear, backend, values)[0].tolist() == [4, 4]
    one_feature = values | {"W": np.ones((2, 1))}
    assert call(linear, backend, one_feature)[0].shape == (3, 2)


@pytest.mark.parametrize(
    ("shapes", "wrong", "message"),
    [
        (
            {"W": "m 2*n", "x": "n", "z": "n"},
            {"W": (2, 7)},
            "W has shape (2, 7), expected (2, 6): n is from x",
        ),
        ({"W": "m 6", "x": "3", "z": "3"}, {"z": (4,)}, "z has shape (4,), expected (..., 3): as declared"),
    ],
)
def test_a_size_that_is_worked_out_says_where_from(shapes, wrong, message):
    function = translator.translate("W [x; z]", shapes=shapes).compile()
    right = {"W": (2, 6), "x": (3,), "z": (3,)}
    for _ in range(2):  # A call that passed must not excuse one that differs.
        assert function(**{name: np.ones(shape) for name, shape in right.items()}).tolist() == [6, 6]
        with pytest.raises(ValueError) as caught:
            function(**{name: np.ones(shape) for name, shape in (right | wrong).items()})
        assert str(caught.value) == message


@backends
def test_the_checks_are_one_statement(backend):
    formula = translator.translate(r"y_i = b + \sum_m w_m x_{i+m} z_{i+m}")
    trees = [ast.parse(formula.code(backend, checks=checks)) for checks in (True, False)]
    checked, bare = (next(n for n in tree.body if isinstance(n, ast.FunctionDef)) for tree in trees)
    assert len(checked.body) == len(bare.body) + 1


def test_sizes_that_are_worked_out_compile_whole_and_export():
    latex = r"y_i = \sum_m w_m [x; z]_{i+m}"
    layer = translator.translate(latex, shapes={"x": "n", "z": "2*n"}, roles={"w": "data"}).module()
    inputs = {"w": torch.randn(3, 2), "x": torch.randn(3, 4), "z": torch.randn(3, 8)}
    whole = torch.compile(layer, fullgraph=True, backend="aot_eager", dynamic=True)
    torch.testing.assert_close(whole(**inputs), layer(**inputs))
    batch = {0: torch.export.Dim("batch")}
    exported = torch.export.export(layer, (), inputs, dynamic_shapes=dict.fromkeys(inputs, batch))
    torch.testing.assert_close(exported.module()(**inputs), layer(**inputs))
