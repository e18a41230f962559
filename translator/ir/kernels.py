"""The operations that take whole axes. A signature lists each operand's core axes, then the result's."""

from __future__ import annotations

KERNELS: dict[str, str] = {
    "softmax": "(n)->(n)",
    "log_softmax": "(n)->(n)",
    "cumsum": "(n)->(n)",
    "cumprod": "(n)->(n)",
    # (x - mean) / sqrt(biased variance + epsilon). Rewrites may give it more axes, a weight and a bias.
    "layer_norm": "(n...),(),(n...)?,(n...)?->(n...)",
    "kth_largest": "(n),()->()",  # k is a Python integer, from 1
    "sort": "(n)->(n)",  # ascending
    "argsort": "(n)->(n)",  # the positions in that order, equal values keeping theirs
    "quantile": "(n),()->()",  # at a level from 0 to 1, with linear interpolation
    "vector_norm": "(n),()->()",  # the order is any positive number, 0 or inf
    "matrix_norm": "(m,n),()->()",  # the induced norm of order 1, 2 or inf
    "frobenius_norm": "(...)->()",
    "nuclear_norm": "(m,n)->()",
    "trace": "(n,n)->()",
    "diag": "(n)->(n,n)",
    "determinant": "(n,n)->()",
    "inverse": "(n,n)->(n,n)",
    "cholesky": "(n,n)->(n,n)",  # the lower triangular factor of a symmetric positive matrix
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
    "kth_smallest": "(n),()->()",
    "largest": "(n),()->(k)",  # so many values, the largest first
    "smallest": "(n),()->(k)",  # the smallest first
    "fourier": "(n)->(n)",  # element k is the sum of x[j] exp(-2 pi i j k / n)
    "inverse_fourier": "(n)->(n)",  # the mean of x[j] exp(2 pi i j k / n)
    "cummax": "(n)->(n)",
    "cummin": "(n)->(n)",
    "logcumsumexp": "(n)->(n)",
    "solve": "(n,n),(n,k?)->(n,k?)",  # the right side is a vector or a matrix
    "log_determinant": "(n,n)->()",  # NaN where the determinant is negative
    "log_abs_determinant": "(n,n)->()",
    "shifted": "(n),(),()->(m)",  # x, steps and fill: element i is x[i - steps], or fill if there is none
    "recurrence": "(n),(n)->(n)",  # x and a: h[t] = a[t] h[t - 1] + x[t], with h[0] = x[0]
    # x, a, a start and whether to go backwards: h[t] = a[t] h[t - 1] + x[t], with the start before h[0].
    "linear_scan": "(n),(n),(),()->(n)",
    "convolved": "(n),(m)->(p)",  # x and y: element i is the sum of x[j] y[i - j], where both exist
    # Row i is the sum over j <= i of (q[i] . k[j]) v[j], and maybe of a[j + 1] ... a[i] times that.
    "causal_product": "(q,d),(k,d),(k,v),(q)?->(q,v)",
    "squared_distances": "(i,d),(j,d)->(i,j)",
    "weighted_distances": "(i,d),(j,d),(j,d)->(i,j)",  # the sum of w[j] (x[i] - y[j])^2
    "difference_products": "(i,d),(j,d),(i,d),(j,d)->(i,j)",  # (x[i] - y[j]) . (u[i] - v[j])
    "peak": "(n...)->()",  # the largest value, or 0 if that is not finite; it has no gradient
    "weighted_logsumexp": "(n...),(n...)->()",  # x and w: the logarithm of the sum of w exp(x)
    "weighted_softmax": "(n...),(n...)->(n...)",  # exp(x) over that sum
    "tiled": "(),()->()",  # the value, computed for a few of these Positions at a time
    # A condition on sizes, then two ways to one value. Only the way taken is computed.
    "choose": "(),(),()->()",
    # Element [p, w] is x[stride * p + dilation * w], for every p that fits. Operands: x, stride, dilation.
    "windows": "(n),(),()->(p,w)",
    # These come only from derivatives.
    "scatter": "(m...),(m...)->(n)",  # values and positions: element i is the sum of the values placed at i
    "nuclear_norm_slope": "(m,n)->(m,n)",
    "spectral_norm_slope": "(m,n)->(m,n)",
    # Of the matrix, weights and the exponent: the gradient of the power's weighted sum by the matrix.
    "layer_norm_slope": "(n...),(n...),()->(n...)",
    "symmetric_power_slope": "(n,n),(n,n),()->(n,n)",
    "principal_power_slope": "(n,n),(n,n),()->(n,n)",
    "symmetric_power_by_exponent": "(n,n),()->(n,n)",  # the power times the matrix's logarithm
    "principal_power_by_exponent": "(n,n),()->(n,n)",
    # Only for PyTorch, which has a fused kernel for each.
    "rms_norm": "(n...),(),(n...)?->(n...)",  # x / sqrt(mean square + epsilon), and maybe a weight
    "batch_norm": "(n,c,s...),(),(c)?,(c)?->(n,c,s...)",  # each channel c over all the other axes
    "cross_entropy": "(c),()->()",  # scores and a label: minus the label's log-softmax
    "distances": "(i,d),(j,d),()->(i,j)",  # the norm of this order of each difference
    "attention": "(q,d),(k,d),(k,v),(),(q,k)?->(q,v)",  # query, key, value, scale and maybe a mask
    "causal_attention": "(q,d),(k,d),(k,v),()->(q,v)",  # query q sees the keys k <= q
    # Over 1 to 3 axes, unpadded, at every place that fits. `()*` is one scalar for each of these axes.
    "convolution": "(c,x...),(o,c,w...),()*,()*->(o,y...)",  # x, weight, strides, dilations; not flipped
    "depthwise_convolution": "(c,x...),(c,w...),()*,()*->(c,y...)",
    "average_pool": "(x...),()*,()*->(y...)",  # x, widths, strides
    "max_pool": "(x...),()*,()*->(y...)",
}
