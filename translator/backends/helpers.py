"""Small functions that generated code carries along where its library has no single call for the job.

They may use only the built-in names in ir.reserved, since a formula's function can shadow any other.
"""

from __future__ import annotations

from functools import cache

_ANY_LIBRARY = '''
def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")


def _returning(function, name, *sizes):
    """The function, with a check that its result's last axes have these sizes."""

    def checked(*arguments):
        result = function(*arguments)
        shape = tuple(getattr(result, "shape", ()))
        if shape[-len(sizes) :] != sizes:
            raise ValueError(f"{name} returned shape {shape}, expected one that ends in {sizes}")
        return result

    return checked


def _matvec(A, x):
    """`A @ x` for stacks of matrices and of vectors, whose leading axes broadcast."""
    return x @ A.T if A.ndim == 2 else (A @ x[..., None])[..., 0]


def _vecmat(x, A):
    """`x @ A` for stacks of vectors and of matrices, whose leading axes broadcast."""
    return x @ A if A.ndim == 2 else (x[..., None, :] @ A)[..., 0, :]


def _ordered_product(factors):
    """The product of a stack of matrices, with the first one leftmost."""
    product = factors[..., 0, :, :]
    for k in range(1, factors.shape[-3]):
        product = product @ factors[..., k, :, :]
    return product


def _matrix_powers(matrix, first, count):
    """Successive powers of a matrix, as a stack."""
    powers = [np.linalg.matrix_power(matrix, first)]
    while len(powers) < count:
        powers.append(powers[-1] @ matrix)
    return np.stack(powers, -3)[..., :count, :, :]


def _symmetric_power(matrix, exponent):
    """A real power of a symmetric positive matrix. One that is not symmetric gives NaN."""
    values, vectors = np.linalg.eigh(matrix)
    asymmetry = ((matrix - matrix.swapaxes(-1, -2)) ** 2).sum((-2, -1))[..., None]
    values = np.where(asymmetry <= 1e-8 * (values**2).sum(-1)[..., None], values, math.nan)
    return (vectors * (values**exponent)[..., None, :]) @ vectors.swapaxes(-1, -2)


def _principal_power(matrix, exponent):
    """The real part of the principal power of a diagonalisable matrix."""
    values, vectors = np.linalg.eig(matrix)
    return ((vectors * ((values + 0j) ** exponent)[..., None, :]) @ np.linalg.inv(vectors)).real


def _unwrapped(position, size):
    """The position, but out of bounds if it is negative, where indexing would count from the end."""
    return position - size * (position < 0)


def _concatenate(parts, AXIS):
    """Join arrays along one axis, and broadcast the axes before it."""
    leading = np.broadcast_shapes(*[part.shape[:AXIS] for part in parts])
    return np.concatenate([np.broadcast_to(part, (*leading, *part.shape[AXIS:])) for part in parts], AXIS)


def _solve(matrix, right):
    """Solve `matrix @ x = right` for stacks of matrices, whose leading axes broadcast."""
    if matrix.ndim == 2:  # One factorisation serves the whole stack.
        columns = right.swapaxes(0, -2)
        solved = np.linalg.solve(matrix, columns.reshape(len(matrix), math.prod(columns.shape[1:])))
        return solved.reshape(columns.shape).swapaxes(0, -2)
    leading = np.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
    return np.linalg.solve(matrix, np.broadcast_to(right, (*leading, *right.shape[-2:])))
'''

_NUMPY_AND_JAX = '''
def _gather(array, index):
    """One element of the last axis for each index. The other axes broadcast."""
    shape = np.broadcast_shapes(array.shape[:-1], index.shape)
    array = np.broadcast_to(array, (*shape, array.shape[-1]))
    return np.take_along_axis(array, np.broadcast_to(index, shape)[..., None], axis=-1)[..., 0]


def _logdet(matrix):
    sign, log_abs = np.linalg.slogdet(matrix)
    return log_abs + np.log(sign)
'''

