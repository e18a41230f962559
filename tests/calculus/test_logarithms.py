"""Probabilities that are passed as logarithms, and calls that are passed as arrays."""

import numpy as np
import pytest
import torch
from backends.running import BACKENDS, call
from scipy.special import log_expit, logsumexp, softmax

import translator
from translator.ir.interpreter import interpret

rng = np.random.default_rng(0)
# Their exponentials are 0, in double precision too.
U, V, W = -800 + rng.normal(size=(3, 2, 5))
F, TABLE = rng.normal(size=(2, 5)), -800 + rng.normal(size=(2, 4, 5))
RATIO = np.exp(U - V)
POLICY, OLD, REFERENCE = (
    rf"\pi_{{{label}}}(o_i \mid q)" for label in (r"\theta", r"\text{old}", r"\text{ref}")
)
CLIPPED = (
    rf"\min\left(\frac{{{POLICY}}}{{{OLD}}} A_i, "
    rf"\mathrm{{clip}}\left(\frac{{{POLICY}}}{{{OLD}}}, 1 - \epsilon, 1 + \epsilon\right) A_i\right)"
)
SURROGATE = np.minimum(RATIO * F, RATIO.clip(0.8, 1.2) * F)
DPO = (
    r"L = -\log \sigma\left(\beta \log \frac{\pi(y_w \mid x)}{\rho(y_w \mid x)}"
    r" - \beta \log \frac{\pi(y_l \mid x)}{\rho(y_l \mid x)}\right)"
)

# The formula, its logs, the arguments in order, and the result. A symbol that is called has the role data.
ROWS = {
    "ratio": (r"y = p / q", "p q", (U, V), RATIO),
    "product": (r"y = \log(2 p q^3)", "p q", (U, V), np.log(2) + U + 3 * V),
    "root": (r"y = \sqrt{p q} / r", "p q r", (U, V, W), np.exp((U + V) / 2 - W)),
    "bits": (r"y = \log_2 p", "p", (U,), U / np.log(2)),
    "sum": (r"y = \frac{p}{p + q}", "p q", (U, V), RATIO / (RATIO + 1)),
    "difference": (r"y = \frac{p - q}{q}", "p q", (U, V), RATIO - 1),
    "mixture": (r"y = \log(\alpha p + (1 - \alpha) q)", "p q", (U, V, 0.3), V + np.log(0.3 * RATIO + 0.7)),
    "complement": (r"y = \log(1 - p)", "p", (np.array([-1e-20, -800]),), [np.log(1e-20), 0]),
    "weights": (r"w_i = \frac{p_i / q_i}{\sum_j p_j / q_j}", "p q", (U, V), softmax(U - V, -1)),
    "steps": (
        r"w_i = p_i q_i \\ E = \frac{(\sum_i w_i)^2}{\sum_i w_i^2}", "p q", (U, V),
        1 / (softmax(U + V, -1) ** 2).sum(-1),
    ),
    "weighted mean": (r"m = \frac{\sum_i p_i f_i}{\sum_i p_i}", "p", (U, F), (softmax(U, -1) * F).sum(-1)),
    "perplexity": (r"y = \log((\prod_{i=1}^n p_i)^{-1/n})", "p", (U,), -U.mean(-1)),
    "marginal": (r"y_i = \log \sum_j P_{ij} q_j", "P q", (TABLE, V), logsumexp(TABLE + V[:, None], -1)),
    "largest": (r"y_i = p_i / \max_j p_j", "p", (U,), np.exp(U - U.max(-1, keepdims=True))),
    "best": (r"y = \arg\max_i p_i", "p", (U,), U.argmax(-1)),
    "comparison": (r"y = \mathbb{1}[p > q]", "p q", (U, V), U > V),
    "acceptance": (r"y = \log \min(1, p / q)", "p q", (U, V + 900), U - V - 900),
    "element": (r"y = \log(p_1 / p_2), \quad p \in \mathbb{R}^n", "p", (U,), U[:, 0] - U[:, 1]),
    "cases": (
        r"y = \log \begin{cases} p & x > 0 \\ q & \text{otherwise} \end{cases}", "p q", (U, F, V),
        np.where(F > 0, U, V),
    ),
    "evidence": (
        r"y = \log \frac{1}{K} \sum_{k=1}^K \frac{p(x \mid z_k) p(z_k)}{q(z_k \mid x)}", "p q", (U, V, W),
        logsumexp(U + V - W, -1) - np.log(5),
    ),
    "dpo": (DPO, "pi rho", (U, V, W, U, 0.1), -log_expit(0.1 * (2 * U - V - W))),
    "ppo": (rf"L = \mathbb{{E}}_i[{CLIPPED}]", "pi_theta pi_old", (U, V, F, 0.2), SURROGATE.mean(-1)),
    "grpo": (
        rf"J = \frac{{1}}{{G}} \sum_{{i=1}}^G \left({CLIPPED} - \beta \left(\frac{{{REFERENCE}}}{{{POLICY}}}"
        rf" - \log \frac{{{REFERENCE}}}{{{POLICY}}} - 1\right)\right)",
        "pi_theta pi_old pi_ref", (U, V, F, W, 0.2, 0.04),
        (SURROGATE - 0.04 * (np.exp(W - U) - (W - U) - 1)).mean(-1),
    ),
    "running product": (
        r"w_0 = 1 \\ w_t = w_{t-1} p_t \\ y = \log w_T", "p", (U,), U.sum(-1),
    ),
}  # fmt: skip


