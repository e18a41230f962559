"""From what is already decided, by the user's `values` or by what a module holds, to a plan for the rest."""

from __future__ import annotations

from itertools import chain
from typing import Any

import numpy as np

from translator.checking.inputs import domains
from translator.checking.inputs.domains import Domain
from translator.checking.inputs.letters import is_a_count
from translator.checking.inputs.sizes import Shape, Sizer, Sizes, entries_of
from translator.checking.inputs.stand_ins import Supplied
from translator.checking.libraries import Library, Values, is_array, to_numpy, widened
from translator.checking.oracle import Oracle
from translator.checking.plans import Plan
from translator.checking.subjects.functions import Place
from translator.checking.subjects.matching import Binding
from translator.diagnostics import error
from translator.ir.nodes import Input


class Misfit(Exception):
    """What is given does not fit the formula's shapes."""


def plan_for(oracle: Oracle, binding: Binding, values: Values, guess: Values, library: Library) -> Plan:
    """`guess` has a number or a domain for each constant that the code does not take."""
    inputs = oracle.inputs
    guessed_domains = {name: value for name, value in guess.items() if isinstance(value, Domain)}
    stored = {link.symbol.name: link.held for link in binding.links if link.slot.is_stored}
    given = {name: value for name, value in guess.items() if name not in guessed_domains}
    given |= {x.symbol.name: x.slot.value for x in binding.links if x.slot.place is Place.ATTRIBUTE}
    given |= {name: value for name, value in stored.items() if not np.isfinite(value).all()}  # a mask
    given |= values

    pinned = _sizes_in(oracle, given)
    fixed = {name: _as_ours(inputs[name], value, library) for name, value in given.items() if name in inputs}
    held = {
        name: _as_ours(inputs[name], value, library) for name, value in stored.items() if name not in fixed
    }
    arrays = {name: value for name, value in (held | fixed).items() if isinstance(value, np.ndarray)}
    extra_axes = {name: _extra_axes(inputs[name], array, name in values) for name, array in arrays.items()}
    shapes = {name: array.shape[extra_axes[name] :] for name, array in arrays.items()}
    batches = [name for name in arrays if extra_axes[name] and not inputs[name].loose]

    sizer = Sizer(oracle.program, pinned, shapes)
    if not (candidates := sizer.candidates()):
        facts = "".join(f", with {name}: {value}" for name, value in chain(pinned.items(), shapes.items()))
        raise Misfit(f"no sizes fit the formula{facts}")
    return Plan(
        oracle,
        sizer,
        _two_unlike(candidates, sizer.free),
        domains={**oracle.needs.of, **_of_forms(oracle, binding), **guessed_domains},
        fixed={name: value for name, value in fixed.items() if name not in batches},
        rows={name: arrays[name].reshape(-1, *shapes[name]) for name in batches},
        held=held,
        spread=_spread(oracle, binding, held),
        batch_axes=max((extra_axes[name] for name in batches), default=0),
        defaulted=binding.defaulted,
    ).finite()


def _of_forms(oracle: Oracle, binding: Binding) -> dict[str, Domain]:
    """What has a logarithm is positive, and a table is longer than any row that is asked of it."""
    logs = [link.symbol.name for link in binding.links if link.log_factor]
    found = {name: domains.POSITIVE for name in logs if oracle.needs.of[name] is domains.REAL}
    if binding.table:
        found |= {name: domains.LARGE for name in oracle.inputs if is_a_count(name)}
        found[binding.table.position.name] = domains.ROWS
    return found


def _extra_axes(declared: Input, array: Any, may_be_batch: bool) -> int:
    extra: int = array.ndim - len(declared.shape)
    if extra < 0 or (extra and not declared.loose and not (declared.batched and may_be_batch)):
        raise Misfit(
            f"{declared.name} has shape {array.shape}, but {len(declared.shape)} axes in the formula"
        )
    return extra


def _sizes_in(oracle: Oracle, given: Values) -> Sizes:
    pinned: Values = {}
    for name, value in given.items():
        if name not in oracle.inputs or oracle.inputs[name].role == "size":
            entries = entries_of(oracle.program, name)
            pinned |= {size: value[place] for place, size in entries.items()} or {name: value}
    for name, value in pinned.items():
        if not isinstance(value, int | np.integer) or value < 1:
            raise error("bad-option", f"the size {name} must be a positive integer, not {value!r}")
    return pinned


def _as_ours(declared: Input, value: Any, library: Library) -> Any:
    """A value as our NumPy code takes it."""
    if declared.role == "function":
        if not callable(value):
            raise error("bad-option", f"{declared.name} is a function, and {value!r} cannot be called")
        return Supplied(value, library)
    if declared.role == "size":
        return tuple(value) if declared.shape else value
    if not (is_array(value) or isinstance(value, list | tuple)):
        if not declared.loose:
            raise error("bad-option", f"{declared.name} must be a number or an array, not {value!r}")
        return value
    if type(value) is int and not declared.shape:
        return value
    array = to_numpy(value).squeeze() if declared.row or declared.column else to_numpy(value)
    return widened(array) if array.dtype.kind == "f" else array


def _spread(oracle: Oracle, binding: Binding, held: Values) -> dict[str, Shape]:
    """A module may store a vector for what the formula takes element by element. So is its data."""
    inputs = oracle.inputs
    spread = {name: value.shape for name, value in held.items() if value.ndim > len(inputs[name].shape)}
    passed = [link.symbol.name for link in binding.links if link.is_argument]
    loose = [name for name in oracle.data if name in passed and inputs[name].loose]
    return dict.fromkeys(loose, max(spread.values(), key=len)) | spread if spread else {}


def _two_unlike(candidates: list[Sizes], free: list[str]) -> tuple[Sizes, ...]:
    """Second sizes tell a size in the code from a number that happens to equal it."""
    first, *others = candidates
    second = min(others[:8], key=lambda sizes: sum(sizes[name] == first[name] for name in free), default=None)
    return (first, second) if second else (first,)
