"""Symbol keys: how options and lookups name a symbol, in LaTeX or by its Python name."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from translator.diagnostics import TranslationError, error
from translator.meaning.analysis import Options
from translator.meaning.statements.declarations import Shape, count_name, read_size
from translator.meaning.statements.tidy import tidy
from translator.meaning.statements.words import Words, spelled_out
from translator.meaning.symbols.heads import head_of, overload
from translator.meaning.symbols.mentions import Mention, mention_of
from translator.meaning.vocabulary.names import Name, identifier, plain_name
from translator.meaning.vocabulary.polynomials import Poly
from translator.meaning.vocabulary.readings import Readings
from translator.meaning.vocabulary.surface import bracket, spell
from translator.syntax import Macros, parse
from translator.syntax.tree import Run

ROLES = ("data", "parameter", "constant", "size", "index", "function")
_PYTHON_NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)


@dataclass
class Key:
    """`spelling` is the key's letters, if it is nothing more than a word."""

    text: str
    run: Run = ()
    mention: Mention | None = None
    name: Name | None = None
    spelling: str = ""


def read_key(text: str, macros: Macros | None) -> Key:
    if not isinstance(text, str):
        raise error("bad-option", f"a symbol key must be a string, not {type(text).__name__}")
    try:
        run = parse(text, macros).items
    except TranslationError as failure:
        if failure.diagnostic.code == "lost-backslash":
            raise error(
                "lost-backslash", f"the key {text!r} has lost a backslash", help=failure.diagnostic.help
            ) from None
        return Key(text)
    spelling = spelled_out(run)
    run = tidy(Words(Readings({}, {}), {spelling}).join(run), [])
    head = head_of(run)
    mention = mention_of(head.symbol) if head else None
    key = Key(text, run, mention, mention.name() if mention else None, spelling)
    if head and head.arguments and key.name:
        key.name = overload(key.name, head.arguments)
    elif len(run) == 1 and (bars := bracket(run[0], ("|",))) and len(bars.body) == 1:
        key.name = (members := plain_name(bars.body[0])) and count_name(members)
    return key


class Keys:
    """The options' keys, with the shapes and roles that they give."""

    def __init__(self, options: Options, macros: Macros | None) -> None:
        for what, option in (
            ("shapes", options.shapes),
            ("roles", options.roles),
            ("readings", options.readings),
        ):
            if not isinstance(option, Mapping):
                raise error("bad-option", f"{what} must be a dictionary")
        if isinstance(options.outputs, str):
            raise error(
                "bad-option", "outputs must be a list of symbols", help=f"write [{options.outputs!r}]"
            )
        texts = dict.fromkeys([*options.shapes, *options.roles, *options.outputs])
        self.by_text = {text: read_key(text, macros) for text in texts}
        self.shapes = {text: _read_shape(text, shape, macros) for text, shape in options.shapes.items()}
        self.roles, self.outputs = options.roles, options.outputs
        for text, role in self.roles.items():
            if role not in ROLES:
                raise error(
                    "bad-option",
                    f"{role!r} is not a role, for {text}",
                    help=f"choose from {', '.join(ROLES)}",
                )

    def spellings(self) -> set[str]:
        return {key.spelling for key in self.by_text.values()} | self.by_text.keys()

    def recognise(self, written: set[Name]) -> None:
        """Take a key as a Python name where its LaTeX means nothing in this text."""
        strangers = [
            key
            for key in self.by_text.values()
            if key.name not in written and _PYTHON_NAME.fullmatch(key.text)
        ]
        by_python = {name.python: name for name in sorted(written, reverse=True)} if strangers else {}
        for key in strangers:
            key.name = by_python.get(key.text, key.name)

    def names(self, role: str = "") -> set[Name]:
        """Those with this role, those with a shape ("array"), or all."""
        texts: Collection[str] = self.by_text
        if role:
            texts = (
                self.shapes if role == "array" else [text for text in self.roles if self.roles[text] == role]
            )
        return {name for text in texts if (name := self.by_text[text].name)}


