"""What each written symbol is: its name, its indices, its power, and whether it is a function."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from translator.meaning.conventions import (
    CONSTANT_WORDS,
    FUNCTION_LETTERS,
    MODEL_LABELS,
    POWER_LETTERS,
    POWER_WORDS,
    SIZE_LETTERS,
    SMALL_GREEK,
    WEIGHT_LETTERS,
)
from translator.meaning.heads import ARGUMENT_SEPARATORS, Head, argument_items, overload
from translator.meaning.mentions import Mention, Piece
from translator.meaning.names import Name, label, plain_name, stem_of
from translator.meaning.notation import ADDITIVE, MULTIPLICATIVE, RELATIONS, uses
from translator.meaning.readings import Readings
from translator.meaning.surface import descend, fold_case, has, show, sign, whole_number
from translator.meaning.survey import Scope, Survey, is_class_label
from translator.syntax.tree import Fraction, Group, Item, Letter, Number, Root, Run, Scripted, Word


class Resolved(NamedTuple):
    """`look` is the name as written, where that is another spelling of the array `name`."""

    name: Name
    look: Name
    positions: list[Piece]
    exponent: Run
    transposed: bool


@dataclass
class Evidence:
    """What the options and declarations say, by name with every script as a label."""

    arrays: set[Name]
    functions: set[Name]
    sizes: set[Name]


class Lexicon:
    def __init__(self, survey: Survey, evidence: Evidence, readings: Readings) -> None:
        self.survey, self.evidence, self.readings = survey, evidence, readings
        self.stacks: dict[Name, Name] = {}  # a set, and the variable that runs over its members
        self.spellings: dict[Name, tuple[Mention, set[int]]] = {}
        self._resolved: dict[tuple[int, int], tuple[Item, Resolved]] = {}
        groups = [head.arguments for scope in survey.scopes for head in scope.heads if head.arguments]
        self._arguments = {name for group in groups for item in argument_items(group) if (name := plain_name(item))}
        self._named = survey.keys | survey.defined | evidence.arrays | evidence.sizes
        self._whole = survey.bare | evidence.arrays | survey.keys
        self._values = {name for scope in survey.scopes for name in scope.values | scope.in_bounds}
        self._raised_on_left = {
            name for scope in survey.scopes for head in scope.heads for name in self._raised(head)
        }
        self._carriers: Counter[Name] = Counter(
            name
            for _, name in {
                (mention.stem, name)
                for mention in survey.mentions.values()
                for piece in mention.pieces
                if piece.place == "raised" and _is_weight(mention.stem)
                for name in piece.names
            }
        )
        self._variances = self._find_variances()
        self._bold_indices = {
            mention.name(chosen): len(chosen)
            for scope in survey.scopes
            for mention in (*scope.left, *scope.right)
            if mention.stem.font == "bold" and (chosen := survey.index_pieces(mention, scope))
        }
        self._namesakes = self._find_namesakes()
        self.heads: dict[Name, Head] = {}
        self.head_scopes: dict[Name, Scope] = {}
        self.values: set[Name] = set()
        for scope in survey.scopes:
            for head in scope.heads:
                name = self.resolve(head.symbol, scope, defining=True).name
                if head.arguments:
                    self.heads[self.function_name(name, head.arguments)] = head
                    self.head_scopes[self.function_name(name, head.arguments)] = scope
                else:
                    self.values.add(name)

    def _find_namesakes(self) -> dict[Name, Name]:
        r"""Arrays that share their letter with a scalar: N_k beside a size N, or L_i in `L = \sum_i L_i`."""
        survey, found = self.survey, {}
        sizes = self._sizes() - survey.keys
        for scope in survey.scopes:
            for mention in (*scope.left, *scope.right):
                chosen = survey.index_pieces(mention, scope)
                whole = mention.name(chosen) if chosen else None
                summed = whole in survey.defined and mention.name() in survey.defined and any(
                    plain_name(head.symbol) == whole and any(m.stem == mention.stem for m in other.right)
                    for other in survey.scopes
                    for head in other.heads
                )
                if whole and (summed or (whole in sizes and whole not in scope.indices and whole.base in SIZE_LETTERS and not whole.font)):
                    found.setdefault(whole, mention.name())
        return found

    def _raised(self, head: Head) -> list[Name]:
        mention = self.survey.mention(head.symbol)
        pieces = mention.pieces if mention else []
        return [name for piece in pieces if piece.place == "raised" for name in piece.names]

    def _find_variances(self) -> set[Name]:
        r"""Squares that are symbols: `\sigma^2` if it is defined or keyed, or only ever under `\sqrt{\sigma^2 + \epsilon}`."""
        found = {name._replace(sup=name.sup[:-3]) for name in self._named if name.sup.endswith("sq")}
        sigmas = [
            m for m in self.survey.mentions.values() if m.stem.letter == "sigma" and m.name().sup == "sq"
        ]
        if sigmas:
            items = [
                i for scope in self.survey.scopes for run in scope.equation.members for i in descend(run)
            ]
            rooted = {
                id(i) for root in items if type(root) is Root and has(root.body, ("+",)) for i in root.body
            }
            heads = [head.arguments for scope in self.survey.scopes for head in scope.heads if head.arguments]
            rooted.update(id(item) for group in heads for item in group.body)
            smoothed = any(name.letter == "epsilon" for name in self.survey.bare) or bool(heads)
            for mention in sigmas:
                root = mention.name()._replace(sup="")
                if smoothed and id(mention.item) in rooted and root not in self.survey.written | self._named:
                    found.add(root)
        return found

    def averaged(self, name: Name, scope: Scope) -> Resolved | None:
        r"""The x of an undefined `\bar{x}` that stands beside it."""
        if name.accents[-1:] != ("bar",) or name in self._named or name.base in SMALL_GREEK:
            return None
        wanted = name._replace(accents=name.accents[:-1])
        for mention in scope.right:
            if mention.stem == wanted.stem:
                found = self.resolve(mention.item, scope)
                if found.look == wanted and (found.positions or (wanted.base.islower() and not wanted.sub)):
                    return found
        return None

    def function_name(self, name: Name, arguments: Group) -> Name:
        return name if name in self.evidence.functions else overload(name, arguments)

    def resolve(self, item: Item, scope: Scope, defining: bool = False) -> Resolved:
        cached = self._resolved.get((id(item), id(scope)))
        if cached:
            return cached[1]
        mention = self.survey.mention(item)
        assert mention is not None
        chosen = self.survey.index_pieces(mention, scope)
        dropped: set[int] = set()
        exponent, transposed = mention.exponent, mention.transposed
        for position, piece in enumerate(mention.pieces):
            if position not in chosen and piece.place in ("sub", "paren"):
                if self._is_fixed_position(mention, position, chosen, defining):
                    chosen.add(position)
        for position, piece in enumerate(mention.pieces):
            if piece.place == "raised":
                reading = self._raised_reading(mention, position, chosen, scope, defining)
                transposed |= reading == "a transpose"
                if reading == "an index":
                    chosen.add(position)
                elif reading != "a label":
                    dropped.add(position)
                    exponent = piece.run if reading == "a power" else exponent
        look = mention.name(chosen | dropped)
        look = look._replace(sup="2") if look.sup == "sq" and self._is_numbered(mention) else look
        positions = [mention.pieces[position] for position in sorted(chosen)]
        name = self._array(look, len(positions)) if positions else self._in_bold(look, item)
        resolved = Resolved(name, look if positions and look not in self._namesakes else name, positions, exponent, transposed)
        self.spellings.setdefault(resolved.name, (mention, chosen | dropped))
        self._resolved[id(item), id(scope)] = (item, resolved)
        return resolved

    def _in_bold(self, name: Name, item: Item) -> Name:
        r"""Authors drop the bold here and there: `|\Sigma|` beside `\boldsymbol{\Sigma}^{-1}`."""
        bold = name._replace(font="bold")
        if name.font or bold not in self.survey.bare or name in self._named or name in self.survey.called:
            return name
        if name in self._sizes() or (len(name.base) == 1 and name.base not in "ABSUVWXxw"):
            return name
        costs = {"the bold one": 0, "another symbol": 15}
        return bold if self.readings.ask(f"the plain {name.python}", costs, item.span) == "the bold one" else name

    def family_axes(self, name: Name) -> int:
        """How many indices a symbol has, if it keeps its bold face and is never whole."""
        mentions = [found for _, found in self._resolved.values() if found.name == name]
        sample = any(piece.place != "sub" for found in mentions for piece in found.positions)
        kept = all(found.look == name for found in mentions) and (sample or (name.font == "bold" and name.base.islower()))
        return min((len(found.positions) for found in mentions), default=0) if kept else 0

    def free_on_left(self, scope: Scope, taken: Container[Name]) -> list[Name]:
        """The free indices of a left side, beyond those that its name has `taken`."""
        right = [member for number, member in enumerate(scope.equation.members) if number != scope.target]
        free = [name for name in scope.free if name in scope.indices and name not in taken]
        return [name for name in free if any(uses(member, {name}) for member in right)]

    def is_indexed(self, name: Name) -> bool:
        return any(found.name == name and found.positions for _, found in self._resolved.values())

    def _array(self, name: Name, indices: int) -> Name:
        r"""`x_i` is an element of `\mathbf{x}`, and `w_{ij}` one of `\mathbf{W}`."""
        if name in self._namesakes:
            return self._namesakes[name]
        if name.font or name in self._whole:
            return name
        twins = [name._replace(font="bold")]
        if 0 < self._bold_indices.get(twins[0], 0) < indices:
            return twins[0]  # x_{ij} is an element of a bold x_i
        if len(name.base) == 1 or name.base in SMALL_GREEK:
            capital = name._replace(base=name.base.capitalize())
            twins += [capital._replace(font="bold"), capital] if indices > 1 else []
        return next((twin for twin in twins if twin in self._whole and twin not in self._sizes()), name)

    def _sizes(self) -> set[Name]:
        return self.evidence.sizes | {name for scope in self.survey.scopes for name in scope.in_bounds}

    def _is_fixed_position(self, mention: Mention, position: int, chosen: set[int], defining: bool) -> bool:
        """`x_1`, `x_N` or `X_{i,:}`, where the slot is an axis."""
        piece = mention.pieces[position]
        if has(piece.run, (":",)) or (len(piece.run) == 1 and sign(piece.run[0]) in ("cdot", "*")):
            others = [p for p in mention.pieces if p is not piece and p.place == "sub"]
            array = mention.name({position}) in self._whole or mention.slot(position) in self.survey.slots
            array = array and has(piece.run, (":",))
            return (
                (len(piece.run) == 1 and bool(others))
                or bool(chosen)
                or (array and mention.name() not in self._named)
            )
        if defining or mention.name(chosen) in self._named or mention.name() in self._arguments:
            return False
        if is_class_label(piece.variable):
            return True
        number = whole_number(piece.run)
        sampled = piece.variable is not None and any(piece.variable in s.samples for s in self.survey.scopes)
        if sampled and piece.variable and piece.variable.base in ("t", "k", "i"):
            drawn = any(mention.name() in scope.samples for scope in self.survey.scopes)
            return not drawn and (mention.stem.base in SMALL_GREEK or mention.name({position}) in self._named)
        stripped = mention.name(chosen | {position})
        if number is not None and mention.slot(position) not in self.survey.slots:
            alone = all(whole_number(p.run) is not None for p in mention.pieces if p.place == piece.place)
            keyed = stripped in self.survey.keys and stripped not in self.survey.bare
            bold = (
                not stripped.font and stripped._replace(font="bold") in self._whole and piece.place == "sub"
            )
            whole = bold and stripped._replace(font="bold") not in self.survey.defined
            listed = (
                piece.place == "sub" and len(mention.pieces) > 1 and mention.stem in self._whole and alone
            )
            return number < 10 and (keyed or whole or (listed and mention.stem not in self.survey.defined) or bool(
                chosen and piece.place == "sub" and (stripped in self._whole or position > min(chosen))
            ))  # fmt: skip
        if mention.slot(position) not in self.survey.slots:
            return False
        if number == 0:
            return stripped in self.survey.keys or self._starts_at_zero()
        return number is not None or (bool(piece.names) and piece.names <= self._sizes())

    def _starts_at_zero(self) -> bool:
        for scope in self.survey.scopes:
            for run in scope.equation.members:
                for item in descend(run):
                    sub = item.sub or () if type(item) is Scripted else ()
                    if len(sub) == 3 and sign(sub[1]) == "=" and whole_number(sub[2:]) == 0:
                        return True
        return False

    def _raised_reading(
        self, mention: Mention, position: int, chosen: set[int], scope: Scope, defining: bool
    ) -> str:
        piece = mention.pieces[position]
        whole, without = mention.name(chosen), mention.name(chosen | {position})
        number = whole_number(piece.run)
        if number == 2 and any(
            name == without or (chosen and name.stem == without) for name in self._variances
        ):
            return "a label"
        if piece.variable == Name("T") and not defining:
            return self._letter_t(mention, without)
        counted = not piece.names.isdisjoint(scope.indices) and piece.variable is not None
        if whole in self._named and not (counted and piece.variable in scope.bound):
            return (
                "an index"
                if counted and self.survey.slots and defining and self._is_summed(piece)
                else "a label"
            )
        if number is not None:
            return "a label" if number == 0 or defining or self._is_numbered(mention) else "a power"
        other = "an index" if counted and type(piece.run[0]) is not Scripted else "a label"
        if defining:
            return other
        if other == "a label" and without in self.survey.keys and whole not in self.survey.keys:
            return "a power"
        lean = self._lean_to_power(mention, piece, chosen, scope)
        if abs(lean) >= 40:
            return "a power" if lean > 0 else other
        costs = {"a power": max(-lean, 0), other: max(lean, 0)}
        return self.readings.ask(
            f"the superscript of {show((mention.item,))}", costs, mention.item.span, retry=True
        )

    def _is_summed(self, piece: Piece) -> bool:
        return any(piece.variable in scope.bound for scope in self.survey.scopes)

    def _is_numbered(self, mention: Mention) -> bool:
        """`W^2` beside `W^1` is the second of several."""
        first = mention.name()._replace(sup="1")
        return first in self.survey.written or (first._replace(sub="") in self.survey.written)

    def _letter_t(self, mention: Mention, name: Name) -> str:
        scalar = (
            not name.font and name.base in SMALL_GREEK and name.letter not in ("theta", "phi", "mu", "beta")
        )
        if Name("T") not in self._values or not scalar:
            return "a transpose"
        costs = {"a power": 0, "a transpose": 25}
        return self.readings.ask(
            f"the superscript of {show((mention.item,))}", costs, mention.item.span, retry=True
        )

    def _lean_to_power(self, mention: Mention, piece: Piece, chosen: set[int], scope: Scope) -> int:
        """Positive for a power, negative for a label or an index."""
        stem, first = mention.stem, piece.run[0]
        raised = next(iter(sorted(piece.names)), Name(""))
        constant = stem.base in SMALL_GREEK and not stem.font and stem.letter not in ("theta", "phi", "mu")
        if type(first) is Scripted and first.sub:
            return 40 if not _is_weight(stem) or stem.font == "" else -25
        if piece.names <= self._raised_on_left:
            return -40 if not constant or mention.pieces[1:] else -25
        if isinstance(first, Word):
            valued = raised in self._values or fold_case(raised.base) in POWER_WORDS | CONSTANT_WORDS
            return 40 if valued or raised in self.survey.keys else -40
        if piece.variable is None and not has(piece.run, ADDITIVE):
            return 25 if piece.names & (self._values | scope.indices) and not _is_weight(stem) else -40
        known = raised in self.survey.keys or raised in self._values
        if raised.base in SMALL_GREEK:
            policy = raised.letter in MODEL_LABELS | {"pi", "mu"} and not known
            return -40 if policy or (raised.letter == "pi" and stem.base.isupper()) else 40
        if stem.font == "cal" or (stem.base in ("W", "U") and raised not in scope.indices):
            return -40
        if raised in scope.indices:
            if stem.base in WEIGHT_LETTERS or (stem.font == "bold" and stem.base.islower()):
                return -40 if stem.base != "w" or stem.font or chosen else -10
            if constant and not chosen:
                return 40
            sample = raised.base in ("i", "j", "l", "ell", "h") and not any(
                p.variable == raised for p in self._others(scope)
            )
            return -15 if sample or chosen else 25
        if _is_weight(stem) and not (known and stem.base not in WEIGHT_LETTERS):
            return 15 if stem.base in ("A", "P", "M") and raised.base in ("k", "n", "t") else -40 + 25 * known
        if known or (constant and raised.base in POWER_LETTERS and not (chosen and raised.base.isupper())):
            return 40
        if self._carriers[raised] or raised.base not in POWER_LETTERS or raised.base.isupper():
            return -40
        if raised.base in ("p", "n"):
            return 25
        return -10 if raised.base == "t" or (mention.pieces[1:] and not chosen) else 15

    def _others(self, scope: Scope) -> list[Piece]:
        return [piece for mention in scope.right for piece in mention.pieces if piece.place == "sub"]

    def is_function(self, name: Name, group: Group, raised: bool) -> bool:
        """Whether `name(...)` is a call rather than a product. `raised` says that the bracket has a power."""
        body = group.body
        if name in self.evidence.functions or self.function_name(name, group) in self.heads:
            return name not in self.evidence.arrays or name in self.evidence.functions
        if name in self.evidence.arrays or name in self.values or not body:
            return False
        if has(body, (*ARGUMENT_SEPARATORS, *RELATIONS)) or name.detail == "∂" and name.base.startswith("grad"):
            return True
        lone = len(body) == 1 and stem_of(body[0]) is not None
        if name in self._values and name.letter != "sigma" and not (lone and name.letter in FUNCTION_LETTERS):
            return False
        if name.base in SMALL_GREEK and (name.sub or raised) and name.sub not in MODEL_LABELS and _is_complement(body):
            return False
        if name.letter in FUNCTION_LETTERS or name.font in ("cal", "bb") or name.sub in MODEL_LABELS or lone:
            return True
        if len(name.base) > 1 and name.base not in SMALL_GREEK and not name.base[0].isupper():
            return fold_case(name.base) not in CONSTANT_WORDS and self._ask_call(
                name, group, 15 + 25 * (not has(body, ADDITIVE))
            )
        if len(name.base) > 1 and name.base not in SMALL_GREEK and name.base not in _GREEK_MATRICES:
            return True
        if name.base in SMALL_GREEK and not name.font:
            weights = stem_of(body[0])
            layer = weights is not None and weights.base == "W" and (name.base == "delta" or not has(body, ADDITIVE))
            return layer and len(body) > 1 and self._ask_call(name, group, 15)
        nested = len(body) == 2 and type(body[1]) is Group and type(body[0]) in (Letter, Word, Scripted)
        needless = not raised and not has(body, ADDITIVE | MULTIPLICATIVE) and type(body[0]) is not Fraction
        if name.base in WEIGHT_LETTERS or name.font == "bold":
            return False
        if nested or (needless and name.base.islower()):
            return self._ask_call(name, group, 40 if nested else 15)
        return name.base == "h" and self._ask_call(name, group, 10)

    def _ask_call(self, name: Name, group: Group, margin: int) -> bool:
        question = f"the bracket after {name.python}"
        return self.readings.ask(question, {"a call": 0, "a product": margin}, group.span) == "a call"

    def latex(self, name: Name) -> str:
        """The symbol as the text has it, without its indices."""
        found = self.spellings.get(name._replace(version=0)) or self.spellings.get(
            name._replace(detail="", version=0)
        )
        if found is None:
            return _default_latex(name)
        mention, left_out = found
        item = mention.item
        if type(item) is not Scripted or mention.stem.detail:
            return show((item.base if type(item) is Scripted else item,))
        if (
            not left_out
            and not mention.exponent
            and not mention.transposed
            and mention.stem.font == name.font
        ):
            return show((item,))
        kept = [piece for position, piece in enumerate(mention.pieces) if position not in left_out]
        sub = ",".join(show(piece.run) for piece in kept if piece.place == "sub")
        sup = "".join(_raised_latex(piece) for piece in kept if piece.place != "sub")
        base = show((item.base,)) if mention.stem == name.stem else _default_latex(name.stem)
        return base + f"_{{{sub}}}" * bool(sub) + f"^{{{sup}}}" * bool(sup)


_GREEK_MATRICES = ("Sigma", "Lambda", "Theta", "Omega", "Delta")


def _is_complement(run: Run) -> bool:
    """`1 - p`."""
    return type(run[0]) is Number and has(run, ADDITIVE)


def _is_weight(stem: Name) -> bool:
    return stem.font == "bold" or stem.base in WEIGHT_LETTERS or stem.base[:1].isupper()


def _raised_latex(piece: Piece) -> str:
    text = rf"\{label(piece.run)} " if sign(piece.run[0]) == "prime" else show(piece.run)
    return f"({text})" if piece.place == "paren" else text


def _default_latex(name: Name) -> str:
    base = (
        name.base
        if len(name.base) == 1
        else rf"\{name.base}"
        if _is_greek(name)
        else rf"\text{{{name.base}}}"
    )
    base = rf"\mathbf{{{base}}}" if name.font == "bold" else base
    for accent in name.accents:
        base = rf"\{accent}{{{base}}}"
    return base + f"_{{{name.sub}}}" * bool(name.sub) + f"^{{{name.sup}}}" * bool(name.sup)


def _is_greek(name: Name) -> bool:
    return name.base.lower() in SMALL_GREEK
