"""Softmax, sigmoid and their logarithms."""

import numpy as np
import pytest
import scipy.special
import scipy.stats
import torch

import translator

LABELS = np.array([2, 0, 3])
INPUTS = {"z": (5,), "x": (5,), "v": (5,), "Z": (3, 4), "S": (4, 4), "y": LABELS, "T": 0.7, "tau": 0.7}
INPUTS |= {"a": (), "b": (), "epsilon": 0.1}
CROSS_ENTROPY = r"L = -\sum_n \log \frac{\exp(Z_{n, y_n})}{\sum_c \exp(Z_{n, c})}"

both = pytest.mark.parametrize("backend", ["numpy", "torch"])


@both
@pytest.mark.parametrize(
    ("latex", "kernel"),
    [
        (r"p_i = \frac{\exp(z_i)}{\sum_j \exp(z_j)}", "softmax"),
        (r"p_i = \frac{1}{\sum_k e^{z_k / T}} e^{z_i / T}", "softmax"),
        (r"p_i = e^{z_i} \left(\sum_j e^{z_j}\right)^{-1}", "softmax"),
        (r"p_i = u_i / s, \quad u_i = \exp(z_i + x_i), \quad s = \sum_j \exp(x_j + z_j)", "softmax"),
        (r"P_{ij} = \frac{\exp(Z_{ij})}{\sum_k \exp(Z_{kj})}", "softmax"),
        (r"m = \frac{\sum_i \exp(z_i) v_i}{\sum_j \exp(z_j)}", "softmax"),
        (r"m = \sum_i \frac{\exp(z_i) v_i}{\sum_j \exp(z_j)}", "softmax"),
        (r"p_i = \log \frac{\exp(z_i)}{\sum_j \exp(z_j)}", "log_softmax"),
        (r"p_i = z_i - \log \sum_j \exp(z_j)", "log_softmax"),
        (r"p = \mathrm{softmax}(z), \quad L = -\sum_i x_i \log p_i", "log_softmax"),
        (r"L = -\sum_i \log \frac{\exp(S_{ii} / \tau)}{\sum_j \exp(S_{ij} / \tau)}", "log_softmax"),
        (r"\log \sum_j \exp(z_j)", "logsumexp"),
        (r"\log\left(\frac{1}{n} \sum_{j=1}^n \exp(z_j)\right)", "logsumexp"),
        (r"\log \frac{\exp(a)}{\sum_j \exp(z_j)}", "logsumexp"),
        (r"l_i = \log \sum_{j \ne i} \exp(S_{ij})", "logsumexp"),
        (r"-\log \frac{\exp(a)}{\exp(a) + \sum_j \exp(z_j)}", "log_sigmoid"),
        (r"\frac{1}{1 + e^{-x}}", "sigmoid"),
        (r"\frac{\exp(x)}{\exp(x) + 1}", "sigmoid"),
        (r"(1 + \exp(-x))^{-1}", "sigmoid"),
        (r"\frac{e^a}{e^a + e^b}", "sigmoid"),
        (r"\frac{e^x - e^{-x}}{e^x + e^{-x}}", "tanh"),
        (r"\frac{e^{2x} - 1}{e^{2x} + 1}", "tanh"),
        (r"\frac{1 - e^x}{1 + e^x}", "tanh"),
        (r"\log(1 + e^x)", "softplus"),
        (r"\log_2(1 + e^x)", "softplus"),
        (r"\log(e^a + e^b)", "logaddexp"),
        (r"\log \sigma(x)", "log_sigmoid"),
        (r"\log(1 - \sigma(x))", "log_sigmoid"),
        (r"p = \frac{1}{1 + e^{-x}}, \quad l = \log p + \log(1 - p)", "log_sigmoid"),
    ],
)
def test_no_exponential_is_left_to_overflow(rewritten, latex, kernel, backend):
    heads = rewritten(latex, INPUTS, backend).heads
    assert heads[kernel] and not heads["exp"]


