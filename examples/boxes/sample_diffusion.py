"""DDPM's sampling box turns noise into samples. The data are two clusters, whose best denoiser is known."""

import numpy as np

import translator

sampling = translator.translate(r"""
\begin{algorithmic}[1]
\State $\mathbf{x}_T \sim \mathcal{N}(\mathbf{0}, \mathbf{I})$
\For{$t = T, \dots, 1$}
  \State $\mathbf{z} \sim \mathcal{N}(\mathbf{0}, \mathbf{I})$ if $t > 1$, else $\mathbf{z} = \mathbf{0}$
  \State $\mathbf{x}_{t-1} = \frac{1}{\sqrt{\alpha_t}} \left( \mathbf{x}_t - \frac{1 - \alpha_t}
    {\sqrt{1 - \bar\alpha_t}} \boldsymbol\epsilon_\theta(\mathbf{x}_t, t) \right) + \sigma_t \mathbf{z}$
\EndFor
\State \textbf{return} $\mathbf{x}_0$
\end{algorithmic}
""")

CENTRES, SPREAD = np.array([[2.0, 1.0], [-2.0, -1.0]]), 0.3
beta = np.linspace(1e-4, 0.04, 500)
alpha_bar = np.cumprod(1 - beta)


def expected_noise(x, t):
    """What a perfectly trained network would return."""
    signal = alpha_bar[t - 1]
    variance = signal * SPREAD**2 + 1 - signal
    offsets = x[:, None] - np.sqrt(signal) * CENTRES
    weights = np.exp(-(offsets**2).sum(-1, keepdims=True) / (2 * variance))
    return np.sqrt(1 - signal) / variance * (weights * offsets).sum(1) / weights.sum(1)


rng = np.random.default_rng(0)
samples = sampling.compile()(
    x_T=rng.normal(size=(2000, 2)),  # its shape says how many samples are wanted
    alpha=1 - beta,
    alpha_bar=alpha_bar,
    sigma=np.sqrt(beta),
    epsilon_theta=expected_noise,
    rng=rng,
)
for centre in CENTRES:
    cluster = samples[samples @ centre > 0]
    np.testing.assert_allclose([cluster.mean(0), cluster.std(0)], [centre, [SPREAD] * 2], atol=0.04)
    print(f"{len(cluster)} samples around {cluster.mean(0).round(2)}, with spread {cluster.std(0).round(2)}")
