"""Symbol keys: how options and lookups name a symbol, in LaTeX or by its Python name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import get_args

from translator.diagnostics import TranslationError, error
from translator.ir.nodes import Role
from translator.meaning.analysis import Options
from translator.meaning.choices.questions import Choices
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.declarations import read_size
from translator.meaning.statements.regrouping import regroup
from translator.meaning.statements.tidy import tidy
from translator.meaning.symbols.candidates.words import Words, spelled_out
from translator.meaning.symbols.examples import read_examples
from translator.meaning.symbols.heads import head_of, overload
from translator.meaning.symbols.mentions import Mention, Place, is_class_label, mention_of
from translator.meaning.vocabulary.givens import Shape
from translator.meaning.vocabulary.kinds import MAX_RANK
from translator.meaning.vocabulary.names import (
    INVERSE,
    SQUARED,
    Name,
    count_name,
    identifier,
    join_labels,
    plain_name,
)
from translator.meaning.vocabulary.polynomials import Poly
from translator.meaning.vocabulary.surface import Kind, bracket, sign, spell
from translator.syntax import Macros, parse
from translator.syntax.tree import Run

ROLES = get_args(Role)
_MAX_INDICES = 4  # left out of one key
_MAX_LISTED = 20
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
    run = regroup(tidy(Words(Choices(), {spelling}).join(run), [], Choices()), Choices())
    head = head_of(run)
    mention = mention_of(head.symbol) if head else None
    key = Key(text, run, mention, mention.name() if mention else None, spelling)
    if head and head.arguments and key.name:
        key.name = overload(key.name, head.arguments)
    elif len(run) == 1 and (raised := mention_of(run[0])) and spell(raised.exponent) == "- 1":
        key.name = raised.name()._replace(sup=join_labels((raised.name().sup, INVERSE)))
    elif len(run) == 1 and sign(run[0]) == "emptyset":
        key.name = Name("emptyset")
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
            ("examples", options.examples),
        ):
            if not isinstance(option, Mapping):
                raise error("bad-option", f"{what} must be a dictionary")
        for what, listed in (("outputs", options.outputs), ("logs", options.logs)):
            if isinstance(listed, str):
                raise error("bad-option", f"{what} must be a list of symbols", help=f"write [{listed!r}]")
        self.logs = tuple(options.logs)
        texts = dict.fromkeys(
            [*options.shapes, *options.roles, *options.examples, *options.outputs, *self.logs]
        )
        self.by_text = {text: read_key(text, macros) for text in texts}
        self.scan = None if options.scan is None else read_key(options.scan, macros)
        self.shapes = {text: _read_shape(text, shape, macros) for text, shape in options.shapes.items()}
        self.examples = read_examples(options.examples, options.batch_axes)
        functions = [text for text, example in options.examples.items() if callable(example)]
        self.roles, self.outputs = dict.fromkeys(functions, "function") | dict(options.roles), options.outputs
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

    def names(self, texts: Iterable[str] | None = None) -> set[Name]:
        return {
            name for text in (self.by_text if texts is None else texts) if (name := self.by_text[text].name)
        }

    def arrays(self) -> set[Name]:
        return self.names([*self.shapes, *self.examples.shapes])

    def with_role(self, *roles: str) -> set[Name]:
        return self.names(text for text, role in self.roles.items() if role in roles)


def _read_shape(text: str, shape: Sequence[int | str] | str, macros: Macros | None) -> Shape:
    if isinstance(shape, str):
        shape = [size for size in re.split(r"[\s,×]+", shape.strip(" ()")) if size]
    help = f"give whole numbers or names, as in shapes={{{text!r}: (3, 'n')}}"
    if not isinstance(shape, Sequence) or len(shape) > MAX_RANK:
        raise error(
            "bad-option", f"the shape of {text} must be a sequence of at most {MAX_RANK} sizes", help=help
        )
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
    firsts = list({name.original: name for name in reversed(list(names))}.values())[::-1]
    exact = [name for name in names if name.original == key.name]
    if found := exact or [name for name, python in names.items() if python == key.text]:
        return found[0]
    if key.name is None:
        return next((name for name in names if key.run and name.detail == spell(key.run)), None)
    if stacks.get(key.name) in names:
        return stacks[key.name]
    wanted = [key.name, *_without_indices(key.mention), *_as_estimate(key.mention)]
    is_a_set = count_name(key.name) in names  # so no other typeface of its letter
    for loosen in (_same, _without_detail) if is_a_set else (_same, _without_detail, _without_font):
        for candidate in wanted:
            if len(found := [name for name in firsts if loosen(name) == loosen(candidate)]) == 1:
                return found[0]
    steps = [name for name in firsts if _is_step_of(name.original, key.name)]
    return steps[0] if len(steps) == 1 else None


def _without_indices(mention: Mention | None) -> list[Name]:
    if mention is None:
        return []
    letters = [
        position
        for position, piece in enumerate(mention.pieces)
        if piece.place is Place.BRACKET or (piece.variable and piece.variable.base in LETTERS.key_index)
    ]
    sizes = range(1, min(len(letters), _MAX_INDICES) + 1)
    return [mention.name(subset) for size in sizes for subset in combinations(letters, size)]


def _as_estimate(mention: Mention | None) -> list[Name]:
    """A loop calls `x_{0|0}` x_0."""
    if mention is None or len(mention.pieces) != 2:
        return []
    first, second = mention.name({0}), mention.name({1})
    return [first] if first == second else []


def _same(name: Name) -> Name:
    return name.original


def _without_detail(name: Name) -> Name:
    sup = "2" if name.sup == SQUARED and name.base[:1].isupper() else name.sup
    return name._replace(kind=Kind.PLAIN, detail="", version=0, sup=sup)


def _without_font(name: Name) -> Name:
    return _without_detail(name)._replace(font="", base=name.letter)


def _is_step_of(name: Name, whole: Name) -> bool:
    """`x` for the only `x_t`."""
    if name.sub in LETTERS.key_step or is_class_label(name):
        return name._replace(sub="", kind=Kind.PLAIN, detail="") == whole
    return name.sup in LETTERS.key_step and name._replace(sup="") == whole


def unknown_key(key: Key, names: Mapping[Name, str]) -> TranslationError:
    import difflib  # slow to load, and only wanted here

    known = list(dict.fromkeys(names.values()))
    near = difflib.get_close_matches(identifier(key.text), known, n=1)
    help = (
        f"did you mean {near[0]}?" if near else f"the symbols are {', '.join(known[:_MAX_LISTED]) or 'none'}"
    )
    return error("unknown-key", f"the formula has no symbol {key.text}", help=help)
