"""A torch.nn.Module under check. It is a copy that runs, so the module itself never changes."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch

from translator.checking.libraries import TORCH, Library, Values, to_numpy
from translator.checking.subjects.functions import Function, Place, Slot, run
from translator.diagnostics import error


class Module(Function):
    """Its slots are the arguments of `forward`, then what it holds."""

    is_module = True

    def __init__(self, module: Any, data: list[str]) -> None:
        _refuse_if_unusable(module)
        super().__init__(module.forward, data)
        self.name = type(module).__name__
        self._module = module
        self._copies: dict[tuple[str, bool], Any] = {}
        arguments = {slot.name for slot in self.slots}
        self._held = {slot.name: slot for slot in _slots_of(module) if slot.name not in arguments}
        self.slots += self._held.values()
        # Batch normalisation has a formula for each mode.
        self.modes = (False, True) if any(s.place is Place.BUFFER for s in self.slots) else (False,)

    @property
    def signature(self) -> str:
        stored = [f"{slot.name} {slot.value.shape}" for slot in self.slots if slot.is_stored]
        return f"{super().signature} with {', '.join(stored)}" if stored else super().signature

    @property
    def expects_batches(self) -> bool:
        return True

    def libraries(self, also: Iterable[object]) -> tuple[Library, ...]:
        return (TORCH,)

    def numbers(self) -> list[float]:
        held = [value for part in self._module.modules() for value in vars(part).values()]
        lengths = [item for value in held if isinstance(value, tuple) for item in value if type(item) is int]
        return list(dict.fromkeys([*super().numbers(), *lengths]))

    def call(self, given: Values, dtype: str, training: bool) -> Any:
        module = self._copy(dtype, training)
        stored = {name: buffer.clone() for name, buffer in module.named_buffers()}
        for name in given.keys() & self._held.keys():
            if self._held[name].is_stored:
                stored[name] = given[name]
            elif self._held[name].place is Place.SUBMODULE:
                owner, _, attribute = name.rpartition(".")
                setattr(module.get_submodule(owner), attribute, _as_module(given[name]))
        arguments, keywords = self._arranged(given)
        return run(torch.func.functional_call, [module, stored, tuple(arguments), keywords], {})

    def _copy(self, dtype: str, training: bool) -> Any:
        if (dtype, training) not in self._copies:
            # A result that was kept from an earlier call cannot be copied with its history.
            held = [value for part in self._module.modules() for value in vars(part).values()]
            kept = {id(value): value.detach().clone() for value in held if torch.is_tensor(value)}
            module = run(copy.deepcopy, [self._module, kept], {})
            module.to("cpu", getattr(torch, dtype)).train(training)
            for part in module.modules():
                if "Dropout" in type(part).__name__:
                    part.eval()
            self._copies[dtype, training] = module.requires_grad_(False)
        return self._copies[dtype, training]


def _refuse_if_unusable(module: Any) -> None:
    name = type(module).__name__
    if isinstance(module, torch.jit.ScriptModule):
        raise error("bad-option", "a scripted module cannot be checked", help="check it before scripting it")
    if any(torch.nn.parameter.is_lazy(tensor) or tensor.is_meta for tensor in module.parameters()):
        help = "run a lazy module once, or make it on a real device"
        raise error("bad-option", f"the parameters of {name} have no values yet", help=help)


def _slots_of(module: Any) -> Iterator[Slot]:
    for place, tensors in (
        (Place.PARAMETER, module.named_parameters()),
        (Place.BUFFER, module.named_buffers()),
    ):
        for name, tensor in tensors:
            yield Slot(name, place, value=to_numpy(tensor))
    for path, part in module.named_modules():
        if path:
            yield Slot(path, Place.SUBMODULE, value=part)
        for name, value in vars(part).items():
            if not name.startswith("_") and (_is_number(value) or callable(value)):
                value = to_numpy(value) if torch.is_tensor(value) else value
                yield Slot(f"{path}.{name}".lstrip("."), Place.ATTRIBUTE, value=value)


def _is_number(value: object) -> bool:
    return type(value) in (int, float) or torch.is_tensor(value)


def _as_module(function: Callable[..., Any]) -> Any:
    module = torch.nn.Module()
    module.forward = function
    return module
