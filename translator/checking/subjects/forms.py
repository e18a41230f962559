r"""Other forms in which code may take a symbol, where its signature suggests one.

\sigma    and   f(mu, logvar)         the code takes the logarithm of its square
PE_{pos}  and   f(max_len, d_model)   the code returns a table, with a row for each pos
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from translator.checking.inputs import letters
from translator.checking.inputs.letters import letter_of
from translator.checking.libraries import Values
from translator.checking.subjects.matching import Binding, Link, Table
from translator.checking.subjects.names import is_a_length, under_log, words_of
from translator.meaning import Symbol


def with_logarithms(binding: Binding, logged: set[str | None]) -> Iterator[Binding]:
    """`logged` are the inputs that the formula takes the logarithm of."""
    links = tuple(replace(link, log_factor=_log_factor(link, logged)) for link in binding.links)
    if links != binding.links:
        yield replace(binding, links=links)


def _log_factor(link: Link, logged: set[str | None]) -> int:
    name, inner = link.symbol.name, under_log(link.slot.name)
    is_positive = name in logged or letter_of(name) in letters.SCALES | letters.PROBABILITIES
    if not (inner and is_positive and link.is_argument) or "log" in name or link.symbol.role == "function":
        return 0
    is_variance = not words_of(inner).isdisjoint({"var", "variance", "sq", "2"})
    return 2 if is_variance and letter_of(name) == "sigma" and "sq" not in name else 1


def as_tables(binding: Binding, fixed: Values) -> Iterator[Binding]:
    """Only a formula of scalars is tabulated: with an array, one axis more is likelier a missing sum."""
    if any(link.symbol.rank for link in binding.links):
        return
    for link in (link for link in binding.links if link.symbol.name not in fixed):
        if _is_a_position(link.symbol) and link.is_guess and link.is_argument and is_a_length(link.slot.name):
            links = tuple(other for other in binding.links if other is not link)
            yield replace(binding, links=links, table=Table(link.symbol, link.slot))
    for symbol in filter(_is_a_position, binding.left_out):
        left_out = tuple(other for other in binding.left_out if other is not symbol)
        yield replace(binding, left_out=left_out, table=Table(symbol))


def _is_a_position(symbol: Symbol) -> bool:
    return symbol.name in letters.POSITIONS and symbol.role != "size"
