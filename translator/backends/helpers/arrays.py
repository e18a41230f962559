"""Products, joins and gathers whose leading axes broadcast."""

_ANY_LIBRARY = '''
def _unwrapped(position, size):
    """The position, but out of bounds if it is negative, where indexing would count from the end."""
    return position - size * (position < 0)


def _concatenate(parts, AXIS):
    """Join arrays along one axis, and broadcast the axes before it."""
    leading = np.broadcast_shapes(*[part.shape[:AXIS] for part in parts])
    return np.concatenate([np.broadcast_to(part, (*leading, *part.shape[AXIS:])) for part in parts], AXIS)
'''

_NUMPY_AND_JAX = '''
def _matvec(A, x):
    """`A @ x` for stacks of matrices and of vectors, whose leading axes broadcast."""
    return x @ A.T if A.ndim == 2 else (A @ x[..., None])[..., 0]


def _vecmat(x, A):
    """`x @ A` for stacks of vectors and of matrices, whose leading axes broadcast."""
    return x @ A if A.ndim == 2 else (x[..., None, :] @ A)[..., 0, :]


def _gather(array, index):
    """One element of the last axis for each index. The other axes broadcast."""
    shape = np.broadcast_shapes(array.shape[:-1], index.shape)
    array = np.broadcast_to(array, (*shape, array.shape[-1]))
    return np.take_along_axis(array, np.broadcast_to(index, shape)[..., None], axis=-1)[..., 0]
'''

_NUMPY = '''
def _dot(a, b):
    """`(a * b).sum(axis=-1)`, without storing the product."""
    return np.einsum("...i,...i", a, b)
'''

_TORCH = '''
def _matvec(A, x):
    """`A @ x` for stacks of matrices and of vectors, whose leading axes broadcast."""
    return x @ A.T if A.ndim == 2 else torch.einsum("...ij,...j->...i", A, x)


def _vecmat(x, A):
    """`x @ A` for stacks of vectors and of matrices, whose leading axes broadcast."""
    return x @ A if A.ndim == 2 else torch.einsum("...i,...ij->...j", x, A)


def _gather(array, index):
    """One element of the last axis for each index. The other axes broadcast."""
    shape = torch.broadcast_shapes(array.shape[:-1], index.shape)
    return array.expand(*shape, -1).gather(-1, index.long().expand(shape)[..., None])[..., 0]
'''

SOURCES = {"numpy jax torch": _ANY_LIBRARY, "numpy jax": _NUMPY_AND_JAX, "numpy": _NUMPY, "torch": _TORCH}
