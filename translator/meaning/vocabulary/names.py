"""The identity of a symbol, and the Python name that a person would type for it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from translator.ir.reserved import RESERVED
from translator.meaning.vocabulary.surface import COUNTER as COUNTER
from translator.meaning.vocabulary.surface import Kind, Phrase, descend, runs_in, sign
from translator.syntax.tree import Accent, Item, Letter, Number, Run, Scripted, Sign, Word

_SIGN_IN_LABEL = {"-": "m", "+": "p", "<": "lt", "<=": "le", ">": "gt", ">=": "ge", "!=": "ne"}
_SIGN_AS_WORD = {
    "prime": "prime", "*": "star", "star": "star", "+": "plus", "-": "minus", "infty": "inf",
    "dagger": "dagger", "to": "to", "top": "T", "nabla": "grad", "partial": "d", "pm": "pm",
    "leftarrow": "from", "sum": "sum", "prod": "prod", "/": "over", "circ": "circ",
}  # fmt: skip
_NAMED_OR_PUNCTUATION = {
    *_SIGN_IN_LABEL,
    *_SIGN_AS_WORD,
    ",",
    ";",
    ".",
    "_",
    ":",
    "mid",
    "cdot",
    "times",
    "=",
}
_ACCENT_SUFFIX = {"overrightarrow": "right", "overleftarrow": "left"}
PREFIXES = ("Delta", "delta", "d")  # accents that are written before their letter
_VARIANTS = {f"var{name}": name for name in ("epsilon", "phi", "theta", "rho", "sigma", "pi", "kappa")}
_NOT_IDENTIFIER = re.compile(r"[^0-9A-Za-z]+")
SUPPLIED = -1  # the version of a function that the caller gives, apart from any value of that name
SQUARED = "sq"  # the label of a square that is one symbol
INVERSE = "inv"  # the label of a function's inverse
GRADIENT = "grad"  # how the name of a first derivative starts
HESSIAN = "hessian"  # and that of a second
AXIS = "k"  # an axis whose size has no name
# Sizes that the formula leaves unnamed take these, in order of first appearance among the arguments.
SPARE_SIZES = ("n", "m", "p", "q", "r", "s")


class Name(NamedTuple):
    """A symbol without its true indices.

    `detail` tells namesakes apart, and `version` counts reassignments.
    """

    base: str
    font: str = ""
    accents: tuple[str, ...] = ()
    sub: str = ""
    sup: str = ""
    kind: Kind = Kind.PLAIN
    detail: str = ""
    version: int = 0

    @property
    def stem(self) -> Name:
        return Name(self.base, self.font, self.accents)

    @property
    def original(self) -> Name:
        return self._replace(version=0) if self.version else self

    @property
    def entry(self) -> tuple[Name, int] | None:
        """`stride[0]` as the name of the tuple and the position."""
        return (Name(self.detail), int(self.base.rpartition("_")[2])) if self.kind is Kind.ENTRY else None

    def is_just(self, letters: frozenset[str]) -> bool:
        """One of these letters, with no typeface, accent or label."""
        return self.base in letters and self == Name(self.base)

    @property
    def letter(self) -> str:
        """The base, with the variant shapes of Greek letters folded."""
        return _VARIANTS.get(self.base, self.base)

    @property
    def python(self) -> str:
        return _python(self)


STEPS = Name("steps")  # the length of a loop whose end is in words
LAST_STEP = Name("T")  # of a sequence that runs backwards from an end without a name
CONVOLUTION = Name("conv")  # the function that a sign for one calls
GENERATOR = Name("rng")


@lru_cache(maxsize=1024)
def _python(name: Name) -> str:
    before = [accent for accent in name.accents if accent in PREFIXES]
    after = [_ACCENT_SUFFIX.get(accent, accent) for accent in name.accents if accent not in PREFIXES]
    return identifier("_".join([*before, name.letter, *after, name.sub, name.sup]))


def count_name(name: Name) -> Name:
    """The size of a set."""
    return Name("n", sub=name.python, kind=Kind.COUNT)


def identifier(text: str) -> str:
    if not text.isascii():
        text = "".join(c if c.isascii() else _romanise(c) for c in unicodedata.normalize("NFKD", text))
    name = _NOT_IDENTIFIER.sub("_", text).strip("_")[:60] or "value"
    name = f"v{name}" if name[0].isdigit() else name
    return f"{name}_" if name in RESERVED else name


def _romanise(character: str) -> str:
    return f"u{ord(character):x}" if character.isalpha() else ""


@lru_cache(maxsize=1024)
def _letter(text: str, font: str) -> Name:
    return Name(text, "" if font == "roman" else font)


def stem_of(item: Item | None) -> Name | None:
    """The name of a letter or word with its accents, scripts aside. None for anything else."""
    if type(item) is Scripted:
        item = item.base
    if type(item) is Letter:
        return _letter(item.text, item.font)
    if type(item) is Word:
        return Name(item.text)
    if type(item) is Phrase:
        return Name(item.text, kind=item.kind, detail=item.detail)
    if type(item) is Accent and len(item.body) == 1 and type(item.body[0]) is not Scripted:
        inner = stem_of(item.body[0])
        return inner and inner._replace(accents=(*inner.accents, item.name))
    return None


def plain_name(item: Item | None) -> Name | None:
    """The name of an item if all its scripts are labels."""
    stem = stem_of(item)
    if stem is None or type(item) is not Scripted:
        return stem
    squared = item.sup and type(item.sup[0]) is Number and item.sup[0].text == "2" and len(item.sup) == 1
    return stem._replace(sub=label(item.sub or ()), sup=SQUARED if squared else label(item.sup or ()))


def label(run: Run) -> str:
    """A script as part of a name: `t-1` is "tm1", `\\theta_{\\text{old}}` is "theta_old"."""
    if len(run) == 1 and type(run[0]) is Letter:
        return _VARIANTS.get(run[0].text, run[0].text)
    text = ""
    for position, item in enumerate(run):
        if isinstance(item, Letter):
            text += item.text if len(item.text) == 1 else f"_{_VARIANTS.get(item.text, item.text)}_"
        elif isinstance(item, Number):
            text += item.text
        elif isinstance(item, Word):
            text += f"_{item.text}_"
        elif isinstance(item, Sign):
            leads = position + 1 < len(run) and not sign(run[position + 1])
            text += (leads and _SIGN_IN_LABEL.get(item.text)) or f"_{_SIGN_AS_WORD.get(item.text, '')}_"
        else:
            accent = item.name if isinstance(item, Accent) else ""
            text += f"_{'_'.join(map(label, runs_in(item)))}_{accent}_"
    return "_".join(part for part in text.replace(" ", "_").split("_") if part)


def label_of_sum(text: str) -> str:
    """As `label`, for arithmetic that is already text."""
    return "".join(_SIGN_IN_LABEL.get(part, part) for part in text.replace("*", "").split())


def unnamed_signs(run: Run) -> list[str]:
    r"""The signs that a label leaves out, though `x_\perp` is not `x`."""
    signs = (sign(item) for item in descend(run) if type(item) is Sign)
    return [text for text in signs if text not in _NAMED_OR_PUNCTUATION]


def join_labels(labels: Iterable[str]) -> str:
    return "_".join(filter(None, labels))


class Namer:
    """Hands out distinct identifiers. The first to ask keeps the plain one."""

    def __init__(self) -> None:
        self.taken: set[str] = set()
        self._next: dict[str, int] = {}

    def claim(self, wanted: str, *alternatives: str) -> str:
        name = next((n for n in (wanted, *alternatives) if n not in self.taken), "")
        while not name or name in self.taken:
            self._next[wanted] = self._next.get(wanted, 1) + 1
            name = f"{wanted.rstrip('_')}_{self._next[wanted]}"
        self.taken.add(name)
        return name


def position_of(sample: Name) -> Name:
    """The index that runs over a sample's stack."""
    return Name(COUNTER, detail=f"of {sample.python}")
