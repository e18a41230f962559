"""Names that generated code needs for itself. A symbol spelt like one takes a trailing underscore.

Users' calls and checkpoints depend on this set, so it never grows: generated code picks any other
name that it needs so as to avoid the formula's.
"""

from __future__ import annotations

import keyword

RESERVED = frozenset(keyword.kwlist) | {
    "np", "torch", "jax", "jnp", "math", "scipy", "self", "device", "dtype",
    "ValueError", "NamedTuple", "Callable", "float", "int", "tuple", "range", "len", "isinstance",
    "getattr", "min", "max", "abs", "sum", "super",
    # Attributes of torch.nn.Module that a parameter cannot replace.
    "forward", "training", "train", "eval", "type", "to", "apply", "half", "double", "cpu", "cuda",
    "compile", "parameters", "buffers", "modules", "children",
}  # fmt: skip
