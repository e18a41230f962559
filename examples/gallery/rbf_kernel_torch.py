import torch


def rbf_kernel(x: torch.Tensor, ell: float) -> torch.Tensor:
    r"""K_{ij} = \exp\left(-\frac{\|\mathbf{x}_i - \mathbf{x}_j\|^2}{2 \ell^2}\right)

    x: (..., n, m) -> (..., n, n)
    """
    x, ell = _floats(x, ell)
    _refuse_complex(x)
    _check("x: (..., n, m); ell: ()", x, ell)

    return torch.exp(-_squared_distances(x, x) / (2 * ell**2))


def _widened(operation):
    """The operation, done in float32 if its arrays have half precision."""

    def run(x, *others, **options):
        if x.dtype.itemsize > 2:
            return operation(x, *others, **options)
        others = [a.to(torch.float32) if getattr(a, "ndim", 0) else a for a in others]
        return operation(x.to(torch.float32), *others, **options).to(x.dtype)

    return run


@_widened
def _squared_distances(x, y):
    """|x[i] - y[j]|^2 for all rows i and j. One that is no more than rounding error is 0."""
    if _is_cheap_in_full(x, y):
        return _in_full(lambda x, y: (x - y) ** 2, x, y)
    x, y = _centred(x, y)
    shrink = 1 - 8 * torch.finfo(x.dtype).eps
    distances = _row_products(x, -2 * y)
    distances += shrink * (x * x).sum(-1)[..., :, None]
    distances += shrink * (y * y).sum(-1)[..., None, :]
    return _not_negative(distances)


def _is_cheap_in_full(x, y):
    """Whether to form every difference, which is exact. In few dimensions, points are often very near."""
    rows = x.shape[-2] if x.shape[-2] > 1 or x.ndim <= y.ndim else 256  # a guess at a batch
    return x.shape[-1] <= 4 or min(rows, y.shape[-2]) <= 2 or rows * y.shape[-2] * x.shape[-1] <= 2**15


def _in_full(term, x, *others):
    """The sum, over the columns, of a term of each row of x with each row of the others."""
    parts = [x[..., :, None, :], *[other[..., None, :, :] for other in others]]
    if not 0 < x.shape[-1] <= 4:
        return term(*parts).sum(-1)
    total = 0
    for column in range(x.shape[-1]):
        total += term(*[1 * part[..., column] for part in parts])  # The copies are contiguous.
    return total


