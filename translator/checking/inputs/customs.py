r"""Narrower domains that code may take for granted, though the formula does not need them.

    -y \log p - (1 - y) \log (1 - p)   suggests that   y is between 0 and 1, or is 0 or 1

They are a second try, and a match on one carries a warning.
"""

from __future__ import annotations

from collections.abc import Iterator

from translator.checking.inputs import domains, letters
from translator.checking.inputs.domains import Domain
from translator.checking.inputs.letters import is_a_count, letter_of
from translator.checking.inputs.needs import Needs, is_square
from translator.ir.nodes import Input


def customary(needs: Needs, sizes: list[str], is_refused: bool) -> dict[str, list[Domain]]:
    """For each input that has some, the widest first.

    There are more if the code `is_refused`: if it raises or gives NaN, and so misleads nobody.
    """
    found = {}
    for name, given in needs.inputs.items():
        if given.dtype != "real" or given.role == "function":
            continue
        if needs.of[name].is_whole:
            options = list(_of_counts(needs, given))
        else:
            is_open = is_refused and needs.asked.get(name) is not domains.UNIT
            options = [*_of_numbers(needs, given, sizes), *(_refusals(given) if is_open else ())]
        found[name] = [option for option in dict.fromkeys(options) if option != needs.of[name]]
    return {name: options for name, options in found.items() if options}


def counts_together(needs: Needs, options: dict[str, list[Domain]]) -> dict[str, Domain]:
    """A whole t beside a T below 1 is no schedule, and says little about code for t / T."""
    counts = [name for name in options if is_a_count(name) and domains.WHOLE in options[name]]
    together = {name: domains.LARGE if name in needs.divisors else domains.WHOLE for name in counts}
    return together if len(counts) > 1 else {}


def _of_counts(needs: Needs, given: Input) -> Iterator[Domain]:
    """Where both n! and x_i! occur, x splits n into parts."""
    counts = [needs.inputs[name] for name, domain in needs.of.items() if domain is domains.WHOLE]
    if given in counts and given.shape:
        yield from (domains.parts_of(total.name) for total in counts if not total.shape)


def _of_numbers(needs: Needs, given: Input, sizes: list[str]) -> Iterator[Domain]:
    name, letter, domain = given.name, letter_of(given.name), needs.of[given.name]
    if is_square(given) and (letter in letters.COVARIANCES or domain is domains.INVERTIBLE):
        yield domains.POSITIVE_DEFINITE
    if is_square(given) and letter in letters.DIAGONALS:
        yield domains.DIAGONAL
    if is_a_count(name) and not given.shape and needs.asked.get(name) is not domains.UNIT:
        yield domains.WHOLE
        yield from map(domains.equal_to, sizes)
    if letter in letters.SCALES and domain is domains.REAL:
        yield domains.POSITIVE
    if name in needs.logged | needs.complemented:
        yield domains.UNIT
    if given.shape and (letter in letters.DISTRIBUTIONS or name in needs.logged):
        yield domains.SIMPLEX
    # On two values much wrong code is right, so only the name of a label or a flag is evidence enough.
    is_a_switch = name in needs.complemented and given.role == "constant"
    if (
        letter in letters.LABELS | letters.FLAGS
        and (domain is domains.REAL or is_a_switch)
        and "hat" not in name
    ):
        yield from (domains.BITS, domains.SIGNS) if letter in letters.LABELS else (domains.BITS,)
    elif given.batched and name in needs.exponents & needs.complemented:
        yield domains.BITS  # the x of p^x (1 - p)^{1 - x}


def _refusals(given: Input) -> tuple[Domain, ...]:
    """A function may refuse odd values of its parameters, but it must take any x."""
    letter = letter_of(given.name)
    if letter in letters.VARIABLES:
        return ()
    if given.shape:
        return (domains.POSITIVE, domains.UNIT) if letter in letters.WEIGHTS | letters.SCALES else ()
    orders = (domains.USUAL_ORDERS,) if letter in letters.NORM_ORDERS else ()
    return domains.POSITIVE, domains.WHOLE, domains.LARGE, *orders
