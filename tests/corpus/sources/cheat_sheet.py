"""Formulas from a machine-learning cheat sheet. References are model-written."""

import numpy as np
import scipy.linalg
import scipy.signal
import scipy.spatial.transform
import scipy.special
import scipy.stats
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, normal, positive, simplex, spd, unit
from corpus.references import bits, layer, rbf, sq
from numpy.linalg import inv, norm, solve
from scipy import stats
from scipy.special import expit, softmax

case(
    "mlcs-bernoulli-product",
    r"p_k(\vec{x}_i|\vec{\theta})=\prod\limits_{j=1}^D \mathrm{Ber}(x_{ij}|\mu_{jk})=\prod\limits_{j=1}^D \mu_{jk}^{x_{ij}}(1-\mu_{jk})^{1-x_{ij}}",
    inputs={"x": bits(5, 3), r"\mu": unit(3, 4)},
    expect=lambda x, mu: scipy.stats.bernoulli.pmf(x[None], mu.T[:, None]).prod(-1),
    batch=["x"],
    source="soulmachine/machine-learning-cheat-sheet chapterEM.tex; the axes are k then i, as on the left side",
)

case(
    "mlcs-gaussian-kernel",
    r"""\begin{equation}
\kappa(\vec{x},\vec{x}')=\exp\left(-\frac{1}{2}(\vec{x}-\vec{x}')^T\vec{\Sigma}^{-1}(\vec{x}-\vec{x}')\right)
\end{equation}""",
    inputs={r"\vec{x}": normal(3), r"\vec{x}'": normal(3), r"\vec{\Sigma}": spd(3)},
    expect=lambda x, y, S: stats.multivariate_normal.pdf(x, y, S) / stats.multivariate_normal.pdf(y, y, S),
    source="soulmachine/machine-learning-cheat-sheet chapterKernels.tex",
    batch=[r"\vec{x}", r"\vec{x}'"],
)

case(
    "mlcs-mercer-entries",
    r"""\begin{equation}
k_{ij}=(\vec{\Lambda}^{\frac{1}{2}}\vec{U}_{:,i})^T(\vec{\Lambda}^{\frac{1}{2}}\vec{U}_{:,j})
\end{equation}""",
    inputs={r"\vec{\Lambda}": const(np.diag([0.5, 2.0, 3.0])), r"\vec{U}": normal(3, 5)},
    expect=lambda L, U: U.T @ L @ U,
    source="soulmachine/machine-learning-cheat-sheet chapterKernels.tex",
)

case(
    "mlcs-kernel-features",
    r"""\begin{equation}\label{eqn:kernel-machine}
\phi(\vec{x})=(\kappa(\vec{x},\vec{\mu}_1),\cdots,\kappa(\vec{x},\vec{\mu}_K))
\end{equation}""",
    inputs={r"\vec{x}": normal(3), r"\vec{\mu}": normal(5, 3), r"\kappa": function(rbf)},
    expect=lambda x, m, k: np.array([k(x, c) for c in m]),
    source="soulmachine/machine-learning-cheat-sheet chapterKernels.tex",
    batch=[r"\vec{x}"],
)

case(
    "mlcs-fisher-kernel",
    r"""\begin{equation}
\kappa(\vec{x}_i,\vec{x}_j)=g(\vec{x}_i)^T\vec{F}^{-1}g(\vec{x}_j)
\end{equation}""",
    inputs={
        r"\vec{x}_i": normal(5),
        r"\vec{x}_j": normal(5),
        r"\vec{F}": spd(3),
        r"g": function(layer(5, 3)),
    },
    expect=lambda a, b, M, g: g(a) @ solve(M, g(b)),
    source="soulmachine/machine-learning-cheat-sheet chapterKernels.tex; x_i and x_j are the function's arguments",
    batch=[r"\vec{x}_i", r"\vec{x}_j"],
)