def _centred(x, y):
    """The rows, less the median of a few of y's, so that squares of their lengths keep their digits."""
    sample = y.detach()[..., :: y.shape[-2] // 8 + 1, :]
    centre = torch.nan_to_num(sample.sort(-2).values[..., sample.shape[-2] // 2, None, :], posinf=0, neginf=0)
    return x - centre, y - centre


def _row_products(x, y):
    """`x @ y.mT`, in full precision even under autocast."""
    with torch.autocast("cuda" if x.is_cuda else "cpu", enabled=False):
        dtype = torch.promote_types(x.dtype, y.dtype)
        return x.to(dtype) @ y.to(dtype).mT


def _not_negative(distances):
    """Only the values are clamped: at 0 a squared distance still has its second derivative."""
    distances.detach().relu_()
    return distances


_passed = set()  # the calls of _check that need no second look


def _check(shapes, /, *arrays, derived=(), required=(), **sizes):
    """Raise ValueError unless the arrays have these shapes. `...` is any axes that broadcast."""
    found = ()
    for array in arrays:
        found += (getattr(array, "shape", ()),)
    rules = (*sizes.values(), *derived, *required) if sizes or derived or required else ()
    try:
        call = None if torch.compiler.is_dynamo_compiling() else hash((shapes, found, rules))
    except TypeError:  # a size is symbolic
        call = None
    if call and call in _passed:
        return
    entries = []
    for entry, shape in zip(shapes.split("; ") if shapes else (), found, strict=True):
        name, text = entry.split(": ")
        axes = [size for size in text[1:-1].rstrip(",").split(", ") if size not in ("", "...")]
        batch = max(len(shape) - len(axes), 0) if "..." in text else 0
        entries.append((name, text, axes, tuple(shape[:batch]), tuple(shape[batch:])))
    origins = {size: [f"{size} is an argument"] for size in sizes}
    for name, text, axes, batch, own in sorted(entries, key=lambda entry: "..." in entry[1]):
        for axis, size in enumerate(axes):
            if size not in sizes and not size.isdigit():
                if len(own) != len(axes):
                    raise ValueError(f"{name} has shape {batch + own}, expected {text}")
                sizes[size], origins[size] = own[axis], [f"{size} is from {name}"]
    for label, rule in dict(derived).items():
        size, parts = label.partition(" = ")[0].partition(" is ")[0], rule.__code__.co_varnames
        sizes[size] = rule(*[sizes[part] for part in parts])
        origins[size] = [label] if size != label else [origins[part][0] for part in parts]
    for message, rule in dict(required).items():
        if not rule(*[sizes[part] for part in rule.__code__.co_varnames]):
            values = ", ".join(f"{part} = {sizes[part]}" for part in rule.__code__.co_varnames)
            raise ValueError(f"{message} ({values})" if values else message)
    for name, text, axes, batch, own in entries:
        wanted = tuple([int(size) if size.isdigit() else sizes[size] for size in axes])
        if own != wanted:
            shown = str((..., *wanted) if "..." in text else wanted).replace("Ellipsis", "...")
            mine = [[f"{size} is from {name}"] for size in axes if axes.count(size) == 1]
            notes = {n: 0 for s in axes if origins.get(s) not in mine for n in origins.get(s, ())}
            reason = ", ".join(notes) or ("as declared" if axes else "a scalar")
            raise ValueError(f"{name} has shape {batch + own}, expected {shown}: {reason}")
    owners = {}
    for name, _, _, batch, _ in entries:
        for axis in [axis for axis in range(-len(batch), 0) if batch[axis] != 1]:
            other, theirs = owners.setdefault(axis, (name, batch))
            if batch[axis] != theirs[axis]:
                raise ValueError(f"{name} has batch axes {batch}, which clash with {other}'s {theirs}")
    if call and len(_passed) < 10_000:
        _passed.add(call)


def _floats(*values, like=None):
    """The values, with arrays of integers or booleans made tensors of floats."""
    for value in values:
        if not getattr(getattr(value, "dtype", None), "is_floating_point", type(value) is float):
            if any(isinstance(v, (list, tuple)) for v in values):
                raise TypeError("an argument is a list: make it a tensor, with torch.tensor or torch.stack")
            values = [_tensor(v, like, *values) if hasattr(type(v), "__array__") else v for v in values]
            break
    return values if len(values) > 1 else values[0]


def _tensor(value, *others):
    """`value` as a tensor of floats. Anything else takes the dtype and device of `others`."""
    if torch.is_tensor(value) and (value.is_floating_point() or value.is_complex()):
        return value
    tensors = sorted([v for v in (value, *others) if torch.is_tensor(v)], key=lambda v: v.ndim == 0)
    dtype = [*[v.real.dtype for v in tensors if v.is_floating_point() or v.is_complex()], torch.float64][0]
    if "complex" in str(getattr(value, "dtype", type(value))):
        dtype = torch.promote_types(dtype, torch.complex64)
    device = tensors[0].device if tensors else None
    if hasattr(value, "shape") or isinstance(value, (list, tuple)):
        return torch.as_tensor(value, dtype=dtype, device=device)
    return torch.full((), value, dtype=dtype, device=device)


def _refuse_complex(*values):
    for value in values:
        if value.is_complex() if torch.is_tensor(value) else isinstance(value, complex):
            raise ValueError(r"a value is complex, but was read as real: declare it in \mathbb{C}")
