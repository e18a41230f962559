"""Formulas from the Deep Learning book. References are model-written."""

import numpy as np
import torch
import torch.nn.functional as F
from corpus.cases import case, const, in_torch, normal, positive, spd, unit
from corpus.references import bits, gradient
from scipy import stats
from scipy.special import expit

case(
    "dlbook-rnn-output-gradient",
    r"""\newcommand{\MV}{\boldsymbol{\mathit{V}}}
\newcommand{\Vo}{\boldsymbol{\mathit{o}}}
\newcommand{\Vh}{\boldsymbol{\mathit{h}}}
\nabla_{\MV} L &= \sum_t (\nabla_{\Vo^{(t)}} L) \Vh^{(t)^\top},""",
    inputs={r"\nabla_{\Vo} L": normal(7, 3), r"\Vh": normal(7, 4)},
    expect=lambda g, h: g.T @ h,
    source="exacity/deeplearningbook-chinese Chapter10/sequence_modeling_rnn.tex; part of a display, the chain's middle member cut; macros from math_symbol.tex",
)

case(
    "dlbook-rbm-conditional",
    r"""\newcommand{\Vh}{\boldsymbol{\mathit{h}}}
\newcommand{\Vv}{\boldsymbol{\mathit{v}}}
\newcommand{\Vc}{\boldsymbol{\mathit{c}}}
\newcommand{\MW}{\boldsymbol{\mathit{W}}}
\begin{align}
 P(\Vh  \mid  \Vv) = \prod_{j=1}^{n_h} \sigma \big( (2\Vh-1) \odot (\Vc + \MW^\top \Vv) \big)_j .
\end{align}""",
    inputs={r"\Vh": bits(3), r"\Vv": bits(5), r"\Vc": normal(3), r"\MW": normal(5, 3)},
    expect=lambda h, v, c, W: np.exp(-np.logaddexp(0, (1 - 2 * h) * (c + v @ W)).sum()),
    source="exacity/deeplearningbook-chinese Chapter20/deep_generative_models.tex; macros from math_symbol.tex",
    batch=[r"\Vh", r"\Vv"],
)

case(
    "dlbook-dbm-energy",
    r"""\newcommand{\Vv}{\boldsymbol{\mathit{v}}}
\newcommand{\Vh}{\boldsymbol{\mathit{h}}}
\newcommand{\MW}{\boldsymbol{\mathit{W}}}
\newcommand{\Vtheta}{\boldsymbol{\theta}}
\begin{align}
    E(\Vv, \Vh^{(1)}, \Vh^{(2)}, \Vh^{(3)}; \Vtheta)  = -\Vv^\top \MW^{(1)}\Vh^{(1)}
 - \Vh^{(1)^\top}\MW^{(2)}\Vh^{(2)}- \Vh^{(2)^\top}\MW^{(3)}\Vh^{(3)}.
\end{align}""",
    inputs={
        r"\Vv": normal(5),
        r"\Vh^{(1)}": normal(4),
        r"\Vh^{(2)}": normal(3),
        r"\Vh^{(3)}": normal(2),
        r"\MW^{(1)}": normal(5, 4),
        r"\MW^{(2)}": normal(4, 3),
        r"\MW^{(3)}": normal(3, 2),
    },
    expect=lambda v, a, b, c, A, B, C: -(v @ A @ a + a @ B @ b + b @ C @ c),
    source="exacity/deeplearningbook-chinese Chapter20/deep_generative_models.tex; macros from math_symbol.tex",
    batch=[r"\Vv", r"\Vh^{(1)}", r"\Vh^{(2)}", r"\Vh^{(3)}"],
)

case(
    "dlbook-boltzmann-energy",
    r"""\newcommand{\Vv}{\boldsymbol{\mathit{v}}}
\newcommand{\Vh}{\boldsymbol{\mathit{h}}}
\newcommand{\MR}{\boldsymbol{\mathit{R}}}
\newcommand{\MW}{\boldsymbol{\mathit{W}}}
\newcommand{\MS}{\boldsymbol{\mathit{S}}}
\newcommand{\Vb}{\boldsymbol{\mathit{b}}}
\newcommand{\Vc}{\boldsymbol{\mathit{c}}}
\begin{align}
 E(\Vv, \Vh) = -\Vv^\top \MR \Vv - \Vv^\top \MW \Vh - \Vh^\top \MS \Vh - \Vb^\top \Vv - \Vc^\top \Vh.
\end{align}""",
    inputs={
        r"\Vv": normal(5),
        r"\Vh": normal(3),
        r"\MR": normal(5, 5),
        r"\MW": normal(5, 3),
        r"\MS": normal(3, 3),
        r"\Vb": normal(5),
        r"\Vc": normal(3),
    },
    expect=lambda v, h, R, W, S, b, c: -v @ (R @ v + W @ h + b) - h @ (S @ h + c),
    source="exacity/deeplearningbook-chinese Chapter20/deep_generative_models.tex; macros from math_symbol.tex",
    batch=[r"\Vv", r"\Vh"],
)

