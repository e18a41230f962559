"""Formulas from SciPy's documentation. References are model-written."""

import numpy as np
import scipy.linalg
import scipy.signal
import scipy.spatial.transform
import scipy.special
import scipy.stats
from corpus.cases import case, const, function, integers, normal, positive, simplex, spd, unit
from corpus.references import scaled, sqnorm
from scipy import special, stats
from scipy.spatial import distance
from scipy.special import softmax

BOXCOX_DATA = np.random.default_rng(3).uniform(0.5, 4.0, 7)


ROTATION = scipy.spatial.transform.Rotation.from_rotvec([0.3, -0.5, 0.8]).as_matrix()


case(
    "scipy-canberra",
    r"d(u,v) = \sum_i \frac{|u_i-v_i|} {|u_i|+|v_i|}.",
    inputs={"u": normal(7), "v": normal(7)},
    expect=lambda u, v: distance.canberra(u, v),
    batch=["u", "v"],
    source="scipy.spatial.distance.canberra",
)

case(
    "scipy-correlation",
    r"1 - \frac{(u - \bar{u}) \cdot (v - \bar{v})} {{\|(u - \bar{u})\|}_2 {\|(v - \bar{v})\|}_2}",
    inputs={"u": normal(7), "v": normal(7)},
    expect=lambda u, v: distance.correlation(u, v),
    batch=["u", "v"],
    source="scipy.spatial.distance.correlation",
)

case(
    "scipy-align-vectors",
    r"L(C) = \frac{1}{2} \sum_{i = 1}^{n} w_i \lVert \mathbf{a}_i - C \mathbf{b}_i \rVert^2 ,",
    inputs={"C": const(ROTATION), "w": positive(7), r"\mathbf{a}": normal(7, 3), r"\mathbf{b}": normal(7, 3)},
    expect=lambda C, w, a, b: w @ sqnorm(a - (C @ b.T).T) / 2,
    batch=[r"\mathbf{a}", r"\mathbf{b}"],
    source="scipy.spatial.transform.Rotation.align_vectors",
)

case(
    "scipy-binomial-tail",
    r"""\mathrm{bdtr}(k, n, p) = \sum_{j=0}^{\lfloor k \rfloor} {{n}\choose{j}} p^j (1-p)^{n-j}""",
    inputs={r"k": const(3), r"n": const(8), r"p": unit()},
    expect=lambda k, n, p: special.bdtr(k, n, p),
    source="scipy.special.bdtr",
    batch=[r"p"],
)

case(
    "scipy-pseudo-huber",
    r"""\mathrm{pseudo\_huber}(\delta, r) = \delta^2 \left( \sqrt{ 1 + \left( \frac{r}{\delta} \right)^2 } - 1 \right)""",
    inputs={r"\delta": positive(), r"r": normal(5)},
    expect=lambda d, r: special.pseudo_huber(d, r),
    source="scipy.special.pseudo_huber",
    batch=[r"r"],
)

case(
    "scipy-softmax",
    r"""\sigma(x)_j = \frac{e^{x_j}}{\sum_k e^{x_k}}""",
    inputs={r"x": normal(5)},
    expect=lambda x: softmax(x),
    source="scipy.special.softmax",
    batch=[r"x"],
)

case(
    "scipy-boxcox",
    r"""y = \begin{cases} \frac{x^\lambda - 1}{\lambda}, &\text{for } \lambda \neq 0 \\ \log(x), &\text{for } \lambda = 0 \end{cases}""",
    inputs={r"x": positive(5), r"\lambda": normal()},
    expect=lambda x, l: special.boxcox(x, l),
    source="scipy.stats.boxcox",
    batch=[r"x"],
)

case(
    "scipy-boxcox-llf",
    r"l = (\lambda - 1) \sum_i^N \log(x_i) - \frac{N}{2} \log\left(\sum_i^N (y_i - \bar{y})^2 / N\right),",
    inputs={
        "x": const(BOXCOX_DATA),
        "y": const(scipy.stats.boxcox(BOXCOX_DATA, 0.4)),
        r"\lambda": const(0.4),
    },
    expect=lambda x, y, lam: (lam - 1) * np.log(x.prod()) - len(x) * np.log(y.std()),
    source="scipy.stats.boxcox_llf; y is given, and is the transformed x",
)

case(
    "scipy-cramer-von-mises",
    r"""T = n\omega^2 = \frac{1}{12n} + \sum_{i=1}^n \left[ \frac{2i-1}{2n} - F(x_i) \right]^2""",
    inputs={r"x": lambda rng: np.sort(rng.normal(size=7)), r"F": function(special.ndtr)},
    expect=lambda x, f: 1 / (12 * len(x)) + sqnorm((np.arange(len(x)) + 0.5) / len(x) - f(x)),
    source="scipy.stats.cramervonmises; x is sorted",
    batch=[r"x"],
)

