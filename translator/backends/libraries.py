"""How each array library spells what the lowering asks for. Element-wise functions are in ir.functions.

In a template, `{0}` is an operand. `{axis}` is a keyword argument such as `axis=-1`, with `keepdims` where
that is wanted. `{like}` gives a new array the inputs' dtype and device, and `{dtype}` is that dtype alone.
`{wide}` is a dtype that can count positions.
A name that starts with an underscore is a function of `helpers`.
"""

from __future__ import annotations

from typing import NamedTuple


class Library(NamedTuple):
    name: str
    module: str
    array: str  # the type, for annotations
    spellings: dict[str, str]
    # Reductions that take at most so many axes. More are flattened into one first.
    most_axes: dict[str, int]
    axis: str = "axis"
    keepdims: str = "keepdims"
    takes_numbers: bool = True  # its functions accept Python numbers
    numbers_keep_dtype: bool = False  # and what they give then leaves an array's dtype alone
    has_devices: bool = False  # a new array must be given a device
    traces_sizes: bool = False  # a size argument may arrive as a traced array
    is_literal: bool = False  # it picks no faster way to a power or an einsum


_NUMPY = {
    # Making and arranging arrays
    "to_real": "{0}.astype({dtype})",
    "to_wide": "{0}.astype({wide})",
    "narrow": "{0}.astype({dtype}, copy=False)",
    "to_complex": "np.asarray({0}, np.result_type({dtype}, 1j))",
    "to_integer": "{0}.astype(int)",
    "to_mask": "np.asarray({0}) != 0",
    "real_scalar": "np.asarray({0}, {like})",
    "scalar": "np.asarray({0})",
    "real_vector": "np.array({0}, {like})",
    "full": "np.full({1}, {0}, {like})",
    "positions": "np.arange({0})",
    "real_positions": "np.arange({0}, dtype={wide})",
    "identity": "np.eye({0}, {like})",
    "rectangular_identity": "np.eye({0}, {1}, {like})",
    "transpose": "{0}.swapaxes(-1, -2)",
    "move_axes": "np.moveaxis({0}, {1}, {2})",
    "diagonal": "{0}.diagonal(axis1={1}, axis2={2})",
    "flip": "np.flip({0}, {1})",
    "broadcast": "np.broadcast_to({0}, {1})",
    "copy": "{0}.copy()",
    "einsum": "np.einsum({0}, {1}, {2}, optimize=True)",
    "plain_einsum": "np.einsum({0}, {1}, {2})",  # of operands with the same axes, which needs no planning
    "gather": "_gather({0}, {1})",
    "concatenate": "np.concatenate({0}, {axis})",
    "concatenate_broadcast": "_concatenate({0}, {axis})",
    "stack": "np.stack({0}, {axis})",
    "stack_broadcast": "np.stack(np.broadcast_arrays({0}), {axis})",
    # Reductions
    "sum": "{0}.sum({axis})",
    "mean": "{0}.mean({axis})",
    "var": "{0}.var({axis})",
    "prod": "{0}.prod({axis})",
    "max": "{0}.max({axis})",
    "min": "{0}.min({axis})",
    "any": "{0}.any({axis})",
    "all": "{0}.all({axis})",
    "argmax": "{0}.argmax({axis})",
    "argmin": "{0}.argmin({axis})",
    "logsumexp": "_logsumexp({0}, {axis})",
    "median": "np.median({0}, {axis})",
    "masked_median": "np.nanmedian({0}, {axis})",
    "frobenius_norm": "np.linalg.norm({0}, {axis})",
    "vector_norm": "np.linalg.norm({0}, {1}, {axis})",
    # Kernels along any one axis
    "softmax": "_softmax({0}, {axis})",
    "log_softmax": "_log_softmax({0}, {axis})",
    "cumsum": "{0}.cumsum({axis})",
    "cumprod": "{0}.cumprod({axis})",
    "fourier": "np.fft.fft({0}, {axis})",
    "inverse_fourier": "np.fft.ifft({0}, {axis})",
    "cummax": "np.maximum.accumulate({0}, {axis})",
    "cummin": "np.minimum.accumulate({0}, {axis})",
    "logcumsumexp": "np.logaddexp.accumulate({0}, {axis})",
    "sort": "np.sort({0}, {axis})",
    "argsort": 'np.argsort({0}, {axis}, kind="stable")',
    # Kernels on the last axes
    "kth_largest": "np.partition({0}, -{1})[..., -{1}]",
    "kth_smallest": "np.partition({0}, {1} - 1)[..., {1} - 1]",
    "largest": "_largest({0}, {1})",
    "smallest": "-_largest(-{0}, {1})",
    "quantile": "np.quantile({0}, {1}, axis=-1)",
    "quantiles": "_quantile({0}, {1})",
    "matrix_norm": "np.linalg.norm({0}, {1}, axis=(-2, -1))",
    "nuclear_norm": 'np.linalg.norm({0}, "nuc", axis=(-2, -1))',
    "trace": "np.trace({0}, axis1=-2, axis2=-1)",
    "diag": "np.where(np.eye({0}.shape[-1]), {0}[..., None], 0)",
    "diag_of_one": "np.diag({0})",
    "determinant": "np.linalg.det({0})",
    "log_determinant": "_logdet({0})",
    "log_abs_determinant": "np.linalg.slogdet({0}).logabsdet",
    "inverse": "np.linalg.inv({0})",
    "cholesky": "np.linalg.cholesky({0})",
    "pseudo_inverse": "_pinv({0})",
    "solve": "np.linalg.solve({0}, {1})",
    "solve_broadcast": "_solve({0}, {1})",
    "matrix_power": "np.linalg.matrix_power({0}, {1})",
    "matrix_powers": "_matrix_powers({0}, {1}, {2})",
    "symmetric_power": "_symmetric_power({0}, {1})",
    "principal_power": "_principal_power({0}, {1})",
    "matrix_exp": "scipy.linalg.expm({0})",
    "ordered_product": "_ordered_product({0})",
    # Kernels that rewrites make
    "shifted": "_shifted({0}, {1}, {2}, {3}, {axis})",
    "convolved": "_convolved({0}, {1}, {2})",
    "recurrence": "_recurrence({0}, {1}, {axis})",
    "discounted_sums": "_discounted_sums({0}, {1})",
    "causal_product": "_causal_product({0}, {1}, {2})",
    "decayed_product": "_decayed_product({0}, {1}, {2}, {3})",
    "squared_distances": "_squared_distances({0}, {1})",
    "weighted_distances": "_weighted_distances({0}, {1}, {2})",
    "difference_products": "_difference_products({0}, {1}, {2}, {3})",
    "peak": "_peak({0}, {axis})",
    "weighted_logsumexp": "_weighted_logsumexp({0}, {1}, {axis})",
    "weighted_softmax": "_weighted_softmax({0}, {1}, {axis})",
    "tiled": "_tiled({0}, {1}, {axis}, width={2})",
    "windows": "sliding_window_view({0}, {1}, {axis})",
    # Kernels that derivatives make
    "scatter": "_scatter({0}, {1}, {2})",
    "nuclear_norm_slope": "_singular_directions({0}, None)",
    "spectral_norm_slope": "_singular_directions({0}, 1)",
    "symmetric_power_slope": "_symmetric_power_slope({0}, {1}, {2})",
    "principal_power_slope": "_power_slope({0}, {1}, {2}, np.linalg.eig)",
    "symmetric_power_by_exponent": "_power_by_exponent({0}, {1}, np.linalg.eigh)",
    "principal_power_by_exponent": "_power_by_exponent({0}, {1}, np.linalg.eig)",
}

