"""Formulas from the documentation of TorchMetrics, Kornia and scikit-learn. References are model-written."""

import numpy as np
import scipy.linalg
import scipy.signal
import scipy.spatial.transform
import scipy.special
import scipy.stats
from corpus.cases import case, const, function, integers, normal, positive, simplex, spd, unit
from corpus.references import sqnorm
from numpy.linalg import norm
from scipy import stats
from scipy.spatial import distance


def tweedie(mu, y, p):
    """The unit deviance, from its definition as an integral."""
    nodes, weights = np.polynomial.legendre.leggauss(40)
    t = (mu + y) / 2 + np.outer(nodes, (y - mu) / 2)
    return (y - mu) * (weights @ ((y - t) / t**p))


def haversine(lat1, lon1, lat2, lon2):
    return np.arccos(np.sin(lat1) * np.sin(lat2) + np.cos(lat1) * np.cos(lat2) * np.cos(lon1 - lon2))


QUATERNION = np.array([1.0, -2.0, 4.0, 10.0]) / 11


def davies_bouldin(S, A):
    return np.mean(
        [max((S[i] + S[j]) / norm(A[i] - A[j]) for j in range(len(S)) if j != i) for i in range(len(S))]
    )


def labels(rows, columns):
    """Indicator rows, each with both values."""
    return lambda rng: np.array(
        [rng.permutation(np.arange(columns) < rng.integers(1, columns)) for _ in range(rows)], dtype=float
    )


case(
    "kornia-affine-distortion",
    r"\begin{bmatrix} x \\ y \end{bmatrix} = \begin{bmatrix} f_x & 0 \\ 0 & f_y \end{bmatrix}^{-1} \left( \begin{bmatrix} u \\ v \end{bmatrix} - \begin{bmatrix} c_x \\ c_y \end{bmatrix} \right)",
    inputs={
        "u": normal(),
        "v": normal(),
        "f_x": positive(),
        "f_y": positive(),
        "c_x": normal(),
        "c_y": normal(),
    },
    expect=lambda u, v, fx, fy, cx, cy: {"x": (u - cx) / fx, "y": (v - cy) / fy},
    batch=["u", "v"],
    source="kornia.geometry.camera.undistort_points_affine",
)

case(
    "kornia-quaternion-matrix",
    r"\begin{bmatrix} 1-2y^2-2z^2 & 2xy-2zw & 2xz+2yw \\ 2xy+2zw & 1-2x^2-2z^2 & 2yz-2xw \\ 2xz-2yw & 2yz+2xw & 1-2x^2-2y^2\end{bmatrix}",
    inputs={
        "x": const(QUATERNION[0]),
        "y": const(QUATERNION[1]),
        "z": const(QUATERNION[2]),
        "w": const(QUATERNION[3]),
    },
    expect=lambda x, y, z, w: (
        np.eye(3) + 2 * w * (cross := np.cross(np.eye(3), [x, y, z])) + 2 * cross @ cross
    ),
    batch=["x", "y", "z", "w"],
    source="kornia.geometry.liegroup.So3.matrix",
)

case(
    "kornia-jensen-shannon",
    r"\text{JSD}(P, Q) = \frac{1}{2} \mathrm{KL}(P \,\|\, M) + \frac{1}{2} \mathrm{KL}(Q \,\|\, M), \quad M = \frac{P + Q}{2}",
    inputs={"P": simplex(5), "Q": simplex(5)},
    expect=lambda P, Q: distance.jensenshannon(P, Q) ** 2,
    batch=["P", "Q"],
    source="kornia.losses.js_div_loss_2d; P and Q are probability vectors",
)

case(
    "kornia-aepe",
    r"\text{AEPE}=\frac{1}{hw}\sum_{i=1, j=1}^{h, w}\sqrt{(I_{i,j,1}-T_{i,j,1})^{2}+(I_{i,j,2}-T_{i,j,2})^{2}}",
    inputs={"I": normal(4, 5, 2), "T": normal(4, 5, 2)},
    expect=lambda I, T: norm(I - T, axis=-1).mean(),
    batch=["I", "T"],
    source="kornia.metrics.aepe",
)

case(
    "kornia-psnr",
    r"\text{PSNR} = 10 \log_{10} \bigg(\frac{\text{MAX}_I^2}{\text{MSE}}\bigg), \quad \text{MSE} = \frac{1}{N}\sum_{k=1}^{N} (I_k - T_k)^2",
    inputs={"I": unit(7), "T": unit(7), r"\text{MAX}_I": const(2.0)},
    expect=lambda I, T, peak: 20 * np.log10(peak) - 10 * np.log10(np.mean((I - T) ** 2)),
    batch=["I", "T"],
    source="kornia.metrics.psnr",
)

