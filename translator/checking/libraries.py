"""NumPy, PyTorch and JAX behind one face: arrays in, arrays out, and gradients."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Values: TypeAlias = dict[str, Any]


class Library:
    """NumPy. The others override what differs, and import their library only when it is used."""

    name, title, module = "numpy", "NumPy", "numpy"
    has_gradients = False

    @property
    def functions(self) -> Any:
        return import_module(self.module)

    def array(self, value: Array) -> Any:
        """A copy, so that the code may change it."""
        return value.copy() if value.ndim else value[()]

    def session(self, dtype: str) -> AbstractContextManager[Any]:
        """The setting in which arrays of this dtype are made and used."""
        return nullcontext()

    def gradients(
        self, total: Callable[[Values], Any], values: Mapping[str, Array], may_compile: bool
    ) -> dict[str, Array]:
        """The gradients of a scalar. There are none if it is cut off from its inputs altogether."""
        raise NotImplementedError


class _Torch(Library):
    name, title, module = "torch", "PyTorch", "torch"
    has_gradients = True

    def array(self, value: Array) -> Any:
        return self.functions.from_numpy(value.copy())

    def session(self, dtype: str) -> AbstractContextManager[Any]:
        # A check made under `no_grad` must still see gradients.
        setting: AbstractContextManager[Any] = self.functions.enable_grad()
        return setting

    def gradients(
        self, total: Callable[[Values], Any], values: Mapping[str, Array], may_compile: bool
    ) -> dict[str, Array]:
        leaves = {name: self.array(value).requires_grad_() for name, value in values.items()}
        # The code may work in place, which PyTorch forbids on a leaf.
        result = total({name: leaf.clone() for name, leaf in leaves.items()})
        if not getattr(result, "requires_grad", False):
            return {}
        found = self.functions.autograd.grad(result, list(leaves.values()), materialize_grads=True)
        return dict(zip(leaves, map(to_numpy, found), strict=True))


class _Jax(Library):
    name, title, module = "jax", "JAX", "jax.numpy"
    has_gradients = True

    def array(self, value: Array) -> Any:
        return import_module("jax").device_put(value.copy())

    def session(self, dtype: str) -> AbstractContextManager[Any]:
        jax = import_module("jax")
        home = jax if hasattr(jax, "enable_x64") else import_module("jax.experimental")
        setting: AbstractContextManager[Any] = home.enable_x64(dtype == "float64")
        return setting

    def gradients(
        self, total: Callable[[Values], Any], values: Mapping[str, Array], may_compile: bool
    ) -> dict[str, Array]:
        jax = import_module("jax")
        # Compiling the whole takes less time than compiling each operation, but not all code allows it.
        gradient = jax.jit(jax.grad(total)) if may_compile else jax.grad(total)
        found = gradient({name: self.array(value) for name, value in values.items()})
        return {name: to_numpy(value) for name, value in found.items()}


NUMPY, TORCH, JAX = Library(), _Torch(), _Jax()
LIBRARIES = {library.name: library for library in (NUMPY, TORCH, JAX)}


def is_array(value: object) -> bool:
    """An array of numbers in any library, or a plain number."""
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind not in "USO"
    return isinstance(value, int | float | complex) or (hasattr(value, "shape") and hasattr(value, "dtype"))


def library_of(value: object) -> Library:
    if hasattr(value, "detach"):
        return TORCH
    return JAX if type(value).__module__.startswith("jax") else NUMPY


def to_numpy(value: Any) -> Array:
    if library_of(value) is TORCH:
        value = value.detach().cpu()
        value = value.float() if "bfloat16" in str(value.dtype) else value
        return np.array(value.resolve_conj().numpy())
    return np.array(value)


def widened(value: Any) -> Array:
    """As a NumPy array of float64, or of complex128."""
    array = to_numpy(value)
    return array.astype(complex if array.dtype.kind == "c" else float)
