"""The identity of a symbol, and the Python name that a person would type for it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from translator.ir.reserved import RESERVED
from translator.meaning.vocabulary.surface import Phrase, runs_in, sign
from translator.syntax.tree import Accent, Item, Letter, Number, Run, Scripted, Sign, Word

_SIGN_IN_LABEL = {"-": "m", "+": "p", "<": "lt", "<=": "le", ">": "gt", ">=": "ge", "!=": "ne"}
_SIGN_AS_WORD = {
    "prime": "prime", "*": "star", "star": "star", "+": "plus", "-": "minus", "infty": "inf",
    "dagger": "dagger", "to": "to", "top": "T", "nabla": "grad", "partial": "d", "pm": "pm",
    "leftarrow": "from", "sum": "sum", "prod": "prod", "/": "over", "circ": "circ",
}  # fmt: skip
_ACCENT_SUFFIX = {"overrightarrow": "right", "overleftarrow": "left"}
_PREFIXES = ("Delta", "delta")
_VARIANTS = {f"var{name}": name for name in ("epsilon", "phi", "theta", "rho", "sigma", "pi", "kappa")}
_NOT_IDENTIFIER = re.compile(r"[^0-9A-Za-z]+")


COUNTER = "k#"  # an index that we introduce; no typed letter can clash with it


class Name(NamedTuple):
    """A symbol without its true indices. `version` counts its reassignments."""

    base: str
    font: str = ""
    accents: tuple[str, ...] = ()
    sub: str = ""
    sup: str = ""
    detail: str = ""
    version: int = 0

    @property
    def stem(self) -> Name:
        return Name(self.base, self.font, self.accents)

    @property
    def entry(self) -> tuple[Name, int] | None:
        """`stride[0]` as the name of the tuple and the position."""
        if not self.detail.startswith("entry "):
            return None
        return Name(self.detail.removeprefix("entry ")), int(self.base.rpartition("_")[2])

    @property
    def letter(self) -> str:
        """The base, with the variant shapes of Greek letters folded."""
        return _VARIANTS.get(self.base, self.base)

    @property
    def python(self) -> str:
        before = [accent for accent in self.accents if accent in _PREFIXES]
        after = [_ACCENT_SUFFIX.get(accent, accent) for accent in self.accents if accent not in _PREFIXES]
        return identifier("_".join([*before, self.letter, *after, self.sub, self.sup]))


def identifier(text: str) -> str:
    if not text.isascii():
        text = "".join(c if c.isascii() else _romanise(c) for c in unicodedata.normalize("NFKD", text))
    name = _NOT_IDENTIFIER.sub("_", text).strip("_")[:60] or "value"
    name = f"v{name}" if name[0].isdigit() else name
    return f"{name}_" if name in RESERVED else name


def _romanise(character: str) -> str:
    return f"u{ord(character):x}" if character.isalpha() else ""


def stem_of(item: Item | None) -> Name | None:
    """The name of a letter or word with its accents, scripts aside. None for anything else."""
    if type(item) is Scripted:
        item = item.base
    if type(item) is Letter:
        return Name(item.text, "" if item.font == "roman" else item.font)
    if isinstance(item, Word):
        return Name(item.text, detail=item.detail if isinstance(item, Phrase) else "")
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
    return stem._replace(sub=label(item.sub or ()), sup="sq" if squared else label(item.sup or ()))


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
