"""One small case for each kind of fault that the hunt has found."""

import numpy as np
import pytest
from hunting.mutations import outcome

import translator
from translator.diagnostics import ERROR_CODES

SIZES = {"m": 2, "n": 3, "p": 4}
MISREAD = [
    # The upper bound is the size, so i counts from 1 as k does.
    (r"y_i = \sum_{k=i}^{n} W_{ik}", {"W": "n n"}, lambda W: np.triu(W).sum(1)),
    (r"y_i = \sum_{k=i+1}^{n} W_{ki}", {"W": "n n"}, lambda W: np.tril(W, -1).sum(0)),
    # The second term binds an i of its own, so the first sum does not reach it.
    (
        r"\sum_i a_i + \begin{cases} \sum_i x_i & c < 9 \\ c & \text{otherwise} \end{cases}",
        {"a": "m", "x": "n", "c": ""},
        lambda a, x, c: a.sum() + x.sum(),
    ),
    (
        r"\sum_k x_k + e^{\sum_k a_k}",
        {"x": "n", "a": "m"},
        lambda x, a: x.sum() + np.exp(a.sum()),
    ),
    (r"(x^T y) W b", {"x": "p", "y": "p", "W": "p n", "b": "n"}, lambda x, y, W, b: (x @ y) * W @ b),
    (r"W x \otimes \sin(y)", {"W": "n m", "x": "m", "y": "n"}, lambda W, x, y: np.outer(W @ x, np.sin(y))),
    ("W A + x", {"W": "p n", "A": "n p", "x": "p"}, lambda W, A, x: W @ A + x),
    (r"\mathrm{tr}(I - \mathrm{diag}(x))", {"x": "m"}, lambda x: (1 - x).sum()),
    (r"H_{ijk} = |\mathcal{G}_{jik}|", {r"\mathcal{G}": "m n p"}, lambda G: abs(G).transpose(1, 0, 2)),
    (
        r"\mathbf{X}_{ij} = -V_{ji} \\ U_{ij} = \mathbf{X}_{ij} + \sum_k \mathcal{X}_{ijk}",
        {"V": "n m", r"\mathcal{X}": "m n p"},
        lambda V, X: X.sum(2) - V.T,
    ),
]
CRASHED = [
    r"V = 2 f \\ f(V) = V^2 \\ y = V + f",
    r"x \geq",
    r"\sum^k \max_i (v)_k",
    r"\sum_{ij}^{j} \exp",
    r"\sqrt{(v) \otimes VT}",
    r"L = \{l_1, \dots, l_N\}^\top, \quad l = \max\{d(p), 0\}",
    "H_{b:}(x)",
    r"\sum_{k=j} s (G_k)",
    r"W^\infty",
    "X(i)_{:}",
    "a^x_{:j}(x)",
    r"\sum L = \{l_1 \dots, l_N\}",
    r"(\leftarrow (x[i]))",
    r"out(N_h, w) \sum_{m=1} \sum u ut(+ m, stride[1] \times w + n)",
]


@pytest.mark.parametrize(("latex", "shapes", "reference"), MISREAD, ids=[case[0] for case in MISREAD])
def test_what_was_misread(latex, shapes, reference):
    formula = translator.translate(latex, shapes=shapes)
    rng = np.random.default_rng(0)
    values = {key: rng.normal(size=[SIZES[size] for size in shape.split()]) for key, shape in shapes.items()}
    result = formula.compile()(**{formula.symbol(key).name: value for key, value in values.items()})
    np.testing.assert_allclose(result, reference(*values.values()), strict=True)


@pytest.mark.parametrize("latex", CRASHED)
def test_what_crashed(latex):
    assert outcome(latex) in ("code", *ERROR_CODES)
