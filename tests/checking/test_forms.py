"""Code that takes or returns a symbol in another form passes, and a slip in it is still named."""

import math

import numpy as np
import pytest
import torch
from checking.formulas import check

ENCODING = r"PE_{(pos,2i)} = \sin(pos/100^{2i/d}) \\ PE_{(pos,2i+1)} = \cos(pos/100^{2i/d})"
HAMMING = r"w[n] = 0.54 - 0.46 \cos(2 \pi n / (N - 1))"
DIVERGENCE = r"D = -\frac12 \sum_j (1 + \log \sigma_j^2 - \mu_j^2 - \sigma_j^2)"
MOMENTS = r"y = \beta_2 v + \beta_1 m^2"
GUIDANCE = r"y = (1 + w) \epsilon_c - w \epsilon_u"
PEAK = r"y = \log_{10} \frac{R^2}{\sum_i (u_i - 2 v_i)^2}"
SCHEDULE = r"\eta_t = \eta_0 (1 + \cos(\pi t / T))"


def encoding(base):
    def table(max_len, d):
        angles = np.arange(max_len)[:, None] / base ** (np.arange(0, d, 2) / d)
        rows = np.zeros((max_len, d))
        rows[:, 0::2], rows[:, 1::2] = np.sin(angles), np.cos(angles)
        return rows[None]

    return table


# A formula; code with a number in it; the right number and what the report says; a wrong one and its name.
CASES = {
    "a table of a given length": (
        ENCODING,
        encoding,
        (100, "row by row"),
        (10, "throughout"),
    ),
    "a whole window": (
        HAMMING,
        lambda c: lambda N: [0.54 - 0.46 * math.cos(2 * math.pi * n / (N - c)) for n in range(N)],
        (1, "for each n"),
        (0, "missing from N - 1"),
    ),
    "the logarithm of a variance": (
        DIVERGENCE,
        lambda c: lambda mu, logvar: -0.5 * torch.sum(1 + logvar - c * mu**2 - logvar.exp(), -1),
        (1, "sigma to logvar (as the logarithm of its square)"),
        (-1, "the sign of mu ** 2"),
    ),
    "log-probabilities": (
        r"L = -\sum_i y_i \log p_i",
        lambda c: lambda y, log_probs: -c * (y * log_probs).sum(-1),
        (1, "p to log_probs (as a logarithm)"),
        (2, "factor of 2"),
    ),
    "a pair of constants": (
        MOMENTS,
        lambda c: lambda v, m, betas=(0.9, 0.99): betas[1] * v + betas[0] * m**c,
        (2, "beta_1 to betas[0]"),
        (3, "the exponent"),
    ),
    "initials": (
        GUIDANCE,
        lambda c: lambda eps_uncond, eps_cond, scale: eps_cond + c * scale * (eps_cond - eps_uncond),
        (1, "by an initial"),
        (-1, "the sign of w"),
    ),
    "a scalar with a default": (
        PEAK,
        lambda c: lambda first, second, peak=1.0: np.log10(peak**2 / ((first - c * second) ** 2).sum(-1)),
        (2, "R to peak"),
        (1, "the factor 2"),
    ),
    "a schedule that stops at its end": (
        SCHEDULE,
        lambda c: lambda t, T, eta_0: eta_0 * (1 + c * math.cos(math.pi * min(t / T, 1))),
        (1, "T is a large whole number"),
        (-1, "the sign of cos"),
    ),
}


@pytest.mark.parametrize("form", CASES)
def test_right_code_passes(form):
    latex, code, (number, words), _ = CASES[form]
    result = check(latex, code(number))
    assert result.ok and words in str(result), result


@pytest.mark.parametrize("form", CASES)
def test_a_slip_is_named(form):
    latex, code, _, (number, words) = CASES[form]
    result = check(latex, code(number))
    assert not result.ok and words in result.diagnosis, result


def test_position_still_counts_where_an_initial_misleads():
    assert check(r"y = p - 2 q", lambda first, pred: first - 2 * pred)


def test_a_missing_sum_is_no_table():
    assert not check(r"y = k \sum_i x_i", lambda x: 2 * x)
