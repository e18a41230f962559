"""Definite integrals, by adaptive Clenshaw-Curtis quadrature. docs/calculus.md gives the method.

The range is cut at its break points, and each piece into two halves. A half is integrated over the logarithm
of the distance from its end, so that a peak there may have any width and a singularity is smooth.
"""

_ANY_LIBRARY = '''
@QUIET_IN_NUMPY
def _integral(function, low, high, like, breaks=(), axes=0, panels=8, may_hide=False, watch=None):
    """The integral, or NaN where its estimate does not settle.

    `function` takes points along a new first axis. Its last `axes` axes are its own, and share the points.
    It may have a peak or a kink at any of `breaks`. If it `may_hide` one elsewhere, all zeros prove nothing.
    `watch` is another function of the points. No panel is trusted while that is rough on it.
    """
    f, (low, high, *breaks), finished = _flattened(function, [low, high, *breaks], like, axes)
    is_reversed = high < low
    low, high = np.where(is_reversed, high, low), np.where(is_reversed, low, high)
    breaks = [np.where(point > low, np.where(point < high, point, high), low) for point in breaks]
    edges = np.stack([low, *breaks, high])
    halves = _Halves(f, SORT(edges, 0) if len(breaks) > 1 else edges)
    watch = watch and _flattened(watch, [low], like, 0)[0]
    total, error, mass, rough = _refined(halves, PANELS, watch)
    is_settled = _is_accurate(total, error, mass) & (rough == 0) & (low <= high)[..., None]
    if may_hide:
        is_settled = is_settled & ((mass > 0) | (low == high)[..., None])
    return finished(np.where(is_settled, np.where(is_reversed[..., None], -total, total), math.nan))


class _Halves:
    """The halves of the pieces between the edges, along one axis. A point is anchor + side * reach * e^u.

    u runs from `depth` to 0. A scan cuts off what is not finite at either end, such as 0 * log(0) in a tail.
    """

    def __init__(self, f, edges):
        near, far = np.concatenate([edges[:-1], edges[1:]]), np.concatenate([edges[1:], edges[:-1]])
        self.f, eps = f, float(np.finfo(edges.dtype).eps)
        self.side = np.concatenate([np.ones_like(edges[1:]), -np.ones_like(edges[1:])])
        self.anchor = np.where(np.isinf(near), np.where(np.isinf(far), 0, far), near)
        self.is_endless = np.isinf(far) & (far != near)
        other = np.where(np.isinf(far), self.anchor, far)
        self.gap = self.side * (other - self.anchor) / 2
        self.reach = np.where(self.is_endless, eps**-2, np.where(self.gap > 0, self.gap, 0))
        anchor, reach = _constant(self.anchor), _constant(self.reach)
        unit = np.where(reach > 0, reach, 1).clip(max=1)
        self.nearest = np.maximum(2 * eps * abs(anchor), eps**2 * unit)
        depth = np.log(self.nearest / reach).clip(max=-2)
        self.is_lost, self.elsewhere = reach < 0, anchor
        self._trim(depth, 128, eps)

    def _trim(self, depth, count, eps):
        places = _along_first(np.arange(count, DEVICE(depth)), depth)
        step = -depth / (count - 1)
        points, distances = self.points(depth + step * places)
        points, sizes = _constant(points), abs(_constant(self.f(points)))
        is_finite = np.isfinite(sizes).all(-1)
        masses = np.where(is_finite[..., None], sizes * distances[..., None], 0)
        first, last = np.amin(np.where(is_finite, places, count), 0), _last(is_finite, places)
        matters = _last((masses > eps * np.amax(masses, 0)).any(-1), places)
        self.is_cut, self.starts_finite = last < count - 1, is_finite[0]
        last = np.where(self.is_endless & (matters >= 0), np.minimum(last, matters + 1), last)
        self.depth = (step * (first - last)).clip(max=-1e-3)

        # Where nothing is finite, the piece must be empty, or its other half must have died away.
        is_lost = last < 0
        is_excused = np.roll(self.is_cut & ~is_lost, len(last) // 2, 0) | (self.reach < 64 * self.nearest)
        # A denominator that overflows ends a falling power law with zeros.
        ends = [_element(sizes, (matters - n).clip(min=0)[..., None]) for n in (-1, 0, 1, 2)]
        is_steady = (abs(ends[1] / ends[2] / (ends[2] / ends[3]) - 1) < 0.1) & (ends[1] < 0.99 * ends[2])
        overflows = self.is_endless[..., None] & is_steady & (ends[0] == 0)
        self.doubt = np.where(overflows, 100 * _element(masses, matters.clip(min=0)[..., None]), 0)
        self.doubt = np.where((is_lost & ~is_excused)[..., None], math.nan, self.doubt)

        # Gradients stay clean only if every point is finite, even one that counts for nothing.
        flat = (count * len(last), *last.shape[1:])
        peaks = np.where(is_finite, masses.sum(-1), -1).reshape(flat).argmax(0)
        self.elsewhere = _element(points.reshape(flat), peaks)
        self.is_lost = is_lost
        self.reach = self.reach * np.exp(step * np.where(is_lost, 0, last + 1 - count))

    def points(self, u):
        """The points, and their distances from the anchor before rounding."""
        distances = self.reach * np.exp(u)
        apart = np.where(distances > self.nearest, distances, self.nearest)
        return np.where(self.is_lost, self.elsewhere, self.anchor + self.side * apart), _constant(apart)

    def masses(self, u, power=0):
        """The integrand over u. Near the anchor it goes as this `power`, which undoes a point's rounding."""
        points, distances = self.points(u)
        rounding = np.where(self.is_lost, 1, distances / abs(_constant(points - self.anchor)))[..., None]
        weights = np.where(self.is_lost, 0, self.reach * np.exp(u))[..., None]
        return self.f(points) * weights * rounding**power, rounding

    def slivers(self):
        """An empty half adds nothing, but gives its edges their gradients."""
        is_used = (self.gap == 0) & self.starts_finite
        points = np.where(is_used, self.anchor + self.side * (self.nearest + self.gap / 2), self.elsewhere)
        widths = np.where(np.roll(is_used, len(is_used) // 2, 0), self.gap, 2 * self.gap)
        return self.f(points) * np.where(is_used, widths, 0)[..., None]

    def beyond(self, end, inwards):
        """What lies beyond one end if a power law goes on there, its error, and that law's rate over u."""
        step = (-self.depth / 8).clip(max=2)
        masses, rounding = self.masses(np.stack([end + inwards * step * n for n in range(3)]))
        is_known = np.amin(abs(masses), 0) > np.finfo(step.dtype).tiny ** 0.5
        known = np.where(is_known, masses, 1)
        # The rounded points lie a little further apart than `step`, or closer.
        spans = step[..., None] + inwards * np.log(rounding[:-1] / rounding[1:])
        powers = (np.log(abs(known[1:] / known[:-1])) - inwards * step[..., None]) / spans.clip(min=1e-3)
        rates = powers + inwards
        falls = is_known & (rates[0] > 0)
        unrounded = masses[0] * rounding[0] ** np.where(falls, inwards * powers[0], 0)
        tail = unrounded / np.where(falls, rates[0], 1)
        turning = abs(known[1:] / abs(known[1:]) - known[0] / abs(known[0])).sum(0)
        error = 4 * abs(tail) * (abs(rates[1] - rates[0]) / (rates[0] ** 2 * step[..., None]) + turning)
        at_worst = 100 * abs(masses[0])
        falls = falls & (error < at_worst)
        rate = np.where(falls, rates[0], 1)
        return np.where(falls, tail, 0), np.where(falls, error, at_worst), rate


def _refined(halves, count, watch):
    """The integral, its error, that of the absolute value, and a count of the panels that stay rough."""
    depth, (aim, limit) = halves.depth, _tolerances(halves.depth)
    inner, inner_error, rate = halves.beyond(depth, 1)
    outer, outer_error, _ = halves.beyond(0 * depth, -1)
    outer = np.where(halves.is_endless[..., None], outer, 0)
    outer_error = np.where((halves.is_endless | halves.is_cut)[..., None], outer_error, 0)
    power = _constant(rate).clip(0, 1) - 1
    nodes, weights = _clenshaw_curtis(24, depth)

    def measured(lefts, widths):
        parts = []
        for rows in _in_batches(len(lefts), len(nodes) * math.prod(power.shape)):
            u = lefts[rows] + widths[rows] * _along_first(nodes, lefts)
            masses, _ = halves.masses(u, power)
            value, *highest = np.tensordot(weights.astype(masses.dtype), masses, 1) * widths[rows][..., None]
            mass = np.tensordot(weights[0], abs(masses), 1) * widths[rows][..., None]
            rough = np.zeros_like(mass[..., :1])
            if watch:
                seen = _constant(watch(halves.points(u)[0]))
                rough = rough + (abs(np.tensordot(weights[1:].astype(seen.dtype), seen, 1)).sum(0) > 0.05)
            parts.append((value, _constant(sum(map(abs, highest))), _constant(mass), rough))
        return lefts, widths, *[np.concatenate(column) for column in zip(*parts, strict=True)]

    def totals(state):
        return [(done + part.sum(0)).sum(0) for done, part in zip(state[0], state[1][2:], strict=True)]

    def shares(state):
        """Each panel's error, in units of what is aimed at. It is 0 where there is no need or no hope."""
        mass, errors, rough = totals(state)[2], state[1][3], state[1][5]
        is_open = (errors.sum((0, 1)) > aim * mass) & (state[0][1].sum(0) <= limit * mass)
        return np.amax(np.where(is_open, errors / (aim * mass), 0), -1) + rough[..., 0] / aim

    def split(state, count):
        order = np.argsort(-shares(state), 0)
        lefts, widths = [TAKE(part, order[:count], 0) for part in state[1][:2]]
        kept = [TAKE(part, order[count:, ..., None], 0).sum(0) for part in state[1][2:]]
        done = [before + more for before, more in zip(state[0], kept, strict=True)]
        half = widths / 2
        return done, measured(np.concatenate([lefts, lefts + half]), np.concatenate([half, half]))

    grades = 256 ** (np.arange(count + 1, DEVICE(depth)).astype(depth.dtype) / count)
    cuts = depth * _along_first((grades - 1) / 255, depth)
    error, mass = _constant(inner_error + outer_error + halves.doubt), _constant(abs(inner) + abs(outer))
    done = [inner + outer + halves.slivers(), error, mass, np.zeros_like(mass[..., :1])]
    return totals(_until_settled(shares, split, (done, measured(cuts[1:], cuts[:-1] - cuts[1:]))))


def _clenshaw_curtis(degree, like):
    """Nodes in [0, 1], and rows of weights: for the integral, and for the highest Chebyshev coefficients."""
    orders = np.arange(degree + 1, DEVICE(like)).astype(like.dtype)
    halved = np.where(orders % degree == 0, 0.5, np.ones_like(orders))
    angles = math.pi / degree * (orders[:, None] * orders % (2 * degree))
    coefficients = 2 / degree * halved[:, None] * np.cos(angles) * halved
    areas = (coefficients[::2] / (1 - orders[::2, None] ** 2)).sum(0)
    return (1 + np.cos(angles[1])) / 2, np.concatenate([areas[None], coefficients[-4:]])


def _flattened(function, points, like, axes):
    """The function with its own axes as one, the points with its other axes, and a result's way back."""
    one = _tensor(1.0, *like).real
    dtype = np.promote_types(one.dtype, np.LEAST_FLOAT)
    points = [_tensor(point, one).astype(dtype) for point in points]
    shape = np.broadcast_shapes(*[point.shape for point in points])
    found = _tensor(function(np.broadcast_to(one.astype(dtype), shape)), one).shape
    shape, own = np.broadcast_shapes(shape, found[: len(found) - axes]), found[len(found) - axes :]

    def flat(t):
        rows = math.prod(t.shape[: t.ndim - len(shape)])
        values = np.broadcast_to(_tensor(function(t.reshape(rows, *shape)), t), (rows, *shape, *own))
        return values.reshape(*t.shape, math.prod(own)).astype(np.promote_types(values.dtype, dtype))

    def finished(result):
        result = result.reshape((*shape, *own))
        return result.astype(one.dtype) if result.dtype == dtype else result

    return flat, [np.broadcast_to(point, shape) for point in points], finished


def _tolerances(like):
    """The error that is aimed at and the largest that is accepted, as shares of the absolute total."""
    return (1e-11, 1e-7) if like.dtype.itemsize > 4 else (1e-5, 1e-3)


def _is_accurate(total, error, mass):
    """Where large parts cancel, what is left must be more than their rounding, or else plainly zero."""
    aim, limit = _tolerances(mass)
    allowed = limit * np.maximum(abs(total), mass.clip(max=1))
    is_converged = (error <= allowed) | (error <= aim * mass)
    return is_converged & (np.finfo(mass.dtype).eps * mass <= allowed) & (mass < math.inf)


def _constant(array):
    """The array, with no gradient."""
    return DETACH(array)


def _along_first(vector, like):
    return vector.reshape(-1, *[1] * like.ndim)


def _last(mask, places):
    """The last place along the first axis where the mask holds, or -1."""
    return np.amax(np.where(mask, places, -1), 0)


def _element(array, places):
    return TAKE(array, places.clip(max=len(array) - 1)[None], 0)[0]
'''

