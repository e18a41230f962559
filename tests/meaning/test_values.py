"""Small formulas that are easy to misread, each with its right value."""

import numpy as np
import pytest
from scipy.special import softmax

import translator

rng = np.random.default_rng(7)
u, v, p = rng.normal(size=4), rng.normal(size=4), np.array([8.0, 1.0, 2.0, 6.0, 3.0])
A, B, C = rng.normal(size=(3, 5)), rng.normal(size=(5, 2)), rng.normal(size=(5, 2))

ROWS = [
    # Nothing that is written is lost.
    (r"S = K_{**} - K_* + 2 K", {"K_star_star": 5.0, "K_star": 3.0, "K": 1.0}, 4),
    (r"z = x_\perp - x", {"x_relation": 5.0, "x": 3.0}, 2),
    (r"z = \max_{j=1,2,3} p_j", {"p": p[1:4]}, 6),
    (r"z = \min_{j \in \{1, 2\}} p_j", {"p": p[:2]}, 1),
    (r"z = \mathrm{mean}(A), \; A \in \mathbb{R}^{3 \times 5}, z \in \mathbb{R}^5", {"A": A}, A.mean(0)),
    # Reach.
    (r"z = 1/2n \sum_{i=1}^n u_i^2", {"u": u}, u @ u / 8),
    (r"z = \alpha/4 \log c", {"alpha": 2.0, "c": 3.0}, np.log(3) / 2),
    (r"z = u^\top v / \|u\| \|v\|", {"u": u, "v": v}, u @ v / np.linalg.norm(u) / np.linalg.norm(v)),
    (r"z = \mathbb{E}_t (u_t - v_t)^2", {"u": u, "v": v}, np.mean((u - v) ** 2)),
    (r"z = \mathbb{E}(u)^2", {"u": u}, u.mean() ** 2),
    (r"z = \sin\phi \, \mathbf{u}", {"phi": 0.4, "u": u}, np.sin(0.4) * u),
    (r"z = \sin \omega t", {"omega": 0.4, "t": 3.0}, np.sin(1.2)),
    (r"z = \prod_i (1 - u_i) c", {"u": u, "c": 3.0}, 3 * np.prod(1 - u)),
    (r"z = a - b \bmod 4", {"a": 9.0, "b": 2.0}, 3),
    # Axes and sizes.
    (r"z = X W_Q W_K^\top X^\top / \sqrt{d}", {"X": A, "W_Q": B, "W_K": C}, A @ B @ C.T @ A.T / np.sqrt(2)),
    (
        r"S = K^\top Q \\ P = \mathrm{softmax}(S) \\ Y = V P",
        {"K": B, "Q": A.T, "V": C},
        C @ softmax(B.T @ A.T, axis=0),
    ),
    (r"z = \sum_{i,j} (a_{ij} - \bar{a}_j)^2", {"a": A}, ((A - A.mean(0)) ** 2).sum()),
    (r"z = \sum_{i,j} (a_{ij} - \bar{a}_{i\cdot})^2", {"a": A}, ((A.T - A.mean(1)) ** 2).sum()),
    (r"z = \sum u v - \sum u", {"u": u, "v": v}, u @ v - u.sum()),
    (r"z = \arg\min_{3 \le k \le K} p_k", {"p": p}, 2),
    (r"z = p[-2] + p[1]", {"p": p}, 7),
    # Powers and small operators.
    (r"z = 1 - \alpha^T", {"alpha": 0.5, "T": 2}, 0.75),
    (r"z = c^{a-1}", {"c": 3.0, "a": 3.0}, 9),
    (r"z = c + 2\frac{1}{2}", {"c": 1.0}, 3.5),
    (r"z = n!! + (n + 1)!!", {"n": 5}, 63),
    (r"z = \sqrt[3]{c} + \sqrt[5]{4 c}", {"c": np.array(-8.0)}, -4),
    (r"z = \log10(c) + \log 2 (c - 99)", {"c": 100.0}, 2 + np.log(2)),
    # A point beside the data, blocks, and arguments.
    (r"f(x) = \sum_i w_i \|x - x_i\|^2", {"x": p, "x_i": A, "w": u[:3]}, u[:3] @ ((A - p) ** 2).sum(1)),
    (r"z = \sum_i \mathbf{x}_i^\top \mathbf{x}", {"x": p, "x_i": A}, (A @ p).sum()),
    (r"F(x) = \frac{1}{n} \sum_{i=1}^n [x_i \le x]", {"x": 2.5, "x_i": p}, 0.4),
    (
        r"z = \sum_i K(\frac{x - x_i}{h})",
        {"x": 1.0, "x_i": p, "h": 2.0, "K": np.cos},
        np.cos((1 - p) / 2).sum(),
    ),
    (r"z = \sum_i x_i / \|x\|", {"x": p}, p.sum() / np.linalg.norm(p)),
    (
        r"S_{a|b} = S_{aa} - S_{ab} S_{bb}^{-1} S_{ba}",
        {"S_aa": A @ A.T, "S_ab": A @ B, "S_bb": C.T @ C, "S_ba": B.T @ A.T},
        A @ A.T - A @ B @ np.linalg.solve(C.T @ C, B.T @ A.T),
    ),
    (r"K_{xy} = A_{xz} B_{zy}", {"A_xz": A, "B_zy": B}, A @ B),
    (r"z = \mathrm{MLP}(u \| v - u)", {"u": u, "v": v, "MLP": np.sin}, np.sin(np.r_[u, v - u])),
    (r"z = f(x, c) - f(x, \varnothing)", {"x": 2.0, "c": 3.0, "emptyset": 1.0, "f": np.multiply}, 4),
    (r"z = \sum_i [\mathbf{p}]_i", {"p": A}, A.sum(1)),
    (r"w \leftarrow \sum_k p_k w_k", {"p": u, "w": v}, u @ v),
    (r"r = (g^2 + \epsilon 1_n 1_m^T) 1_m", {"g": A, "epsilon": 0.5}, (A**2 + 0.5).sum(1)),
    (r"h = \log(2 \pi e \sigma^2)", {"sigma": 3.0}, np.log(18 * np.pi) + 1),
    (r"z = \sum_{i,j} \delta(c_i, c_j)", {"c": np.array([0, 1, 0])}, 5),
    # Scripts and what they belong to.
    (r"L_{sim} = \sum_i u_i", {"u": u}, u.sum()),
    (r"\mathcal{L}_k = \log \frac{1}{k} \sum_{i=1}^k p_i", {"p": p}, np.log(p.mean())),
    (r"z = (A^\top A)^+ p", {"A": A, "p": p}, np.linalg.pinv(A.T @ A) @ p),
    (r"z = (S - K)^+", {"S": 1.0, "K": 3.0}, 0),
    (r"z = \sum_{i,j} S^{-1}_{ij}", {"S": A @ A.T}, np.linalg.inv(A @ A.T).sum()),
    (r"z = \sum_i D^{-1}_{ii}", {"D": A @ A.T}, (1 / np.diag(A @ A.T)).sum()),
    (r"z_i = \sum_j A^\top_{ij} u_j", {"A": A, "u": u[:3]}, A.T @ u[:3]),
    (r"z = \sum_i u_i (A p)_i", {"A": A, "p": p, "u": u[:3]}, u[:3] @ A @ p),
    (r"z = \eta/2 (a - b)^2", {"eta": 3.0, "a": 5.0, "b": 1.0}, 24),
    (r"z = 1/2 u^\top u", {"u": u}, u @ u / 2),
    (r"z = 1 - \gamma^H", {"gamma": 0.5, "H": 2}, 0.75),
    (r"z = \sum_{i,j} (a_{ij} - \bar{a})^2", {"a": A}, A.var() * A.size),
    (r"z = \sum_{\forall j} \mathrm{clip}_{[2, c]}(p_j)", {"p": p, "c": 5.0}, 17),
    (r"z = \mathrm{sign}(\mathbf{u}) |\mathbf{u}|^2", {"u": u}, u * abs(u)),
    (r"z = a_\uparrow - a_\downarrow", {"a_uparrow": 5.0, "a_downarrow": 3.0}, 2),
    (r"z = S u, \quad S^{-1} = A A^\top", {"A": A, "u": u[:3]}, np.linalg.solve(A @ A.T, u[:3])),
    (
        r"z = \sum_{i,j} a_{ij} a_{i\cdot} a_{\cdot j} \\ "
        r"a_{i\cdot} = \sum_j a_{ij} \\ a_{\cdot j} = \sum_i a_{ij}",
        {"a": A},
        A.sum(1) @ A @ A.sum(0),
    ),
    (r"z = \min_{i=1,2} Q_{\theta_i}(s)", {"s": 2.0, "Q_theta": lambda s: np.array([3 * s, s])}, 2),
    (r"z_i = k_i \sum_k A_{ik}, \quad k_i = \sum_j A_{ij}", {"A": A}, A.sum(1) ** 2),
    (r"z = p \, p_m, \quad p_m = \max(p - m, 0)", {"p": 5.0, "m": 2.0}, 15),
    (r"z_{ij} = |\mathbf{W}_{ij}|", {"W": A}, abs(A)),
    (
        r"z = u^\top W v, \quad W \in \mathbb{R}^{2 \times 4 \times 4}",
        {"u": u, "v": v, "W": np.arange(32.0).reshape(2, 4, 4)},
        u @ np.arange(32.0).reshape(2, 4, 4) @ v,
    ),
    (r"z = \sum_{i,j} n_{ij} n_{i\cdot} n_{\cdot j}", {"n": A}, A.sum(1) @ A @ A.sum(0)),
    (r"z = \sum_i \phi(x_i)^\top \phi(x)", {"x": p, "x_i": A, "phi": np.sin}, (np.sin(A) @ np.sin(p)).sum()),
    (r"z = \log 1/\delta + \log n / n", {"delta": 0.1, "n": 3.0}, np.log(10) + np.log(3) / 3),
    (r"z = \sum_i p_i \log p_i / q_i", {"p": p, "q": p + 1}, p @ np.log(p / (p + 1))),
    (r"z = \sum_{i,j} w_{ij}^2 / W, \quad W = \sum_{i,j} w_{ij}", {"w": A}, (A**2).sum() / A.sum()),
    (r"z = \|M\|_F / \sum_{i,j} M_{ij}", {"M": A}, np.linalg.norm(A) / A.sum()),
    (r"z = \sum_{i,j} |\delta_{ij}|", {"delta": A}, abs(A).sum()),
    (r"z = \sum_k w_{rk} e_{sk}", {"w_r": u, "e_s": v}, u @ v),
    (r"z = \sum_{i=1}^n d_{n,i}, \quad d_{n,i} = 2 u_i", {"u": u}, 2 * u.sum()),
    (r"z = \sum_i a_{i*}^2, \quad a_{i*} = \sum_j a_{ij}", {"a": A}, (A.sum(1) ** 2).sum()),
    (r"z = \|t_i - t_j\|", {"t_i": u, "t_j": v}, np.linalg.norm(u - v)),
    (r"z = \sigma^w + \sigma^b", {"sigma_w": 2.0, "sigma_b": 3.0}, 5),
]


@pytest.mark.parametrize(("latex", "inputs", "expected"), ROWS, ids=[row[0] for row in ROWS])
def test_value(latex, inputs, expected):
    np.testing.assert_allclose(translator.translate(latex).compile()(**inputs), expected)


@pytest.mark.parametrize("latex", [r"z = c \tan", r"z = \sum_{i=1,3} u_i"])
def test_refusal(latex):
    with pytest.raises(translator.TranslationError):
        translator.translate(latex)


@pytest.mark.parametrize(
    "latex",
    [
        r"z = \mathbb{E}_{x \sim p} [x - m]^2",
        r"z = H(x) \mathbf{u}",
        r"z = \log n/k",
        r"z = a - b \bmod 4",
        r"2\frac{1}{2} c",
        r"\begin{matrix} a^2 \\ \cos b \end{matrix}",
    ],
)
def test_what_is_written_for_two_things_is_an_assumption(latex):
    assert translator.translate(latex).assumptions
