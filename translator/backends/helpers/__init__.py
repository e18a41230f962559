"""Small functions that generated code carries along where its library has no single call for the job.

Each file holds the source of one topic's helpers, by the libraries that share it. Shared source is written
for NumPy, with the words of `_DIALECTS` for what differs. A module gets only the helpers that it mentions.
"""

from __future__ import annotations

import re
from functools import cache

from translator.backends.helpers import (
    arguments,
    arrays,
    derivatives,
    distances,
    exponentials,
    fused,
    loops,
    matrices,
    order,
    precision,
    quadrature,
    sequences,
    series,
    special,
    supplied,
    tiles,
    waves,
)

# In the order in which they are printed: a decorator before its uses, and the checks last.
_TOPICS = (
    *(precision, fused, distances, sequences, exponentials, matrices, special, order, tiles),
    *(quadrature, series, waves, derivatives, arrays, loops, supplied, arguments),
)
_DIALECTS = {
    "numpy": {
        "AXIS": "axis",
        r"DETACH\((\w+)\)": r"\1",
        r", DEVICE\(\w+\)": "",
        "SORT": "np.sort",
        "TAKE": "np.take_along_axis",
        "@QUIET_IN_NUMPY": "@_quietly",
        "IS_COMPLEX": "np.iscomplexobj",
        "@WIDENED_IN_TORCH\n": "",
    },
    "jax": {
        r"\bnp\.": "jnp.",
        "AXIS": "axis",
        "DETACH": "jax.lax.stop_gradient",
        r", DEVICE\(\w+\)": "",
        "SORT": "jnp.sort",
        "TAKE": "jnp.take_along_axis",
        "@QUIET_IN_NUMPY\n": "",
        "IS_COMPLEX": "jnp.iscomplexobj",
        "@WIDENED_IN_TORCH\n": "",
    },
    "torch": {
        r"\bnp\.": "torch.",
        "AXIS": "dim",
        r"DETACH\((\w+)\)": r"\1.detach()",
        r"DEVICE\((\w+)\)": r"device=\1.device",
        r"SORT\((\w+), (-?\d)\)": r"\1.sort(\2).values",
        "TAKE": "torch.take_along_dim",
        "@QUIET_IN_NUMPY\n": "",
        r"IS_COMPLEX\((\w+)\)": r"\1.is_complex() if torch.is_tensor(\1) else isinstance(\1, complex)",
        "@WIDENED_IN_TORCH": "@_widened",
        r"\.astype\(": ".to(",
        r"\.swapaxes\(-1, -2\)": ".mT",
        "keepdims": "keepdim",
    },
}
_NAME = re.compile(r"(?:@\w+\n)?(?:def |class )?(\w+)")


@cache
def helpers_of(library: str) -> dict[str, str]:
    """Each helper's source, by name."""
    groups = [
        source.strip()
        for topic in _TOPICS
        for libraries, source in topic.SOURCES.items()
        if library in libraries.split()
    ]
    text = "\n\n\n".join(groups)
    for pattern, spelling in _DIALECTS[library].items():
        text = re.sub(pattern, spelling, text)
    return {_NAME.findall(source, 0, 80)[0]: source for source in text.split("\n\n\n")}