def _read_shape(text: str, shape: Sequence[int | str] | str, macros: Macros | None) -> Shape:
    if isinstance(shape, str):
        shape = [size for size in re.split(r"[\s,×]+", shape.strip(" ()")) if size]
    help = f"give whole numbers or names, as in shapes={{{text!r}: (3, 'n')}}"
    if not isinstance(shape, Sequence) or len(shape) > 8:
        raise error("bad-option", f"the shape of {text} must be a sequence of at most 8 sizes", help=help)
    sizes = [_read_size(size, macros) for size in shape]
    if not all(sizes):
        raise error("bad-option", f"cannot read the shape of {text}: {shape!r}", help=help)
    return tuple(size for size in sizes if size)


def _read_size(size: int | str, macros: Macros | None) -> Poly | None:
    if not isinstance(size, str):
        whole = hasattr(size, "__index__") and not isinstance(size, bool) and size > 0
        return Poly.of(int(size)) if whole else None
    latex = re.sub(r"_(\w{2,})", r"_{\\text{\1}}", size) if "\\" not in size else size
    latex = re.sub(r"(?<![\w{\\])([A-Za-z]{2,})", r"\\text{\1}", latex) if "\\" not in size else size
    try:
        found = read_size(parse(latex, macros).items)
    except TranslationError:
        return None
    return found if found and (found.constant is None or found.constant >= 1) else None


def find(key: Key, names: Mapping[Name, str], stacks: Mapping[Name, Name]) -> Name | None:
    """The symbol that a key means, among these with their Python names. Of several versions, the first.

    `stacks` are other names that an array goes by.
    """
    exact = [name for name in names if name._replace(version=0) == key.name]
    for matches in (exact, [name for name, python in names.items() if python == key.text]):
        if matches:
            return matches[0]
    if key.name is None:
        described = [name for name in names if name.detail == spell(key.run)] if key.run else []
        return next(iter(described), None)
    if stacks.get(key.name) in names:
        return stacks[key.name]
    wanted = [key.name, *_without_indices(key.mention)]
    for loosen in (_same, _without_detail, _without_font):
        for candidate in wanted:
            found = list(
                {
                    name._replace(version=0): name
                    for name in reversed(list(names))
                    if loosen(name) == loosen(candidate)
                }.values()
            )
            if len(found) == 1:
                return found[0]
    stripped = {name._replace(version=0) for name in names if _is_step_of(name, key.name)}
    return (
        next(name for name in names if name._replace(version=0) in stripped) if len(stripped) == 1 else None
    )


def _without_indices(mention: Mention | None) -> list[Name]:
    pieces = mention.pieces if mention else []
    letters = [
        n
        for n, piece in enumerate(pieces)
        if piece.place == "bracket" or (piece.variable and piece.variable.base in "ijklmnt")
    ]
    subsets = (
        subset for size in range(1, min(len(letters), 4) + 1) for subset in combinations(letters, size)
    )
    return [mention.name(set(subset)) for subset in subsets] if mention else []


def _same(name: Name) -> Name:
    return name._replace(version=0)


def _without_detail(name: Name) -> Name:
    return name._replace(
        detail="", version=0, sup="2" if name.sup == "sq" and name.base[:1].isupper() else name.sup
    )


def _without_font(name: Name) -> Name:
    return _without_detail(name)._replace(font="", base=name.letter)


def _is_step_of(name: Name, whole: Name) -> bool:
    """`x` for the only `x_t`."""
    lettered = (name.sub in tuple("tnkl") or (name.base, name.sub) == ("y", "i")) and name._replace(
        sub="", version=0, detail=""
    ) == whole
    return lettered or (name.sup in tuple("tnkl") and name._replace(sup="", version=0) == whole)


def unknown_key(key: Key, names: Mapping[Name, str]) -> TranslationError:
    import difflib  # slow to load, and only wanted here

    known = list(dict.fromkeys(names.values()))
    near = difflib.get_close_matches(identifier(key.text), known, n=1)
    help = f"did you mean {near[0]}?" if near else f"the symbols are {', '.join(known[:20]) or 'none'}"
    return error("unknown-key", f"the formula has no symbol {key.text}", help=help)