_NUMPY = '''
class _Rows:
    """`_Rows(x) @ W` is `x @ W` as one product, where NumPy would make one for each leading index."""

    def __init__(self, x):
        self.x = x

    def __matmul__(self, matrix):
        *leading, size = self.x.shape
        return (self.x.reshape(math.prod(leading), size) @ matrix).reshape(*leading, matrix.shape[1])


def _dot(a, b):
    """`(a * b).sum(axis=-1)`, without storing the product."""
    return np.einsum("...i,...i", a, b)


def _softmax(x, axis):
    weights = np.subtract(x, x.max(axis, keepdims=True), dtype=np.result_type(x, 1.0))
    np.exp(weights, out=weights)
    weights /= weights.sum(axis, keepdims=True)
    return weights


def _log_softmax(x, axis):
    top = x.max(axis, keepdims=True)
    result = np.subtract(x, top, dtype=np.result_type(x, 1.0))
    total = np.exp(result, out=result).sum(axis, keepdims=True)
    np.subtract(x, top, out=result)
    result -= np.log(total)
    return result


def _logsumexp(x, axis, keepdims=False):
    x = np.asarray(x, np.result_type(x, 1.0))
    top = np.nan_to_num(x.max(axis, keepdims=True, initial=-np.inf), posinf=0, neginf=0)
    shifted = x - top
    with np.errstate(divide="ignore"):
        result = top + np.log(np.exp(shifted, out=shifted).sum(axis, keepdims=True))
    return result if keepdims else result.squeeze(axis)
'''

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

_TORCH = '''
def _tensor(value, *others):
    """`value` as a tensor. A Python number takes the dtype and device of `others`."""
    if torch.is_tensor(value):
        return value
    tensors = [other for other in others if torch.is_tensor(other)]
    dtypes = [tensor.dtype for tensor in tensors if tensor.is_floating_point()]
    device = tensors[0].device if tensors else None
    return torch.full((), value, dtype=dtypes[0] if dtypes else torch.float64, device=device)


def _gather(array, index):
    """One element of the last axis for each index. The other axes broadcast."""
    shape = torch.broadcast_shapes(array.shape[:-1], index.shape)
    return array.expand(*shape, -1).gather(-1, index.long().expand(shape)[..., None])[..., 0]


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


def _attention(query, key, value, mask=None, **options):
    """Scaled dot-product attention. The fused kernel wants four axes, the first two alike throughout."""
    parts = [query, key, value] if mask is None or mask.ndim <= 2 else [query, key, value, mask]
    leading = torch.broadcast_shapes(*[part.shape[:-2] for part in parts])
    pair = (math.prod(leading[:-1]), math.prod(leading[-1:]))
    parts = [part.expand(*leading, -1, -1).reshape(*pair, *part.shape[-2:]) for part in parts]
    mask = parts[3] if len(parts) == 4 else mask
    if mask is not None and mask.dtype != torch.bool:
        mask = mask.to(query.dtype)
    result = F.scaled_dot_product_attention(*parts[:3], attn_mask=mask, **options)
    return result.reshape(*leading, *result.shape[-2:])


def _any_batch(rank, operation, x, *arguments, **options):
    """Apply an operation that wants exactly one batch axis before the last `rank` axes."""
    leading = x.shape[:-rank]
    result = operation(x.reshape(math.prod(leading), *x.shape[-rank:]), *arguments, **options)
    return result.reshape(*leading, *result.shape[1:])
'''

_SOURCES = {
    "numpy": ("np.", "axis", _ANY_LIBRARY, _NUMPY_AND_JAX, _NUMPY),
    "jax": ("jnp.", "axis", _ANY_LIBRARY, _NUMPY_AND_JAX, _JAX),
    "torch": ("torch.", "dim", _ANY_LIBRARY, _TORCH),
}


@cache
def helpers_of(library: str) -> dict[str, str]:
    """Each helper's source, by name."""
    module, axis, *shared, own = _SOURCES[library]
    groups = [group.replace("np.", module).replace("AXIS", axis) for group in shared]
    sources = [source for group in (*groups, own) for source in group.strip().split("\n\n\n")]
    return {source.split()[1].split("(")[0].rstrip(":"): source for source in sources}