@pytest.mark.parametrize(
    ("latex", "kernel"),
    [
        (r"p_i = \frac{\exp(z_i)}{\sum_j \exp(x_j)}", "softmax"),
        (r"p_i = \frac{\exp(z_i / T)}{\sum_j \exp(z_j)}", "softmax"),
        (r"p_i = \frac{\exp(z_i)}{\sum_j \exp(z_j) + \epsilon}", "softmax"),
        (r"p_i = \frac{\exp(z_i)}{\sum_j v_j \exp(z_j)}", "softmax"),
        (r"P_{ij} = \frac{\exp(S_{ij})}{\sum_{k \ne i} \exp(S_{ik})}", "softmax"),
        (r"p_i = x_i - \log \sum_j \exp(z_j)", "log_softmax"),
        (r"\log(\mathrm{softmax}(z) + \epsilon)", "log_softmax"),
        (r"\frac{1}{2 + e^{-x}}", "sigmoid"),
        (r"\frac{1}{1 - e^{-x}}", "sigmoid"),
        (r"\frac{e^x - e^{-x}}{e^x + e^{-z}}", "tanh"),
        (r"\log(2 + e^x)", "softplus"),
        (r"\log(2 - \sigma(x))", "log_sigmoid"),
    ],
)
def test_near_misses(rewritten, latex, kernel):
    assert not rewritten(latex, INPUTS).heads[kernel]


def test_signs_that_cancel_stay_under_one_logarithm(rewritten):
    result = rewritten(r"\log(a b \exp(x))", {"a": -2.0, "b": -3.0, "x": (4,)})
    assert (result.heads["log"], result.heads["exp"]) == (1, 0)


def test_a_name_that_is_returned_survives(rewritten):
    latex = r"s = \sum_j \exp(z_j), \quad p_i = \exp(z_i) / s"
    assert rewritten(latex, INPUTS).names == ["p"]
    assert rewritten(latex, INPUTS, outputs=["p", "s"]).names == ["s", "p"]


EXTREME = np.array([[1000, -1000, 0, 999], [-1000, -1000, -1000, -1000], [1000, 1000, -1000, 3]], np.float32)


@pytest.mark.parametrize(
    ("latex", "reference"),
    [
        (r"P_{nc} = \frac{\exp(Z_{nc})}{\sum_k \exp(Z_{nk})}", lambda Z: scipy.special.softmax(Z, -1)),
        (CROSS_ENTROPY, lambda Z: -scipy.special.log_softmax(Z, -1)[range(3), LABELS].sum()),
        (r"l_n = \log \sum_c \exp(Z_{nc})", lambda Z: scipy.special.logsumexp(Z, -1)),
        (r"\log(1 + \exp(Z))", lambda Z: np.logaddexp(Z, 0)),
        (r"\log \frac{1}{1 + \exp(-Z)}", scipy.special.log_expit),
        (r"\frac{\exp(Z)}{1 + \exp(Z)}", scipy.special.expit),
    ],
)
def test_logits_of_a_thousand_give_finite_values_and_gradients(latex, reference):
    formula = translator.translate(latex)
    labels = {"y": LABELS} if len(formula.inputs) > 1 else {}
    expected = reference(EXTREME.astype(float))
    for backend in ("numpy", "jax"):
        np.testing.assert_allclose(formula.compile(backend)(Z=EXTREME, **labels), expected, 1e-5, 1e-6)
    Z = torch.tensor(EXTREME, requires_grad=True)
    result = formula.compile("torch")(Z=Z, **{name: torch.tensor(y) for name, y in labels.items()})
    np.testing.assert_allclose(result.detach(), expected, 1e-5, 1e-6)
    result.square().sum().backward()
    assert Z.grad.isfinite().all()


MIXTURE = INPUTS | {"w": np.array([0.5, 0, 2, -0.1, 1]), "A": np.full((5, 3), 0.2), "M": np.tri(4) + 0.5}


