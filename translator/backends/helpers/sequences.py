"""Running sums that take time and memory in proportion to the sequence's length."""

_ANY_LIBRARY = '''
def _shifted(x, steps, length, fill, AXIS):
    """`length` elements, of which number i is x[i - steps], or `fill` if x has no such element."""
    if steps == 0 and length == x.shape[AXIS]:
        return x
    before = min(max(steps, 0), length)
    kept = x[(..., slice(max(-steps, 0), max(length - steps, 0)), *[slice(None)] * (-1 - AXIS))]

    def filler(count):
        shape = (*x.shape[:AXIS], count, *x.shape[x.ndim + AXIS + 1 :])
        return np.full(shape, fill, dtype=x.dtype, DEVICE(x))

    return np.concatenate([filler(before), kept, filler(length - before - kept.shape[AXIS])], AXIS)


def _recurrence(x, decay, AXIS):
    """h[t] = decay[t] * h[t - 1] + x[t], from h[0] = x[0]. Steps are merged in pairs, over and over."""
    length, after = x.shape[AXIS], [slice(None)] * (-1 - AXIS)
    if length < 2:
        return x * np.ones_like(x * decay)

    def at(array, *bounds):
        return array[(..., slice(*bounds), *after)]

    def decay_at(*bounds):
        varies = getattr(decay, "ndim", 0) >= -AXIS and decay.shape[AXIS] > 1
        return at(decay, *bounds) if varies else decay

    odd = decay_at(1, None, 2) * at(x, 0, -1, 2) + at(x, 1, None, 2)
    odd = _recurrence(odd, decay_at(1, None, 2) * decay_at(0, -1, 2), AXIS)
    even = decay_at(2, None, 2) * at(odd, (length - 1) // 2) + at(x, 2, None, 2)
    even = np.concatenate([at(x, 1) * np.ones_like(at(odd, 1)), even], AXIS)
    pairs = np.stack([even, _shifted(odd, 0, even.shape[AXIS], 0, AXIS)], AXIS)
    shape = (*odd.shape[:AXIS], 2 * even.shape[AXIS], *odd.shape[odd.ndim + AXIS + 1 :])
    return at(pairs.reshape(shape), length)


@_widened
def _convolved(x, y, length):
    """Element i is the sum of x[j] * y[i - j], for `length` elements: by FFT if both arrays are long."""
    x, y = (x, y) if x.shape[-1] <= y.shape[-1] else (y, x)
    x, y = x[..., :length], y[..., :length]
    taps, whole = max(x.shape[-1], 1), x.shape[-1] + y.shape[-1] - 1
    if taps <= 64 or 0 in (*x.shape, *y.shape):
        x, y = _shifted(x, 0, taps, 0, -1), _shifted(y, taps, taps + length, 0, -1)
        return sum(x[..., j, None] * y[..., taps - j : taps - j + length] for j in range(taps))
    size = (whole + 255) // 256 * 256  # with small factors, for speed
    sample = x[..., :1] * y[..., :1]
    if IS_COMPLEX(sample):
        sums = np.fft.ifft(np.fft.fft(x, size) * np.fft.fft(y, size))
    else:
        sums = np.fft.irfft(np.fft.rfft(x, size) * np.fft.rfft(y, size))
    return _shifted(sums[..., :whole], 0, length, 0, -1).astype(sample.dtype)


@_widened
def _discounted_sums(x, factor):
    """h[t] = factor * h[t - 1] + x[t] along the last axis: a small matrix product for each chunk."""
    length = x.shape[-1]
    chunks = _chunks(x[..., None], length)[..., 0]
    steps = np.arange(chunks.shape[-1], dtype=x.dtype, DEVICE(x))
    sums = _row_products(chunks, np.tril(factor ** abs(steps[:, None] - steps)))
    if chunks.shape[-2] > 1:
        powers = factor ** (steps + 1)
        ends = _discounted_sums(sums[..., -1], powers[-1])
        sums = sums + _shifted(ends, 1, ends.shape[-1], 0, -1)[..., None] * powers
    return _unchunked(sums[..., None], length)[..., 0]


def _causal_product(q, k, v):
    """`tril(q @ k.T) @ v`, in chunks of rows: earlier chunks reach a row only through a running sum."""
    length = q.shape[-2]
    q, k, v = (_chunks(part, length) for part in (q, k, v))
    before = _shifted((k.swapaxes(-1, -2) @ v).cumsum(-3), 1, k.shape[-3], 0, -3)
    return _unchunked(np.tril(q @ k.swapaxes(-1, -2)) @ v + q @ before, length)


def _decayed_product(q, k, v, decay):
    """The sum over j <= i of decay[j + 1] * ... * decay[i] * (q[i] @ k[j]) * v[j], in chunks of rows."""
    length = q.shape[-2]
    decay = decay * np.ones(length, dtype=np.promote_types(q.dtype, np.float32), DEVICE(q))
    q, k, v, decay = (_chunks(part, length) for part in (q, k, v, decay[..., None]))
    rows = np.arange(q.shape[-2], DEVICE(q))
    within = np.tril(np.where(rows[:, None] > rows, decay, 1).cumprod(-2))
    since_start, until_end = decay.cumprod(-2), within[..., -1, :, None]
    states = _recurrence(k.swapaxes(-1, -2) @ (until_end.astype(v.dtype) * v), since_start[..., -1:, :], -3)
    states = _shifted(states.astype(q.dtype), 1, k.shape[-3], 0, -3)
    states = since_start.astype(q.dtype) * (q @ states)
    return _unchunked((q @ k.swapaxes(-1, -2) * within.astype(q.dtype)) @ v + states, length)


def _chunks(x, length):
    """Enough chunks of up to 64 rows to hold `length`, with zeros for any rows that x lacks."""
    count = max((length + 63) // 64, 1)
    size = max((length + count - 1) // count, 1)
    x = _shifted(x, 0, count * size, 0, -2)
    return x.reshape(*x.shape[:-2], count, size, x.shape[-1])


def _unchunked(x, length):
    rows = x.reshape(*x.shape[:-3], x.shape[-3] * x.shape[-2], x.shape[-1])
    return rows if rows.shape[-2] == length else rows[..., :length, :]
'''

SOURCES = {"numpy jax torch": _ANY_LIBRARY}
