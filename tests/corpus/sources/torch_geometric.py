"""Formulas from PyTorch Geometric's documentation. References are model-written."""

import numpy as np
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, normal, positive, simplex, unit
from corpus.references import DEGREES, NEIGHBOURS, layer, leaky_relu, neighbours, relu
from numpy.linalg import norm
from scipy.special import expit, softmax


def gatv2(x, N, Ts, Tt, a, leaky):
    out = []
    for i in range(len(x)):
        messages = x[np.union1d([i], neighbours(N, i))] @ Tt.T
        out.append(softmax(leaky(Ts @ x[i] + messages) @ a) @ messages)
    return np.stack(out)


def gcn_norm(A):
    """D^{-1/2} (A + I) D^{-1/2}."""
    A = A + np.eye(len(A))
    return A / np.sqrt(np.outer(A.sum(1), A.sum(1)))


def crystal_conv(x, e, N, Wf, bf, Ws, bs, g):
    out = x.copy()
    for i, j in np.argwhere(N):
        z = np.r_[x[i], x[j], e[i, j]]
        out[i] += expit(z @ Wf + bf) * g(z @ Ws + bs)
    return out


case(
    "pyg-crystal-conv",
    r"""\mathbf{x}^{\prime}_i = \mathbf{x}_i + \sum_{j \in \mathcal{N}(i)}
\sigma \left( \mathbf{z}_{i,j} \mathbf{W}_f + \mathbf{b}_f \right)
\odot g \left( \mathbf{z}_{i,j} \mathbf{W}_s + \mathbf{b}_s  \right) \\
\text{where } \mathbf{z}_{i,j} = [ \mathbf{x}_i, \mathbf{x}_j, \mathbf{e}_{i,j} ]""",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathbf{e}": normal(5, 5, 2),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\mathbf{W}_f": normal(8, 3),
        r"\mathbf{b}_f": normal(3),
        r"\mathbf{W}_s": normal(8, 3),
        r"\mathbf{b}_s": normal(3),
        "g": function(lambda x: np.logaddexp(x, 0)),
    },
    expect=crystal_conv,
    batch=[r"\mathbf{x}", r"\mathbf{e}"],
    source="torch_geometric.nn.CGConv; the document's inline definitions appended",
)

case(
    "pyg-gatv2",
    r"""$$\mathbf{x}^{\prime}_i = \sum_{j \in \mathcal{N}(i) \cup \{ i \}} \alpha_{i,j}\mathbf{\Theta}_{t}\mathbf{x}_{j},$$
$$\alpha_{i,j} = \frac{ \exp\left(\mathbf{a}^{\top}\mathrm{LeakyReLU}\left( \mathbf{\Theta}_{s} \mathbf{x}_i + \mathbf{\Theta}_{t} \mathbf{x}_j \right)\right)} {\sum_{k \in \mathcal{N}(i) \cup \{ i \}} \exp\left(\mathbf{a}^{\top}\mathrm{LeakyReLU}\left( \mathbf{\Theta}_{s} \mathbf{x}_i + \mathbf{\Theta}_{t} \mathbf{x}_k \right)\right)}.$$""",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\mathbf{\Theta}_{s}": normal(4, 3),
        r"\mathbf{\Theta}_{t}": normal(4, 3),
        r"\mathbf{a}": normal(4),
        r"\mathrm{LeakyReLU}": function(leaky_relu),
    },
    expect=gatv2,
    batch=[r"\mathbf{x}"],
    source="torch_geometric.nn.GATv2Conv (joined)",
)

case(
    "pyg-gcn2",
    r"\mathbf{X}^{\prime} = \left( (1 - \alpha) \mathbf{\hat{P}}\mathbf{X} + \alpha \mathbf{X^{(0)}}\right) \left( (1 - \beta) \mathbf{I} + \beta \mathbf{\Theta} \right)",
    inputs={
        r"\mathbf{\hat{P}}": unit(5, 5),
        r"\mathbf{X}": normal(5, 3),
        r"\mathbf{X^{(0)}}": normal(5, 3),
        r"\mathbf{\Theta}": normal(3, 3),
        r"\alpha": unit(),
        r"\beta": unit(),
    },
    expect=lambda P, X, X0, Theta, a, b: (1 - b) * (H := (1 - a) * P @ X + a * X0) + b * H @ Theta,
    batch=[r"\mathbf{X}", r"\mathbf{X^{(0)}}"],
    source="torch_geometric.nn.GCN2Conv",
)

case(
    "pyg-gine",
    r"\mathbf{x}^{\prime}_i = h_{\mathbf{\Theta}} \left( (1 + \epsilon) \cdot \mathbf{x}_i + \sum_{j \in \mathcal{N}(i)} \mathrm{ReLU} ( \mathbf{x}_j + \mathbf{e}_{j,i} ) \right)",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathbf{e}": normal(5, 5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\epsilon": unit(),
        r"h_{\mathbf{\Theta}}": function(layer(3, 4)),
    },
    expect=lambda x, e, N, eps, h: np.stack(
        [h((1 + eps) * x[i] + sum(relu(x[j] + e[j, i]) for j in neighbours(N, i))) for i in range(len(x))]
    ),
    batch=[r"\mathbf{x}", r"\mathbf{e}"],
    source="torch_geometric.nn.GINEConv",
)

