"""Attention, normalisation, losses and activations."""

import numpy as np
import pytest
import torch

import translator

QKV = {"Q": (5, 3), "K": (7, 3), "V": (7, 4), "M": (5, 7), "tau": 0.6, "d": 3, "d_k": 3}
SQUARE = {"Q": (5, 3), "K": (5, 3), "V": (5, 4), "q": (5, 3), "k": (5, 3), "v": (5, 4), "d": 3}
MASKED = r"Y = \mathrm{softmax}\left(\frac{Q K^\top}{\sqrt{d_k}} + M\right) V"


def with_mask(allowed, forbidden):
    return rf"{MASKED}, M_{{ij}} = \begin{{cases}} 0 & {allowed} \\ -\infty & {forbidden} \end{{cases}}"


@pytest.mark.parametrize(
    "latex",
    [
        r"\mathrm{softmax}\left(\frac{Q K^\top}{\sqrt{d_k}}\right) V",
        r"\mathrm{softmax}(Q K^\top) V",
        r"\mathrm{softmax}(Q K^\top / \tau) V",
        r"\mathrm{softmax}\left(M + \frac{1}{\sqrt{d_k}} Q K^\top\right) V",
        r"\mathrm{softmax}\left(\frac{Q K^\top + M}{\sqrt{d_k}}\right) V",
        r"S = Q K^\top, \quad Z = S / \sqrt{d_k}, \quad A = \mathrm{softmax}(Z), \quad Y = A V",
        r"S_{ij} = \sum_c Q_{ic} K_{jc}, Y_{ie} = \sum_j V_{je} \frac{\exp(S_{ij})}{\sum_l \exp(S_{il})}",
        r"S = Q K^\top, \quad Y_{ie} = \frac{\sum_j \exp(S_{ij}) V_{je}}{\sum_j \exp(S_{ij})}",
        MASKED,
    ],
)
def test_attention(rewritten, latex):
    result = rewritten(latex, QKV)
    assert result.heads["attention"] and not result.heads["softmax"] and not result.heads["Contract"]


@pytest.mark.parametrize(
    "latex",
    [
        with_mask(r"j \le i", "j > i"),
        with_mask(r"i \ge j", r"\text{otherwise}"),
        rf"{MASKED}, M_{{ij}} = \begin{{cases}} -\infty & i < j \\ 0 & \text{{otherwise}} \end{{cases}}",
        r"S = Q K^\top, \quad Y_{ie} = \frac{\sum_{j=1}^i \exp(S_{ij}) V_{je}}{\sum_{j=1}^i \exp(S_{ij})}",
        r"S = Q K^\top, \quad A_{ij} = \frac{\exp(S_{ij})}{\sum_{l \le i} \exp(S_{il})},"
        r"\quad Y_{ie} = \sum_{j \le i} A_{ij} V_{je}",
    ],
)
def test_causal_attention(rewritten, latex):
    assert rewritten(latex, SQUARE).heads["causal_attention"]


@pytest.mark.parametrize(
    "mask", [(r"j \ge i", "j < i"), (r"j \le i + 1", "j > i + 1"), (r"j \ne i", "j = i")]
)
def test_other_masks_are_not_causal(rewritten, mask):
    heads = rewritten(with_mask(*mask), SQUARE).heads
    assert heads["attention"] and not heads["causal_attention"]


def test_projections_keep_their_names(rewritten):
    latex = r"Q = X W_Q, K = X W_K, V = X W_V, \quad Y = \mathrm{softmax}(Q K^\top / \sqrt{d_k}) V"
    inputs = {"X": (5, 6), "W_Q": (6, 3), "W_K": (6, 3), "W_V": (6, 4)}
    for backend in ("numpy", "torch"):
        assert rewritten(latex, inputs, backend).names == ["Q", "K", "V", "Y"]


@pytest.mark.parametrize(
    ("latex", "options"),
    [
        (r"\mathrm{softmax}(\tanh(Q K^\top)) V", {}),
        (r"\mathrm{softmax}(Q K^\top \odot M) V", {}),
        (r"(\mathrm{softmax}(Q K^\top) \odot M) V", {}),
        (r"S = Q K^\top, \quad Y_{ie} = \sum_j \frac{\exp(S_{ij})}{\sum_l \exp(S_{lj})} V_{je}", {}),
        (r"A = \mathrm{softmax}(Q K^\top), \quad Y = A V", {"outputs": ["A", "Y"]}),
        (MASKED, {"backend": "numpy"}),
    ],
)
def test_near_misses_of_attention(rewritten, latex, options):
    assert not rewritten(latex, QKV, **options).heads["attention"]


