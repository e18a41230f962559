"""Which slot of the code each symbol goes to: by `names`, then by name, then by position.

the formula's y(x, W, b, epsilon)   and   f(inp, w, b, *, dim=-1, eps=1e-5)
b → b and W → w, by name; epsilon → eps, by a usual name; x → inp, by position
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from itertools import islice, permutations, product

import numpy as np

from translator.checking.libraries import Array, Values, is_array
from translator.checking.programs import nodes_of
from translator.checking.subjects.functions import Function, Place, Slot
from translator.checking.subjects.names import OPTIONS, likeness, plain, shared_initials
from translator.checking.wording import listed
from translator.diagnostics import NOWHERE, Note, TranslationError, error
from translator.ir.nodes import Contract, Read
from translator.meaning import Analysis, Symbol
from translator.meaning.analysis import shape_text

_MAX_ORDERS = 24
_MAX_LAYOUTS = 16


class How(Enum):
    GIVEN = "as given"
    NAME = "by name"
    USUAL_NAME = "by a usual name"
    INITIAL = "by an initial"
    POSITION = "by position"


@dataclass(frozen=True)
class Link:
    """`is_transposed` if a module stores the matrix the other way round.

    With a `log_factor`, the code takes that multiple of the symbol's logarithm.
    """

    symbol: Symbol
    slot: Slot
    how: How
    is_transposed: bool = False
    log_factor: int = 0

    @property
    def is_guess(self) -> bool:
        return self.how in (How.USUAL_NAME, How.INITIAL, How.POSITION)

    @property
    def is_argument(self) -> bool:
        return self.slot.place is Place.ARGUMENT

    @property
    def is_parameter(self) -> bool:
        return self.slot.place is Place.PARAMETER

    @property
    def held(self) -> Array:
        """What the module stores, in the formula's layout."""
        value: Array = self.slot.value
        if value.ndim > self.symbol.rank:
            value = value.squeeze()
        return value.T if self.is_transposed else value


@dataclass(frozen=True)
class Table:
    """The code returns a row for each value of `position`. It may take the number of rows, as `length`."""

    position: Symbol
    length: Slot | None = None


@dataclass(frozen=True)
class Binding:
    """`left_out` are constants that the code has no slot for, and may have written in.

    `defaulted` names the optional inputs that it has no slot for.
    """

    links: tuple[Link, ...]
    left_out: tuple[Symbol, ...]
    defaulted: tuple[str, ...] = ()
    table: Table | None = None

    @property
    def places(self) -> dict[str, str]:
        return {link.symbol.name: link.slot.name for link in self.links}

    def describe(self) -> str:
        groups = []
        for how in How:
            if links := [link for link in self.links if link.how is how]:
                groups.append(f"{', '.join(map(_pair, links))} {how.value}")
        return "matched " + "; ".join(groups) if groups else ""


def _pair(link: Link) -> str:
    text = (
        link.symbol.name if link.symbol.name == link.slot.name else f"{link.symbol.name} to {link.slot.name}"
    )
    if link.log_factor:
        return (
            f"{text} (as the logarithm of its square)" if link.log_factor == 2 else f"{text} (as a logarithm)"
        )
    return f"{text} (transposed)" if link.is_transposed else text


def unmatched(analysis: Analysis, subject: Function, reason: str) -> TranslationError:
    ours = f"{analysis.program.name}({', '.join(symbol.name for symbol in analysis.inputs)})"
    help = "say which is which with names={symbol: argument}, fix a symbol with values, or wrap the code"
    message = f"cannot match the formula's {ours} to {subject.signature}: {reason}"
    return error(
        "bad-option", message, help=help, notes=(Note(NOWHERE, reason),) if len(message) > 400 else ()
    )


def match(
    analysis: Analysis,
    subject: Function,
    names: Mapping[str, str],
    fixed: Values,
    *,
    by_initials: bool = False,
) -> Binding:
    """`names` and `fixed` are by the symbols' Python names."""
    matcher = _Matcher(analysis, subject, _can_hold)
    matcher.take_by_name(names)
    if by_initials:
        matcher.take_by_initials()
    matcher.take_by_position(fixed)

    left = [symbol for symbol in matcher.symbols if symbol.name not in fixed]
    missing = [symbol for symbol in left if symbol.name not in matcher.optional]
    if any(symbol.rank or symbol.role == "function" for symbol in missing):
        raise unmatched(analysis, subject, f"nothing stands for {listed(s.name for s in missing)}")
    if spare := [slot.name for slot in matcher.slots if slot.is_required]:
        raise unmatched(analysis, subject, f"the formula has nothing for {listed(spare)}")
    order = [symbol.name for symbol in analysis.symbols]
    links = sorted(matcher.links, key=lambda link: order.index(link.symbol.name))
    turned = _multiplied_from_the_left(analysis)
    links = [replace(x, is_transposed=x.symbol.name in turned and _is_weight(x)) for x in links]
    return Binding(tuple(links), tuple(missing), tuple(s.name for s in left if s not in missing))


