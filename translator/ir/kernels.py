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
    "principal_power": "(n,n),()->(n,n)",  # a real power of a diagonalisable matrix
    "matrix_exp": "(n,n)->(n,n)",
    "ordered_product": "(k,n,n)->(n,n)",  # position 0 is leftmost
    "concatenate": "(a),(b),...->(c)",
    "stack": "(),(),...->(k)",
    "flatten": "(a,b,...)->(c)",  # the last axis varies fastest
    # The rest come only from rewrites, which give them Python numbers for their scalar operands.
    "cummax": "(n)->(n)",
    "cummin": "(n)->(n)",
    "logcumsumexp": "(n)->(n)",
    "solve": "(n,n),(n,k?)->(n,k?)",  # the right side is a vector or a matrix
    "log_determinant": "(n,n)->()",  # NaN where the determinant is negative
    "log_abs_determinant": "(n,n)->()",
    # A condition on sizes, then two ways to one value. Only the way taken is computed.
    "choose": "(),(),()->()",
    # Element [p, w] is x[stride * p + dilation * w], for every p that fits. Operands: x, stride, dilation.
    "windows": "(n),(),()->(p,w)",
    # Only for PyTorch, which has a fused kernel for each.
    "affine_layer_norm": "(n),(),(n),(n)?->(n)",  # x, epsilon, weight and maybe bias
    "attention": "(q,d),(k,d),(k,v),(),(q,k)?->(q,v)",  # query, key, value, scale and maybe a mask
    "causal_attention": "(q,d),(k,d),(k,v),()->(q,v)",  # query q sees the keys k <= q
    # Over 1 to 3 axes, unpadded, at every place that fits. `()*` is one scalar for each of these axes.
    "convolution": "(c,x...),(o,c,w...),()*,()*->(o,y...)",  # x, weight, strides, dilations; not flipped
    "average_pool": "(x...),()*,()*->(y...)",  # x, widths, strides
    "max_pool": "(x...),()*,()*->(y...)",
}