case(
    "pyg-graphconv",
    r"\mathbf{x}^{\prime}_i = \mathbf{W}_1 \mathbf{x}_i + \mathbf{W}_2 \sum_{j \in \mathcal{N}(i)} e_{j,i} \cdot \mathbf{x}_j",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        "e": unit(5, 5),
        r"\mathbf{W}_1": normal(4, 3),
        r"\mathbf{W}_2": normal(4, 3),
    },
    expect=lambda x, N, e, W1, W2: x @ W1.T + (N * e.T) @ x @ W2.T,
    batch=[r"\mathbf{x}"],
    source="torch_geometric.nn.GraphConv",
)

case(
    "pyg-mempool-target",
    r"P_{i,j} &= \frac{S_{i,j}^2 / \sum_{n=1}^N S_{n,j}}{\sum_{k=1}^K S_{i,k}^2 / \sum_{n=1}^N S_{n,k}}",
    inputs={"S": simplex(7, 4)},
    expect=lambda S: (sharp := S**2 / S.sum(0)) / sharp.sum(1, keepdims=True),
    batch=["S"],
    source="torch_geometric.nn.MemPooling.kl_loss (excerpt)",
)

case(
    "pyg-message-norm",
    r"\mathbf{x}_i^{\prime} = \mathrm{MLP} \left( \mathbf{x}_{i} + s \cdot {\| \mathbf{x}_i \|}_2 \cdot \frac{\mathbf{m}_{i}}{{\|\mathbf{m}_i\|}_2} \right)",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathbf{m}": normal(5, 3),
        "s": positive(),
        r"\mathrm{MLP}": function(layer(3, 4)),
    },
    expect=lambda x, m, s, mlp: mlp(x + s * norm(x, axis=1, keepdims=True) * in_torch(F.normalize, m)),
    batch=[r"\mathbf{x}", r"\mathbf{m}"],
    source="torch_geometric.nn.MessageNorm",
)

case(
    "pyg-res-gated",
    r"""$$\mathbf{x}^{\prime}_i = \mathbf{W}_1 \mathbf{x}_i + \sum_{j \in \mathcal{N}(i)} \eta_{i,j} \odot \mathbf{W}_2 \mathbf{x}_j$$
$$\eta_{i,j} = \sigma(\mathbf{W}_3 \mathbf{x}_i + \mathbf{W}_4 \mathbf{x}_j)$$""",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\mathbf{W}_1": normal(4, 3),
        r"\mathbf{W}_2": normal(4, 3),
        r"\mathbf{W}_3": normal(4, 3),
        r"\mathbf{W}_4": normal(4, 3),
    },
    expect=lambda x, N, W1, W2, W3, W4: np.stack(
        [
            W1 @ x[i] + sum(expit(W3 @ x[i] + W4 @ x[j]) * (W2 @ x[j]) for j in neighbours(N, i))
            for i in range(len(x))
        ]
    ),
    batch=[r"\mathbf{x}"],
    source="torch_geometric.nn.ResGatedGraphConv (joined)",
)

case(
    "pyg-sage",
    r"\mathbf{x}^{\prime}_i = \mathbf{W}_1 \mathbf{x}_i + \mathbf{W}_2 \cdot \mathrm{mean}_{j \in \mathcal{N(i)}} \mathbf{x}_j",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\mathbf{W}_1": normal(4, 3),
        r"\mathbf{W}_2": normal(4, 3),
    },
    expect=lambda x, N, W1, W2: np.stack([W1 @ x[i] + W2 @ x[N[i]].mean(0) for i in range(len(x))]),
    batch=[r"\mathbf{x}"],
    source="torch_geometric.nn.SAGEConv",
)

case(
    "pyg-sgconv",
    r"""\mathbf{X}^{\prime} = {\left(\mathbf{\hat{D}}^{-1/2} \mathbf{\hat{A}}
\mathbf{\hat{D}}^{-1/2} \right)}^K \mathbf{X} \mathbf{\Theta}, \\
\text{where } \mathbf{\hat{A}} = \mathbf{A} + \mathbf{I}, \hat{D}_{ii} = \sum_{j=0} \hat{A}_{ij}""",
    inputs={
        r"\mathbf{A}": unit(5, 5),
        r"\mathbf{X}": normal(5, 3),
        r"\mathbf{\Theta}": normal(3, 4),
        "K": const(3),
    },
    expect=lambda A, X, Theta, K: np.linalg.matrix_power(gcn_norm(A), K) @ X @ Theta,
    batch=[r"\mathbf{X}"],
    source="torch_geometric.nn.SGConv; the document's inline definitions appended",
)

