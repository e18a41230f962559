"""Which symbols a formula has, with their ranks and roles."""

import pytest

import translator


def signature(latex, **options):
    formula = translator.translate(latex, **options)
    return " ".join(f"{symbol.name}:{symbol.role[0]}{symbol.rank}" for symbol in formula.inputs)


# Each input is name:role rank, where the role is data, parameter, constant, size, index or function.
@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"y = W^\top x + b", "x:d1 W:p2 b:p1"),
        (r"\alpha \mathbf{q}", "q:d1 alpha:c0"),
        (r"2 \mathcal{T}", "T:d3"),
        (r"\gamma \odot \hat{x}", "x_hat:d1 gamma:p1"),
        (r"L(\mathbf{w}, b) = \|\mathbf{X} \mathbf{w} + b\|", "w:d1 b:d0 X:d2"),
        (r"\log(1 + \exp(-y w^\top x))", "y:d0 x:d1 w:p1"),
        (
            r"\mathbf{x}_t = \alpha \mathbf{x}_0 + \sigma_t \epsilon_t",
            "x_0:d1 epsilon_t:d1 alpha:c0 sigma_t:c0",
        ),
        (r"\frac{x_i}{\|\mathbf{x}\|}", "x:d1 i:i0"),
        (r"i_t = \sigma(W_{ii} x_t + b_i)", "x_t:d1 W_ii:p2 b_i:p1"),
        (r"m_t = \beta m_{t-1} + g_t / (1 - \beta^t)", "m_tm1:d0 g_t:d0 beta:c0 t:c0"),
        (r"a^l = W^l a^{l-1}", "a_lm1:d1 W_l:p2"),
        (r"\sum_{k=1}^K W^k \mathbf{x}", "x:d1 W:p3"),
        (r"\pi_\theta(a \mid s) / \pi_{\text{old}}(a \mid s)", "a:d0 s:d0 pi_theta:f0 pi_old:f0"),
        (r"p(y \mid x) p(x)", "y:d0 x:d0 p_y_given_x:f0 p_x:f0"),
        (r"\theta - \eta \nabla_\theta L(\theta)", "theta:d0 grad_theta_L:d0 eta:c0"),
        (r"\mathrm{LN}(x)", "x:d0 LN:f0"),
        (r"\mathbb{E}_{x \sim p}[x^2] - \mathbb{E}_{x \sim q}[x^2]", "x:d1 x_q:d1"),
        (r"N_k = \sum_{n=1}^N r_{nk} \\ \pi_k = N_k / N", "r:d2"),
        (r"L = \sum_i L_i \\ L_i = x_i^2", "x:d1"),
        (r"K_*^\top K^{-1} \mathbf{y}", "K:d2 y:d1 K_star:p2"),
        (r"\sum_{i \in P} x_i^2 - \sum_{i \in Q} x_i^2", "P:d1 x:d1 Q:d1"),
        (r"\frac{x - \mu}{\sqrt{\sigma^2 + \epsilon}}", "x:d0 mu:c0 sigma_sq:c0 epsilon:c0"),
    ],
)
def test_signatures(latex, expected):
    assert signature(latex) == expected


@pytest.mark.parametrize(
    ("latex", "options", "expected"),
    [
        ("2 ab", {"shapes": {"ab": ()}}, "ab:d0"),
        (r"\delta N + 1", {"shapes": {r"\delta N": ()}}, "delta_N:c0"),
        ("y_i = x_i^2", {"shapes": {"x_i": (3,)}}, "x_i:d1"),
        ("y_t = x_t^2", {"shapes": {"x": (5, 3)}}, "x:d2"),
        (r"\sigma(W x)", {"roles": {"sigma": "function"}}, "x:d1 W:p2 sigma:f0"),
        (r"W \hat{x}", {"roles": {"W": "data"}, "shapes": {"x_hat": "d"}}, "W:d2 x_hat:d1"),
        (r"e^x", {"shapes": {"e": ()}}, "e:d0 x:d0"),
    ],
)
def test_keys_are_evidence(latex, options, expected):
    assert signature(latex, **options) == expected


def test_a_symbol_is_found_by_any_spelling():
    formula = translator.translate(r"\newcommand{\vh}{\mathbf{h}} \vh_t = \tanh(\vh_{t-1})")
    keys = [r"\vh_{t-1}", r"\bm h_{t - 1}", "h_tm1", "h_{t-1}"]
    assert {formula.symbol(key) for key in keys} == {formula.inputs[0]}
    with pytest.raises(KeyError):
        formula.symbol("g")


def test_results_are_the_unused_definitions_and_the_state():
    latex = r"m_t = m_{t-1} + g_t \\ \hat{m}_t = 2 m_t \\ u = -\hat{m}_t"
    assert [symbol.name for symbol in translator.translate(latex).outputs] == ["m_t", "u"]
    assert translator.translate(latex, outputs=["u", "m_hat_t"]).compile()(m_tm1=1.0, g_t=2.0) == (-6, 6)


def test_a_tuple_is_assigned_at_once():
    assert translator.translate(r"a, b \leftarrow b, a + b").compile()(a=2.0, b=3.0) == (3, 5)


def test_every_symbol_has_its_reason():
    formula = translator.translate(r"\gamma \odot (x - \mu), \; \mu = \frac{1}{d} \sum_{i=1}^d x_i")
    assert {symbol.name: symbol.reason for symbol in formula.symbols} == {
        "x": "lowercase, and x_i takes elements from it",
        "gamma": r"Greek letter; partner of ⊙, so shaped like (x - \mu)",
        "mu": "defined by the formula",
        "result": "defined by the formula",
        "d": "read from the shapes",
    }
