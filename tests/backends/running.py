"""Running hand-built programs on each back end, with NumPy values in and out."""

import contextlib

import jax
import numpy as np
import torch

from translator.backends import generate
from translator.runtime import load_function

BACKENDS = ("numpy", "torch", "jax")
_CONVERT = {"numpy": np.array, "torch": torch.tensor, "jax": jax.numpy.asarray}


def double_precision(backend):
    return jax.enable_x64() if backend == "jax" else contextlib.nullcontext()


def compiled(program, backend, **options):
    return load_function(generate(program, backend, **options), program.name, backend)


def call(function, backend, values):
    """The function's results as a list of arrays. Python numbers and functions are passed as they are."""
    with double_precision(backend):
        convert = _CONVERT[backend]
        result = function(**{k: convert(v) if isinstance(v, np.ndarray) else v for k, v in values.items()})
        return [np.asarray(part) for part in (result if isinstance(result, tuple) else [result])]