case(
    "dlbook-dbm-conditional",
    r"""\newcommand{\Vv}{\boldsymbol{\mathit{v}}}
\newcommand{\Vh}{\boldsymbol{\mathit{h}}}
\newcommand{\MW}{\boldsymbol{\mathit{W}}}
P(h_i^{(1)}=1  \mid  \Vv, \Vh^{(2)}) &= \sigma \big( \Vv^\top  \MW_{:,i}^{(1)}
 + \MW_{i,:}^{(2)}\Vh^{(2)} \big) ,""",
    inputs={
        r"\Vv": normal(5),
        r"\Vh^{(2)}": normal(3),
        r"\MW^{(1)}": normal(5, 4),
        r"\MW^{(2)}": normal(4, 3),
    },
    expect=lambda v, h, A, B: expit(v @ A + B @ h),
    source="exacity/deeplearningbook-chinese Chapter20/deep_generative_models.tex; part of a display; i is free on both sides; macros from math_symbol.tex",
    batch=[r"\Vv", r"\Vh^{(2)}"],
)

case(
    "dlbook-rbm-hidden",
    r"""\newcommand{\Vv}{\boldsymbol{\mathit{v}}}
\newcommand{\MW}{\boldsymbol{\mathit{W}}}
\begin{align}
 P(h_j=1  \mid  \Vv) &= \frac{\exp \{ c_j + \Vv^\top \MW_{:,j} \} }{\exp\{ 0 \} + \exp \{ c_j + \Vv^\top \MW_{:,j}\}} \\
 &= \sigma (c_j + \Vv^\top \MW_{:,j}).
\end{align}""",
    inputs={r"\Vv": normal(5), r"c": normal(3), r"\MW": normal(5, 3)},
    expect=lambda v, c, W: expit(c + v @ W),
    source="exacity/deeplearningbook-chinese Chapter20/deep_generative_models.tex; the chain's first member cut; j is free on both sides; macros from math_symbol.tex",
    batch=[r"\Vv"],
)

case(
    "dlbook-soft-threshold",
    r"""\begin{align}
w_i = \text{sign}(w_i^*) \max\Big\{ |w_i^*| - \frac{\alpha}{H_{i,i}} , 0\Big\} .
\end{align}""",
    inputs={r"w^*": normal(5), r"H": spd(5), r"\alpha": positive()},
    expect=lambda w, H, a: w - np.clip(w, -a / np.diag(H), a / np.diag(H)),
    source="exacity/deeplearningbook-chinese Chapter7/regularization.tex",
)

case(
    "dlbook-ridge",
    r"""\newcommand{\Vw}{\boldsymbol{\mathit{w}}}
\newcommand{\MX}{\boldsymbol{\mathit{X}}}
\newcommand{\MI}{\boldsymbol{\mathit{I}}}
\newcommand{\Vy}{\boldsymbol{\mathit{y}}}
\begin{align}
\label{eq:717mw}
   \Vw = (\MX^\top \MX + \alpha \MI)^{-1} \MX^\top \Vy .
\end{align}""",
    inputs={r"\MX": normal(7, 3), r"\Vy": normal(7), r"\alpha": positive()},
    expect=lambda X, y, a: np.linalg.lstsq(np.vstack([X, a**0.5 * np.eye(3)]), np.r_[y, 0, 0, 0])[0],
    source="exacity/deeplearningbook-chinese Chapter7/regularization.tex; macros from math_symbol.tex",
    batch=[r"\Vy"],
)

case(
    "dlbook-regularised-optimum",
    r"""\newcommand{\Vw}{\boldsymbol{\mathit{w}}}
\newcommand{\MQ}{\boldsymbol{\mathit{Q}}}
\newcommand{\MI}{\boldsymbol{\mathit{I}}}
\newcommand{\VLambda}{\boldsymbol{\Lambda}}
\begin{align}
 \tilde \Vw &= ( \MQ \VLambda \MQ^\top + \alpha \MI)^{-1} \MQ \VLambda \MQ^\top \Vw^* \\
 &=  [ \MQ( \VLambda+ \alpha \MI)  \MQ^\top ]^{-1} \MQ \VLambda \MQ^\top \Vw^* \\
 &= \MQ( \VLambda+ \alpha \MI)^{-1} \VLambda \MQ^\top \Vw^*. \label{eq:713L2}
\end{align}""",
    inputs={
        r"\MQ": const(stats.ortho_group.rvs(3, random_state=0)),
        r"\VLambda": const(np.diag([0.5, 2.0, 3.0])),
        r"\alpha": positive(),
        r"\Vw^*": normal(3),
    },
    expect=lambda Q, L, a, w: Q @ (np.diag(L) / (np.diag(L) + a) * (w @ Q)),
    source="exacity/deeplearningbook-chinese Chapter7/regularization.tex; macros from math_symbol.tex",
)