case(
    "mlcs-product-kernel",
    r"""\begin{equation}
\kappa(\vec{x}_i,\vec{x}_j)=\frac{1}{(4\pi\sigma^2)^{D/2}}\exp\left(-\frac{1}{4\sigma^2}\lVert\vec{x}_i-\vec{x}_j\rVert^2\right)
\end{equation}""",
    inputs={r"\vec{x}_i": normal(3), r"\vec{x}_j": normal(3), r"\sigma": positive(), r"D": const(3)},
    expect=lambda a, b, s, D: stats.multivariate_normal.pdf(a, b, 2 * s * s),
    source="soulmachine/machine-learning-cheat-sheet chapterKernels.tex; x_i and x_j are the function's arguments",
    batch=[r"\vec{x}_i", r"\vec{x}_j"],
)

case(
    "mlcs-factor-bound",
    r"""\begin{equation}
L_{\mathrm{max}}=\lfloor D+0.5(1-\sqrt{1+8D}) \rfloor
\end{equation}""",
    inputs={r"D": const(13)},
    expect=lambda D: max(L for L in range(D) if D + L * D - L * (L - 1) / 2 <= D * (D + 1) / 2),
    source="soulmachine/machine-learning-cheat-sheet chapterLatentLinearModels.tex",
)

case(
    "mlcs-frobenius",
    r"""\begin{equation}
\lVert A\rVert_F \triangleq \sqrt{\sum\limits_{i=1}^M \sum\limits_{j=1}^N a_{ij}^2}=\sqrt{\mathrm{tr}(\vec{A}^T\vec{A})}
\end{equation}""",
    inputs={r"\vec{A}": normal(5, 3)},
    expect=lambda A: norm(A),
    source="soulmachine/machine-learning-cheat-sheet chapterLatentLinearModels.tex",
    batch=[r"\vec{A}"],
)

case(
    "mlcs-factor-covariance",
    r"""\begin{equation}\label{eqn:FA-prior}
\vec{C} \triangleq \mathrm{cov}[\vec{x}]=\vec{W}\vec{W}^T+\vec{\Psi}
\end{equation}""",
    inputs={r"\vec{W}": normal(5, 3), r"\vec{\Psi}": spd(5)},
    expect=lambda W, P: W @ W.T + P,
    source="soulmachine/machine-learning-cheat-sheet chapterLatentLinearModels.tex",
)

case(
    "mlcs-factor-posterior",
    r"""\begin{align}
\vec{\Sigma}_i & \triangleq (\vec{\Sigma}_0^{-1}+\vec{W}^T\vec{\Psi}^{-1}\vec{W})^{-1} \\
\vec{\mu}_i & \triangleq \vec{\Sigma}_i[\vec{W}^T\vec{\Psi}^{-1}(\vec{x}_i-\vec{\mu})+\vec{\Sigma}_0^{-1}\vec{\mu}_0]
\end{align}""",
    inputs={
        r"\vec{x}_i": normal(5),
        r"\vec{\mu}": normal(5),
        r"\vec{\mu}_0": normal(3),
        r"\vec{\Sigma}_0": spd(3),
        r"\vec{W}": normal(5, 3),
        r"\vec{\Psi}": spd(5),
    },
    expect=lambda x, m, z, S, W, P: z + S @ W.T @ solve(W @ S @ W.T + P, x - m - W @ z),
    source="soulmachine/machine-learning-cheat-sheet chapterLatentLinearModels.tex; part of a display, the special cases cut; one sample",
    batch=[r"\vec{x}_i"],
)

case(
    "mlcs-reconstruction-error",
    r"""J(\vec{W},\vec{Z})=\frac{1}{N}\sum\limits_{i=1}^N \lVert\vec{x}_i-\hat{\vec{x}}_i\rVert^2 \\
\text{where } \hat{\vec{x}}_i=\vec{W}\vec{z}_i""",
    inputs={r"\vec{x}": normal(7, 5), r"\vec{W}": normal(5, 3), r"\vec{z}": normal(7, 3)},
    expect=lambda x, W, z: sq(x - z @ W.T).mean(),
    source="soulmachine/machine-learning-cheat-sheet chapterLatentLinearModels.tex; the definition from the text appended",
)

