"""Running sums, convolution and pooling."""

import numpy as np
import pytest
import torch
from backends.running import call

import translator

both = pytest.mark.parametrize("backend", ["numpy", "torch"])
SERIES = {"x": (6,), "q": (6,), "A": (6, 6), "gamma": 0.9}


@both
@pytest.mark.parametrize(
    ("latex", "kernel"),
    [
        (r"y_i = \sum_{j=1}^i x_j", "cumsum"),
        (r"y_i = \sum_{j < i} x_j", "cumsum"),
        (r"y_i = \sum_{j \ge i} x_j", "cumsum"),
        (r"y_i = \sum_{j > i} x_j^2", "cumsum"),
        (r"y_i = \sum_{j \le i} q_i x_j", "cumsum"),
        (r"y_i = \frac{1}{i} \sum_{j=1}^i x_j", "cumsum"),
        (r"y_t = \prod_{s=1}^t (1 - x_s)", "cumprod"),
        (r"y_t = \prod_{s=1}^{t-1} x_s", "cumprod"),
        (r"y_i = \max_{j \le i} x_j", "cummax"),
        (r"y_i = \min_{j \ge i} x_j", "cummin"),
        (r"y_i = \log \sum_{j=1}^i \exp(x_j)", "logcumsumexp"),
    ],
)
def test_scans(rewritten, latex, kernel, backend):
    result = rewritten(latex, SERIES, backend)
    assert result.heads[kernel] and result.most_axes == 1


@pytest.mark.parametrize(
    "latex",
    [
        r"y_i = \sum_{j \le i} A_{ij} x_j",
        r"y_i = \sum_{j \ne i} q_i x_j",
        r"y_i = \sum_{j \le i} \gamma^{i - j} x_j",
    ],
)
def test_sums_that_do_not_separate(rewritten, latex):
    assert not rewritten(latex, SERIES).heads["cumsum"]


STEPS = SERIES | {"a": (6,), "t": (6,), "z": (4,), "w": (9,), "X": (6, 3), "G": (6, 3), "tau": 2.0}


@both
@pytest.mark.parametrize(
    "latex",
    [
        r"y_t = \sum_{k=t}^T \gamma^{k-t} x_k",
        r"y_t = \sum_{k=t+1}^T \gamma^{k-t-1} x_k",
        r"y_t = \sum_{l=0}^{T-t-1} (\gamma \tau)^l x_{t+l}",
        r"y_t = \sum_{l=0}^\infty \gamma^l x_{t+l}",
        r"y_t = \sum_{l=0}^{t-1} \gamma (1 - \gamma)^l x_{t-l}",
        r"y_t = \sum_{j \le t} e^{-(t - j) / \tau} x_j",
        r"y_t = \sum_{j \le t} \frac{x_j}{2^{t-j}}",
        r"y_i = \sum_{j < i} e^{-\gamma (t_i - t_j)}",
        r"y_i = \sum_{j < i} \frac{\gamma^{i-j} x_j}{\log(i + 1)}",
        r"y_t = \sum_{s=1}^t \left(\prod_{r=s+1}^t a_r\right) x_s",
        r"y_t = \sum_{k=t}^T \left(\prod_{i=t}^{k-1} z_i\right) \gamma^{k-t} x_k",
        r"y_i = \sum_{j \ge i} \gamma^{j-i} x_j - z_i",
        r"y_i = \sum_{j > i} \gamma^{j-i} x_j - w_i",
        r"y_i = \sum_{j < i} \gamma^{i-j} x_j - w_i",
        r"y_i = \frac{\sum_{j \le i} e^{a_j - (i - j) \gamma} x_j}{\sum_{j \le i} e^{a_j - (i - j) \gamma}}",
    ],
)
def test_a_sum_with_a_decay_is_a_recurrence(rewritten, latex, backend):
    result = rewritten(latex, STEPS, backend, shapes={"x": "T"} if "x_j}{" in latex else None)
    assert result.heads["recurrence"] and result.most_axes == 1


