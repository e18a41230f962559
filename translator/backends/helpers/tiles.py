"""Working through a large temporary a few rows at a time."""

_NUMPY = '''
def _tiled(function, parts, axis, width):
    """The function of a few rows at a time. A part is an array and its axis; a row needs `width` numbers."""
    arrays, places = zip(*parts, strict=True)
    batch = max(math.prod(array.shape[:place]) for array, place in parts)
    rows, step = arrays[0].shape[places[0]], max(2**18 // max(batch * width, 1), 1)
    if rows <= 4 * step:
        return function(*arrays)
    tiles = zip(*[np.split(array, range(step, rows, step), place) for array, place in parts], strict=True)
    return np.concatenate([function(*tile) for tile in tiles], axis)
'''

_TORCH = '''
def _tiled(function, parts, dim, width):
    """The function of a few rows at a time. A part is a tensor and its axis; a row needs `width` numbers."""
    tensors, places = zip(*parts, strict=True)
    if torch.compiler.is_compiling():  # The compiler fuses the temporary away.
        return function(*tensors)
    batch = max(math.prod(tensor.shape[:place]) for tensor, place in parts)
    room = 2**19 if tensors[0].is_cpu else 2**26
    rows, step = tensors[0].shape[places[0]], max(room // max(batch * width, 1), 1)
    if rows <= 4 * step:
        return function(*tensors)
    # The backward pass computes each tile again rather than keep them all, which torch.func does not allow.
    if torch.is_grad_enabled() and not torch._C._are_functorch_transforms_active():
        function = functools.partial(checkpoint, function, use_reentrant=False, preserve_rng_state=False)
    tiles = zip(*[tensor.split(step, place) for tensor, place in parts], strict=True)
    return torch.cat([function(*tile) for tile in tiles], dim)
'''

SOURCES = {"numpy": _NUMPY, "torch": _TORCH}
