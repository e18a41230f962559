"""Guards for a supplied function that is called once for each position."""

_ANY_LIBRARY = '''
def _unbatched(mask, rank, function):
    """A mask that picks part of an argument. With batch axes, the parts would differ in length."""
    if mask.ndim > rank:
        raise ValueError(
            f"what picks the elements for {function} has the batch axes {tuple(mask.shape[:-rank])}, "
            "so their number could differ between samples: pass one sample at a time"
        )
    return mask


def _indexable(array, name, axis, length):
    """An argument whose shape is otherwise free, checked to have an axis that a call steps along."""
    shape = tuple(getattr(array, "shape", ()))
    if len(shape) < -axis or shape[axis] != length:
        raise ValueError(f"{name} has shape {shape}, expected {length} along axis {axis}")
    return array
'''

SOURCES = {"numpy jax torch": _ANY_LIBRARY}
