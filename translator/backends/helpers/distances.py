"""Distances between all pairs of rows, by matrix products."""

_ANY_LIBRARY = '''
@_widened
def _squared_distances(x, y):
    """|x[i] - y[j]|^2 for all rows i and j. One that is no more than rounding error is 0."""
    if _is_cheap_in_full(x, y):
        return _in_full(lambda x, y: (x - y) ** 2, x, y)
    x, y = _centred(x, y)
    shrink = 1 - 8 * np.finfo(x.dtype).eps
    distances = _row_products(x, -2 * y)
    distances += shrink * (x * x).sum(-1)[..., :, None]
    distances += shrink * (y * y).sum(-1)[..., None, :]
    return _not_negative(distances)


@_widened
def _weighted_distances(x, y, weights):
    """The sum of weights[j] * (x[i] - y[j])^2 for all rows i and j."""
    if _is_cheap_in_full(x, y):
        return _in_full(lambda x, y, weights: weights * (x - y) ** 2, x, y, weights)
    x, y = _centred(x, y)
    distances = _row_products(_side_by_side(x * x, x), _side_by_side(weights, -2 * weights * y))
    return _with_columns(distances, (weights * y * y).sum(-1))


@_widened
def _difference_products(x, y, u, v):
    """The inner product of x[i] - y[j] and u[i] - v[j] for all rows i and j."""
    if _is_cheap_in_full(x, y):
        return ((x[..., None, :] - y[..., None, :, :]) * (u[..., None, :] - v[..., None, :, :])).sum(-1)
    (x, y), (u, v) = _centred(x, y), _centred(u, v)
    products = _row_products(_side_by_side(x, u), _side_by_side(-v, -y))
    products += (x * u).sum(-1)[..., :, None]
    return _with_columns(products, (y * v).sum(-1))


def _is_cheap_in_full(x, y):
    """Whether to form every difference, which is exact. In few dimensions, points are often very near."""
    rows = x.shape[-2] if x.shape[-2] > 1 or x.ndim <= y.ndim else 256  # a guess at a batch
    return x.shape[-1] <= 4 or min(rows, y.shape[-2]) <= 2 or rows * y.shape[-2] * x.shape[-1] <= 2**15


def _in_full(term, x, *others):
    """The sum, over the columns, of a term of each row of x with each row of the others."""
    parts = [x[..., :, None, :], *[other[..., None, :, :] for other in others]]
    if not 0 < x.shape[-1] <= 4:
        return term(*parts).sum(-1)
    total = 0
    for column in range(x.shape[-1]):
        total += term(*[1 * part[..., column] for part in parts])  # The copies are contiguous.
    return total


def _centred(x, y):
    """The rows, less the median of a few of y's, so that squares of their lengths keep their digits."""
    sample = DETACH(y)[..., :: y.shape[-2] // 8 + 1, :]
    centre = np.nan_to_num(SORT(sample, -2)[..., sample.shape[-2] // 2, None, :], posinf=0, neginf=0)
    return x - centre, y - centre


def _side_by_side(first, second):
    shape = np.broadcast_shapes(first.shape, second.shape)
    return np.concatenate([np.broadcast_to(first, shape), np.broadcast_to(second, shape)], -1)


def _with_columns(products, squares):
    """The products plus one square for each column, or 0 where that is no more than rounding error."""
    products += squares[..., None, :]
    noise = 16 * np.finfo(squares.dtype).eps * abs(DETACH(squares)[..., None, :])
    products -= DETACH(products).clip(-noise, noise)
    return products
'''

_NUMPY_AND_JAX = """
def _row_products(x, y):
    return x @ y.swapaxes(-1, -2)
"""

_NUMPY = """
def _not_negative(distances):
    return np.maximum(distances, 0)
"""

_JAX = '''
def _not_negative(distances):
    """Only the values are clamped: at 0 a squared distance still has its second derivative."""
    return distances - jax.lax.stop_gradient(jnp.minimum(distances, 0))
'''

_TORCH = '''
def _row_products(x, y):
    """`x @ y.mT`, in full precision even under autocast."""
    with torch.autocast("cuda" if x.is_cuda else "cpu", enabled=False):
        dtype = torch.promote_types(x.dtype, y.dtype)
        return x.to(dtype) @ y.to(dtype).mT


def _not_negative(distances):
    """Only the values are clamped: at 0 a squared distance still has its second derivative."""
    distances.detach().relu_()
    return distances
'''

SOURCES = {
    "numpy jax torch": _ANY_LIBRARY,
    "numpy jax": _NUMPY_AND_JAX,
    "numpy": _NUMPY,
    "jax": _JAX,
    "torch": _TORCH,
}