case(
    "kornia-ssim",
    r"\text{SSIM}(x, y) = \frac{(2\mu_x\mu_y+c_1)(2\sigma_{xy}+c_2)} {(\mu_x^2+\mu_y^2+c_1)(\sigma_x^2+\sigma_y^2+c_2)}",
    inputs={
        r"\mu_x": unit(),
        r"\mu_y": unit(),
        r"\sigma_x": positive(),
        r"\sigma_y": positive(),
        r"\sigma_{xy}": unit(),
        "c_1": const(0.1),
        "c_2": const(0.3),
    },
    expect=lambda mx, my, sx, sy, sxy, c1, c2: (
        (2 * mx * my + c1) / (mx**2 + my**2 + c1) * (2 * sxy + c2) / (sx**2 + sy**2 + c2)
    ),
    batch=[r"\mu_x", r"\mu_y", r"\sigma_x", r"\sigma_y", r"\sigma_{xy}"],
    source="kornia.metrics.ssim; the local moments are inputs",
)

case(
    "sklearn-chi2-kernel",
    r"k(x, y) = \exp \left (-\gamma \sum_i \frac{(x[i] - y[i]) ^ 2}{x[i] + y[i]} \right )",
    inputs={"x": positive(5), "y": positive(5), r"\gamma": unit()},
    expect=lambda x, y, gamma: np.exp(-gamma * ((x - y) ** 2 / (x + y)).sum()),
    batch=["x", "y"],
    source="scikit-learn/scikit-learn doc/modules/metrics.rst",
)

case(
    "sklearn-polynomial-kernel",
    r"k(x, y) = (\gamma x^\top y +c_0)^d",
    inputs={"x": normal(5), "y": normal(5), r"\gamma": unit(), "c_0": positive(), "d": const(3)},
    expect=lambda x, y, gamma, c, d: (gamma * (x @ y) + c) ** d,
    batch=["x", "y"],
    source="scikit-learn/scikit-learn doc/modules/metrics.rst",
)

case(
    "sklearn-pinball",
    r"""\text{pinball}(y, \hat{y}) = \frac{1}{n_{\text{samples}}} \sum_{i=0}^{n_{\text{samples}}-1}  \alpha \max(y_i - \hat{y}_i, 0) + (1 - \alpha) \max(\hat{y}_i - y_i, 0)""",
    inputs={r"y": normal(7), r"\hat{y}": normal(7), r"\alpha": unit()},
    expect=lambda y, p, a: np.mean((y - p) * (a - (y < p))),
    source="scikit-learn/scikit-learn doc/modules/model_evaluation.rst)",
    batch=[r"y", r"\hat{y}"],
)

case(
    "sklearn-label-ranking-loss",
    r"""ranking\_loss(y, \hat{f}) =  \frac{1}{n_{\text{samples}}} \sum_{i=0}^{n_{\text{samples}} - 1} \frac{1}{||y_i||_0(n_\text{labels} - ||y_i||_0)} \left|\left\{(k, l): \hat{f}_{ik} \leq \hat{f}_{il}, y_{ik} = 1, y_{il} = 0 \right\}\right| \\
\text{where } \hat{f} \in \mathbb{R}^{n_\text{samples} \times n_\text{labels}}""",
    inputs={r"y": labels(5, 4), r"\hat{f}": normal(5, 4)},
    expect=lambda y, f: np.mean(
        [np.mean(s[t == 1][:, None] <= s[t == 0]) for t, s in zip(y, f, strict=False)]
    ),
    source="scikit-learn/scikit-learn doc/modules/model_evaluation.rst; the declaration from the text appended",
)

case(
    "sklearn-coverage",
    r"""coverage(y, \hat{f}) = \frac{1}{n_{\text{samples}}} \sum_{i=0}^{n_{\text{samples}} - 1} \max_{j:y_{ij} = 1} \text{rank}_{ij} \\
\text{with } \text{rank}_{ij} = \left|\left\{k: \hat{f}_{ik} \geq \hat{f}_{ij} \right\}\right|, \hat{f} \in \mathbb{R}^{n_\text{samples} \times n_\text{labels}}""",
    inputs={r"y": labels(5, 4), r"\hat{f}": normal(5, 4)},
    expect=lambda y, f: (stats.rankdata(-f, "max", axis=1) * y).max(1).mean(),
    source="scikit-learn/scikit-learn doc/modules/model_evaluation.rst; the definition and declarations from the text appended",
)