_EAGER = '''
def _until_settled(shares, split, state):
    budget = 2000
    for _ in range(60):
        errors = shares(state)
        too_large = (errors > 0.1 / math.prod(errors.shape[:2])).sum(0)
        count = min(int(too_large.max()), 256) if errors.any() else 0
        if not 0 < count <= budget:
            break
        state, budget = split(state, count), budget - count
    return state


def _in_batches(count, size):
    """Slices of so many rows of this size, each of which fits in a cache."""
    step = max(2**18 // max(size, 1), 1)
    return [slice(start, start + step) for start in range(0, count, step)]
'''

_JAX = '''
def _until_settled(shares, split, state):
    """Shapes must stay as they are, so each round splits half of the panels."""

    def step(state, _):
        refined = jax.checkpoint(lambda state: split(state, len(state[1][0]) // 2))
        return jax.lax.cond(shares(state).any(), refined, lambda state: state, state), None

    return jax.lax.scan(jax.checkpoint(step), state, length=40)[0]


def _in_batches(count, size):
    return [slice(None)]
'''

_QUIETLY = '''
def _quietly(function):
    """The function without warnings of overflow, which it expects far out in a range."""

    def run(*arguments, **options):
        with np.errstate(all="ignore"):
            return function(*arguments, **options)[()]

    return run
'''


def _source(panels: str, least_float: str) -> str:
    return _ANY_LIBRARY.replace("PANELS", panels).replace("LEAST_FLOAT", least_float)


SOURCES = {
    "numpy": _QUIETLY + "\n" + _source("panels", "float64"),
    "torch": _source("panels", "float32"),
    "numpy torch": _EAGER,
    "jax": _source("max(panels, 32)", "float32") + "\n" + _JAX,
}