@pytest.mark.parametrize(
    "latex",
    [
        r"y_i = \sum_{j \le i} e^{-(i - j)^2} x_j",
        r"y_i = \sum_{j \le i} \gamma^{i j} x_j",
        r"y_i = \sum_{j \le i} a_j^{i - j} x_j",
        r"y_i = \sum_{j \ne i} \gamma^{i - j} x_j",
        r"y_i = \sum_{j \le i} \frac{x_j}{i - j + 1}",
        r"y_t = \sum_{l=0}^{t} w_l x_{t-l}",
        r"y_t = \sum_{s=1}^t \left(\prod_{r=s+1}^t A_{rs}\right) x_s",
    ],
)
def test_near_misses_of_a_recurrence(rewritten, latex):
    assert not rewritten(latex, STEPS).heads["recurrence"]


@pytest.mark.parametrize("backend", ["numpy", "torch"])
@pytest.mark.parametrize("length", [0, 1, 2, 65, 4161])
def test_a_recurrence_of_any_length(length, backend):
    x, a = np.random.default_rng(0).uniform(-1, 1, (2, 2, length))
    constant, varying = np.zeros((2, 2, length + 1))
    for t in range(length):
        constant[:, t + 1] = 0.999 * constant[:, t] + x[:, t]
        varying[:, t + 1] = a[0, t] * varying[:, t] + x[:, t]
    convert = torch.tensor if backend == "torch" else np.array
    discounted = translator.translate(r"y_t = \sum_{j \le t} \gamma^{t-j} x_j").compile(backend)
    np.testing.assert_allclose(discounted(convert(x), 0.999), constant[:, 1:], atol=1e-10)
    gated = translator.translate(r"y_t = \sum_{j \le t} \left(\prod_{r=j+1}^t a_r\right) x_j").compile(
        backend
    )
    np.testing.assert_allclose(gated(x=convert(x), a=convert(a[0])), varying[:, 1:], atol=1e-10)


@pytest.mark.parametrize(
    "latex",
    [r"y_t = \sum_{j \le t} e^{-\gamma (t-j)} x_j", r"y_i = \sum_{j \le i} e^{-\gamma (x_i + i - x_j - j)}"],
)
def test_a_slow_decay_survives_bfloat16(latex):
    found = translator.translate(latex).compile("torch")(torch.ones(2000, dtype=torch.bfloat16), 0.001)
    assert found.dtype == torch.bfloat16
    np.testing.assert_allclose(found.float(), np.exp(-0.001 * np.arange(2000)).cumsum(), rtol=0.02)


def test_a_running_softmax_does_not_overflow():
    latex = r"y_i = \frac{\sum_{j \le i} e^{k_j} v_j}{\sum_{j \le i} e^{k_j}}"
    mean = translator.translate(latex, shapes={"k": "T", "v": "T"}).compile("torch")
    found = mean(k=torch.tensor([-1000.0, -1000, 1000, 1000]), v=torch.tensor([1.0, 3, 5, 7]))
    assert found.tolist() == [1, 2, 5, 6]


CAUSAL = r"\mathbf{o}_i = \sum_{j \le i} (\mathbf{q}_i^\top \mathbf{k}_j) \mathbf{v}_j"


def heads(queries, keys):
    arrays = {"q": (queries, 3), "k": (keys, 3), "v": (keys, 2)}
    return arrays | {name.upper(): shape for name, shape in arrays.items()} | {"a": (queries,), "gamma": 0.9}


@both
@pytest.mark.parametrize(
    ("latex", "lengths"),
    [
        *[(CAUSAL, lengths) for lengths in [(1, 1), (5, 5), (67, 67), (67, 5), (5, 67)]],
        (CAUSAL.replace(r"\le", "<"), (5, 7)),
        (CAUSAL.replace(r"\le", r"\ge"), (5, 7)),
        (CAUSAL.replace(r"\le i}", r"> i} \gamma^{j-i}"), (7, 5)),
        (CAUSAL.replace(r"\le i}", r"\le i} \gamma^{i-j}"), (67, 67)),
        (
            r"S_t = \sum_{j=1}^t \mathbf{k}_j \mathbf{v}_j^\top, \quad \mathbf{o}_t = S_t^\top \mathbf{q}_t",
            (5, 5),
        ),
        (r"O_{ie} = \sum_d \sum_{j \le i} Q_{id} K_{jd} V_{je}", (5, 7)),
        (r"A = Q K^\top, \quad O_{ie} = \sum_j \mathbb{1}[j \le i] A_{ij} V_{je}", (5, 7)),
        (
            r"O = (Q K^\top \odot D) V, D_{nm} = \begin{cases} "
            r"\gamma^{n-m} & n \ge m \\ 0 & n < m \end{cases}",
            (5, 7),
        ),
    ],
)
def test_causal_products(rewritten, latex, lengths, backend):
    heads_found = rewritten(latex, heads(*lengths), backend).heads
    assert heads_found["causal_product"] and not heads_found["Contract"]


