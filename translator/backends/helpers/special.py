"""Special functions that a library lacks."""

_ANY_LIBRARY = '''
def _gcd(a, b):
    """NaN unless both are whole numbers, small enough for their dtype to hold every digit."""
    dtype = np.result_type(1.0 * a, b)
    is_whole = (a % 1 == 0) & (b % 1 == 0) & (np.maximum(abs(a), abs(b)) <= 2 / np.finfo(dtype).eps)
    divisor = np.gcd(np.where(is_whole, a, 0).astype(int), np.where(is_whole, b, 0).astype(int))
    return np.where(is_whole, divisor.astype(dtype), math.nan)


def _lcm(a, b):
    return abs(a / _gcd(a, b).clip(1) * b)
'''

_NUMPY = '''
def _polygamma(order, x):
    """SciPy's, which would give double precision whatever x has."""
    value = np.where(order % 1 == 0, scipy.special.polygamma(order, x), math.nan)
    return value.astype(np.result_type(order, x, 1.0))
'''

_JAX = '''
def _bessel(function, order, x):
    """A Bessel function of SciPy's, run on the host. It has derivatives of every order by x."""
    dtype = jnp.result_type(order, x, 1.0)
    order, x = jnp.broadcast_arrays(jnp.asarray(order, dtype), jnp.asarray(x, dtype))
    below, above = {"iv": (1, 1), "kv": (-1, -1)}.get(function.__name__, (1, -1))

    def on_the_host(order, x):
        return function(order, x, dtype=float).astype(dtype)

    @jax.custom_jvp
    def bessel(order, x):
        result = jax.ShapeDtypeStruct(x.shape, dtype)
        return jax.pure_callback(on_the_host, result, order, x, vmap_method="broadcast_all")

    @functools.partial(bessel.defjvp, symbolic_zeros=True)
    def with_slope(arguments, changes):
        order, x = arguments
        if not isinstance(changes[0], jax.custom_derivatives.SymbolicZero):
            raise NotImplementedError("a Bessel function has no gradient by its order")
        slope = below * bessel(order - 1, x) + above * bessel(order + 1, x)
        return bessel(order, x), changes[1] * slope / 2

    return bessel(order, x)


def _log_ndtr(x):
    """JAX's own keeps few digits in either tail."""
    upper = jnp.log1p(-jax.scipy.special.ndtr(-jnp.where(x > 0, x, 0)))
    return jnp.where(x > 0, upper, jax.scipy.special.log_ndtr(x, series_order=8))


def _polygamma(order, x):
    dtype = jnp.result_type(order, x, 1.0)
    return jax.lax.polygamma(*jnp.broadcast_arrays(jnp.asarray(order, dtype), jnp.asarray(x, dtype)))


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
'''

_TORCH = '''
class _Bessel(torch.autograd.Function):
    """A Bessel function of SciPy's, run on the host. It has derivatives of every order by x."""

    @staticmethod
    def forward(context, function, order, x):
        context.function = function
        context.save_for_backward(order, x)
        value = function(*[part.detach().cpu().double().numpy() for part in (order, x)])
        return torch.as_tensor(value, dtype=torch.result_type(order, x), device=x.device)

    @staticmethod
    def backward(context, gradient):
        function, (order, x) = context.function, context.saved_tensors
        if context.needs_input_grad[1]:
            raise NotImplementedError("a Bessel function has no gradient by its order")
        below, above = {"iv": (1, 1), "kv": (-1, -1)}.get(function.__name__, (1, -1))
        slope = below * _bessel(function, order - 1, x) + above * _bessel(function, order + 1, x)
        return None, None, (gradient * slope / 2).sum_to_size(x.shape)


def _bessel(function, order, x):
    return _Bessel.apply(function, order, x)


def _polygamma(order, x):
    """PyTorch's own takes no tensor of orders, and loses digits at order 1."""
    order = torch.as_tensor(order, dtype=x.dtype, device=x.device)
    higher = (-1) ** (order + 1) * _gamma(order + 1) * torch.special.zeta(order.clamp(min=1) + 1, x)
    return torch.where(order == 0, torch.digamma(x), higher)


def _imag(z):
    return z.imag if z.is_complex() else torch.zeros_like(z)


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
'''

SOURCES = {"numpy jax torch": _ANY_LIBRARY, "numpy": _NUMPY, "jax": _JAX, "torch": _TORCH}
