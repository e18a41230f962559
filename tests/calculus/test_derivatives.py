"""Derivatives, from the LaTeX on: against closed forms, and against PyTorch's autograd."""

import jax
import numpy as np
import pytest
import sympy
import torch
from backends.running import call
from calculus.building import check, translated
from scipy import special

import translator

rng = np.random.default_rng(0)
X, W, A = rng.normal(size=(5, 3)), rng.normal(size=(4, 3)), rng.normal(size=(3, 3)) + 3 * np.eye(3)
w, y, t = rng.normal(size=3), rng.normal(size=5), np.array([-1.5, 0.3, 2.5])
p, labels, S = special.softmax(X, 1), np.array([2, 0, 0, 1, 2]), A @ A.T
norms = np.linalg.norm(X, axis=1)[:, None]


def normalised(x):
    return torch.tensor(w) @ (x - x.mean()) / (x.var(correction=0) + 0.1).sqrt()


CLOSED_FORMS = {
    "gradient": (
        r"L = \|X \mathbf{w} - \mathbf{y}\|^2 \\ \mathbf{g} = \nabla_{\mathbf{w}} L",
        {"X": X, "w": w, "y": y},
        2 * X.T @ (X @ w - y),
    ),
    "for each sample": (r"\mathbf{g} = \nabla_{\mathbf{x}} \|\mathbf{x}\|^3", {"x": X}, 3 * X * norms),
    "by a parameter, for each sample": (
        r"G = \nabla_W \|W \mathbf{x}\|^2",
        {"x": X, "W": W},
        2 * (X @ W.T)[:, :, None] * X[:, None, :],
    ),
    "by a definition": (
        r"\mathbf{h} = W \mathbf{x} \\ L = \|\tanh(\mathbf{h})\|^2 \\ \mathbf{g} = \nabla_{\mathbf{h}} L",
        {"x": X, "W": W},
        2 * np.tanh(X @ W.T) / np.cosh(X @ W.T) ** 2,
    ),
    "Jacobian": (
        r"\mathbf{z} = \tanh(W \mathbf{x}) \\ J = \frac{\partial \mathbf{z}}{\partial \mathbf{x}}",
        {"x": X, "W": W},
        W / np.cosh(X @ W.T)[..., None] ** 2,
    ),
    "Jacobian by its entries": (
        r"\mathbf{p} = \mathrm{softmax}(\mathbf{x}) \\ J_{ij} = \frac{\partial p_i}{\partial x_j}",
        {"x": X},
        p[:, :, None] * (np.eye(3) - p[:, None, :]),
    ),
    "Hessian": (r"H = \nabla^2_{\mathbf{x}} (\mathbf{x}^\top A \mathbf{x})", {"x": w, "A": A}, A + A.T),
    "Newton's step": (
        r"f(\mathbf{x}) = \|\mathbf{x}\|^4 \\ \mathbf{d} = \nabla^2 f(\mathbf{x})^{-1} \nabla f(\mathbf{x})",
        {"x": X},
        X / 3,
    ),
    "divergence": (r"y = \nabla_{\mathbf{x}} \cdot (A \mathbf{x})", {"x": w, "A": A}, np.trace(A)),
    "mixed": (r"y = \frac{\partial^2}{\partial a \partial b} (a^2 b^3)", {"a": t, "b": w}, 6 * t * w**2),
    "bar": (r"y = \left. \frac{d}{dx} x^3 \right|_{x = 2a}", {"a": t}, 12 * t**2),
    "bar with two values": (r"y = \left. x^3 \right|_{x = a}^{b}", {"a": t, "b": w}, w**3 - t**3),
    "bar without its variable": (r"f = x^3 \\ y = \left. \frac{df}{dx} \right|_{a}", {"a": t}, 3 * t**2),
    "held fixed": (
        r"f = a b^2 \\ y = \left(\frac{\partial f}{\partial b}\right)_a",
        {"a": t, "b": w},
        2 * t * w,
    ),
    "slash": (r"f = x^3 \\ y = d^2 f / dx^2 + df/dx", {"x": t}, 6 * t + 3 * t**2),
    "prime": (r"f(x) = x^3 - 2 \\ y = f'(2 a) + f''(a)", {"a": t}, 12 * t**2 + 6 * t),
    "gather": (
        r"L = -\sum_n X_{n, y_n}^2 \\ G = \nabla_X L",
        {"X": X, "y": labels},
        -2 * X * np.eye(3)[labels],
    ),
    "gather that repeats": (
        r"L = \sum_n u_{y_n}^2 \\ \mathbf{g} = \nabla_{\mathbf{u}} L",
        {"u": w, "y": labels},
        2 * w * np.bincount(labels),
    ),
    "cases": (
        r"f = \begin{cases} \sqrt{x} & x > 0 \\ x^2 & \text{otherwise} \end{cases} \\ g = \frac{df}{dx}",
        {"x": t},
        np.where(t > 0, 0.5 / np.sqrt(abs(t)), 2 * t),
    ),
    "determinant": (r"G = \frac{\partial}{\partial A} \log \det A", {"A": A}, np.linalg.inv(A).T),
    "inverse": (
        r"G = \nabla_A \mathrm{tr}(A^{-1})",
        {"A": A},
        -np.linalg.matrix_power(A, -2).T,
    ),
    "solve": (
        r"\mathbf{g} = \nabla_{\mathbf{x}} (\mathbf{x}^\top \Sigma^{-1} \mathbf{x})",
        {"x": X, "Sigma": S},
        2 * np.linalg.solve(S, X.T).T,
    ),
    "normalisation": (
        r"\mathbf{h} = \frac{\mathbf{x} - \mathrm{E}[\mathbf{x}]}{\sqrt{\mathrm{Var}[\mathbf{x}] + 0.1}}"
        r" \\ \mathbf{g} = \nabla_{\mathbf{x}} (\mathbf{w}^\top \mathbf{h})",
        {"x": X, "w": w},
        torch.vmap(torch.func.grad(normalised))(torch.tensor(X)).numpy(),
    ),
    "normalisation twice": (
        r"\mathbf{h} = \frac{\mathbf{x} - \mathrm{E}[\mathbf{x}]}{\sqrt{\mathrm{Var}[\mathbf{x}] + 0.1}}"
        r" \\ H = \nabla^2_{\mathbf{x}} (\mathbf{w}^\top \mathbf{h})",
        {"x": X, "w": w},
        torch.vmap(torch.func.jacrev(torch.func.grad(normalised)))(torch.tensor(X)).numpy(),
    ),
    "stop-gradient": (r"y = \frac{d}{dx} (x \, \mathrm{sg}[x^2])", {"x": t}, t**2),
    "along a path": (
        r"F(x) = \sum_j x_j^3 \\ g_i = \int_0^1 \frac{\partial F(b + s (x - b))}{\partial x_i} ds",
        {"x": X, "b": w},
        X**2 + X * w + w**2,
    ),
}


