"""Special functions that a library lacks."""

_JAX = """
def _beta(a, b):
    gammaln = jax.scipy.special.gammaln
    size = jnp.exp(gammaln(a) + gammaln(b) - gammaln(a + b))
    return _gamma_sign(a) * _gamma_sign(b) * _gamma_sign(a + b) * size


def _binomial(n, k):
    gammaln = jax.scipy.special.gammaln
    size = jnp.exp(gammaln(n + 1.0) - gammaln(k + 1.0) - gammaln(n - k + 1.0))
    return _gamma_sign(n + 1) * _gamma_sign(k + 1) * _gamma_sign(n - k + 1) * size


def _gamma_sign(x):
    return jnp.where((x < 0) & (jnp.floor(x) % 2 == 1), -1, 1)
"""

_TORCH = """
def _gamma_sign(x):
    return 1 - 2 * ((x < 0) & (x.floor() % 2 == 1)).to(x.dtype)


def _gamma(x):
    return _gamma_sign(x) * torch.exp(torch.lgamma(x))


def _beta(a, b):
    size = torch.exp(torch.lgamma(a) + torch.lgamma(b) - torch.lgamma(a + b))
    return _gamma_sign(a) * _gamma_sign(b) * _gamma_sign(a + b) * size


def _binomial(n, k):
    size = torch.exp(torch.lgamma(n + 1) - torch.lgamma(k + 1) - torch.lgamma(n - k + 1))
    return _gamma_sign(n + 1) * _gamma_sign(k + 1) * _gamma_sign(n - k + 1) * size
"""

SOURCES = {"jax": _JAX, "torch": _TORCH}
