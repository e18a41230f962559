"""Formulas that several files check code against."""

import translator

NORM = (
    r"\mu = \frac{1}{d}\sum_i^d x_i \\ v = \frac{1}{d}\sum_i^d (x_i - \mu)^2 \\ "
    r"y = \gamma \odot (x - \mu) / \sqrt{v + \epsilon} + \beta"
)
ATTENTION = r"\mathrm{Attention}(Q, K, V) = \mathrm{softmax}(Q K^\top / \sqrt{d_k}) V"
AFFINE = r"y = W x + b"
FFN = r"\mathrm{FFN}(x) = \max(0, x W_1 + b_1) W_2 + b_2"
KL = r"D = \sum_i p_i \log \frac{p_i}{q_i}"


def check(latex, code, **options):
    return translator.translate(latex).check(code, **options)