@pytest.mark.parametrize("backend", ["numpy", "torch", "jax"])
def test_a_causal_product_with_a_gate_at_each_step(rewritten, backend):
    latex = CAUSAL.replace(r"\le i}", r"\le i} \left(\prod_{r=j+1}^i a_r\right)")
    gates = np.random.default_rng(0).uniform(-1, 1, 66).round(1)  # some are 0
    assert rewritten(latex, heads(66, 66) | {"a": gates}, backend).operands("causal_product") == 4


def test_a_causal_sum_of_inner_products_is_linear(rewritten):
    result = rewritten(r"z_i = \sum_{j \le i} \mathbf{q}_i^\top \mathbf{k}_j", heads(5, 7))
    assert result.heads["cumsum"] and not result.heads["sum"]


@pytest.mark.parametrize(
    ("latex", "options"),
    [
        (CAUSAL.replace("(", r"\tanh("), {}),
        (CAUSAL.replace(")", ")^2"), {}),
        (CAUSAL.replace(r"\le", r"\ne"), {}),
        (CAUSAL, {"known": True}),  # too short to gain
    ],
)
def test_near_misses_of_a_causal_product(rewritten, latex, options):
    inputs = {name: shape for name, shape in heads(5, 5).items() if name in "qkv"}
    assert not rewritten(latex, inputs, **options).heads["causal_product"]


FILTERS = [
    r"y_t = \sum_{j=0}^t h_{t-j} u_j",
    r"y_t = \sum_{j=0}^t h_j u_{t-j}",
    r"y_t = \sum_{j=0}^{t-1} 2 h_{t-j} \tanh(u_j)",
    r"y_t = \sum_{j=1}^t h_{t-j+1} u_j",
    r"y_t = \sum_{j=0}^{t-2} h_{t-j-2} u_j",
    r"y_t = \sum_{j=0}^{t+1} h_{t-j+1} u_j",
    r"y_t = (h * u)_t",
]


@pytest.mark.parametrize("backend", ["numpy", "torch"])
@pytest.mark.parametrize("lengths", [(7, 5), (5, 7), (70, 67)])
@pytest.mark.parametrize("latex", FILTERS)
def test_a_causal_filter_builds_no_matrix(rewritten, latex, lengths, backend):
    result = rewritten(latex, {"h": lengths[:1], "u": lengths[1:]}, backend)
    assert result.heads["convolved"] and result.most_axes == 1


@pytest.mark.parametrize("backend", ["numpy", "torch", "jax"])
def test_a_long_filter_for_each_channel(rewritten, backend):
    latex = r"Y_{td} = \sum_{j=0}^t H_{t-j,d} X_{jd}"
    assert rewritten(latex, {"H": (66, 2), "X": (68, 2)}, backend).heads["convolved"]


@pytest.mark.parametrize("backend", ["numpy", "torch"])
def test_a_long_filter_takes_complex_numbers(backend):
    h, u, v = np.random.default_rng(0).normal(size=(3, 80))
    found = call(translator.translate(FILTERS[0]).compile(backend), backend, {"h": h, "u": u + 1j * v})
    np.testing.assert_allclose(found[0], np.convolve(h, u + 1j * v)[:80])


