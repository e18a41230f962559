"""Order statistics."""

_ANY_LIBRARY = '''
@_widened
def _quantile(x, level):
    """The quantile of the last axis, interpolated linearly. The levels broadcast against the other axes."""
    ordered, last = SORT(x, -1), x.shape[-1] - 1
    place = last * level * np.ones_like(x[..., 0])
    below = np.nan_to_num(place).clip(0, last).astype(int)
    low, high = _gather(ordered, below), _gather(ordered, (below + 1).clip(0, last))
    share = place - below.astype(x.dtype)
    value = low + share * np.where(np.isfinite(high) | (share > 0), high - low, 0)
    return np.where((place >= 0) & (place <= last) & ~np.isnan(ordered[..., -1]), value, math.nan)
'''

_NUMPY = '''
def _largest(x, count):
    """So many values from the last axis, the largest first. The others are not sorted."""
    start = x.shape[-1] - count
    return np.sort(np.partition(x, start)[..., start:] if count else x[..., :0])[..., ::-1]
'''

SOURCES = {"numpy jax torch": _ANY_LIBRARY, "numpy": _NUMPY}