case(
    "dlbook-weight-decay",
    r"""\newcommand{\Vw}{\boldsymbol{\mathit{w}}}
\newcommand{\MX}{\boldsymbol{\mathit{X}}}
\newcommand{\Vy}{\boldsymbol{\mathit{y}}}
\begin{align}
 \Vw \leftarrow (1-\epsilon \alpha)\Vw - \epsilon \nabla_{\Vw} J(\Vw;\MX, \Vy).
\end{align}""",
    inputs={
        r"\Vw": normal(5),
        r"\nabla_{\Vw} J(\Vw;\MX, \Vy)": normal(5),
        r"\epsilon": unit(),
        r"\alpha": unit(),
    },
    expect=lambda w, g, e, a: w - e * (g + a * w),
    source="exacity/deeplearningbook-chinese Chapter7/regularization.tex; the gradient is an input; macros from math_symbol.tex",
)

case(
    "dlbook-multichannel-conv",
    r"""\newcommand{\TEK}{\textit{\textsf{K}}}
\newcommand{\TEV}{\textit{\textsf{V}}}
\newcommand{\TEZ}{\textit{\textsf{Z}}}
\begin{equation}
\TEZ_{i,j,k} = \sum_{l,m,n} \TEV_{l, j+m-1, k+n-1} \TEK_{i,l,m,n},
\end{equation}""",
    inputs={r"\TEV": normal(3, 7, 9), r"\TEK": normal(5, 3, 2, 4)},
    expect=lambda V, K: in_torch(F.conv2d, V, K),
    batch=[r"\TEV"],
    source="exacity/deeplearningbook-chinese Chapter9/convolutional_networks.tex; macros from math_symbol.tex; indices count from 1",
)

case(
    "dlbook-locally-connected",
    r"""\newcommand{\TEV}{\textit{\textsf{V}}}
\newcommand{\TEZ}{\textit{\textsf{Z}}}
\begin{equation}
\TEZ_{i,j,k} = \sum_{l,m,n} [\TEV_{l, j+m-1, k+n-1} w_{i, j, k, l, m, n}]. %这里应该是$\TEW$?
\end{equation}""",
    inputs={r"\TEV": normal(3, 5, 9), "w": normal(5, 4, 7, 3, 2, 3)},
    expect=lambda V, w: np.einsum(
        "ljkmn,ijklmn->ijk", np.lib.stride_tricks.sliding_window_view(V, w.shape[-2:], (1, 2)), w
    ),
    batch=[r"\TEV"],
    source="exacity/deeplearningbook-chinese Chapter9/convolutional_networks.tex; macros from math_symbol.tex; indices count from 1",
)

case(
    "dlbook-kernel-gradient",
    r"""\newcommand{\TEG}{\textit{\textsf{G}}}
\newcommand{\TEK}{\textit{\textsf{K}}}
\newcommand{\TEV}{\textit{\textsf{V}}}
\newcommand{\TSG}{\textsf{\textbf{G}}}
\newcommand{\TSK}{\textsf{\textbf{K}}}
\newcommand{\TSV}{\textsf{\textbf{V}}}
\begin{equation}
g(\TSG, \TSV, s)_{i, j, k, l} = \frac{\partial}{\partial \TEK_{i, j, k, l}} J(\TSV, \TSK) = \sum_{m, n} \TEG_{i, m, n} \TEV_{j, (m-1)\times s+k, (n-1)\times s+l}.
\end{equation}""",
    inputs={r"\TEG": normal(5, 4, 3), r"\TEV": normal(2, 9, 8), "s": const(2)},
    expect=lambda G, V, s: gradient(
        lambda K: (F.conv2d(torch.tensor(V), K, stride=s) * torch.tensor(G)).sum(),
        np.zeros((len(G), len(V), *(V.shape[a] - (G.shape[a] - 1) * s for a in (1, 2)))),
    )[0],
    source="exacity/deeplearningbook-chinese Chapter9/convolutional_networks.tex; macros from math_symbol.tex; indices count from 1; the reference is autograd",
)

case(
    "dlbook-strided-conv",
    r"""\newcommand{\TEK}{\textit{\textsf{K}}}
\newcommand{\TEV}{\textit{\textsf{V}}}
\newcommand{\TEZ}{\textit{\textsf{Z}}}
\newcommand{\TSK}{\textsf{\textbf{K}}}
\newcommand{\TSV}{\textsf{\textbf{V}}}
\begin{equation}
\TEZ_{i,j,k} = c(\TSK, \TSV, s)_{i,j,k} = \sum_{l,m,n} [\TEV_{l,(j-1)\times s+m, (k-1)\times s +n,}
 \TEK_{i,l,m,n}].
 \label{eq:9.8}
\end{equation}""",
    inputs={r"\TEV": normal(3, 9, 11), r"\TEK": normal(5, 3, 2, 4), "s": const(2)},
    expect=lambda V, K, s: in_torch(F.conv2d, V, K, stride=s),
    batch=[r"\TEV"],
    source="exacity/deeplearningbook-chinese Chapter9/convolutional_networks.tex; macros from math_symbol.tex; indices count from 1; the stray comma is the source's",
)