case(
    "pyg-softmax-aggregation",
    r"\mathrm{softmax}(\mathcal{X}|t) = \sum_{\mathbf{x}_i\in\mathcal{X}} \frac{\exp(t\cdot\mathbf{x}_i)}{\sum_{\mathbf{x}_j\in\mathcal{X}} \exp(t\cdot\mathbf{x}_j)}\cdot\mathbf{x}_{i},",
    inputs={r"\mathbf{x}": normal(5, 3), "t": positive()},
    expect=lambda x, t: (softmax(t * x, axis=0) * x).sum(0),
    batch=[r"\mathbf{x}"],
    source="torch_geometric.nn.aggr.SoftmaxAggregation; feature by feature",
)

case(
    "pyg-gin",
    r"""\mathbf{x}^{\prime}_i = h_{\mathbf{\Theta}} \left( (1 + \epsilon) \cdot \mathbf{x}_i + \sum_{j \in \mathcal{N}(i)} \mathbf{x}_j \right)""",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\epsilon": unit(),
        r"h_{\mathbf{\Theta}}": function(layer(3, 4)),
    },
    expect=lambda x, A, e, h: h((1 + e) * x + A @ x),
    source="torch_geometric.nn.conv.GINConv",
    batch=[r"\mathbf{x}"],
)

case(
    "pyg-gin-matrix",
    r"""\mathbf{X}^{\prime} = h_{\mathbf{\Theta}} \left( \left( \mathbf{A} + (1 + \epsilon) \cdot \mathbf{I} \right) \cdot \mathbf{X} \right),""",
    inputs={
        r"\mathbf{A}": unit(5, 5),
        r"\mathbf{X}": normal(5, 3),
        r"\epsilon": unit(),
        r"h_{\mathbf{\Theta}}": function(layer(3, 4)),
    },
    expect=lambda A, X, e, h: h(A @ X + X + e * X),
    source="torch_geometric.nn.conv.GINConv",
    batch=[r"\mathbf{X}"],
)

case(
    "pyg-graphconv-unweighted",
    r"""\mathbf{x}^{\prime}_i = \mathbf{\Theta}_1 \mathbf{x}_i + \sum_{j \in \mathcal{N}(i)} \mathbf{\Theta}_2 \mathbf{x}_j.""",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\mathbf{\Theta}_1": normal(4, 3),
        r"\mathbf{\Theta}_2": normal(4, 3),
    },
    expect=lambda x, A, a, b: x @ a.T + A @ x @ b.T,
    source="torch_geometric.nn.conv.GraphConv, version 1.6.1",
    batch=[r"\mathbf{x}"],
)

case(
    "pyg-nnconv",
    r"""\mathbf{x}^{\prime}_i = \mathbf{\Theta} \mathbf{x}_i + \sum_{j \in \mathcal{N}(i)} \mathbf{x}_j \cdot h_{\mathbf{\Theta}}(\mathbf{e}_{i,j}),""",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathbf{e}": normal(5, 5, 2),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\mathbf{\Theta}": normal(4, 3),
        r"h_{\mathbf{\Theta}}": function(lambda e: layer(2, 12)(e).reshape(*e.shape[:-1], 3, 4)),
    },
    expect=lambda x, e, A, T, h: x @ T.T + np.einsum("ij,ja,ijab->ib", A * 1.0, x, h(e)),
    source="torch_geometric.nn.conv.NNConv; h gives one matrix per edge",
    batch=[r"\mathbf{x}"],
)

case(
    "pyg-rgcn",
    r"""\mathbf{x}^{\prime}_i = \mathbf{\Theta}_{\textrm{root}} \cdot \mathbf{x}_i + \sum_{r \in \mathcal{R}} \sum_{j \in \mathcal{N}_r(i)} \frac{1}{|\mathcal{N}_r(i)|} \mathbf{\Theta}_r \cdot \mathbf{x}_j,""",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathcal{N}": const(np.stack([NEIGHBOURS, NEIGHBOURS.T])),
        r"\mathbf{\Theta}_{\textrm{root}}": normal(4, 3),
        r"\mathbf{\Theta}": normal(2, 4, 3),
    },
    expect=lambda x, A, R, W: (
        x @ R.T + sum(a / a.sum(1, keepdims=True) @ x @ w.T for a, w in zip(A, W, strict=False))
    ),
    source="torch_geometric.nn.conv.RGCNConv); N has axes r, i, j",
    batch=[r"\mathbf{x}"],
)

case(
    "pyg-mincut",
    r"\mathcal{L}_c = - \frac{\mathrm{Tr}(\mathbf{S}^{\top} \mathbf{A} \mathbf{S})} {\mathrm{Tr}(\mathbf{S}^{\top} \mathbf{D} \mathbf{S})}",
    inputs={r"\mathbf{S}": simplex(5, 3), r"\mathbf{A}": unit(5, 5), r"\mathbf{D}": const(DEGREES)},
    expect=lambda S, A, deg: -(S * (A @ S)).sum() / (S * (deg @ S)).sum(),
    batch=[r"\mathbf{S}", r"\mathbf{A}", r"\mathbf{D}"],
    source="torch_geometric.nn.dense_mincut_pool",
)