def formula_of(row):
    latex, logs = ROWS[row][0], ROWS[row][1].split()
    return translator.translate(latex, logs=logs, roles=dict.fromkeys(logs, "data"))


def run(formula, backend, arguments, **options):
    values = dict(zip([symbol.name for symbol in formula.inputs], arguments, strict=True))
    return call(formula.compile(backend, **options), backend, values)[0]


@pytest.mark.parametrize(("backend", "optimize"), [*((b, True) for b in BACKENDS), ("numpy", False)])
@pytest.mark.parametrize("row", ROWS)
def test_nothing_underflows(row, backend, optimize):
    found = run(formula_of(row), backend, ROWS[row][2], optimize=optimize)
    np.testing.assert_allclose(found, ROWS[row][3], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("row", sorted(set(ROWS) - {"complement", "acceptance"}))
def test_the_value_is_that_of_the_formula_on_the_exponentials(row):
    formula = formula_of(row)
    sample = [a[0] % 1 - 1 if isinstance(a, np.ndarray) else a for a in ROWS[row][2]]
    values = dict(zip([symbol.name for symbol in formula.inputs], sample, strict=True))
    (literal,) = interpret(formula._analysis.program, values).values()
    np.testing.assert_allclose(run(formula, "numpy", sample), literal, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("row", ["mixture", "weighted mean", "difference", "grpo"])
def test_gradients(row):
    arguments = [torch.tensor(a, requires_grad=True) if np.ndim(a) else a for a in ROWS[row][2]]
    assert torch.autograd.gradcheck(formula_of(row).compile("torch"), arguments)


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_forward_algorithm_keeps_its_state_as_a_logarithm(backend):
    latex = (
        r"\mathbf{a}_0 = \mathbf{p} \\ \mathbf{a}_t = (A^\top \mathbf{a}_{t-1}) \odot \mathbf{b}_t"
        r" \\ y = \log (\mathbf{1}^\top \mathbf{a}_T)"
    )
    moves, state = rng.normal(size=(5, 5)), U[0]
    for emission in TABLE[0]:
        state = logsumexp(state[:, None] + moves, 0) + emission
    formula = translator.translate(latex, logs=["p", "A", "b"])
    np.testing.assert_allclose(run(formula, backend, (U[0], TABLE[0], moves)), logsumexp(state))


HALF = np.array([np.log(0.5), np.log(0.5), -np.inf])
IMPOSSIBLE = {
    "entropy": (r"H = -\sum_i p_i \log p_i", "p", (HALF,), np.log(2)),
    "divergence": (r"D = \sum_i p_i \log \frac{p_i}{q_i}", "p q", (HALF, HALF - 800), 800),
    "by name": (r"D = D_{KL}(p \| q)", "p q", (HALF, HALF - 800), 800),
    "infinite": (r"D = \sum_i p_i \log \frac{p_i}{q_i}", "p q", (np.array([0, -800, -800.0]), HALF), np.inf),
    "cross-entropy": (r"L = -\sum_i y_i \log q_i", "q", (np.array([1.0, 0, 0]), HALF), np.log(2)),
    "power": (r"y = \prod_i p_i^{k_i}", "p", (HALF, np.array([1.0, 2, 0])), 1 / 8),
    "no weight": (r"y = \log \sum_i p_i c_i", "p", (np.array([0, -900.0]), np.array([0, 1.0])), -900),
}


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("row", IMPOSSIBLE)
def test_a_probability_of_zero(row, backend):
    latex, logs, arguments, wanted = IMPOSSIBLE[row]
    formula = translator.translate(latex, logs=logs.split(), roles=dict.fromkeys(logs.split(), "data"))
    np.testing.assert_allclose(run(formula, backend, arguments), wanted)


def test_an_impossible_class_has_a_gradient_of_zero():
    entropy = translator.translate(IMPOSSIBLE["entropy"][0], logs=["p"]).compile("torch")
    log_p = torch.tensor(HALF, requires_grad=True)
    entropy(log_p).backward()
    np.testing.assert_allclose(log_p.grad, [(np.log(2) - 1) / 2] * 2 + [0])


def test_a_function_gives_its_logarithm():
    loss = translator.translate(DPO, logs=[r"\pi", "rho"]).compile()
    found = loss(y_w=0, y_l=1, x=None, beta=0.1, log_pi=lambda y, x: U[y], log_rho=lambda y, x: V[y])
    np.testing.assert_allclose(found, -log_expit(0.1 * (U[0] - V[0] - U[1] + V[1])))


@pytest.mark.parametrize(
    ("latex", "logs", "code"),
    [
        ("y = 2 p", ["q"], "unknown-key"),
        ("y = 2 p", ["y"], "bad-option"),
        ("y = 2 p", "p", "bad-option"),
        (r"y = \sum_{i=1}^n p_i", ["n"], "bad-option"),
        (r"y = \sum_i p_{i, c_i}", ["c"], "bad-option"),
    ],
)
def test_what_cannot_be_a_logarithm(latex, logs, code):
    with pytest.raises(translator.TranslationError) as failure:
        translator.translate(latex, logs=logs)
    assert failure.value.diagnostic.code == code


@pytest.mark.parametrize(
    ("latex", "function", "inputs"),
    [
        (r"d = r + \gamma V(s') - V(s)", "V", "r:0 V_s_prime:0 V_s:0 gamma:0"),
        (r"y_i = \frac{f(x_i)}{\sum_j f(x_j)}", "f", "f:1"),
        (r"y = \sum_{i,j} k(x_i, x_j) - \sum_i k(x_i, z)", "k", "k:2 k_z:1"),
        (r"\mathbf{z} = W x \\ y = \|g(\mathbf{z}) - \mathbf{t}\|", "g", "g:1 t:1"),
        (r"y = \log D(x) + \log(1 - D(G(z)))", "D", "D_x:0 D_G_z:0"),
        (r"y = \max_a Q(s, a)", "Q", "Q:1"),
        (r"y = f(x + 1)", "f", "f:0 x:0"),
    ],
)
def test_each_distinct_call_is_an_array(latex, function, inputs):
    formula = translator.translate(latex, roles={function: "data"})
    assert " ".join(f"{symbol.name}:{symbol.rank}" for symbol in formula.inputs) == inputs


def test_the_axes_follow_the_indices_of_the_call():
    formula = translator.translate(r"y_{ij} = k(x_i, x_j) - 2 k(x_j, x_i)", roles={"k": "data"})
    assert formula.inputs[0].latex == "k(x_i, x_j)"
    np.testing.assert_allclose(formula.compile()(F[:, :2]), F[:, :2] - 2 * F[:, :2].T)


def test_a_call_on_a_state_cannot_be_passed():
    with pytest.raises(translator.TranslationError, match="cannot have the role data"):
        translator.translate(r"h_0 = 0 \\ h_t = f(h_{t-1}, x_t)", roles={"f": "data"})