def of_other_rank(analysis: Analysis, subject: Function, names: Mapping[str, str]) -> set[str]:
    """The symbols whose names lead to something that a module stores with another number of axes."""
    matcher = _Matcher(analysis, subject, can_hold=_can_hold_some_rank)
    matcher.take_by_name(names)
    return {link.symbol.name for link in matcher.links if not _can_hold(link.slot, link.symbol)}


class _Matcher:
    def __init__(
        self, analysis: Analysis, subject: Function, can_hold: Callable[[Slot, Symbol], bool]
    ) -> None:
        self._can_hold = can_hold
        self._analysis, self._subject = analysis, subject
        # Code often takes a size that the formula reads from an array.
        sizes = [s for s in analysis.symbols if s.role == "size" and s not in analysis.inputs]
        self.symbols = [*analysis.inputs, *sizes]
        self.optional = {given.name for given in analysis.program.inputs if given.default is not None}
        self.slots = list(subject.slots)
        self.links: list[Link] = []

    def _take(self, symbol: Symbol, slot: Slot, how: How) -> None:
        self.links.append(Link(symbol, slot, how))
        self.symbols.remove(symbol)
        self.slots.remove(slot)
        if slot.place is Place.SUBMODULE:  # a stand-in replaces it, with all that it holds
            self.slots = [other for other in self.slots if not other.name.startswith(f"{slot.name}.")]

    def take_by_name(self, names: Mapping[str, str]) -> None:
        self._take_given(names)
        self._take_best(lambda symbol, slot: int(symbol.name == slot.name), How.NAME)
        self._take_best(lambda symbol, slot: int(plain(symbol.name) in _plain_names(slot)), How.NAME)
        self.symbols = [symbol for symbol in self.symbols if symbol in self._analysis.inputs]
        self._take_best(lambda symbol, slot: likeness(symbol, slot.name), How.USUAL_NAME)

    def take_by_initials(self) -> None:
        def score(symbol: Symbol, slot: Slot) -> int:
            return shared_initials(symbol, slot.name) if slot.place is Place.ARGUMENT else 0

        self._take_best(score, How.INITIAL)

    def _take_given(self, names: Mapping[str, str]) -> None:
        for name, wanted in names.items():
            symbol = next((symbol for symbol in self.symbols if symbol.name == name), None)
            slot = next((slot for slot in self.slots if slot.name == wanted), None)
            if symbol is None:
                raise unmatched(self._analysis, self._subject, f"{name} is not an input of the formula")
            if slot is None:
                reason = f"names gives {wanted!r} for {name}, which the code lacks, or which is taken"
                raise unmatched(self._analysis, self._subject, reason)
            if slot.place is not Place.ARGUMENT and not self._can_hold(slot, symbol):
                kind = "is a function" if symbol.role == "function" else f"has shape {shape_text(symbol)}"
                reason = f"{wanted} cannot stand for {name}, which {kind} in the formula"
                raise unmatched(self._analysis, self._subject, reason)
            self._take(symbol, slot, How.GIVEN)

    def _take_best(self, score: Callable[[Symbol, Slot], int], how: How) -> None:
        """Take each pair that scores higher than any other that its symbol or its slot is in."""
        while True:
            pairs = [
                (points, symbol, slot)
                for symbol, slot in product(self.symbols, self.slots)
                if (points := score(symbol, slot)) and self._may_name(symbol, slot)
            ]
            clear = [pair for pair in pairs if not any(_rivals(pair, other) for other in pairs)]
            if not clear:
                return
            for _, symbol, slot in clear:
                self._take(symbol, slot, how)

    def _may_name(self, symbol: Symbol, slot: Slot) -> bool:
        if symbol not in self._analysis.inputs:
            return slot.place is Place.ARGUMENT and (slot.is_required or symbol.name == slot.name)
        return self._can_hold(slot, symbol)

    def take_by_position(self, fixed: Values) -> None:
        required = [slot for slot in self.slots if slot.is_required]
        for symbol, slot in zip(self._for_required(len(required), fixed), required, strict=False):
            self._take(symbol, slot, How.POSITION)
        for symbol in [symbol for symbol in self.symbols if symbol.name not in fixed]:
            slots = sorted(self.slots, key=lambda slot: not slot.is_stored)
            if found := [slot for slot in slots if _may_fall_to(slot, symbol)]:
                self._take(symbol, found[0], How.POSITION)

    def _for_required(self, count: int, fixed: Values) -> list[Symbol]:
        """If there are more symbols than arguments, it is those that code tends to hold that go without."""

        def dispensable(symbol: Symbol) -> tuple[bool, ...]:
            is_held = self._subject.is_module and symbol.role not in ("data", "index")
            is_optional = symbol.name in self.optional
            is_constant = symbol.role in ("constant", "size")
            is_a_number = not symbol.rank and symbol.role != "function"
            return symbol.name in fixed, is_optional, is_held, is_constant, is_a_number

        chosen = sorted(self.symbols, key=dispensable)[:count]
        return [symbol for symbol in self.symbols if symbol in chosen]