case(
    "mlcs-multinomial-likelihood",
    r"""\begin{align}
\ell(\vec{W}) & =\log\prod\limits_{i=1}^N\prod\limits_{c=1}^C \mu_{ic}^{y_{ic}}=\sum\limits_{i=1}^N\sum\limits_{c=1}^C y_{ic}\log \mu_{ic} \\
     & = \sum\limits_{i=1}^N\left[\left(\sum\limits_{c=1}^C y_{ic}\vec{w}_c^T\vec{x}_i\right)-\log\left(\sum\limits_{c=1}^C \exp(\vec{w}_c^T\vec{x}_i)\right)\right]
\end{align}""",
    inputs={
        r"\vec{w}": normal(4, 3),
        r"\vec{x}": normal(7, 3),
        "y": lambda rng: np.eye(4)[rng.integers(4, size=7)],
    },
    expect=lambda w, x, y: -in_torch(F.cross_entropy, x @ w.T, y, reduction="sum"),
    batch=[r"\vec{x}", "y"],
    source="soulmachine/machine-learning-cheat-sheet chapterLogisticRegression.tex; only the last member of the chain is computable from the inputs",
)

case(
    "mlcs-logistic-nll",
    r"""\begin{align}
J(\vec{w}) & \triangleq \mathrm{NLL}(\vec{w})= -\ell(\vec{w}) \nonumber \\
           & = -\sum\limits_{i=1}^N\left[y_i(\vec{w}\cdot\vec{x}_i)-\log(1+\exp(\vec{w}\cdot\vec{x}_i))\right]
\end{align}""",
    inputs={r"\vec{w}": normal(3), r"\vec{x}": normal(7, 3), "y": bits(7)},
    expect=lambda w, x, y: in_torch(F.binary_cross_entropy_with_logits, x @ w, y, reduction="sum"),
    batch=[r"\vec{x}", "y"],
    source="soulmachine/machine-learning-cheat-sheet chapterLogisticRegression.tex; part of a display",
)

case(
    "mlcs-softmax-hessian",
    r"\vec{H}(\vec{W}) & =\sum\limits_{i=1}^N (\mathrm{diag}(\vec{\mu}_i)-\vec{\mu}_i\vec{\mu}_i^T) \otimes (\vec{x}_i\vec{x}_i^T)",
    inputs={r"\vec{\mu}": simplex(7, 4), r"\vec{x}": normal(7, 3)},
    expect=lambda mu, x: sum(
        np.kron(np.diag(m) - np.outer(m, m), np.outer(v, v)) for m, v in zip(mu, x, strict=False)
    ),
    batch=[r"\vec{\mu}", r"\vec{x}"],
    source="soulmachine/machine-learning-cheat-sheet chapterLogisticRegression.tex; part of a display",
)

case(
    "mlcs-smooth-max",
    r"""\begin{equation}
\mathcal{S}_{\alpha}(\vec{x}) = \dfrac{\sum_{j=1}^D x_je^{\alpha x_j}}{\sum_{j=1}^D e^{\alpha x_j}}
\end{equation}""",
    inputs={r"\vec{x}": normal(5), r"\alpha": positive()},
    expect=lambda x, a: softmax(a * x) @ x,
    batch=[r"\vec{x}"],
    source="soulmachine/machine-learning-cheat-sheet chapterMVN.tex",
)

