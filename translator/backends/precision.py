"""Where new arrays, and scalars that arrive as Python numbers, get their dtype and device."""

from __future__ import annotations

from functools import cached_property

from translator.backends.libraries import Library
from translator.backends.names import Globals, Names
from translator.ir.complexes import has_complex_values
from translator.ir.dtypes import FLOATS
from translator.ir.nodes import Input, Program
from translator.ir.usage import Usage, Use

# In a layer, the buffer that follows `.to(...)` when no parameter or real argument can.
LAYER_ANCHOR = "self._like"
_MOST_CONSULTED = 8


class Precision:
    """Collects what the body asks for, then gives the lines that must come before it.

    A real array that is computed with holds floats by then. Any other input may only suggest a dtype.
    `held` spells a layer's attributes, and is None in a function.
    """

    def __init__(
        self,
        program: Program,
        usage: Usage,
        library: Library,
        module: Globals,
        names: Names,
        held: dict[str, str] | None,
    ) -> None:
        self._usage = usage
        self._library = library
        self._module = module
        self._names = names
        self._is_layer = held is not None
        self._held = held or {}
        self._inputs = [a for a in program.inputs if a.role not in ("function", "size", "index", "random")]
        self._reals = {argument.name: argument for argument in self._inputs if argument.dtype in FLOATS}
        # These may be complex, and the dtype that is wanted is that of their real part.
        is_complex = library.has_devices and has_complex_values(program, usage.nodes)
        self._complex = {a.name for a in self._reals.values() if is_complex or a.dtype == "complex"}
        self._like = ""
        self._wide = names.fresh("wide")
        self.converted: set[str] = set()  # the scalar inputs that are made arrays before the body

    @cached_property
    def may_be_half(self) -> bool:
        return self._is_layer or any(a.role != "constant" or a.shape for a in self._reals.values())

    @cached_property
    def keeps_constants(self) -> bool:
        """Whether a constant becomes an array only where a function needs one."""
        return self._library.has_devices and self.may_be_half

    def convert(self, scalars: frozenset[str]) -> None:
        """Make one of these inputs an array, and so anything computed from them all."""
        if self.converted.isdisjoint(scalars):
            self.converted.add(min(scalars, key=self._preference.__getitem__))

    def sets_dtype(self, scalars: frozenset[str]) -> bool:
        """Whether, if these inputs are all Python numbers, no other input has a dtype to keep."""
        return all(name in scalars for name in self._witnesses)

    def dtype(self) -> str:
        if not self._library.has_devices:
            is_alone = self._anchor and len(self._witnesses) == 1
            return f"{self._typical(self._witnesses[0])}.dtype" if is_alone else "dtype"
        return f"{self._holder()}.dtype" if self._holder() else "torch.float64"

    def wide(self) -> str:
        if not self._library.has_devices:
            return "float"
        return self._wide if self.may_be_half else self.dtype()

    def device(self) -> str:
        holder = self._spelt(self._arrays[0].name) if self._arrays else self._holder()
        return f"device={holder}.device" if holder else ""

    def like(self) -> str:
        device = self.device() if self._library.has_devices else ""
        return f"dtype={self.dtype()}" + (f", {device}" if device else "")

    def dtype_sources(self) -> set[str]:
        """The inputs that make the dtype complex, if they are."""
        if self._library.has_devices:
            return {self._anchor.name} - self._complex if self._anchor else set()
        is_exact = self._anchor or all(self._is_promoted(self._reals[name]) for name in self._witnesses)
        return set(self._witnesses) - self._complex if is_exact else set()

    def cast_scalars(self) -> set[str]:
        """The scalar inputs that are given the dtype, whatever their own is."""
        library = self._library
        return set() if library.has_devices or library.numbers_keep_dtype else self.converted

    def held_dtype(self) -> str:
        """The last argument of `_floats` in a layer, whose parameters set the dtype."""
        if self._anchor and self._anchor.name in self._held:
            return f", like={self._spelt(self._anchor.name)}"
        return ""

    def models(self, without: str = "") -> list[str]:
        """The values that `_tensor` should take a dtype and a device from."""
        if self._anchor:
            return [self._spelt(self._anchor.name)]
        others = [self._spelt(name) for name in self._witnesses[:_MOST_CONSULTED] if name != without]
        return others + self._device_witnesses if self._library.has_devices else others

    def tensor(self, code: str, without: str = "") -> str:
        return f"{self._module.respell('_tensor')}({', '.join([code, *self.models(without)])})"

    def prologue(self, mentioned: set[str]) -> list[str]:
        converted = [name for name in self._reals if name in self.converted]
        if self._library.has_devices:
            lines = [f"{name} = {self.tensor(self._spelt(name), without=name)}" for name in converted]
            return lines + self._torch_dtypes(mentioned)
        module, typed = self._library.module, not self._library.numbers_keep_dtype
        dtype = f", {self.dtype()}" if typed else ""
        lines = [f"{name} = {module}.asarray({name}{dtype})" for name in converted]
        if "dtype" in mentioned or (lines and dtype == ", dtype"):
            lines.insert(0, f"dtype = {self._common_dtype()}")
        return lines

    def _common_dtype(self) -> str:
        typical = [self._typical(name) for name in self._witnesses]
        if self._anchor:
            return f"{self._library.module}.result_type({', '.join(typical)})"
        if all(self._is_promoted(self._reals[name]) for name in self._witnesses):
            return f"{self._library.module}.result_type({', '.join([*typical, '1.0'])})"
        return f"{self._module.respell('_dtype')}({', '.join(self._witnesses)})"

    def _torch_dtypes(self, mentioned: set[str]) -> list[str]:
        lines = []
        if self._wide in mentioned:
            lines.append(f"{self._wide} = torch.promote_types({self.dtype()}, torch.float32)")
        if self._like and (lines or self._like in mentioned):
            lines.insert(0, f"{self._like} = {self.tensor('1.0')}")
        return lines

    def _spelt(self, name: str) -> str:
        return self._held.get(name, name)

    def _typical(self, name: str) -> str:
        return self._spelt(name) + ".real" * (name in self._complex)

    def _holder(self) -> str:
        """A tensor that has the dtype and device, or nothing if no input can be a tensor."""
        if self._anchor:
            return self._typical(self._anchor.name)
        if self._is_layer and not self._reals:
            return LAYER_ANCHOR
        if self._inputs and not self._like:
            self._like = self._names.fresh("like")
        return self._like

    def _is_promoted(self, argument: Input) -> bool:
        return argument.dtype in FLOATS and self._usage.names.get(argument.name) == Use.COMPUTED

    @cached_property
    def _preference(self) -> dict[str, tuple[bool, int]]:
        return {name: (not argument.batched, n) for n, (name, argument) in enumerate(self._reals.items())}

    @cached_property
    def _arrays(self) -> list[Input]:
        """The inputs that are surely arrays, those that surely hold floats first."""
        found = [a for a in self._inputs if (a.shape and not a.loose) or self._is_weight(a)]
        return sorted(found, key=lambda argument: not self._is_promoted(argument))

    def _is_weight(self, argument: Input) -> bool:
        return self._is_layer and argument.role == "parameter" and argument.dtype in FLOATS

    @cached_property
    def _device_witnesses(self) -> list[str]:
        data = [
            argument.name for argument in self._inputs if argument.dtype not in FLOATS and argument.batched
        ]
        return data[:1] + [LAYER_ANCHOR] * (self._is_layer and not self._reals)

    @cached_property
    def _anchor(self) -> Input | None:
        """An array of floats whose dtype the others can be taken to share, if there is one."""
        weights = filter(self._is_weight, self._arrays)
        return next(weights, None) or next(filter(self._is_promoted, self._arrays), None)

    @cached_property
    def _witnesses(self) -> list[str]:
        """The inputs that decide the dtype: the data and a parameter, or failing those the constants."""
        reals = [a for a in self._reals.values() if self._is_promoted(a) or not self._anchor]
        data = [argument.name for argument in reals if argument.batched]
        arrays = [a.name for a in reals if not a.batched and a.shape]
        fixed = arrays[:1] or [argument.name for argument in reals if argument.role == "parameter"]
        return data + fixed or [argument.name for argument in reals]