case(
    "scipy-gamma",
    r"""f(x, \alpha, \beta) = \frac{\beta^\alpha x^{\alpha - 1} e^{-\beta x }}{\Gamma(\alpha)}""",
    inputs={r"x": positive(5), r"\alpha": positive(), r"\beta": positive()},
    expect=lambda x, a, b: stats.gamma.pdf(x, a, scale=1 / b),
    source="scipy.stats.gamma",
    batch=[r"x"],
)

case(
    "scipy-hypergeom",
    r"""p(k, M, n, N) = \frac{\binom{n}{k} \binom{M - n}{N - k}} {\binom{M}{N}}""",
    inputs={r"k": integers(5), r"M": const(20), r"n": const(7), r"N": const(12)},
    expect=lambda k, M, n, N: stats.hypergeom.pmf(k, M, n, N),
    source="scipy.stats.hypergeom",
    batch=[r"k"],
)

case(
    "scipy-inverse-wishart",
    r"""f(S) = \frac{|\Sigma|^\frac{\nu}{2}}{2^{ \frac{\nu p}{2} } |S|^{\frac{\nu + p + 1}{2}} \Gamma_p \left(\frac{\nu}{2} \right)} \exp\left( -tr(\Sigma S^{-1}) / 2 \right)""",
    inputs={
        r"S": spd(2),
        r"\Sigma": spd(2),
        r"\nu": const(3.5),
        r"p": const(2),
        r"\Gamma_p": function(lambda a: np.exp(special.multigammaln(a, 2))),
    },
    expect=lambda S, V, nu, p, G: stats.invwishart.pdf(S, nu, V),
    source="scipy.stats.invwishart",
    batch=[r"S"],
)

case(
    "scipy-kstat",
    r"""k_2 &= \frac{nS_2 - S_1^2}{n(n-1)}, \\ S_r \equiv \sum_{i=1}^n X_i^r,""",
    inputs={r"X": normal(7)},
    expect=lambda X: {"k_2": stats.kstat(X, 2)},
    source="scipy.stats.kstat; 2 displays joined, the first in part",
    batch=[r"X"],
)

case(
    "scipy-log-laplace",
    r"""f(x, c) = \begin{cases}\frac{c}{2} x^{ c-1} &\text{for } 0 < x < 1\\ \frac{c}{2} x^{-c-1} &\text{for } x \ge 1 \end{cases}""",
    inputs={r"x": positive(7), r"c": positive()},
    expect=lambda x, c: stats.loglaplace.pdf(x, c),
    source="scipy.stats.loglaplace",
    batch=[r"x"],
)

case(
    "scipy-moment",
    r"m_k = \frac{1}{n} \sum_{i = 1}^n (x_i - c)^k",
    inputs={"x": normal(7), "c": normal(), "k": const(3)},
    expect=lambda x, c, k: scipy.stats.moment(x, k, center=c),
    batch=["x"],
    source="scipy.stats.moment",
)

case(
    "scipy-multinomial",
    r"f(x) = \frac{n!}{x_1! \cdots x_k!} p_1^{x_1} \cdots p_k^{x_k},",
    inputs={"x": lambda rng: rng.multinomial(7, [0.25] * 4), "n": const(7), "p": simplex(4)},
    expect=lambda x, n, p: scipy.stats.multinomial.pmf(x, n, p),
    batch=["x"],
    source="scipy.stats.multinomial",
)

case(
    "scipy-multivariate-normal",
    r"""f(x) = \frac{1}{\sqrt{(2 \pi)^k \det \Sigma}} \exp\left( -\frac{1}{2} (x - \mu)^T \Sigma^{-1} (x - \mu) \right),""",
    inputs={r"x": normal(3), r"\mu": normal(3), r"\Sigma": spd(3), r"k": const(3)},
    expect=lambda x, mu, S, k: stats.multivariate_normal.pdf(x, mu, S),
    source="scipy.stats.multivariate_normal",
    batch=[r"x"],
)

case(
    "scipy-multivariate-t",
    r"f(x) = \frac{\Gamma((\nu + p)/2)}{\Gamma(\nu/2)\nu^{p/2}\pi^{p/2}|\Sigma|^{1/2}} \left[1 + \frac{1}{\nu} (\mathbf{x} - \boldsymbol{\mu})^{\top} \boldsymbol{\Sigma}^{-1} (\mathbf{x} - \boldsymbol{\mu}) \right]^{-(\nu + p)/2},",
    inputs={
        r"\mathbf{x}": normal(3),
        r"\boldsymbol{\mu}": normal(3),
        r"\boldsymbol{\Sigma}": spd(3),
        r"\nu": const(4.5),
        "p": const(3),
    },
    expect=lambda x, mu, S, nu, p: scipy.stats.multivariate_t.pdf(x, mu, S, nu),
    batch=[r"\mathbf{x}"],
    source="scipy.stats.multivariate_t; x and Sigma are written both plain and bold",
)

