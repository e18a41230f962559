"""Integrals over an infinite range whose integrand oscillates and falls slowly, as sin(t) / t does.

A smooth ramp parts the integrand into a head, over a finite range, and a tail. The tail is smooth everywhere,
so its integral is the sum of its samples: a series. Two spacings must agree on it.
"""

_ANY_LIBRARY = '''
@QUIET_IN_NUMPY
def _oscillating(function, low, high, like, frequency, sides, breaks=(), axes=0, **options):
    """`_integral`, for a range that is endless on these `sides`: 1 is above, and -1 below."""
    plain = _integral(function, low, high, like, breaks, axes, **options)
    if _is_surely_complete(plain):
        return plain
    points = [low, high, frequency, *breaks]
    f, (low, high, frequency, *breaks), finished = _flattened(function, points, like, axes)
    marks = _constant(np.stack([low, high, *breaks]))
    marks = np.where(np.isinf(marks), 0, marks)
    step = 1 / _constant(np.where(frequency > 0, frequency, 1))
    starts = {side: side * np.amax(side * marks, 0) for side in sides}

    def ramp(t, side):
        return (1 + np.tanh(side * (t - starts[side]) / step / 6 - 15))[..., None] / 2

    def head(t):
        return f(t) * (1 - sum(ramp(t, side) for side in sides))

    def tail(side, spacing):
        def term(k):
            t = starts[side] + side * spacing * k
            return f(t) * ramp(t, side) * spacing[..., None]

        return _series(term, np.ones_like(step), (step,), axes=1)

    ends = {-1: low, 1: high} | {side: starts[side] + side * 180 * step for side in sides}
    total = _integral(head, ends[-1], ends[1], (step,), breaks, 1, **options)
    first, second = (total + sum(tail(side, share * step) for side in sides) for share in (0.9, 0.7))
    agree = _is_accurate(first, abs(first - second), abs(total) + abs(first - total))
    return np.where(np.isnan(plain), finished(np.where(agree, first, math.nan)), plain)
'''

_EAGER = """
def _is_surely_complete(values):
    return not np.isnan(values).any()
"""

_JAX = """
def _is_surely_complete(values):
    return False  # Under jit, no value can decide what is run.
"""

SOURCES = {"numpy jax torch": _ANY_LIBRARY, "numpy torch": _EAGER, "jax": _JAX}
