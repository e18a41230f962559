"""Sums of exponentials that neither overflow nor underflow."""

_ANY_LIBRARY = '''
def _peak(x, AXIS):
    """The largest value, to take from exponents so that they can neither overflow nor all underflow."""
    if 0 in x.shape:
        return x.sum(AXIS)
    return np.nan_to_num(np.amax(DETACH(x), AXIS), posinf=0, neginf=0)


def _shifted_exp(x, weights, AXIS):
    """exp(x - top) and top, which is the largest x whose weight is not 0."""
    top = _peak(x + np.where(weights == 0, -math.inf, np.zeros_like(weights)), AXIS)
    shifted = x - top[(..., *[None] * (1 if AXIS == -1 else len(AXIS)))]
    return np.exp(shifted.clip(None, 0.75 * math.log(np.finfo(x.dtype).max))), top


def _weighted_logsumexp(x, weights, AXIS):
    """log(sum(weights * exp(x))), for weights of any sign."""
    powers, top = _shifted_exp(x, weights, AXIS)
    return np.log((weights * powers).sum(AXIS)) + top


def _weighted_softmax(x, weights, AXIS):
    """exp(x) / sum(weights * exp(x))."""
    powers, _ = _shifted_exp(x, weights, AXIS)
    return powers / (weights * powers).sum(AXIS, keepdims=True)
'''

_NUMPY = """
def _softmax(x, axis):
    weights = np.exp(x - x.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def _log_softmax(x, axis):
    shifted = x - x.max(axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def _logsumexp(x, axis, keepdims=False):
    top = np.nan_to_num(x.max(axis, keepdims=True, initial=-np.inf), posinf=0, neginf=0)
    with np.errstate(divide="ignore"):
        result = top + np.log(np.exp(x - top).sum(axis, keepdims=True))
    return result if keepdims else result.squeeze(axis)
"""

SOURCES = {"numpy jax torch": _ANY_LIBRARY, "numpy": _NUMPY}