case(
    "mlcs-gaussian-mle",
    r"""\begin{align}
\bar{\vec{\mu}}    & =\dfrac{1}{N}\sum\limits_{i=1}^N \vec{x}_i \triangleq \bar{\vec{x}} \\
\bar{\vec{\Sigma}} & =\dfrac{1}{N}\sum\limits_{i=1}^N (\vec{x}_i-\bar{\vec{x}})(\vec{x}_i-\bar{\vec{x}})^T \\
                     & =\dfrac{1}{N}\left(\sum\limits_{i=1}^N \vec{x}_i\vec{x}_i^T\right)-\bar{\vec{x}}\bar{\vec{x}}^T
\end{align}""",
    inputs={r"\vec{x}": normal(7, 3)},
    expect=lambda x: {r"\bar{\vec{\mu}}": x.mean(0), r"\bar{\vec{\Sigma}}": np.cov(x.T, bias=True)},
    batch=[r"\vec{x}"],
    source="soulmachine/machine-learning-cheat-sheet chapterMVN.tex",
)

case(
    "mlcs-lda-posterior",
    r"""\begin{align}
\gamma_c& \triangleq -\dfrac{1}{2}\vec{\mu}_c^T\vec{\Sigma}^{-1}\vec{\mu}_c+\log \pi_c \\
\vec{\beta}_c& \triangleq \vec{\Sigma}^{-1}\vec{\mu}_c
\end{align}
\begin{equation}\label{eqn:LDA}
p(y|\vec{x},\vec{\theta})=\dfrac{e^{\vec{\beta}_c^T\vec{x}+\gamma_c}}{\sum_{c'}e^{\vec{\beta}_{c'}^T\vec{x}+\gamma_{c'}}}
\end{equation}""",
    inputs={r"\vec{x}": normal(3), r"\vec{\mu}": normal(4, 3), r"\vec{\Sigma}": spd(3), r"\pi": simplex(4)},
    expect=lambda x, mu, S, prior: softmax(
        np.log(prior) + [scipy.stats.multivariate_normal.logpdf(x, m, S) for m in mu]
    ),
    batch=[r"\vec{x}"],
    source="soulmachine/machine-learning-cheat-sheet chapterMVN.tex; 2 displays joined, the chain's last member cut; one value per class c",
)

case(
    "mlcs-two-class-lda",
    r"""\begin{align}
\vec{w}& =\vec{\beta}_1-\vec{\beta}_0=\vec{\Sigma}^{-1}(\vec{\mu}_1-\vec{\mu}_0) \\
\vec{x}_0& =\dfrac{1}{2}(\vec{\mu}_1+\vec{\mu}_0)-(\vec{\mu}_1-\vec{\mu}_0)\dfrac{\log(\pi_1/\pi_0)}{(\vec{\mu}_1-\vec{\mu}_0)^T\vec{\Sigma}^{-1}(\vec{\mu}_1-\vec{\mu}_0)}
\end{align}
\begin{equation}
p(y=1|\vec{x},\vec{\theta})=\text{sigm}(\vec{w}^T(\vec{x}-\vec{x}_0))
\end{equation}""",
    inputs={
        r"\vec{x}": normal(3),
        r"\vec{\mu}_0": normal(3),
        r"\vec{\mu}_1": normal(3),
        r"\vec{\Sigma}": spd(3),
        r"\pi_0": const(0.3),
        r"\pi_1": const(0.7),
        r"\text{sigm}": function(expit),
    },
    expect=lambda x, m0, m1, S, p0, p1, sigm: (
        1
        / (
            1
            + p0
            * scipy.stats.multivariate_normal.pdf(x, m0, S)
            / (p1 * scipy.stats.multivariate_normal.pdf(x, m1, S))
        )
    ),
    batch=[r"\vec{x}"],
    source="soulmachine/machine-learning-cheat-sheet chapterMVN.tex; 2 displays joined; the reference is Bayes' rule",
)

