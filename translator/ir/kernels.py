"""The operations that take whole axes. A signature lists each operand's core axes, then the result's."""

from __future__ import annotations

KERNELS: dict[str, str] = {
    "softmax": "(n)->(n)",
    "log_softmax": "(n)->(n)",
    "cumsum": "(n)->(n)",
    "cumprod": "(n)->(n)",
    "layer_norm": "(n),()->(n)",  # (x - mean) / sqrt(biased variance + epsilon)
    "kth_largest": "(n),()->()",  # k is a Python integer, from 1
    "vector_norm": "(n),()->()",  # the order is any positive number, 0 or inf
    "matrix_norm": "(m,n),()->()",  # the induced norm of order 1, 2 or inf
    "frobenius_norm": "(...)->()",
    "nuclear_norm": "(m,n)->()",
    "trace": "(n,n)->()",
    "diag": "(n)->(n,n)",
    "determinant": "(n,n)->()",
    "inverse": "(n,n)->(n,n)",
    "pseudo_inverse": "(m,n)->(n,m)",
    # The exponent is a whole Const, a scalar known at the call, or an axis's Position plus a Const.
    "matrix_power": "(n,n),()->(n,n)",
    "symmetric_power": "(n,n),()->(n,n)",  # a real power of a symmetric positive matrix
    "matrix_exp": "(n,n)->(n,n)",
    "ordered_product": "(k,n,n)->(n,n)",  # position 0 is leftmost
    "concatenate": "(a),(b),...->(c)",
    "stack": "(),(),...->(k)",
    "flatten": "(a,b,...)->(c)",  # the last axis varies fastest
}
