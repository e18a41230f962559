"""The pattern that two like terms share, such as `w_k x_k` for `w_1 x_1` and `w_d x_d`."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from translator.diagnostics import Span, error
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.declarations import read_size
from translator.meaning.vocabulary.names import COUNTER, Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import BACKWARDS, names_in
from translator.meaning.vocabulary.polynomials import ONE, Poly
from translator.meaning.vocabulary.surface import (
    LEAVES,
    at,
    bottom_up,
    bracket,
    descend,
    extent,
    has,
    only,
    rebuild,
    runs_in,
    scripts_of,
    sign,
    spell,
    split,
)
from translator.syntax.tree import Group, Item, Letter, Number, Run, Scripted, Sign

_MAX_WRITTEN = 5  # terms before the dots
Difference = tuple[Run, Run]


class Pattern:
    """`body` holds a counter, which is `low` in the first term and `high` in the last."""

    def __init__(self, body: Run, low: Run, high: Run, step: int) -> None:
        self.body, self.low, self.high, self.step = body, low, high, step

    @staticmethod
    def between(first: Run, last: Run) -> Pattern | None:
        differences: list[Difference] = []
        holes = _generalise(first, last, differences, script=False) if first and last else None
        ends = [(read_size(a), read_size(b)) for a, b in differences]
        gaps = [b - a for a, b in ends if a and b]
        if (
            holes is None
            or not gaps
            or len(gaps) < len(ends)
            or any(gap not in (gaps[0], -gaps[0]) for gap in gaps)
        ):
            return None
        lead = min(range(len(ends)), key=lambda n: len(differences[n][0]))
        low, high = differences[lead]
        if _is_multiple(*ends[lead]):
            return None
        fills = iter(
            [
                _follower(start, low, gap == gaps[lead])
                for (start, _), gap in zip(differences, gaps, strict=True)
            ]
        )
        rises = [c > 0 for monomial, c in gaps[lead].terms.items() if monomial] or [gaps[lead].offset > 0]
        return Pattern(_filled(holes, fills), low, high, 1 if any(rises) else -1)

    @staticmethod
    def ending(last: Run, before: Run) -> Pattern | None:
        """From the last term alone, where the one `before` the dots has lost its scripts, as 2^0 x has."""
        scripts = [script for item in descend(last) for script in scripts_of(item)]
        earlier = names_in(before)
        ends = {name for script in scripts for name in names_in(script) if name not in earlier}
        if len(ends) != 1:
            return None
        (end,), span = ends, extent(last)

        def counted(run: Run) -> Run:
            return tuple(Letter(item.span, COUNTER) if plain_name(item) == end else item for item in run)

        high = next(item for item in descend(last) if plain_name(item) == end)
        pattern = Pattern(bottom_up(last, counted), (), (high,), 1)
        lows = ((Number(span, str(number)),) for number in range(_MAX_WRITTEN))
        pattern.low = next((low for low in lows if pattern._gives(before, low)), ())
        return pattern if pattern.low else None

    def absorb(self, earlier: Run) -> bool:
        """Take in the term before the first, if the pattern gives it."""
        value = _moved(self.low, -self.step)
        fits = self._gives(earlier, value)
        if not fits and self._gives(earlier, _moved(self.low, -2 * self.step)):
            message = "the terms around the dots do not count in steps of 1"
            raise error("not-supported", message, extent(earlier), r"write it with \sum")
        self.low = value if fits else self.low
        return fits

    def refuse_alternation(self, two_before: Run) -> None:
        r"""In `4 y_1 + 2 y_2 + 4 y_3 + \dots` only every other term is alike."""
        if self._gives(two_before, _moved(self.low, -2 * self.step)):
            message = "the terms before the dots alternate"
            raise error("not-supported", message, extent(two_before), r"write each kind with its own \sum")

    def extend(self, later: Run) -> bool:
        value = _moved(self.high, self.step)
        fits = self._gives(later, value)
        self.high = value if fits else self.high
        return fits

    def end_at(self, last: Run, span: Span) -> bool:
        """Run on to this term, or for ever if there is none."""
        scripts = (
            script for item in last if type(item) is Scripted for script in (item.sub, item.sup) if script
        )
        high = next((s for s in scripts if self._gives(last, s)), ()) if last else (Sign(span, "infty"),)
        self.high = high
        return bool(high)

    def _gives(self, term: Run, value: Run) -> bool:
        size = read_size(value)
        return bool(term and size) and _evaluated(self.body, size) == _evaluated(term, size)

    def written(self, reduction: str, span: Span) -> Run:
        low, high = (self.low, self.high)[:: self.step]
        if self.step < 0 and f"{reduction}_reversed" in BACKWARDS:
            reduction += "_reversed"
        lower = (Letter(span, COUNTER), Sign(span, "="), *low)
        items = (Scripted(span, Sign(span, reduction), lower, high), Group(span, "", self.body))
        return items if reduction.startswith("each") else (Group(span, "", items),)


def _is_multiple(low: Poly | None, high: Poly | None) -> bool:
    """From `c` to `n c`, the steps are of c and not of 1."""
    if not low or not high or not low.names or not set(high.names) > set(low.names):
        return False
    quotient = (inverse := low.reciprocal()) and high * inverse
    return bool(quotient and set(quotient.names).isdisjoint(low.names))


def _follower(start: Run, low: Run, alike: bool) -> Run:
    """What is `start` when the counter is `low`, and moves with it or against it."""
    span = extent(start)
    counter, plus, minus = Letter(span, COUNTER), Sign(span, "+"), Sign(span, "-")
    if alike and spell(start) == spell(low):
        return (counter,)
    if not alike:
        return (*start, minus, counter, plus, *low)
    negated = ({"+": minus, "-": plus}.get(sign(item), item) for item in low)
    return (*start, plus, counter, minus, *negated)


def _moved(run: Run, by: int) -> Run:
    span, size = extent(run), read_size(run)
    number = size.constant if size else None
    if number is not None and number + by >= 0:
        return (Number(span, str(number + by)),)
    return (*run, Sign(span, "+" if by > 0 else "-"), Number(span, str(abs(by))))


def _filled(run: Run, fills: Iterator[Run]) -> Run:
    parts = (
        next(fills) if sign(item) == COUNTER else (rebuild(item, lambda inner: _filled(inner, fills)),)
        for item in run
    )
    return tuple(item for part in parts for item in part)


def _evaluated(run: Run, counter: Poly | None) -> list[Hashable]:
    """A form in which `x^1` is `x`, `x^0` is nothing, and `t + 0` is `t`."""

    def script(inner: Run) -> Hashable:
        is_arithmetic = inner and not has(inner, (",",)) and not scripts_of(only(inner))[0]
        size = _signed_size(inner) if is_arithmetic else None
        if size is None:
            return (
                tuple(map(script, split(inner, (",",))))
                if has(inner, (",",))
                else tuple(_evaluated(inner, counter))
            )
        return size.substitute(lambda name: counter if counter and name == Name(COUNTER) else Poly.of(name))

    found: list[Hashable] = []
    for position, item in enumerate(run):
        if type(item) is Letter and item.text == COUNTER:
            found.append(counter and counter.text(lambda name: name.base))
        elif isinstance(item, LEAVES):
            found += [] if sign(item) in ("*", "cdot", "times") else [spell((item,))]
        elif type(item) is Group and _holds_positions(run, position):
            found.append(("[", script(runs_in(item)[0])))
        elif type(item) is not Scripted:
            found.append(tuple(tuple(_evaluated(inner, counter)) for inner in runs_in(item)))
        elif (power := script(item.sup or ())) != Poly.of(0) or item.sub:
            scripts = (
                _spelled_apart(item.sub or (), counter) or script(item.sub or ()),
                () if power == ONE and not item.sub else power,
            )
            found += [
                *_evaluated((item.base,), counter),
                *([scripts] if any(part != () for part in scripts) else []),
            ]
    return found


def _signed_size(run: Run) -> Poly | None:
    r"""The exponents of `z^{-k}` and `e^{-j \omega k}` are polynomials too."""
    size = read_size(run[1:] if sign(run[0]) == "-" else run)
    return -size if size and sign(run[0]) == "-" else size


def _holds_positions(run: Run, position: int) -> bool:
    """The bracket of `x[n - 1]` is as good as a script."""
    group = bracket(run[position], ("[",))
    if group is None or stem_of(at(run, position - 1)) is None:
        return False
    return all(name.base in {COUNTER, *LETTERS.index, *LETTERS.size} for name in names_in(group.body))


def _spelled_apart(sub: Run, counter: Poly | None) -> Hashable:
    """`i1` is two indices, not a product."""
    return tuple(_evaluated(sub, counter)) if len(sub) == 2 and type(sub[0]) is Letter else None


def _generalise(first: Run, last: Run, differences: list[Difference], script: bool) -> Run | None:
    """The run with a hole wherever the two differ, which they may only in scripts."""
    if spell(first) == spell(last):
        return first
    if script and has(first, (",",)):
        lefts, rights = split(first, (",",)), split(last, (",",))
        pieces = [_generalise(a, b, differences, True) for a, b in zip(lefts, rights, strict=False)]
        comma = Sign(extent(first), ",")
        unlike = len(lefts) != len(rights) or None in pieces
        return None if unlike else tuple(item for piece in pieces for item in (*(piece or ()), comma))[:-1]
    if len(first) == len(last) and (items := _pairwise(first, last, differences, script)) is not None:
        return items
    if not script or not first or not last:
        return None
    # In `x_{i1}` and `x_{in}` only the end differs.
    shared = len(first) == 2 and type(first[0]) is Letter and type(first[1]) is Number and len(last) > 1
    keep = 1 if shared and spell(first[:1]) == spell(last[:1]) else 0
    differences.append((first[keep:], last[keep:]))
    return (*first[:keep], Sign(extent(first), COUNTER))


def _pairwise(first: Run, last: Run, differences: list[Difference], script: bool) -> Run | None:
    found: list[Difference] = []
    items = []
    for position, (left, right) in enumerate(zip(first, last, strict=True)):
        if spell((left,)) == spell((right,)):
            items.append(left)
            continue
        if (
            type(left) is not type(right)
            or isinstance(left, LEAVES)
            or len(runs_in(left)) != len(runs_in(right))
        ):
            return None
        indexed = _holds_positions(first, position)
        scripts = (
            [indexed, True, True] if type(left) is Scripted else [script or indexed] * len(runs_in(left))
        )
        pairs = zip(runs_in(left), runs_in(right), scripts, strict=True)
        inner = [_generalise(a, b, found, is_script) for a, b, is_script in pairs]
        if None in inner:
            return None
        items.append(_refill(left, [run for run in inner if run]))
    differences += found
    return tuple(items)


def _refill(item: Item, runs: list[Run]) -> Item:
    remaining = iter(runs)
    return rebuild(item, lambda old: next(remaining) if old else old)