@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_a_closed_form(name):
    latex, values, wanted = CLOSED_FORMS[name]
    slow = "\\int" in latex
    check(translated(latex), values, wanted, ("numpy", "torch") if slow else ("numpy", "torch", "jax"))


def test_numpy_gets_the_gradient_that_a_person_would_write():
    code = translator.translate(r"\mathbf{g} = \nabla_{\mathbf{w}} \|X \mathbf{w} - \mathbf{y}\|^2").code(
        checks=False
    )
    assert "return 2 * _vecmat(_matvec(X, w) - y, X)" in code


@pytest.mark.parametrize("order", [0, 1, 2, 9])
@pytest.mark.parametrize(
    ("latex", "reference"),
    [
        (r"(-1)^n e^{x^2/2} \frac{d^n}{dx^n} e^{-x^2/2}", special.eval_hermitenorm),
        (r"\frac{1}{2^n n!} \frac{d^n}{dx^n} (x^2 - 1)^n", special.eval_legendre),
        (r"\frac{e^x}{n!} \frac{d^n}{dx^n} (x^n e^{-x})", special.eval_laguerre),
    ],
)
def test_the_order_may_be_an_argument(latex, reference, order):
    points = np.array([-1.0, 0.0, 0.3, 2.5])
    check(translated(latex), {"x": points, "n": order}, reference(order, points), ("numpy", "torch"), 1e-8)


