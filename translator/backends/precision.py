"""Where new arrays, and scalars that arrive as Python numbers, get their dtype and device."""

from __future__ import annotations

from functools import cached_property

from translator.backends.libraries import Library
from translator.backends.names import Globals, Names
from translator.ir.nodes import Input, Program

# In a layer, the buffer that follows `.to(...)` when no parameter or real argument can.
LAYER_ANCHOR = "self._like"
_MOST_CONSULTED = 8


class Precision:
    """Collects what the body asks for, then gives the lines that must come before it.

    `held` spells a layer's attributes, and is None in a function.
    """

    def __init__(
        self, program: Program, library: Library, module: Globals, names: Names, held: dict[str, str] | None
    ) -> None:
        self._library = library
        self._module = module
        self._names = names
        self._is_layer = held is not None
        self._held = held or {}
        self._inputs = [a for a in program.inputs if a.role not in ("function", "size", "index")]
        self._reals = {argument.name: argument for argument in self._inputs if argument.dtype == "real"}
        self._like = ""
        self.converted: set[str] = set()  # the scalar inputs that are made arrays before the body

    def convert(self, scalars: frozenset[str]) -> None:
        """Make one of these inputs an array, and so anything computed from them all."""
        if self.converted.isdisjoint(scalars):
            self.converted.add(min(scalars, key=self._preference.__getitem__))

    def sets_dtype(self, scalars: frozenset[str]) -> bool:
        """Whether, if these inputs are all Python numbers, no other input has a dtype to keep."""
        return all(name in scalars for name in self._witnesses)

    def dtype(self) -> str:
        if not self._library.has_devices or (self._anchor and self._anchor.batched):
            return "dtype"
        return f"{self._holder()}.dtype" if self._holder() else "torch.float64"

    def device(self) -> str:
        holder = self._spelt(self._arrays[0].name) if self._arrays else self._holder()
        return f"device={holder}.device" if holder else ""

    def like(self) -> str:
        device = self.device() if self._library.has_devices else ""
        return f"dtype={self.dtype()}" + (f", {device}" if device else "")

    def tensor(self, code: str, without: str = "") -> str:
        return f"{self._module.respell('_tensor')}({', '.join([code, *self._others(without)])})"

    def prologue(self, mentioned: set[str]) -> list[str]:
        converted = [name for name in self._reals if name in self.converted]
        if self._library.has_devices:
            return [*map(self._to_tensor, converted), *self._torch_dtype(mentioned)]
        module, typed = self._library.module, not self._library.numbers_keep_dtype
        lines = [f"{name} = {module}.asarray({name}{', dtype' * typed})" for name in converted]
        if "dtype" in mentioned or (lines and typed):
            lines.insert(0, f"dtype = {module}.result_type({', '.join([*self._witnesses, '1.0'])})")
        return lines

    def _to_tensor(self, name: str) -> str:
        given = self._spelt(name)
        if self._others(name):
            return f"{name} = {self.tensor(given, without=name)}"
        return f"{name} = {given} if torch.is_tensor({given}) else torch.tensor({given}, dtype=torch.float64)"

    def _torch_dtype(self, mentioned: set[str]) -> list[str]:
        if "dtype" in mentioned and self._anchor:
            name = self._anchor.name
            return [f"dtype = {name}.dtype if {name}.is_floating_point() else torch.get_default_dtype()"]
        return [f"{self._like} = {self.tensor('1.0')}"] if self._like and self._like in mentioned else []

    def _spelt(self, name: str) -> str:
        return self._held.get(name, name)

    def _holder(self) -> str:
        """A tensor that has the dtype and device, or nothing if no input can be a tensor."""
        if self._anchor:
            return self._spelt(self._anchor.name)
        if self._is_layer and not self._reals:
            return LAYER_ANCHOR
        if self._inputs and not self._like:
            self._like = self._names.fresh("like")
        return self._like

    def _others(self, without: str) -> list[str]:
        others = [self._spelt(name) for name in self._witnesses[:_MOST_CONSULTED] if name != without]
        return others if self._real_arrays else others + self._device_witnesses

    @cached_property
    def _preference(self) -> dict[str, tuple[bool, int]]:
        return {name: (not argument.batched, n) for n, (name, argument) in enumerate(self._reals.items())}

    @cached_property
    def _arrays(self) -> list[Input]:
        """The inputs that cannot be Python numbers, the real ones first."""
        found = [
            a for a in self._inputs if (a.shape and not a.loose) or (self._is_layer and a.role == "parameter")
        ]
        return sorted(found, key=lambda argument: argument.dtype != "real")

    @cached_property
    def _real_arrays(self) -> list[Input]:
        return [argument for argument in self._arrays if argument.dtype == "real"]

    @cached_property
    def _device_witnesses(self) -> list[str]:
        data = [argument.name for argument in self._inputs if argument.dtype != "real" and argument.batched]
        return data[:1] + [LAYER_ANCHOR] * (self._is_layer and not self._reals)

    @cached_property
    def _anchor(self) -> Input | None:
        """The one input whose dtype the others can be taken to share, if there is such an input."""
        parameters = [argument for argument in self._real_arrays if argument.role == "parameter"]
        if parameters and self._is_layer:
            return parameters[0]
        candidates = self._real_arrays or [argument for argument in self._reals.values() if argument.batched]
        if len(candidates) != 1 or not candidates[0].batched:
            return None
        if not self._real_arrays:
            self.converted.add(candidates[0].name)
        return candidates[0]

    @cached_property
    def _witnesses(self) -> list[str]:
        """The inputs that decide the dtype: the data and a parameter, or failing those the constants."""
        arrays, reals = self._real_arrays, self._reals.values()
        data = [argument.name for argument in (*arrays, *reals) if argument.batched]
        fixed = (
            [a.name for a in arrays if not a.batched][:1]
            if arrays
            else [a.name for a in reals if a.role == "parameter"]
        )
        return list(dict.fromkeys(data + fixed)) or list(self._reals)
