"""What the declarations and the options state about the formula's symbols."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple, cast

from translator.diagnostics import NOWHERE, Span
from translator.ir.nodes import Role
from translator.meaning.statements.clauses import Clauses
from translator.meaning.statements.declarations import Declaration, Shape, Signature
from translator.meaning.symbols.heads import head_of
from translator.meaning.symbols.keys import Keys, find, unknown_key
from translator.meaning.symbols.lexicon import Lexicon
from translator.meaning.symbols.mentions import mention_of
from translator.meaning.vocabulary.kinds import (
    COLUMN,
    ROW,
    kinds_of,
)
from translator.meaning.vocabulary.names import Name, plain_name
from translator.meaning.vocabulary.polynomials import ONE
from translator.meaning.vocabulary.terms import Definition, Term, symbol_of


class Given(NamedTuple):
    """The shape of the last axes; `stacked` more come before them, in a family."""

    shape: Shape
    kinds: tuple[int, ...]
    reason: str
    span: Span = NOWHERE
    stacked: int = 0
    row: bool = False
    origin: str = ""  # set if it is borrowed, and so gives way to the equation


class Givens:
    """`names` are all the formula's symbols, with their usual Python names."""

    def __init__(
        self,
        clauses: Clauses,
        keys: Keys,
        lexicon: Lexicon,
        definitions: list[Definition],
        names: dict[Name, str],
    ) -> None:
        self._lexicon = lexicon
        self._shapes: dict[Name, list[Given]] = defaultdict(list)
        self._signatures = {name: s for s in clauses.signatures if (name := plain_name(s.subject[0]))}
        self._steps: dict[Name, list[Name]] = defaultdict(list)
        for name in names:
            self._steps[_this_step(name)].append(name)
        self.sampled = set(clauses.sampled)
        self.unused: dict[Name, Declaration] = {}
        for declaration in clauses.declarations:
            self._declare(declaration, names)
        for definition in definitions:
            self._sign(definition)
        stated = [given.shape for all_given in self._shapes.values() for given in all_given]
        stated += [shape for s in clauses.signatures for shape in (*s.arguments, s.result) if shape]
        self.sizes = {
            name
            for shape in (*stated, *keys.shapes.values())
            for size in shape
            for name in size.names
            if name.base
        }
        tuples = [name.entry[0] for name in names if name.entry]
        known = {**{name: name.python for name in (*self.unused, *tuples, *sorted(self.sizes))}, **names}
        found = {
            text: find(key, names, lexicon.stacks) or find(key, known, {})
            for text, key in keys.by_text.items()
        }
        self.keyed = {text: name._replace(version=0) for text, name in found.items() if name}
        for text, key in keys.by_text.items():
            # A key may name what only a description or an unused member of a chain mentions.
            if text not in self.keyed and key.name not in lexicon.survey.written | lexicon.spellings.keys():
                raise unknown_key(key, known)
        self.roles = {
            self.keyed[text]: cast(Role, role) for text, role in keys.roles.items() if text in self.keyed
        }
        self.sizes |= {name for name, role in self.roles.items() if role == "size"}
        self.scalar_arguments: set[Name] = set()
        for text, shape in keys.shapes.items():
            if name_given := self.keyed.get(text):
                self._give(name_given, shape)
                if not shape and name_given not in self.sizes:
                    self.scalar_arguments.add(name_given)

    def _declare(self, declaration: Declaration, names: Mapping[Name, str]) -> None:
        head = head_of(declaration.subject)
        mention = mention_of(head.symbol if head else declaration.subject[0])
        if mention is None or mention.exponent or (head is None and len(declaration.subject) > 1):
            return
        raised = {n for n, p in enumerate(mention.pieces) if p.place == "raised" and p.variable == Name("T")}
        flipped = mention.transposed or (bool(raised) and mention.name() not in names)
        left_out = raised if flipped else set()
        shape = declaration.shape[::-1] if flipped else declaration.shape
        letters = [n for n, p in enumerate(mention.pieces) if p.variable and p.variable.base.islower()]
        reason = f"declared at {declaration.origin}" if declaration.origin else "declared"
        whole = mention.name(left_out)
        matches = [
            (name, 0)
            for name in self._steps.get(_this_step(whole), ())
            if name == whole or whole not in names or not self._shapes[name]
        ]
        for size in range(1, min(len(letters), 3) + 1):
            for subset in combinations(letters, size):
                family = mention.name(left_out | set(subset))
                if not matches and family in names and self._lexicon.is_indexed(family):
                    matches.append((family, size))
        if not matches and not declaration.origin:
            self.unused.setdefault(whole, declaration)
            matches = [(whole, 0)]
        for name, stacked in matches:
            if not (declaration.origin and self._shapes[name]):
                of_member = declaration.origin and shape and shape[0].name not in self._lexicon.operands
                stacked = stacked or (self._lexicon.family_axes(name) if of_member else 0)
                given = _given(shape, stacked, reason, declaration.span)
                self._shapes[name].append(given._replace(origin=declaration.origin))

    def _sign(self, definition: Definition) -> None:
        """A signature declares the arguments and the result of the function that the formula defines."""
        titled = (s for name, s in self._signatures.items() if definition.title == name.python)
        signature = self._signatures.get(definition.name._replace(detail="")) or next(titled, None)
        if signature is None or definition.positions or signature.is_pointwise:
            return
        fits = len(signature.arguments) == len(definition.leading)
        stated = [*zip(definition.leading, signature.arguments, strict=False)] if fits else []
        for name, shape in (*stated, (definition.name, signature.result)):
            if shape is not None and not self._shapes[name]:
                self._shapes[name].append(
                    _given(shape, 0, "declared by the function's signature", signature.span)
                )

    def _give(self, name: Name, shape: Shape) -> None:
        stated = self._shapes[name]
        stated[:] = [given for given in stated if not given.origin]
        if (
            len(shape) == 2
            and shape[0] == ONE
            and any(given.row for rows in self._shapes.values() for given in rows)
        ):
            stated.append(Given(shape[1:], (ROW,), "given in shapes", row=True))
            return
        if len(shape) == 2 and shape[1] == ONE:  # then a declared column is passed as it is written
            stated[:] = [given for given in stated if given.kinds != (COLUMN,)]
        stated.append(Given(shape, kinds_of(len(shape)), "given in shapes"))

    def shapes_of(self, name: Name) -> list[Given]:
        return self._shapes.get(name._replace(version=0), [])

    def review_borrowed(self, kinds: Mapping[Name, int]) -> list[tuple[Given, bool]]:
        """Each borrowed shape, and whether the ranks bore it out."""
        stated = ((given, kind) for name, kind in kinds.items() for given in self.shapes_of(name))
        return [(given, kind in given.kinds) for given, kind in stated if given.origin]

    def is_row(self, name: Name) -> bool:
        """Declared 1 × h, or undeclared in a text that declares such rows."""
        alike = (given for stated in self._shapes.values() for given in stated)
        return any(given.row for given in self.shapes_of(name) or alike)

    def signature_of(self, name: Name) -> Signature | None:
        return self._signatures.get(name._replace(version=0, detail=""))

    def is_sample(self, name: Name) -> bool:
        """Whether it is written `x^{(i)}`."""
        mention, indices = self._lexicon.spellings.get(name, (None, ()))
        return mention is not None and any(mention.pieces[n].place == "paren" for n in indices)

    def is_target(self, term: Term) -> bool:
        symbol = symbol_of(term)
        return symbol is not None and symbol.name.base in ("r", "t", "p")


