"""Where new arrays, and scalars that arrive as Python numbers, get their dtype and device."""

from __future__ import annotations

from translator.backends.libraries import Library
from translator.backends.names import Globals, Names
from translator.ir.nodes import Input, Program

# In a layer, the buffer that follows `.to(...)` when no parameter or real argument can.
LAYER_ANCHOR = "self._like"


class Precision:
    """Collects what the body asks for, then gives the lines that must come before it."""

    def __init__(
        self, program: Program, library: Library, module: Globals, names: Names, held: dict[str, str] | None
    ) -> None:
        self._library = library
        self._module = module
        self._names = names
        self._is_layer = held is not None
        self._held = held or {}
        self._inputs = [a for a in program.inputs if a.role not in ("function", "size", "index")]
        self._reals = [argument for argument in self._inputs if argument.dtype == "real"]
        self._like = ""
        self.converted: set[str] = set()  # the scalar inputs that are made arrays before the body

    def convert(self, scalars: frozenset[str]) -> None:
        """Make one of these inputs an array, and so anything computed from them all."""
        if self.converted.isdisjoint(scalars):
            candidates = [argument for argument in self._reals if argument.name in scalars]
            self.converted.add(max(candidates, key=lambda argument: argument.batched).name)

    def sets_dtype(self, scalars: frozenset[str]) -> bool:
        """Whether, if these inputs are all Python numbers, no other input has a dtype to keep."""
        return all(argument.name in scalars for argument in self._witnesses())

    def dtype(self) -> str:
        anchor = self._anchor() if self._library.has_devices else None
        if not self._library.has_devices or (anchor and anchor.batched):
            return "dtype"
        return f"{self._holder()}.dtype" if self._holder() else "torch.float64"

    def device(self) -> str:
        arrays = self._arrays(self._reals) or self._arrays(self._inputs)
        holder = self._spelt(arrays[0]) if arrays else self._holder()
        return f"device={holder}.device" if holder else ""

    def like(self) -> str:
        device = self.device() if self._library.has_devices else ""
        return f"dtype={self.dtype()}" + (f", {device}" if device else "")

    def tensor(self, code: str, without: str = "") -> str:
        return f"{self._module.respell('_tensor')}({', '.join([code, *self._others(without)])})"

    def _others(self, without: str) -> list[str]:
        others = [self._spelt(argument) for argument in self._witnesses() if argument.name != without]
        if not self._arrays(self._reals):
            others += [self._spelt(a) for a in self._inputs if a.dtype != "real" and a.batched][:1]
            others += [LAYER_ANCHOR] if self._is_layer and not self._reals else []
        return others

    def prologue(self, mentioned: set[str]) -> list[str]:
        converted = [argument.name for argument in self._reals if argument.name in self.converted]
        if self._library.has_devices:
            return self._torch_prologue(converted, mentioned)
        module = "jnp" if self._library.name == "jax" else "np"
        typed = not self._library.numbers_keep_dtype
        lines = [f"{name} = {module}.asarray({name}{', dtype' * typed})" for name in converted]
        if "dtype" in mentioned or (lines and typed):
            witnesses = [argument.name for argument in self._witnesses()]
            lines.insert(0, f"dtype = {module}.result_type({', '.join([*witnesses, '1.0'])})")
        return lines

    def _torch_prologue(self, converted: list[str], mentioned: set[str]) -> list[str]:
        lines = []
        for name in converted:
            source = self._held.get(name, name)
            if not self._others(name):
                number = f"torch.tensor({source}, dtype=torch.float64)"
                lines.append(f"{name} = {source} if torch.is_tensor({source}) else {number}")
            else:
                lines.append(f"{name} = {self.tensor(source, without=name)}")
        if "dtype" in mentioned and (anchor := self._anchor()):
            name = anchor.name
            lines.append(f"dtype = {name}.dtype if {name}.is_floating_point() else torch.get_default_dtype()")
        if self._like and self._like in mentioned:
            lines.append(f"{self._like} = {self.tensor('1.0')}")
        return lines

    def _spelt(self, argument: Input) -> str:
        return self._held.get(argument.name, argument.name)

    def _arrays(self, arguments: list[Input]) -> list[Input]:
        owned = self._is_layer
        return [a for a in arguments if (a.shape and not a.loose) or (owned and a.role == "parameter")]

    def _anchor(self) -> Input | None:
        """The one array whose dtype the others can be taken to share, if there is such an array."""
        arrays = self._arrays(self._reals)
        parameters = [argument for argument in arrays if argument.role == "parameter"]
        if parameters and self._is_layer:
            return parameters[0]
        candidates = arrays or [argument for argument in self._reals if argument.batched]
        if len(candidates) != 1 or not candidates[0].batched:
            return None
        if not arrays:
            self.converted.add(candidates[0].name)
        return candidates[0]

    def _holder(self) -> str:
        """A tensor that has the dtype and device, or nothing if no input can be a tensor."""
        anchor = self._anchor()
        if anchor:
            return self._spelt(anchor)
        if not self._reals and self._is_layer:
            return LAYER_ANCHOR
        if self._inputs and not self._like:
            self._like = self._names.fresh("like")
        return self._like

    def _witnesses(self) -> list[Input]:
        """The inputs that decide the dtype: the data and a parameter, or failing those the constants."""
        arrays = self._arrays(self._reals)
        data = [a for a in arrays if a.batched] + [a for a in self._reals if a.batched and a not in arrays]
        others = [a for a in arrays if not a.batched][:1]
        if arrays:
            return data + others
        return data + [a for a in self._reals if a.role == "parameter"] or self._reals