case(
    "sklearn-complement-rule",
    r"""\hat{c} = \arg\min_c \sum_{i} t_i w_{ci}""",
    inputs={r"t": positive(5), r"w": normal(4, 5)},
    expect=lambda t, w: np.argmin(w @ t),
    source="scikit-learn/scikit-learn doc/modules/naive_bayes.rst",
    batch=[r"t"],
)

case(
    "sklearn-gaussian-nb",
    r"""P(x_i \mid y) = \frac{1}{\sqrt{2\pi\sigma^2_y}} \exp\left(-\frac{(x_i - \mu_y)^2}{2\sigma^2_y}\right)""",
    inputs={r"x_i": normal(), r"\mu_y": normal(), r"\sigma_y": positive()},
    expect=lambda x, m, s: stats.norm.pdf(x, m, s),
    source="scikit-learn/scikit-learn doc/modules/naive_bayes.rst; one class",
    batch=[r"x_i"],
)

case(
    "sklearn-multinomial-nb",
    r"""\hat{\theta}_{yi} = \frac{ N_{yi} + \alpha}{N_y + \alpha n} \\ \text{where } N_{y} = \sum_{i=1}^{n} N_{yi}""",
    inputs={r"N": positive(3, 5), r"\alpha": unit()},
    expect=lambda N, a: (N + a) / (N + a).sum(1, keepdims=True),
    source="scikit-learn/scikit-learn doc/modules/naive_bayes.rst; the definition from the text appended",
)

case(
    "sklearn-rational-quadratic",
    r"k(x_i, x_j) = \left( 1 + \frac{d(x_i, x_j)^2 }{ 2\alpha l^2}\right)^{-\alpha}",
    inputs={
        "x_i": normal(3),
        "x_j": normal(3),
        r"\alpha": positive(),
        "l": positive(),
        "d": function(lambda a, b: np.sqrt(sqnorm(a - b))),
    },
    expect=lambda a, b, alpha, l, d: (1 + (d(a, b) / l) ** 2 / (2 * alpha)) ** -alpha,
    batch=["x_i", "x_j"],
    source="sklearn.gaussian_process.kernels.RationalQuadratic; x_i and x_j are the function's two vector arguments",
)

case(
    "sklearn-elastic-net",
    r"\frac{1}{2 n_{\rm samples}} \cdot \|y - X w\|_2^2 + \alpha \cdot {\rm l1\_{ratio}} \cdot \|w\|_1 + 0.5 \cdot \alpha \cdot (1 - {\rm l1\_{ratio}}) \cdot \|w\|_2^2",
    inputs={
        "y": normal(7),
        "X": normal(7, 3),
        "w": normal(3),
        r"n_{\rm samples}": const(7),
        r"\alpha": unit(),
        r"{\rm l1\_{ratio}}": unit(),
    },
    expect=lambda y, X, w, n, a, r: (
        np.mean((y - X @ w) ** 2) / 2 + a * (r * abs(w).sum() + (1 - r) * (w @ w) / 2)
    ),
    batch=["y", "X"],
    source="sklearn.linear_model.ElasticNet",
)

case(
    "sklearn-brier",
    r"\frac{1}{N}\sum_{i=1}^{N}\sum_{c=1}^{C}(y_{ic} - \hat{p}_{ic})^{2}",
    inputs={"y": lambda rng: np.eye(4)[rng.integers(4, size=7)], r"\hat{p}": simplex(7, 4)},
    expect=lambda y, p: sqnorm(y - p).mean(),
    batch=["y", r"\hat{p}"],
    source="sklearn.metrics.brier_score_loss",
)

case(
    "sklearn-haversine",
    r"D(x, y) = 2\arcsin[\sqrt{\sin^2((x_{lat} - y_{lat}) / 2) + \cos(x_{lat})\cos(y_{lat})\ sin^2((x_{lon} - y_{lon}) / 2)}]",
    inputs={"x_{lat}": unit(), "x_{lon}": normal(), "y_{lat}": unit(), "y_{lon}": normal()},
    expect=haversine,
    batch=["x_{lat}", "x_{lon}", "y_{lat}", "y_{lon}"],
    source="sklearn.metrics.pairwise.haversine_distances",
)