def test_values_are_projected_before_they_are_mixed(rewritten):
    inputs = {"X": (5, 6), "V": (5, 3), "W_Q": (6, 3), "W_K": (6, 3), "W_V": (6, 4), "W_O": (3, 4)}
    result = rewritten(r"\mathrm{softmax}(X W_Q (X W_K)^\top) X W_V", inputs)
    assert "return _attention(X_W_Q, X_W_K, X_W_V, scale=1)" in result.code
    assert ") @ W_O" in rewritten(r"\mathrm{softmax}(Q K^\top) V W_O", SQUARE | inputs).code


@pytest.mark.parametrize("rows", [3, 12])
def test_products_with_one_operand_are_packed(rewritten, rows):
    inputs = {"X": (rows, 6), "Z": (rows, 6), "W_Q": (6, 3), "W_K": (6, 3), "W_V": (6, 2)}
    latex = r"Q = X W_Q, K = X W_K, V = X W_V, \quad Y = \mathrm{softmax}(Q K^\top) V"
    assert "Q, K, V = _products(X, W_Q, W_K, W_V)" in rewritten(latex, inputs).code
    assert "_products" not in rewritten(latex.replace("X W_Q", "Z W_Q"), inputs).code


def test_norms_of_queries_and_keys_do_not_stop_the_fusion(rewritten):
    cosine = r"\frac{\mathbf{q}_i^\top \mathbf{k}_j}{\|\mathbf{q}_i\| \|\mathbf{k}_j\|}"
    assert rewritten(rf"S_{{ij}} = {cosine}, \quad Y = \mathrm{{softmax}}(S) V", SQUARE).heads["attention"]