@pytest.mark.parametrize(
    "latex", [r"y_t = \sum_{j=0}^t \tanh(h_{t-j} u_j)", r"y_t = \sum_{j=0}^t h_{t-j} u_j / (1 + t j)"]
)
def test_near_misses_of_a_causal_filter(rewritten, latex):
    assert not rewritten(latex, {"h": (7,), "u": (5,)}).heads["convolved"]


CONVOLUTIONS = [
    (r"y_i = \sum_m w_m x_{i + m}", {"w": (3,), "x": (9,)}),
    (r"y_i = \sum_{m=0}^{k-1} w_m x_{i - m}", {"w": (3,), "x": (9,)}),
    (r"y_i = \sum_{m=0}^{k-1} w_m x_{2 i + 3 m}", {"w": (3,), "x": (14,)}),
    (r"y_i = \sum_{m=0}^{k-1} w_m x_{s i + m + 1}", {"w": (3,), "x": (14,), "s": 3}),
    (r"Y_{ij} = \sum_m \sum_n W_{mn} X_{i + m, j + n}", {"W": (2, 3), "X": (7, 9)}),
    (r"Y_{oij} = \sum_{c, m, n} X_{c, i + m, j + n} W_{o, c, m, n}", {"W": (5, 4, 2, 3), "X": (4, 7, 9)}),
    (r"Y_{to} = \sum_m \sum_c W_{mco} X_{t + m, c}", {"W": (3, 4, 5), "X": (9, 4)}),
]


@pytest.mark.parametrize(("latex", "inputs"), CONVOLUTIONS)
def test_convolution(rewritten, latex, inputs):
    roles = {next(iter(inputs)): "parameter"}
    assert rewritten(latex, inputs, roles=roles).heads["convolution"]
    assert rewritten(latex, inputs, "numpy", roles=roles).heads["windows"]


def test_a_filter_for_each_channel(rewritten):
    latex = r"Y_{cij} = \sum_m \sum_n W_{c, m, n} X_{c, i + m, j + n}"
    assert rewritten(latex, {"W": (4, 2, 3), "X": (4, 7, 9)}).heads["depthwise_convolution"]
    assert not rewritten(latex, {"W": (4, 2, 3), "X": (4, 7, 9)}, roles={"W": "data"}).heads[
        "depthwise_convolution"
    ]


@pytest.mark.parametrize(
    ("latex", "inputs", "role"),
    [
        (*CONVOLUTIONS[0], "data"),
        (r"y_i = \sum_m w_{im} x_{i + m}", {"w": (7, 3), "x": (9,)}, "parameter"),
    ],
)
def test_weights_that_change_are_no_convolution(rewritten, latex, inputs, role):
    assert not rewritten(latex, inputs, roles={"w": role}).heads["convolution"]


@pytest.mark.parametrize(
    ("latex", "kernel"),
    [
        (r"Y_{ci} = \frac{1}{k} \sum_{m=0}^{k-1} X_{c, s i + m}", "average_pool"),
        (r"Y_{ij} = \frac{1}{k l} \sum_{m=0}^{k-1} \sum_{n=0}^{l-1} X_{2 i + m, s j + n}", "average_pool"),
        (r"Y_{ij} = \max_{m=0}^{k-1} \max_{n=0}^{l-1} X_{2 i + m, s j + n}", "max_pool"),
    ],
)
def test_pooling(rewritten, latex, kernel):
    inputs = {"X": (8, 12), "k": 3, "l": 2, "s": 3}
    assert rewritten(latex, inputs).heads[kernel] == 1
    assert rewritten(latex, inputs, "numpy").heads["windows"]


def test_a_dilated_window_is_no_average_pool(rewritten):
    latex = r"y_i = \frac{1}{k} \sum_{m=0}^{k-1} x_{i + 2 m}"
    assert not rewritten(latex, {"x": (9,), "k": 3}).heads["average_pool"]


def test_each_entry_of_a_stride_is_its_own_number(rewritten):
    latex = r"Y_{ij} = \max_{m=0}^{k-1} \max_{n=0}^{k-1} X_{stride[0] \times i + m, stride[1] \times j + n}"
    assert rewritten(latex, {"X": (8, 12), "k": 2, "stride": [2, 3]}).heads["max_pool"]