case(
    "scipy-negative-binomial",
    r"""f(k) = \binom{k+n-1}{n-1} p^n (1-p)^k""",
    inputs={r"k": integers(6, 5), r"n": const(4), r"p": unit()},
    expect=lambda k, n, p: stats.nbinom.pmf(k, n, p),
    source="scipy.stats.nbinom",
    batch=[r"k"],
)

case(
    "scipy-normal-inverse-gamma",
    r"""f(x, \sigma^2; \mu, \lambda, \alpha, \beta) = \frac{\sqrt{\lambda}}{\sqrt{2 \pi \sigma^2}} \frac{\beta^\alpha}{\Gamma(\alpha)} \left( \frac{1}{\sigma^2} \right)^{\alpha + 1} \exp \left(- \frac{2 \beta + \lambda (x - \mu)^2} {2 \sigma^2} \right)""",
    inputs={
        r"x": normal(5),
        r"\sigma^2": positive(),
        r"\mu": normal(),
        r"\lambda": positive(),
        r"\alpha": positive(),
        r"\beta": positive(),
    },
    expect=lambda x, v, m, l, a, b: stats.normal_inverse_gamma.pdf(x, v, m, l, a, b),
    source="scipy.stats.normal_inverse_gamma",
    batch=[r"x"],
)

case(
    "scipy-pearson",
    r"r = \frac{\sum (x - m_x) (y - m_y)} {\sqrt{\sum (x - m_x)^2 \sum (y - m_y)^2}}",
    inputs={
        "x": const(np.array([0.5, -1.0, 2.0, 3.5, 0.0, 1.0, 4.5])),
        "y": const(np.array([1.0, 0.5, -2.0, 3.0, 2.5, -1.5, 0.0])),
        "m_x": const(1.5),
        "m_y": const(0.5),
    },
    expect=lambda x, y, mx, my: 1 - distance.cosine(x - mx, y - my),
    source="scipy.stats.pearsonr; m_x and m_y are given, and are the means",
)

case(
    "scipy-pmean",
    r"\left( \frac{ \sum_{i=1}^n w_i a_i^p }{ \sum_{i=1}^n w_i } \right)^{ 1 / p } \, ,",
    inputs={"a": positive(5), "w": positive(5), "p": const(2.5)},
    expect=lambda a, w, p: scipy.stats.pmean(a, p, weights=w),
    batch=["a"],
    source="scipy.stats.pmean",
)

case(
    "scipy-student-t",
    r"""f(x, \nu) = \frac{\Gamma((\nu+1)/2)} {\sqrt{\pi \nu} \Gamma(\nu/2)} (1+x^2/\nu)^{-(\nu+1)/2}""",
    inputs={r"x": normal(5), r"\nu": positive()},
    expect=lambda x, nu: stats.t.pdf(x, nu),
    source="scipy.stats.t",
    batch=[r"x"],
)

case(
    "scipy-wishart",
    r"f(S) = \frac{|S|^{\frac{\nu - p - 1}{2}}}{2^{ \frac{\nu p}{2} } |\Sigma|^\frac{\nu}{2} \Gamma_p \left ( \frac{\nu}{2} \right )} \exp\left( -tr(\Sigma^{-1} S) / 2 \right)",
    inputs={
        "S": spd(2),
        r"\Sigma": spd(2),
        r"\nu": const(2.5),
        "p": const(2),
        r"\Gamma_p": function(lambda a: np.exp(scipy.special.multigammaln(a, 2))),
    },
    expect=lambda S, Sigma, nu, p, gamma: scipy.stats.wishart.pdf(S, nu, Sigma),
    batch=["S"],
    source="scipy.stats.wishart; the multivariate gamma function is an input",
)

case(
    "scipy-yeojohnson",
    r"y = \begin{cases} \frac{(x + 1)^\lambda - 1}{\lambda}, &\text{for } x \geq 0, \lambda \neq 0 \\ \log(x + 1), &\text{for } x \geq 0, \lambda = 0 \\ -\frac{(-x + 1)^{2 - \lambda} - 1}{2 - \lambda}, &\text{for } x < 0, \lambda \neq 2 \\ -\log(-x + 1), &\text{for } x < 0, \lambda = 2 \end{cases}",
    inputs={"x": scaled(2, 7), r"\lambda": unit()},
    expect=lambda x, lam: scipy.stats.yeojohnson(x, lam),
    batch=["x"],
    source="scipy.stats.yeojohnson",
)

case(
    "scipy-yeojohnson-llf",
    r"""l = -\frac{N}{2} \log(\hat{\sigma}^2) + (\lambda - 1) \sum_i^N \text{sign}(x_i) \log(|x_i| + 1)""",
    inputs={r"x": normal(7), r"\hat{\sigma}": positive(), r"\lambda": normal()},
    expect=lambda x, s, l: (
        stats.yeojohnson_llf(l, x) + len(x) / 2 * np.log(stats.yeojohnson(x, l).var() / s**2)
    ),
    source="scipy.stats.yeojohnson_llf; the variance of the transformed data is an input",
    batch=[r"x"],
)