def _this_step(name: Name) -> Name:
    """One name for `h_t`, `h_{t-1}` and `h_{t+1}`."""
    sub, sup = ("t" if label in ("tm1", "tp1") else label for label in (name.sub, name.sup))
    return name._replace(
        sub=sub, sup=sup, version=0, detail=name.detail if name.detail.startswith("∂") else ""
    )


def earlier_step(name: Name) -> list[Name]:
    """The names that `name` is the next step of."""

    def before(label: str) -> list[str]:
        if label.endswith("p1"):
            return [label[:-2]]
        last = label.rsplit("_", 1)[-1]
        return (
            [f"{label}m1"]
            if len(last) == 1 or last == "ell"
            else [label[:-3] + "old"] * label.endswith("new")
        )

    name = name._replace(version=0)
    return [
        *(name._replace(sub=sub) for sub in before(name.sub)),
        *(name._replace(sup=sup) for sup in before(name.sup)),
    ]


def _given(shape: Shape, stacked: int, reason: str, span: Span) -> Given:
    if len(shape) == 2 and ONE in shape:
        row, vector = shape[0] == ONE, tuple(size for size in shape if size != ONE)
        if vector and not stacked:
            return Given(
                vector,
                (ROW if row else COLUMN,),
                f"{reason} as a {'row' if row else 'column'}",
                span,
                row=row,
            )
        shape = vector
    return Given(shape, kinds_of(len(shape) + stacked), reason, span, stacked)
