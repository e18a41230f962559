"""For supplied functions: calls by position, stacks of any rank, several results, and families."""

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


def _lined_up(stack, name, lengths, member_axes):
    """The stack with `lengths` for its own axis. Members have `member_axes`, unless only others fit."""
    shape = tuple(getattr(stack, "shape", ()))
    length = -1 if -1 in lengths else max(lengths)
    for axis in (len(shape) - 1 - member_axes, *range(len(shape))):
        if axis >= 0 and length in (-1, shape[axis]):
            return stack.reshape(*shape[:axis], *lengths, *shape[axis + 1 :])
    expected = "a stack" if length < 0 else f"a stack of {length}"
    raise ValueError(f"{name} has shape {shape}, expected {expected}")


def _part(results, name, number, count, *sizes, like=None, entry=False):
    """One of `count` results, which come as a tuple, or side by side along an array's last axis."""
    if isinstance(results, (tuple, list)):
        if len(results) != count:
            raise ValueError(f"{name} returned {len(results)} results, expected {count}")
        return _returning(lambda: results[number], name, *sizes, like=like)()
    shape = tuple(getattr(results, "shape", ()))
    if not shape or shape[-1] % count or (entry and shape[-1] != count):
        parts = "entries" if entry else "equal parts"
        raise ValueError(f"{name} returned shape {shape}, expected {count} results or as many {parts}")
    width = shape[-1] // count
    place = number if entry else slice(number * width, (number + 1) * width)
    return _returning(lambda: results[..., place], name, *sizes, like=like)()
'''

_AS_ONE = '''
def _as_one(functions, axis):
    """A family of functions, which may be a list of them, as one that stacks their results."""
    if not hasattr(functions, "__iter__"):
        return functions
    return lambda *arguments: LIBRARY.stack([function(*arguments) for function in functions], axis)
'''

SOURCES = {
    "numpy jax torch": _ANY_LIBRARY,
    "numpy jax": _AS_ONE.replace("LIBRARY", "np"),
    "torch": _AS_ONE.replace("LIBRARY", "torch"),
}
