"""Running sums, convolution and pooling."""

import pytest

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
