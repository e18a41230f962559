import math

import torch
import torch.nn.functional as F


def multi_head_attention(
    X: torch.Tensor, W_O: torch.Tensor, W_Q: torch.Tensor, W_K: torch.Tensor, W_V: torch.Tensor
) -> torch.Tensor:
    r"""\mathrm{MultiHead}(X) = \mathrm{Concat}(\mathrm{head}_1, \ldots, \mathrm{head}_h) W^O \\
    \mathrm{head}_i = \mathrm{Attention}(X W_i^Q, X W_i^K, X W_i^V) \\
    \mathrm{Attention}(Q, K, V) = \mathrm{softmax}\left(\frac{Q K^\top}{\sqrt{d_k}}\right) V

    X: (..., n, m), W_O: (p * h, q), W_Q: (h, m, d_k), W_K: (h, m, d_k), W_V: (h, m, p)
    -> (..., n, q)
    """
    X, W_O, W_Q, W_K, W_V = _floats(X, W_O, W_Q, W_K, W_V)
    _refuse_complex(X, W_Q, W_K, W_V)
    _check(
        "X: (..., n, m); W_O: (p * h, q); W_Q: (h, m, d_k); W_K: (h, m, d_k); W_V: (h, m, p)", X,
        W_O, W_Q, W_K, W_V, derived={"p * h": lambda p, h: p * h},
    )

    query = torch.einsum("...nm,hmd->...hnd", X, W_Q)  # (..., h, n, d_k)
    key = torch.einsum("...nm,hmd->...hnd", X, W_K)  # (..., h, n, d_k)
    value = torch.einsum("...nm,hmp->...hnp", X, W_V)  # (..., h, n, p)
    head = _attention(query, key, value)  # (..., h, n, p)
    return head.movedim(-2, -3).flatten(-2) @ W_O


def _attention(query, key, value, mask=None, **options):
    """Scaled dot-product attention. The fused kernel wants four axes, the first two alike throughout."""
    parts = [query, key, value] if mask is None or mask.ndim <= 2 else [query, key, value, mask]
    leading = torch.broadcast_shapes(*[part.shape[:-2] for part in parts])
    pair = (math.prod(leading[:-1]), math.prod(leading[-1:]))
    parts = [part.expand(*leading, -1, -1).reshape(*pair, *part.shape[-2:]) for part in parts]
    mask = parts[3] if len(parts) == 4 else mask
    if mask is not None and mask.dtype != torch.bool:
        mask = mask.to(query.dtype)
    result = F.scaled_dot_product_attention(*parts[:3], attn_mask=mask, **options)
    return result.reshape(*leading, *result.shape[-2:])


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
