import numpy as np
import pytest
import sympy

import translator
from translator.ir.functions import FUNCTIONS, evaluate
from translator.symbolic.functions import function


def to_sympy(latex, **options):
    return translator.translate(latex, **options).to_sympy()


def test_a_scalar_formula_is_exact_and_can_be_differentiated():
    x, mu, sigma = sympy.symbols("x mu sigma")
    expression = to_sympy(r"\frac{1}{\sigma \sqrt{2 \pi}} e^{-\frac{1}{2} (x - \mu)^2 / \sigma^2}")
    assert sympy.simplify(expression.diff(x) / expression) == (mu - x) / sigma**2
    assert not expression.atoms(sympy.Float)


def test_matrices_keep_their_names_and_vectors_are_columns():
    n, m = sympy.symbols("n m")
    W, x, b = sympy.MatrixSymbol("W", n, m), sympy.MatrixSymbol("x", n, 1), sympy.MatrixSymbol("b", m, 1)
    assert to_sympy(r"y = W^\top x + b, \quad W \in \mathbb{R}^{n \times m}").doit() == W.T * x + b


def test_a_quadratic_form_has_a_matrix_derivative():
    A, x = sympy.MatrixSymbol("A", 3, 3), sympy.MatrixSymbol("x", 3, 1)
    assert (to_sympy(r"x^\top A x", shapes={"A": (3, 3)}).diff(x) - A * x - A.T * x).doit().is_ZeroMatrix


def test_an_index_sum_is_a_sum_from_zero():
    x, n, i = sympy.IndexedBase("x"), sympy.Symbol("n"), sympy.Symbol("i", integer=True)
    assert to_sympy(r"\sum_{i=1}^n x_i^2") == sympy.Sum(x[i] ** 2, (i, 0, n - 1))
    assert to_sympy(r"\sum_{i=1}^n w_i x_i") == sympy.Sum(sympy.IndexedBase("w")[i] * x[i], (i, 0, n - 1))


def test_several_results_are_a_tuple_with_definitions_written_out():
    x = sympy.Symbol("x")
    assert to_sympy(r"u = x + 1, \quad a = u^2, \quad b = 2 u") == ((x + 1) ** 2, 2 * (x + 1))


def test_a_supplied_function_is_an_undefined_function():
    x = sympy.Symbol("x")
    assert to_sympy(r"y = f(x^2)", shapes={"x": ()}) == sympy.Function("f")(x**2)


def numbers(expression, values, shape):
    """The expression's value, whichever form it has."""
    matrices = {s: sympy.ImmutableMatrix(values[s.name]) for s in expression.atoms(sympy.MatrixSymbol)}
    if isinstance(expression, sympy.MatrixExpr):
        return np.array(expression.xreplace(matrices).doit().as_explicit().evalf(), float).reshape(shape)
    indices = sorted((s for s in expression.free_symbols if s.is_Symbol and s.is_integer), key=str)
    result = np.empty(shape)
    for point in np.ndindex(shape):
        element = expression.subs(dict(zip(indices, point, strict=True))).xreplace(matrices).doit()
        entries = {e: values[e.base.name][tuple(map(int, e.indices))] for e in element.atoms(sympy.Indexed)}
        result[point] = element.xreplace(entries).doit().evalf()
    return result


SHAPES = {"A": (3, 3), "B": (3, 2), "x": (3,), "z": (3,), "b": (2,)}


@pytest.mark.parametrize(
    ("latex", "names"),
    [
        (r"\tanh(B^\top x + b)", "Bxb"),
        (r"x \odot z - 2 x + 1", "xz"),
        (r"x b^\top + B", "xbB"),
        (r"A B + b", "ABb"),
        (r"(A + 3 I)^{-1} x", "Ax"),
        (r"\det(A) + \mathrm{tr}(A^2)", "A"),
        (r"\mathrm{diag}(x) B", "xB"),
        (r"x / \lVert x \rVert", "x"),
        (r"\lVert B \rVert_F + \lVert x \rVert_1", "Bx"),
        (r"\mathrm{softmax}(A B)", "AB"),
        (r"[x; b]", "xb"),
        (r"y_i = \frac{\exp(x_i)}{\sum_i \exp(x_i)}", "x"),
        (r"y_i = \sum_{j \le i} x_j z_i", "xz"),
        (r"Y_{ij} = \max(A_{ij}, x_i) + \prod_k B_{jk}", "AxB"),
        (r"y_i = x_{i + 1} - x_i", "x"),
        (r"\max_i x_i - \frac{1}{n} \sum_{i=1}^n z_i", "xz"),
        (r"y_i = \begin{cases} x_i & x_i > 0 \\ z_i & \text{otherwise} \end{cases}", "xz"),
        (r"P = A^{-1}, \quad t = \sum_i P_{ii} x_i^2", "Ax"),
    ],
)
def test_values_agree_with_the_generated_code(latex, names):
    random = np.random.default_rng(1)
    values = {name: random.normal(size=SHAPES[name]) for name in names}
    formula = translator.translate(latex, shapes={name: SHAPES[name] for name in names})
    expected = formula.compile()(**values)
    np.testing.assert_allclose(numbers(formula.to_sympy(), values, expected.shape), expected, rtol=1e-9)


@pytest.mark.parametrize(
    "name", [name for name in FUNCTIONS if name not in ("round", "stop_gradient", "only", "gcd", "lcm")]
)
def test_every_function_agrees_with_numpy(name):
    arguments = [{"arccosh": 1.3, "polygamma": 2}.get(name, 0.3), 0.7, 0.9][: FUNCTIONS[name].arity]
    given = list(map(sympy.sympify, arguments))
    if name in ("and", "or", "not", "where", "indicator"):
        arguments = [np.True_, *arguments[1:]] if name == "where" else [np.True_, np.False_][: len(given)]
        given = [
            sympy.sympify(argument.item() if isinstance(argument, np.bool_) else argument)
            for argument in arguments
        ]
    found = function(name)(*given)
    found = bool(found) if FUNCTIONS[name].result == "boolean" else complex(found)
    assert found == pytest.approx(evaluate(name, *arguments))


@pytest.mark.parametrize(
    ("latex", "name"),
    [
        (r"\arg\max_i x_i", "argmax"),
        (r"\max_i x_i", "max over an axis"),
        (r"\mathrm{sg}[x] + x", "stop_gradient"),
        (r"\lVert A \rVert_*", "nuclear norm"),
    ],
)
def test_what_sympy_lacks_is_refused_by_name(latex, name):
    with pytest.raises(translator.TranslationError, match=name) as caught:
        to_sympy(latex)
    assert caught.value.diagnostic.code == "not-supported"