@pytest.mark.parametrize(
    ("latex", "written"),
    [
        (r"\frac{\log(1 + x^2)}{\sqrt{x}}", "log(1 + x**2) / sqrt(x)"),
        (r"\tanh(x) \cos(2 x) + 2^x", "tanh(x) * cos(2 * x) + 2**x"),
    ],
)
def test_any_order_of_elementary_functions(latex, written):
    wanted = float(sympy.sympify(written).diff("x", 4).subs("x", 0.7))
    check(translated(rf"y = \frac{{d^n}}{{dx^n}} ({latex})"), {"x": np.array(0.7), "n": 4}, wanted)


def test_pytorch_differentiates_the_gradient_of_a_normalisation():
    function = translator.translate(CLOSED_FORMS["normalisation"][0]).compile("torch")
    x, weights = (torch.tensor(value, requires_grad=True) for value in (X, w))
    assert torch.autograd.gradcheck(lambda x, w: function(x=x, w=w), (x, weights))


def test_each_step_of_a_loop_has_its_own_derivative():
    latex = r"f(u) = u^2 \\ h_0 = 1 \\ h_t = h_{t-1} - x_t f'(h_{t-1})"
    check(translated(latex), {"x": X}, np.cumprod(1 - 2 * X, 1))


@pytest.mark.parametrize(
    "rest",
    [
        r"g = \partial h_T / \partial a",
        r"a = 0 \\ g = \partial h_T / \partial a",
        r"g = \left. \partial h_T / \partial a \right|_{a = 2 b}",
        r"g = \int_0^1 a h_T \, da",
    ],
)
def test_no_variable_is_followed_through_a_loop(rest):
    with pytest.raises(translator.TranslationError, match="a loop"):
        translator.translate(rf"h_0 = 1 \\ h_t = a h_{{t-1}} + x_t \\ {rest}").code()


PENALTY = r"P = (\|\nabla_{\mathbf{x}} D(\mathbf{x})\|_2 - 1)^2"


def test_pytorch_trains_through_the_gradient_of_a_network():
    torch.manual_seed(0)
    network = torch.nn.Sequential(
        torch.nn.Linear(3, 4), torch.nn.Tanh(), torch.nn.Linear(4, 1, False)
    ).double()
    x = torch.tensor(X, requires_grad=True)
    (slopes,) = torch.autograd.grad(network(x).sum(), x, create_graph=True)
    wanted = (slopes.norm(dim=1) - 1) ** 2
    found = translator.translate(PENALTY, roles={"D": "function"}).compile("torch")(x=x.detach(), D=network)
    torch.testing.assert_close(found, wanted)
    torch.testing.assert_close(*[torch.autograd.grad(v.sum(), network.parameters()) for v in (found, wanted)])


def test_jax_trains_through_the_gradient_of_a_function():
    penalty = translator.translate(PENALTY, roles={"D": "function"}).compile("jax")
    slope = jax.jit(jax.grad(lambda u: penalty(x=X, D=lambda x: x @ u).mean()))(np.array([3.0, 0.0, 4.0]))
    np.testing.assert_allclose(slope, [4.8, 0, 6.4], 1e-5)


def test_second_derivatives_of_a_supplied_function():
    latex = r"r = \frac{\partial u(x, t)}{\partial t} - \nu \frac{\partial^2 u(x, t)}{\partial x^2}"
    function = translator.translate(latex, roles={"u": "function"}).compile("torch")
    values = {"x": w, "t": t, "nu": 0.5, "u": lambda x, t: torch.exp(-t) * torch.sin(2 * x)}
    np.testing.assert_allclose(call(function, "torch", values)[0], np.exp(-t) * np.sin(2 * w))