def _rivals(pair: tuple[int, Symbol, Slot], other: tuple[int, Symbol, Slot]) -> bool:
    return other is not pair and other[0] >= pair[0] and (other[1] is pair[1] or other[2] is pair[2])


def _plain_names(slot: Slot) -> tuple[str, ...]:
    return plain(slot.name), plain(slot.name.removesuffix(".weight"))


def _can_hold(slot: Slot, symbol: Symbol) -> bool:
    if slot.place is Place.ARGUMENT:
        return not isinstance(slot.value, bool | str)
    if not is_array(slot.value):
        return symbol.role == "function"
    ranks = (np.ndim(slot.value), np.squeeze(slot.value).ndim)
    return symbol.role != "function" and symbol.rank in ranks


def _can_hold_some_rank(slot: Slot, symbol: Symbol) -> bool:
    return _can_hold(slot, symbol) or (slot.is_stored and symbol.role != "function")


def _may_fall_to(slot: Slot, symbol: Symbol) -> bool:
    """Whether a symbol with no name to go by may take a slot that could be left alone."""
    if not _can_hold(slot, symbol) or slot.name in OPTIONS or slot.place is Place.ATTRIBUTE:
        return False
    if slot.place is Place.SUBMODULE:
        return "Dropout" not in type(slot.value).__name__
    if slot.is_stored:
        return bool(slot.value.dtype.kind == "f")
    if slot.value is None:
        return symbol.rank > 0 or symbol.role == "function"
    return callable(slot.value) if symbol.role == "function" else is_array(slot.value) and not symbol.rank


def _is_weight(link: Link) -> bool:
    """PyTorch's layers store a `weight` as (out, in), whichever way a paper writes it."""
    return link.slot.is_stored and link.symbol.rank == 2 and "weight" in link.slot.name


def _multiplied_from_the_left(analysis: Analysis) -> set[str]:
    """The W of `x W`."""
    return {
        factor.name
        for node in nodes_of(analysis.program)
        if isinstance(node, Contract)
        for factor in node.factors
        if isinstance(factor, Read) and [axis in node.axes for axis in factor.axes] == [True, False]
    }


def other_layouts(binding: Binding) -> Iterator[Binding]:
    """The same links, with some of a module's matrices stored the other way round."""
    turnable = [
        link
        for link in binding.links
        if link.slot.is_stored
        and link.held.ndim == 2
        and (_is_weight(link) or len(set(link.held.shape)) == 2)
    ]
    choices = product((False, True), repeat=len(turnable))
    for turns in [(True,) * len(turnable), *islice(choices, 1, _MAX_LAYOUTS)] if turnable else []:
        turned = [link for link, turn in zip(turnable, turns, strict=True) if turn]
        links = (replace(x, is_transposed=not x.is_transposed) if x in turned else x for x in binding.links)
        yield replace(binding, links=tuple(links))


def other_orders(binding: Binding) -> Iterator[Binding]:
    """The same slots, with the symbols that were only guessed at placed otherwise."""
    # Permutations vary their last places first.
    guessed = sorted(
        (link for link in binding.links if link.is_guess), key=lambda link: link.how is How.POSITION
    )
    fitting = (
        slots
        for slots in islice(permutations([link.slot for link in guessed]), 1, 5040)
        if all(
            _can_hold(s, x.symbol) and s.place is x.slot.place for x, s in zip(guessed, slots, strict=True)
        )
    )
    for slots in islice(fitting, _MAX_ORDERS - 1):
        moved = {
            link: replace(link, slot=slot, how=How.POSITION)
            for link, slot in zip(guessed, slots, strict=True)
            if slot is not link.slot
        }
        yield replace(binding, links=tuple(moved.get(link, link) for link in binding.links))