case(
    "mlcs-gaussian-conditional",
    r"""\begin{equation}\label{eqn:Marginals-and-conditionals-of-an-MVN}
  \boxed{\begin{split}
    \vec{\mu}_{1|2}& = \vec{\mu}_1+\vec{\Sigma}_{12}\vec{\Sigma}_{22}^{-1}(\vec{x}_2-\vec{\mu}_2) \\
	\vec{\Sigma}_{1|2}& = \vec{\Sigma}_{11}-\vec{\Sigma}_{12}\vec{\Sigma}_{22}^{-1}\vec{\Sigma}_{21}=\vec{\Lambda}_{11}^{-1}
  \end{split}}
\end{equation}""",
    inputs={
        r"\vec{x}_2": normal(4),
        r"\vec{\mu}_1": normal(3),
        r"\vec{\mu}_2": normal(4),
        r"\vec{\Sigma}_{11}": spd(3),
        r"\vec{\Sigma}_{12}": normal(3, 4),
        r"\vec{\Sigma}_{21}": normal(4, 3),
        r"\vec{\Sigma}_{22}": spd(4),
    },
    expect=lambda x, m1, m2, S11, S12, S21, S22: {
        r"\vec{\mu}_{1|2}": m1 + S12 @ solve(S22, x - m2),
        r"\vec{\Sigma}_{1|2}": S11 - S12 @ solve(S22, S21),
    },
    batch=[r"\vec{x}_2"],
    source="soulmachine/machine-learning-cheat-sheet chapterMVN.tex; part of a display",
)

case(
    "mlcs-class-moments",
    r"""\begin{align}
\bar{\vec{\mu}}_c& = \dfrac{1}{N_c}\sum\limits_{i:y_i=c}\vec{x}_i \\
\bar{\vec{\Sigma}}_c& = \dfrac{1}{N_c}\sum\limits_{i:y_i=c}(\vec{x}_i-\bar{\vec{\mu}}_c)(\vec{x}_i-\bar{\vec{\mu}}_c)^T
\end{align}""",
    inputs={
        r"\vec{x}": normal(9, 4),
        "y": const(np.array([0, 1, 2, 1, 0, 2, 2, 1, 2])),
        "N": const(np.array([2, 3, 4])),
    },
    expect=lambda x, y, N: {
        r"\bar{\vec{\mu}}": (means := np.stack([x[y == c].sum(0) / n for c, n in enumerate(N)])),
        r"\bar{\vec{\Sigma}}": np.stack(
            [(x[y == c] - m).T @ (x[y == c] - m) / N[c] for c, m in enumerate(means)]
        ),
    },
    batch=[r"\vec{x}"],
    source="soulmachine/machine-learning-cheat-sheet chapterMVN.tex; part of a display; N holds the class counts",
)

case(
    "mlcs-mahalanobis-eigen",
    r"""\begin{align}
(\vec{x}-\vec{\mu})^T\Sigma^{-1}(\vec{x}-\vec{\mu}) & =(\vec{x}-\vec{\mu})^T\left(\sum\limits_{i=1}^D \dfrac{1}{\lambda_i}\vec{u}_i\vec{u}_i^T\right)(\vec{x}-\vec{\mu}) \\
    & =\sum\limits_{i=1}^D \dfrac{1}{\lambda_i}(\vec{x}-\vec{\mu})^T\vec{u}_i\vec{u}_i^T(\vec{x}-\vec{\mu}) \\
	& =\sum\limits_{i=1}^D \dfrac{y_i^2}{\lambda_i}
\end{align}
where $y_i \triangleq \vec{u}_i^T(\vec{x}-\vec{\mu})$.""",
    inputs={
        r"\vec{x}": normal(4),
        r"\vec{\mu}": normal(4),
        r"\vec{u}": lambda rng: np.linalg.qr(rng.normal(size=(4, 4)))[0],
        r"\lambda": positive(4),
    },
    expect=lambda x, mu, u, lam: (x - mu) @ u.T @ inv(np.diag(lam)) @ u @ (x - mu),
    batch=[r"\vec{x}"],
    source="soulmachine/machine-learning-cheat-sheet chapterMVN.tex; the eigenvectors are stacked as rows",
)