_JAX = {
    **{name: code.replace("np.", "jnp.") for name, code in _NUMPY.items() if name != "windows"},
    "narrow": "{0}.astype({dtype})",
    "pseudo_inverse": "jnp.linalg.pinv({0})",
    "transpose": "{0}.mT",
    "copy": "{0}",
    "einsum": "jnp.einsum({0}, {1}, {2})",
    # Plain indexing would clamp a position that is out of bounds; this gives NaN.
    "take": "jnp.take({0}, {1}, {axis})",
    "logsumexp": "jax.nn.logsumexp({0}, {axis})",
    "softmax": "jax.nn.softmax({0}, {axis})",
    "log_softmax": "jax.nn.log_softmax({0}, {axis})",
    "cummax": "jax.lax.associative_scan(jnp.maximum, {0}, {axis})",
    "cummin": "jax.lax.associative_scan(jnp.minimum, {0}, {axis})",
    "logcumsumexp": "jax.lax.associative_scan(jnp.logaddexp, {0}, {axis})",
    "argsort": "jnp.argsort({0}, {axis})",
    "kth_largest": "jax.lax.top_k({0}, {1})[0][..., -1]",
    "kth_smallest": "-jax.lax.top_k(-{0}, {1})[0][..., -1]",
    "largest": "jax.lax.top_k({0}, {1})[0]",
    "smallest": "-jax.lax.top_k(-{0}, {1})[0]",
    "quantile": "_quantile({0}, {1})",
    "matrix_exp": "jax.scipy.linalg.expm({0})",
}