def test_a_function_of_another_rank_is_told_so():
    function = translator.translate(PENALTY, roles={"D": "function"}).compile("torch")
    with pytest.raises(ValueError, match=r"D returned shape \(5, 4\), but should give a result of rank 0"):
        function(x=torch.tensor(X), D=lambda x: x @ torch.tensor(W).T)


def test_numpy_says_that_it_cannot_differentiate_a_supplied_function():
    with pytest.raises(translator.TranslationError, match="NumPy cannot differentiate D"):
        translator.translate(PENALTY, roles={"D": "function"}).code("numpy")


@pytest.mark.parametrize(
    ("latex", "inputs"),
    [
        (r"y = \nabla h^\top \Delta", {"grad_h": 1, "Delta": 1}),
        (r"y = a \nabla_\theta \log(\pi(u \mid s))", {"a": 0, "grad_theta_log_pi": 0}),
        (r"y = \nabla_\theta \log \pi(a \mid s) (r - b)", {"grad_theta_log_pi": 0, "r": 0, "b": 0}),
        (r"y = a \frac{d\sigma(t)}{dt}", {"a": 0, "dsigma_dt": 0}),
        (r"y = a \frac{du'}{du}", {"a": 0, "du_prime_du": 0}),
        (r"y = \nabla^2 f(x)^{-1} \nabla f(x)", {"hessian_f": 2, "grad_f": 1}),
    ],
)
def test_the_derivative_of_an_unknown_function_is_an_input(latex, inputs):
    assert {symbol.name: symbol.rank for symbol in translator.translate(latex).inputs} == inputs


def test_an_input_says_where_it_leaves_out_the_chain_rule():
    doubted, shifted = (translator.translate(rf"y = a \nabla_x f({u})") for u in ("2 x + b", "x - 2 b"))
    assert any("no chain rule" in assumption.message for assumption in doubted.assumptions)
    assert not any("chain rule" in assumption.message for assumption in shifted.assumptions)


@pytest.mark.parametrize("gradient", [r"\nabla_{\mathbf{w}} L(\mathbf{w})", r"\nabla L"])
def test_what_another_display_defines_is_an_input_or_else_computed(gradient, tmp_path):
    displays = [
        r"L(\mathbf{w}) = \|X \mathbf{w} - \mathbf{y}\|^2",
        rf"\mathbf{{v}} = \mathbf{{w}} - \eta {gradient}",
    ]
    (tmp_path / "paper.md").write_text("".join(f"Then\n\n$${display}$$\n\n" for display in displays))
    formula = translator.read(tmp_path / "paper.md").equations[1].formula
    assert any(symbol.name.startswith("grad") for symbol in formula.inputs)
    computed = next(other for other in formula.alternatives() if "computed" in other.readings.values())
    np.testing.assert_allclose(computed.compile()(X=X, w=w, y=y, eta=0.1), w - 0.2 * X.T @ (X @ w - y))


def test_sympy_gets_closed_forms_integrals_and_series():
    def symbolic(latex, **options):
        return translator.translate(latex, **options).to_sympy()

    x, f = sympy.Symbol("x"), sympy.Function("f")
    assert symbolic(r"y = \frac{d}{dx} \sin(x^2)") == 2 * x * sympy.cos(x**2)
    assert symbolic(r"y = \frac{2}{\sqrt{\pi}} \int_0^x e^{-t^2} dt").doit() == sympy.erf(x)
    assert symbolic(r"y = \sum_{k=0}^\infty \frac{x^k}{k!}").doit() == sympy.exp(x)
    assert symbolic(r"y = \int_0^x \int_0^t t \, dt \, dt").doit() == x**3 / 6
    chained = symbolic(r"y = \frac{d^2}{dx^2} f(x^2)", roles={"f": "function"})
    assert chained.replace(f, sympy.exp).doit().subs(x, 1) == 6 * sympy.E
