"""Linear algebra on stacks of matrices."""

_ANY_LIBRARY = '''
def _ordered_product(factors):
    """The product of a stack of matrices, with the first one leftmost."""
    product = factors[..., 0, :, :]
    for k in range(1, factors.shape[-3]):
        product = product @ factors[..., k, :, :]
    return product


@WIDENED_IN_TORCH
def _matrix_powers(matrix, first, count):
    """Successive powers of a matrix, as a stack."""
    powers = [np.linalg.matrix_power(matrix, first)]
    while len(powers) < count:
        powers.append(powers[-1] @ matrix)
    return np.stack(powers, -3)[..., :count, :, :]


@WIDENED_IN_TORCH
def _solve(matrix, right):
    """Solve `matrix @ x = right` for stacks of matrices, whose leading axes broadcast."""
    extra = right.ndim - matrix.ndim
    if extra > 0:  # Axes that the matrix lacks become columns, which one factorisation serves.
        front, back = tuple(range(extra)), tuple(range(-extra, 0))
        columns = np.moveaxis(right, front, back)
        tail = columns.shape[-extra - 1 :]
        solved = _solve(matrix, columns.reshape(*columns.shape[: -extra - 1], math.prod(tail)))
        return np.moveaxis(solved.reshape(*solved.shape[:-1], *tail), back, front)
    leading = np.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
    return np.linalg.solve(matrix, np.broadcast_to(right, (*leading, *right.shape[-2:])))


@WIDENED_IN_TORCH
def _symmetric_power(matrix, exponent):
    """A real power of a symmetric matrix with no negative eigenvalue. Any other gives NaN."""
    symmetric = (matrix + matrix.swapaxes(-1, -2)) / 2
    asymmetry, size = ((part**2).sum((-2, -1), keepdims=True) for part in (matrix - symmetric, symmetric))
    power = _power_by_eigenvalues(symmetric, exponent, np.linalg.eigh)
    return np.where(asymmetry <= 1e-8 * size, power, math.nan)


@WIDENED_IN_TORCH
def _principal_power(matrix, exponent):
    """The principal power of a matrix. NaN if it is not real, or the matrix is not diagonalisable."""
    power = _power_by_eigenvalues(matrix, exponent, np.linalg.eig)
    real, imaginary = (abs(part).sum((-2, -1), keepdims=True) for part in (power.real, power.imag))
    return np.where(imaginary <= np.finfo(matrix.dtype).eps ** 0.25 * real, power.real, math.nan)


def _spectrum(matrix, decompose):
    """The eigenvalues, the eigenvectors, and their inverse. Rounding makes no eigenvalue negative."""
    values, vectors = decompose(matrix)
    eps, largest = np.finfo(matrix.dtype).eps, np.amax(abs(values), -1)[..., None]
    is_noise = (values.real <= 0) & (abs(values) <= 4 * eps * matrix.shape[-1] * largest)
    if decompose is np.linalg.eigh:
        return np.where(is_noise, 0, values), vectors, vectors.swapaxes(-1, -2)
    inverse = np.linalg.pinv(vectors)
    error = abs((vectors * values[..., None, :]) @ inverse - matrix).sum((-2, -1), keepdims=True)
    is_sound = error <= eps**0.5 * abs(matrix).sum((-2, -1), keepdims=True)
    values = np.where(is_noise, np.finfo(matrix.dtype).tiny, values + 0j)
    return values, vectors, np.where(is_sound, inverse, math.nan)
'''

_NUMPY_AND_JAX = """
def _logdet(matrix):
    sign, log_abs = np.linalg.slogdet(matrix)
    return log_abs + np.log(sign)
"""

_NUMPY = '''
def _power_by_eigenvalues(matrix, exponent, decompose):
    values, vectors, inverse = _spectrum(matrix, decompose)
    return (vectors * (values**exponent)[..., None, :]) @ inverse


def _pinv(matrix):
    """The pseudo-inverse, with a cut-off that suits the dtype."""
    return np.linalg.pinv(matrix, max(matrix.shape[-2:]) * np.finfo(matrix.dtype).eps)
'''

_WITH_GRADIENTS = '''
def _power_by_eigenvalues(matrix, exponent, decompose):
    """Eigenvectors have no derivative where eigenvalues repeat. Divided differences give the power's."""
    fixed, eps = DETACH(matrix), np.finfo(matrix.dtype).eps
    values, vectors, inverse = _spectrum(fixed, decompose)
    gaps, sizes = values[..., None] - values[..., None, :], abs(values)[..., None]
    powers, slopes = values**exponent, exponent * values ** (exponent - 1)
    is_close = abs(gaps) <= eps ** (1 / 3) * sizes
    chords = (powers[..., None] - powers[..., None, :]) / np.where(is_close, 1, gaps)
    slopes = np.where(is_close, (slopes[..., None] + slopes[..., None, :]) / 2, chords)
    slopes = np.where(np.isfinite(slopes) & (sizes + sizes.swapaxes(-1, -2) > 1e-30), slopes, 0)
    change = matrix - fixed  # 0, with the matrix's derivative
    if decompose is np.linalg.eigh:  # Where it can, the library gives derivatives of every order.
        is_near = abs(gaps) <= eps ** (1 / 3) * np.amax(sizes, -2)[..., None]
        repeats = is_near.sum((-2, -1), keepdims=True) > matrix.shape[-1]
        values, live, _ = _spectrum(np.where(repeats, fixed, matrix), decompose)
        power = (live * (values**exponent)[..., None, :]) @ live.swapaxes(-1, -2)
        change = np.where(repeats, change, 0)
    else:
        power = (vectors * powers[..., None, :]) @ inverse
    change = change + 0 * abs(change) ** 1.5  # A second derivative this way is NaN rather than wrong.
    return power + vectors @ (DETACH(slopes) * (inverse @ change.astype(vectors.dtype) @ vectors)) @ inverse
'''

_TORCH = """
@WIDENED_IN_TORCH
def _log_abs_det(matrix):
    return torch.linalg.slogdet(matrix).logabsdet
"""

SOURCES = {
    "numpy jax torch": _ANY_LIBRARY,
    "numpy jax": _NUMPY_AND_JAX,
    "numpy": _NUMPY,
    "jax torch": _WITH_GRADIENTS,
    "torch": _TORCH,
}