_TORCH = {
    **{name: code.replace("np.", "torch.") for name, code in _NUMPY.items() if name != "windows"},
    "to_real": "{0}.to({dtype})",
    "to_wide": "{0}.to({wide})",
    "narrow": "{0}.to({dtype})",
    "inverse_fourier": "torch.fft.ifft({0}, {axis}).resolve_conj()",  # of a real input, it is a lazy view
    "to_complex": "torch.as_tensor({0}, {device}, dtype=torch.promote_types({dtype}, torch.complex64))",
    "to_integer": "{0}.long()",
    "to_mask": "{0} != 0",
    "real_positions": "torch.arange({0}, {device}, dtype={wide})",
    "real_scalar": "torch.full((), {0}, {like})",
    "scalar": "torch.as_tensor({0}, {device})",
    # A blocking copy would make a GPU wait.
    "real_vector": "torch.tensor({0}, dtype={dtype}).to({device}, non_blocking=True)",
    "positions": "torch.arange({0}, {device})",
    "transpose": "{0}.mT",
    "move_axes": "{0}.movedim({1}, {2})",
    "diagonal": "{0}.diagonal(dim1={1}, dim2={2})",
    "flip": "{0}.flip({1})",
    "broadcast": "{0}.expand({1})",
    "copy": "{0}.clone()",
    "flatten": "{0}.flatten({1})",
    "einsum": "torch.einsum({0}, {1}, {2})",
    "linear": "F.linear({0}, {1}, {2})",
    "concatenate": "torch.cat({0}, {axis})",
    "stack_broadcast": "torch.stack(torch.broadcast_tensors({0}), {axis})",
    "var": "{0}.var({axis}, correction=0)",
    "max": "{0}.amax({axis})",
    "min": "{0}.amin({axis})",
    "logsumexp": "torch.logsumexp({0}, {axis})",
    "median": "_widened(torch.quantile)({0}, 0.5, {axis})",
    "masked_median": "_widened(torch.nanquantile)({0}, 0.5, {axis})",
    "frobenius_norm": "torch.linalg.vector_norm({0}, {axis})",
    "vector_norm": "torch.linalg.vector_norm({0}, {1}, {axis})",
    "softmax": "torch.softmax({0}, {axis})",
    "log_softmax": "torch.log_softmax({0}, {axis})",
    "cummax": "{0}.cummax({axis}).values",
    "cummin": "{0}.cummin({axis}).values",
    "logcumsumexp": "torch.logcumsumexp({0}, {axis})",
    "sort": "{0}.sort({axis}).values",
    "argsort": "{0}.argsort({axis}, stable=True)",
    "kth_largest": "{0}.topk({1}).values[..., -1]",
    "kth_smallest": "{0}.kthvalue({1}).values",
    "largest": "{0}.topk({1}).values",
    "smallest": "{0}.topk({1}, largest=False).values",
    "quantile": "_quantile({0}, {1})",
    "cholesky": "_widened(torch.linalg.cholesky)({0})",
    "matrix_norm": "_widened(torch.linalg.matrix_norm)({0}, {1})",
    "nuclear_norm": '_widened(torch.linalg.matrix_norm)({0}, "nuc")',
    "trace": "{0}.diagonal(dim1=-2, dim2=-1).sum(dim=-1)",
    "diag": "torch.diag_embed({0})",
    "determinant": "_widened(torch.linalg.det)({0})",
    "log_determinant": "_widened(torch.logdet)({0})",
    "log_abs_determinant": "_log_abs_det({0})",
    "inverse": "_widened(torch.linalg.inv)({0})",
    "pseudo_inverse": "_widened(torch.linalg.pinv)({0})",
    "solve": "_widened(torch.linalg.solve)({0}, {1})",
    "matrix_power": "_widened(torch.linalg.matrix_power)({0}, {1})",
    "matrix_exp": "_widened(torch.linalg.matrix_exp)({0}.contiguous())",
    "distances": "_widened(torch.cdist)({0}, {1}, {2})",
    "products": "_products({0}, {1})",
    "unfold": "{0}.unfold({1}, {2}, {3})",
}

_ONE_AXIS = {"argmax": 1, "argmin": 1, "vector_norm": 1}
_LIKE_NUMPY = {**_ONE_AXIS, "frobenius_norm": 2}

LIBRARIES = {
    "numpy": Library("numpy", "np", "np.ndarray", _NUMPY, _LIKE_NUMPY, is_literal=True),
    "jax": Library("jax", "jnp", "jax.Array", _JAX, _LIKE_NUMPY, numbers_keep_dtype=True, traces_sizes=True),
    "torch": Library(
        "torch",
        "torch",
        "torch.Tensor",
        _TORCH,
        {**_ONE_AXIS, "prod": 1, "median": 1, "masked_median": 1},
        axis="dim",
        keepdims="keepdim",
        takes_numbers=False,
        has_devices=True,
    ),
}

# Each module that generated code may mention, with its import: the standard library's, then the others.
STANDARD_IMPORTS = {
    "builtins": "import builtins",
    "functools": "import functools",
    "math": "import math",
    "Callable": "from collections.abc import Callable",
    "NamedTuple": "from typing import NamedTuple",
}
IMPORTS = {
    "jax": "import jax",
    "jnp": "import jax.numpy as jnp",
    "jax.scipy.linalg": "import jax.scipy.linalg",
    "jax.scipy.special": "import jax.scipy.special",
    "np": "import numpy as np",
    "scipy.linalg": "import scipy.linalg",
    "scipy.special": "import scipy.special",
    "torch": "import torch",
    "F": "import torch.nn.functional as F",
    "checkpoint": "from torch.utils.checkpoint import checkpoint",
    "sliding_window_view": "from numpy.lib.stride_tricks import sliding_window_view",
}