@both
@pytest.mark.parametrize(
    ("latex", "kernel"),
    [
        (r"\log \sum_i w_i e^{z_i}", "weighted_logsumexp"),
        (r"\log \sum_i \frac{w_i e^{z_i}}{e^{x_i}}", "weighted_logsumexp"),
        (r"l_i = \log \frac{\exp(S_{ii})}{\sum_j M_{ij} \exp(S_{ij})}", "weighted_logsumexp"),
        (r"\log \prod_n \sum_i w_i e^{-(x_n - z_i)^2 / 9}", "weighted_logsumexp"),
        (r"\log \frac{1}{N} \sum_{i=1}^N \tau e^{z_i}", "logsumexp"),
        (r"p_i = \frac{w_i e^{z_i}}{\sum_j w_j e^{z_j}}", "weighted_softmax"),
        (r"\frac{\sum_i w_i e^{z_i} x_i}{\sum_i w_i e^{z_i}}", "weighted_softmax"),
        (r"l_j = \log \sum_i e^{z_i} A_{ij}", "peak"),
    ],
)
def test_weighted_sums_of_exponentials(rewritten, latex, kernel, backend):
    heads = rewritten(latex, MIXTURE, backend, shapes={"z": "N"} if "z" in latex else None).heads
    assert heads[kernel] and heads["exp"] == (kernel == "peak")


@pytest.mark.parametrize(
    "latex",
    [
        r"\log\left(1 + \sum_i w_i e^{z_i}\right)",
        r"p_i = \frac{w_i e^{x_i}}{\sum_j w_j e^{z_j}}",
        r"C_{ij} = \log \sum_k e^{S_{ik}} e^{M_{kj}}",
    ],
)
def test_near_misses_of_weighted_sums(rewritten, latex):
    assert not {"weighted_logsumexp", "weighted_softmax"} & set(rewritten(latex, MIXTURE).heads)


def test_a_weight_of_zero_hides_the_largest_exponent():
    formula = translator.translate(r"\log \sum_i w_i e^{z_i}", shapes={"z": "n"})
    z, w = np.array([500, -500, -500], "f"), np.array([0, 3, -1], "f")
    for backend in ("numpy", "jax"):
        assert formula.compile(backend)(z=z, w=w) == pytest.approx(np.log(2) - 500)
    z, w = (torch.tensor(part, requires_grad=True) for part in (z, w))
    formula.compile("torch")(z=z, w=w).backward()
    assert z.grad.tolist() == [0, 1.5, -0.5] and w.grad.isfinite().all()


@both
@pytest.mark.parametrize(
    "density",
    [
        r"\mathcal{N}(\mathbf{x}_n \mid \boldsymbol{\mu}_k, \boldsymbol{\Sigma}_k)",
        r"\prod_j \mathcal{N}(x_{nj} \mid \mu_{kj}, s_{kj}^2)",
        r"\frac{\exp(-\frac12 (\mathbf{x}_n - \boldsymbol{\mu}_k)^\top \Sigma_k^{-1} "
        r"(\mathbf{x}_n - \boldsymbol{\mu}_k))}{\sqrt{(2 \pi)^{200} |\Sigma_k|}}",
    ],
)
def test_a_mixture_in_many_dimensions_does_not_underflow(density, backend):
    random = np.random.default_rng(0)
    x, mu, s = random.normal(size=(30, 200)), random.normal(size=(7, 200)), random.uniform(1, 3, (7, 200))
    values = {"x": x, "mu": mu, "s": s, "Sigma": s[..., None] ** 2 * np.eye(200), "w": np.arange(7) / 21}
    logarithms = scipy.stats.norm.logpdf(x[:, None], mu, s).sum(-1)
    formula = translator.translate(rf"L = \sum_n \log \sum_k w_k {density}")
    convert = torch.tensor if backend == "torch" else np.array
    found = formula.compile(backend)(**{a.name: convert(values[a.name].astype("f")) for a in formula.inputs})
    assert found == pytest.approx(scipy.special.logsumexp(logarithms, -1, values["w"]).sum(), rel=1e-5)


def test_the_logarithm_of_a_long_product(rewritten):
    assert rewritten(r"\log \prod_i x_i", {"x": np.array([-2.0, 3, -5])}).heads["Contract"]
    assert translator.translate(r"\log \prod_i x_i").compile()(np.full(999, 0.1)) == pytest.approx(
        999 * np.log(0.1)
    )
    assert not rewritten(r"\log\left(9 + \prod_i x_i\right)", {"x": (3,)}).heads["Contract"]
