"""Infinite series: summed until the terms vanish, or else extrapolated. docs/calculus.md gives the method."""

_ANY_LIBRARY = '''
@QUIET_IN_NUMPY
def _series(function, low, like, breaks=(), axes=0, may_hide=False):
    """The sum from `low` on, or NaN where it does not settle. The arguments are those of `_integral`."""
    f, (low, *breaks), finished = _flattened(function, [low, *breaks], like, axes)
    low, (aim, _) = _constant(low), _tolerances(low)
    for count in _COUNTS:
        places = _along_first(np.arange(count, DEVICE(low)), low)
        terms, rest, is_cut = _terms(f, low, places)
        total, mass = terms.sum(0), abs(terms).sum(0)
        for point in breaks:  # Terms may be small up to there, and large after.
            rest = np.where((point > low + count / 2)[..., None], math.nan, rest)
        is_early = (mass == 0) & (may_hide or count < 4096)
        if count < 4096 and (is_cut | ((rest <= aim * mass) & ~is_early)).all():
            break
    else:
        is_slow = (rest > aim * mass) & ~is_cut
        rest = np.where(is_slow, math.inf, rest)
        for value, error in _extrapolations(terms, is_slow):
            is_better = error < rest
            total, rest = np.where(is_better, value, total), np.where(is_better, error, rest)
    return finished(np.where(_is_accurate(total, rest, mass) & ~is_early, total, math.nan))


def _terms(f, low, places):
    """The terms up to any that overflows, a bound on those that follow, and whether one does overflow."""
    terms = f(low + places.astype(low.dtype))
    sizes, count = abs(_constant(terms)), len(places)
    is_usable = (~np.isfinite(sizes).all(-1)).cumsum(0) == 0
    sizes = np.where(is_usable[..., None], sizes, 0)
    # Just before an overflow, terms are 0 because their denominators overflowed first.
    is_cut, last = ~is_usable[-1], _last((sizes > 0).any(-1), places)
    end = np.where(is_cut, last, count)
    rest = np.where((places >= end * 3 // 4)[..., None], sizes, 0).sum(0)
    rest = np.where((end < 0)[..., None], math.nan, rest)
    # The terms that have died away are left out too, since their gradients overflow earlier than they do.
    matters = _last((sizes > np.finfo(low.dtype).eps / 100 * np.amax(sizes, 0)).any(-1), places)
    is_kept = is_usable & ((places <= matters + 4) | (last == matters))
    terms = _with_clean_gradients(terms, lambda: f(low + np.where(is_kept, places, 0).astype(low.dtype)))
    return np.where(is_kept[..., None], terms, 0), rest, is_cut[..., None]


def _extrapolations(terms, is_wanted):
    """Estimates of the sum with their errors, which are NaN unless the series seems to converge."""
    count, sizes = len(terms), abs(_constant(terms))
    peaks = [np.amax(sizes[count // 2 // part : count // part], 0) for part in (4, 2, 1)]
    falls, fell = np.log(peaks[1] / peaks[2]), np.log(peaks[0] / peaks[1])
    is_wanted = is_wanted & (falls > 0.02) & (falls > 0.75 * fell)

    # Under a smooth cutoff, oscillations cancel. As the cutoff grows, a power law falls geometrically.
    scale = np.where(is_wanted, sizes.sum(0), 1)
    terms = np.where(is_wanted, terms, 0) / scale
    x = (np.arange(count, DEVICE(terms)) + 1).astype(sizes.dtype) / count
    x = np.stack([x * 2 ** (n / 2) for n in range(13)]).clip(max=0.999)
    sums = np.tensordot(((1 - np.tanh(1 / (1 - x) - 1 / x)) / 2).astype(terms.dtype), terms, 1)
    steps = _constant(abs(sums[:5:2] - sums[2:7:2]))
    ratio, earlier = steps[0] / steps[1], steps[1] / steps[2]
    geometric = np.stack([terms[: count * n // 16].sum(0) for n in range(16, 7, -1)])
    # In few digits wrong limits can agree, so the ratio must be steady too.
    drift = 0 if sizes.dtype.itemsize > 4 else 4 * abs(ratio - earlier) / (1 - ratio) ** 2
    for values in (sums, *_shanks(sums), *_shanks(geometric)):
        error = 8 * _constant(abs(values[:2] - values[1:3]).sum(0))
        if values is not sums:
            added = _constant(abs(values[0] - sums[0]))
            error = np.where((ratio < 0.98) & (added < 60 * steps[0]), error + drift * added, math.nan)
        yield scale * values[0], np.where(is_wanted, scale * error, math.nan)


def _shanks(sums):
    """Limits of runs of sums, the latest first, with one geometric part more taken out each time (Wynn)."""
    before = np.zeros_like(sums[1:])
    for column in range(len(sums) - 3):
        steps = sums[1:] - sums[:-1]
        before, sums = sums[1:-1], before + 1 / np.where(abs(steps) > 1e-15, steps, 1e-15)
        if column % 2:
            yield sums
'''

_NUMPY = """
_COUNTS = (64, 512, 4096)


def _with_clean_gradients(terms, again):
    return terms
"""

_TORCH = """
_COUNTS = (64, 512, 4096)


def _with_clean_gradients(terms, again):
    return again() if terms.requires_grad else terms
"""

_JAX = """
_COUNTS = (4096,)  # Under jit, no value can decide a shape.


def _with_clean_gradients(terms, again):
    return again()
"""

SOURCES = {"numpy jax torch": _ANY_LIBRARY, "numpy": _NUMPY, "torch": _TORCH, "jax": _JAX}
