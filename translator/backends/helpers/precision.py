"""Running in single precision what half precision cannot do, and bringing arrays to one dtype."""

_ANY_LIBRARY = '''
def _widened(operation):
    """The operation, done in float32 if its arrays have half precision."""

    def run(x, *others, **options):
        if x.dtype.itemsize > 2:
            return operation(x, *others, **options)
        others = [a.astype(np.float32) if getattr(a, "ndim", 0) else a for a in others]
        return operation(x.astype(np.float32), *others, **options).astype(x.dtype)

    return run
'''

_TORCH = '''
def _alike(*arrays):
    """The arrays in one dtype, which is complex if any of them is."""
    dtype = functools.reduce(torch.promote_types, [array.dtype for array in arrays])
    return [array.to(dtype) for array in arrays]
'''

SOURCES = {"numpy jax torch": _ANY_LIBRARY, "torch": _TORCH}