def test_a_temperature_keeps_its_gradient():
    formula = translator.translate(r"\mathrm{softmax}(Q K^\top / \tau) V")
    Q, K, V = torch.randn(3, 4, 2, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    tau = torch.tensor(0.7, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda tau: formula.compile("torch")(Q=Q, K=K, V=V, tau=tau), tau)


NORM = {"x": (6,), "z": (6,), "gamma": (6,), "beta": (6,), "epsilon": 0.1}
MOMENTS = r"\mu = \frac{1}{d} \sum_{i=1}^d x_i, \quad \sigma^2 = \frac{1}{d} \sum_{i=1}^d (x_i - \mu)^2"
SCALED = r"y = \gamma \odot \frac{x - \mu}{\sqrt{\sigma^2 + \epsilon}} + \beta"


@pytest.mark.parametrize(
    "latex",
    [
        rf"{SCALED}, \quad {MOMENTS}",
        rf"y_i = \beta_i + \frac{{\gamma_i}}{{\sqrt{{\epsilon + \sigma^2}}}} (x_i - \mu), \quad {MOMENTS}",
        rf"y_i = \gamma_i (x_i - \mu) (\sigma^2 + \epsilon)^{{-1/2}} + \beta_i, \quad {MOMENTS}",
        rf"\hat x = (x - \mu) / \sqrt{{\sigma^2 + \epsilon}}, y = \gamma \odot \hat x + \beta, {MOMENTS}",
        rf"y = \gamma \odot \frac{{x - \mu}}{{\sigma}} + \beta, \quad {MOMENTS}",
        SCALED + r", \mu = \frac1d \sum_{i=1}^d x_i, \sigma^2 = \frac{1}{d} \lVert x - \mu \rVert^2",
        r"y = \frac{x - \mathrm{E}[x]}{\sqrt{\mathrm{Var}[x] + \epsilon}} \odot \gamma + \beta",
        SCALED + r", \mu = \frac{\sum_{j=1}^d x_j}{d}, \sigma^2 = \sum_{k=1}^d \frac{(x_k - \mu)^2}{d}",
    ],
)
def test_layer_norm(rewritten, latex):
    result = rewritten(latex, NORM, roles={"gamma": "parameter", "beta": "parameter"})
    assert result.operands("layer_norm") == 4 and not result.heads["add"] and result.names == ["y"]


@pytest.mark.parametrize(
    "latex",
    [
        rf"y = \frac{{x - \mu}}{{\sigma + \epsilon}}, \quad {MOMENTS}",
        rf"y = \frac{{x + \mu}}{{\sqrt{{\sigma^2 + \epsilon}}}}, \quad {MOMENTS}",
        rf"y_i = \frac{{z_i - \mu}}{{\sqrt{{\sigma^2 + \epsilon}}}}, \quad {MOMENTS}",
        rf"{SCALED}, \quad {MOMENTS.replace('(x_i - ', '(z_i - ')}",
        SCALED + r", \mu = \frac1d \sum_{i=1}^d x_i, \sigma^2 = \frac{1}{d - 1} \sum_{i=1}^d (x_i - \mu)^2",
    ],
)
def test_near_misses_of_layer_norm(rewritten, latex):
    assert not rewritten(latex, NORM).heads["layer_norm"]


def test_a_scale_for_each_sample_stays_outside_the_kernel(rewritten):
    assert rewritten(rf"{SCALED}, \quad {MOMENTS}", NORM, roles={"gamma": "data"}).operands("layer_norm") == 2


def standardised(axes, kept, sums, scale="c"):
    """Y, normalised by the moments of X along the axes that `sums` runs over."""
    centred = rf"(X_{{{axes}}} - \mu_{{{kept}}})"
    return (
        rf"\mu_{{{kept}}} = {sums} X_{{{axes}}} \\ \sigma_{{{kept}}}^2 = {sums} {centred}^2 \\"
        rf"Y_{{{axes}}} = \gamma_{scale} \frac{{{centred}}}{{\sqrt{{\sigma_{{{kept}}}^2 + \epsilon}}}}"
        rf" + \beta_{scale}"
    )


OVER_N = r"\frac{1}{N} \sum_{n=1}^N"
OVER_HW = r"\frac{1}{H W} \sum_{h=1}^H \sum_{w=1}^W"
OVER_NHW = r"\frac{1}{N H W} \sum_{n=1}^N \sum_{h=1}^H \sum_{w=1}^W"


@pytest.mark.parametrize(
    ("latex", "shape"),
    [
        (standardised("nc", "c", OVER_N), (5, 3)),
        (standardised("nc", "c", OVER_N), (1, 3)),
        (standardised("nchw", "c", OVER_NHW), (2, 3, 4, 5)),
        (standardised("nhwc", "c", OVER_NHW), (2, 4, 5, 3)),
        (standardised("nchw", "nc", OVER_HW), (2, 3, 4, 5)),
    ],
)
def test_batch_norm(rewritten, latex, shape):
    result = rewritten(latex, {"X": shape, "gamma": (3,), "beta": (3,), "epsilon": 0.1})
    assert result.operands("batch_norm") == 4 and not result.heads["add"]


def test_near_misses_of_batch_norm(rewritten):
    inputs = {"X": (3, 3), "gamma": (3,), "beta": (3,), "epsilon": 0.1}
    assert rewritten(standardised("nc", "c", OVER_N, scale="n"), inputs).operands("batch_norm") == 2
    unbiased = standardised("nc", "c", OVER_N).replace(r"^2 = \frac{1}{N}", r"^2 = \frac{1}{N - 1}")
    assert not rewritten(unbiased, inputs).heads["batch_norm"]


@pytest.mark.parametrize(
    ("latex", "is_fused"),
    [
        (r"y_i = \gamma_i x_i / \sqrt{\frac{1}{d} \sum_{j=1}^d x_j^2 + \epsilon}", True),
        (r"y_i = \frac{x_i}{r} \gamma_i, \quad r = \left(\frac{\sum_{j=1}^d x_j x_j}{d}\right)^{1/2}", True),
        (r"y_i = \gamma_i x_i / \sqrt{\sum_{j=1}^d x_j^2 + \epsilon}", False),
        (r"y_i = \gamma_i z_i / \sqrt{\frac{1}{d} \sum_{j=1}^d x_j^2 + \epsilon}", False),
    ],
)
def test_rms_norm(rewritten, latex, is_fused):
    assert rewritten(latex, NORM, roles={"gamma": "parameter"}).operands("rms_norm") == 3 * is_fused


LOSSES = {"Z": (3, 4), "S": (3, 4), "y": np.array([2, 0, 3]), "z": (5,), "x": (5,), "t": (5,), "alpha": 3.0}


@pytest.mark.parametrize(
    ("latex", "is_fused"),
    [
        (r"-\frac{1}{N} \sum_{n=1}^N \log \frac{\exp(Z_{n, y_n})}{\sum_c \exp(Z_{n, c})}", True),
        (r"P = \mathrm{softmax}(Z), \quad L = -\sum_n \log P_{n, y_n}", True),
        (r"\sum_n \left(\log \sum_c \exp(Z_{n, c}) - Z_{n, y_n}\right)", True),
        (r"\sum_n \left(\log \sum_c \exp(Z_{n, c}) - S_{n, y_n}\right)", False),
        (r"\sum_n \left(\log \sum_c \exp(Z_{n, c}) + Z_{n, y_n}\right)", False),
    ],
)
def test_cross_entropy(rewritten, latex, is_fused):
    heads = rewritten(latex, LOSSES).heads
    assert heads["cross_entropy"] == is_fused and not (is_fused and heads["neg"])


def test_no_label_is_ignored():
    loss = translator.translate(r"P = \mathrm{softmax}(Z), \quad L = -\sum_n \log P_{n, y_n}").compile(
        "torch"
    )
    with pytest.raises(IndexError, match="out of bounds"):
        loss(Z=torch.zeros(2, 3), y=torch.tensor([0, -100]))


@pytest.mark.parametrize("backend", ["numpy", "torch"])
@pytest.mark.parametrize(
    ("latex", "fused", "logarithms"),
    [
        (r"-\sum_i \left(t_i \log \sigma(z_i) + (1 - t_i) \log(1 - \sigma(z_i))\right)", 1, 0),
        (r"p_i = \frac{1}{1 + e^{-z_i}}, \quad l_i = -(1 - t_i) \log(1 - p_i) - t_i \log p_i", 1, 0),
        (r"l_i = \alpha t_i \log \sigma(z_i) + (1 - t_i) \log \sigma(-z_i)", 0, 1),
        (r"l_i = t_i \log \sigma(z_i) + (1 - t_i) \log \sigma(-x_i)", 0, 2),
    ],
)
def test_binary_cross_entropy(rewritten, latex, fused, logarithms, backend):
    heads = rewritten(latex, LOSSES, backend).heads
    assert (heads["binary_cross_entropy"], heads["log_sigmoid"]) == (fused, logarithms)


X = {"x": np.linspace(-3, 3, 7), "z": np.linspace(1, 2, 7)}


@pytest.mark.parametrize(
    ("latex", "function"),
    [
        (r"0.5 x (1 + \tanh(\sqrt{2 / \pi} (x + 0.044715 x^3)))", "gelu_tanh"),
        (
            r"\frac{x}{2} \left[\tanh\left(\sqrt{\frac{2}{\pi}} x (1 + 0.044715 x^2)\right) + 1\right]",
            "gelu_tanh",
        ),
        (r"u = \sqrt{2 / \pi} (0.044715 x^3 + x), \quad y = x (0.5 + 0.5 \tanh(u))", "gelu_tanh"),
        (r"x \cdot \frac{1}{2} \left(1 + \mathrm{erf}(x / \sqrt{2})\right)", "gelu"),
        (r"x \cdot \sigma(x)", "silu"),
        (r"\frac{x}{1 + e^{-x}}", "silu"),
    ],
)
def test_activations(rewritten, latex, function):
    assert set(rewritten(latex, X).heads) == {function, "Read"}


@pytest.mark.parametrize(
    "latex",
    [
        r"0.5 x (1 + \tanh(\sqrt{2 / \pi} (x + 0.0447 x^3)))",
        r"0.5 x (1 + \tanh(0.7979 (x + 0.044715 x^3)))",
        r"0.5 z (1 + \tanh(\sqrt{2 / \pi} (x + 0.044715 x^3)))",
        r"0.5 x (1 - \tanh(\sqrt{2 / \pi} (x + 0.044715 x^3)))",
        r"0.5 x (1 + \mathrm{erf}(x))",
        r"x \cdot \sigma(1.702 x)",
    ],
)
def test_near_misses_of_activations(rewritten, latex):
    assert not {"gelu", "gelu_tanh", "silu"} & set(rewritten(latex, X).heads)