case(
    "torchmetrics-explained-variance",
    r"""\text{ExplainedVariance} = 1 - \frac{\text{Var}(y - \hat{y})}{\text{Var}(y)}""",
    inputs={r"y": normal(7), r"\hat{y}": normal(7)},
    expect=lambda y, p: 1 - np.var(y - p) / np.var(y),
    source="torchmetrics.ExplainedVariance",
    batch=[r"y", r"\hat{y}"],
)

case(
    "torchmetrics-hamming",
    r"\text{Hamming distance} = \frac{1}{N \cdot L} \sum_i^N \sum_l^L 1(y_{il} \neq \hat{y}_{il})",
    inputs={"y": integers(2, 7, 4), r"\hat{y}": integers(2, 7, 4)},
    expect=lambda y, p: distance.hamming(y.ravel(), p.ravel()),
    batch=["y", r"\hat{y}"],
    source="torchmetrics.HammingDistance",
)

case(
    "torchmetrics-msle",
    r"""\text{MSLE} = \frac{1}{N}\sum_i^N (\log_e(1 + y_i) - \log_e(1 + \hat{y_i}))^2""",
    inputs={r"y": positive(7), r"\hat{y}": positive(7)},
    expect=lambda y, p: np.mean((np.log1p(y) - np.log1p(p)) ** 2),
    source="torchmetrics.MeanSquaredLogError",
    batch=[r"y", r"\hat{y}"],
)

case(
    "torchmetrics-smape",
    r"\text{SMAPE} = \frac{2}{n}\sum_1^n\frac{| y_i - \hat{y_i} |}{\max(| y_i | + | \hat{y_i} |, \epsilon)}",
    inputs={"y": normal(7), r"\hat{y}": normal(7), r"\epsilon": const(1.0)},
    expect=lambda y, p, eps: 2 * np.mean(abs(y - p) / np.maximum(abs(y) + abs(p), eps)),
    batch=["y", r"\hat{y}"],
    source="torchmetrics.SymmetricMeanAbsolutePercentageError",
)

case(
    "torchmetrics-tweedie",
    r"deviance\_score(\hat{y},y) = \begin{cases} (\hat{y} - y)^2, & \text{for }p=0\\ 2 * (y * log(\frac{y}{\hat{y}}) + \hat{y} - y), & \text{for }p=1\\ 2 * (log(\frac{\hat{y}}{y}) + \frac{y}{\hat{y}} - 1), & \text{for }p=2\\ 2 * (\frac{(max(y,0))^{2 - p}}{(1 - p)(2 - p)} - \frac{y(\hat{y})^{1 - p}}{1 - p} + \frac{( \hat{y})^{2 - p}}{2 - p}), & \text{otherwise} \end{cases}",
    inputs={
        r"\hat{y}": positive(5),
        "y": positive(5),
        "p": lambda rng: float(rng.choice([1.0, 1.5, 2.0, 3.0])),
    },
    expect=tweedie,
    batch=[r"\hat{y}", "y"],
    source="torchmetrics.TweedieDevianceScore; before the mean",
)

case(
    "torchmetrics-multiclass-hinge",
    r"\text{Hinge loss} = \max\left(0, 1 - \hat{y}_y + \max_{i \ne y} (\hat{y}_i)\right)",
    inputs={r"\hat{y}": simplex(5), "y": integers(5)},
    expect=lambda p, y: max(0.0, 1 - p[y] + np.delete(p, y).max()),
    batch=[r"\hat{y}", "y"],
    source="torchmetrics.classification.MulticlassHingeLoss",
)

case(
    "torchmetrics-davies-bouldin",
    r"""$$M_{i,j} = ||A_i - A_j||_2$$
$$DB = \frac{1}{n_{clusters}} \sum_{i=1}^{n_{clusters}} \max_{j \neq i} \left( \frac{S_i + S_j}{M_{i,j}} \right)$$""",
    inputs={"S": positive(5), "A": normal(5, 3)},
    expect=davies_bouldin,
    batch=["S", "A"],
    source="torchmetrics.clustering.DaviesBouldinScore (joined)",
)

case(
    "torchmetrics-fid",
    r"FID = \|\mu - \mu_w\|^2 + tr(\Sigma + \Sigma_w - 2(\Sigma \Sigma_w)^{\frac{1}{2}})",
    inputs={r"\mu": normal(4), r"\mu_w": normal(4), r"\Sigma": spd(4), r"\Sigma_w": spd(4)},
    expect=lambda m, mw, S, Sw: sqnorm(m - mw) + np.trace(S + Sw - 2 * scipy.linalg.sqrtm(S @ Sw).real),
    source="torchmetrics.image.FrechetInceptionDistance",
)
