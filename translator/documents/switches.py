r"""What a document's tests come to: its flags, toggles and macros, as TeX, ifthen and etoolbox ask of them.

A test gives None where the document does not decide it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from translator.documents.definitions import Definition
from translator.syntax.controls import COMPARISONS
from translator.syntax.vocabulary import BUILT_IN

_NAME = r"\s*(\\[a-zA-Z@]+)"
_NUMBER = r"\s*(\\[a-zA-Z]+|\d{1,9})"
_COMPARISON = re.compile(rf"{_NUMBER}\s*([<=>]){_NUMBER}")
_UNDEFINED = (r"\undefined", r"\@undefined", r"\UNDEFINED", r"\UnDeFiNeD")
# arXiv typesets with pdfTeX.
_ENGINE_FLAGS = {"ifpdf": True, "ifPDFTeX": True, "ifpdftex": True} | dict.fromkeys(
    ("ifxetex", "ifXeTeX", "ifluatex", "ifLuaTeX"), False
)
_ENGINE_COMMANDS = frozenset(
    (r"\pdfoutput", r"\pdftexversion", r"\pdfinfo", r"\eTeXversion", r"\documentclass")
)


class Switches:
    def __init__(self, definitions: Mapping[str, Definition], has_file: Callable[[str], bool]) -> None:
        self.definitions = definitions
        self.has_file = has_file
        self.flags = {"iftrue": True, "iffalse": False, **_ENGINE_FLAGS}
        self.toggles: dict[str, bool] = {}
        self.packages: set[str] = set()

    def concerns(self, command: str) -> bool:
        """Whether the command tests or sets a flag."""
        return command in self.flags or flag_of(command) in self.flags

    def is_defined(self, command: str) -> bool:
        command = command.strip()
        is_flag = command[1:] in self.flags
        return command in self.definitions or command in _ENGINE_COMMANDS or command in BUILT_IN or is_flag

    def value(self, text: str) -> str | None:
        """The text with the document's plain macros written out, or None if it holds any other command."""
        for _ in range(5):
            text = re.sub(r"\\[a-zA-Z@]+", self._body, text[:1_000])
        return None if "\\" in text else text.strip()

    def equal(self, left: str, right: str) -> bool | None:
        values = self.value(left), self.value(right)
        return None if None in values else values[0] == values[1]

    def compare(self, left: str, relation: str, right: str) -> bool | None:
        numbers = [self.value(side) or "" for side in (left, right)]
        if relation not in COMPARISONS or not all(re.fullmatch(r"-?\d{1,9}", number) for number in numbers):
            return None
        return bool(COMPARISONS[relation](int(numbers[0]), int(numbers[1])))

    def primitive_test(self, command: str, text: str, position: int) -> tuple[bool | None, int]:
        r"""The test of an `\if` that ends at `position`, and the position after it."""
        if command in self.flags:
            return self.flags[command], position
        for name, pattern, decide in _PRIMITIVE_TESTS:
            if name == command and (test := pattern.match(text, position)):
                return decide(self, *test.groups()), test.end()
        return None, position

    def same_meaning(self, left: str, right: str) -> bool | None:
        r"""As `\ifx` compares two commands."""
        left, right = sorted(
            (self._aliased(left), self._aliased(right)), key=lambda n: n not in self.definitions
        )
        if left == right:
            return True
        if left in _UNDEFINED or right in _UNDEFINED:
            return not (self.is_defined(left) or self.is_defined(right))
        first, second = self.definitions.get(left), self.definitions.get(right)
        if first and second:
            return (first.body, first.delimiters) == (second.body, second.delimiters)
        if first:
            return right in (r"\empty", r"\@empty") and first.body == ""
        return False if r"\relax" in (left, right) else None

    def ifthen(self, test: str) -> bool | None:
        r"""The first argument of `\ifthenelse`, which is worked out from left to right."""
        first, *rest = re.split(r"\\(and|AND|or|OR)(?![a-zA-Z])", test.replace("%", ""))
        result = self._ifthen_term(first)
        for connective, term in zip(rest[::2], rest[1::2], strict=True):
            value = self._ifthen_term(term)
            if result is None or value is None:
                return None
            result = (result and value) if connective.lower() == "and" else (result or value)
        return result

    def _ifthen_term(self, term: str) -> bool | None:
        term = term.strip()
        if found := re.fullmatch(r"\\(?:not|NOT)(?![a-zA-Z])\s*(?:\{(.*)\}|(.*))", term, re.S):
            return _negated(self._ifthen_term(found[1] or found[2] or ""))
        if found := re.fullmatch(r"\\boolean\s*\{([^{}]*)\}", term):
            return self.flags.get("if" + found[1])
        if found := re.fullmatch(r"\\equal\s*\{([^{}]*)\}\s*\{([^{}]*)\}", term):
            return self.equal(found[1], found[2])
        if found := re.fullmatch(r"\\isundefined\s*\{([^{}]*)\}", term):
            return not self.is_defined(found[1])
        found = _COMPARISON.fullmatch(term)
        return self.compare(*found.groups()) if found else None

    def _body(self, command: re.Match[str]) -> str:
        definition = self.definitions.get(command[0])
        plain = definition is not None and definition.body is not None and not definition.delimiters
        return (definition.body or "") if definition and plain else command[0]

    def _aliased(self, command: str) -> str:
        definition = self.definitions.get(command)
        return definition.body if definition and definition.is_alias and definition.body else command


def flag_of(command: str) -> str:
    r"""`drafttrue` sets the flag `ifdraft`."""
    stem = command.removesuffix("true").removesuffix("false")
    return "if" + stem if stem != command else ""


def _negated(value: bool | None) -> bool | None:
    return None if value is None else not value


_Test = Callable[..., "bool | None"]
_PRIMITIVE_TESTS: tuple[tuple[str, re.Pattern[str], _Test], ...] = (
    ("if", re.compile(r"\s*[01]\s"), lambda switches: False),  # "\if0", an idiom for \iffalse
    ("if", re.compile(r"\s*(\\[a-zA-Z]+|\w)\s*(\\[a-zA-Z]+|\w)"), Switches.equal),
    ("ifdefined", re.compile(_NAME), Switches.is_defined),
    ("ifcsname", re.compile(r"\s*([\w@]+)\\endcsname"), lambda s, name: s.is_defined("\\" + name)),
    (
        "ifx",
        re.compile(r"\s*\\csname\s*([\w@]+)\\endcsname\s*\\relax"),
        lambda switches, name: not switches.is_defined("\\" + name),
    ),
    ("ifx", re.compile(_NAME + _NAME), Switches.same_meaning),
    ("ifnum", _COMPARISON, Switches.compare),
)


class Branching(NamedTuple):
    """A test of so many arguments, which its two branches follow."""

    arguments: int
    holds: _Test


BRANCHING = {
    "ifthenelse": Branching(1, Switches.ifthen),
    "iftoggle": Branching(1, lambda s, name: s.toggles.get(name)),
    "nottoggle": Branching(1, lambda s, name: _negated(s.toggles.get(name))),
    "ifbool": Branching(1, lambda s, name: s.flags.get("if" + name)),
    "notbool": Branching(1, lambda s, name: _negated(s.flags.get("if" + name))),
    "ifdef": Branching(1, Switches.is_defined),
    "ifundef": Branching(1, lambda s, command: not s.is_defined(command)),
    "ifcsdef": Branching(1, lambda s, name: s.is_defined("\\" + name)),
    "ifcsundef": Branching(1, lambda s, name: not s.is_defined("\\" + name)),
    "@ifundefined": Branching(1, lambda s, name: None if "@" in name else not s.is_defined("\\" + name)),
    "ifdefempty": Branching(1, lambda s, command: s.equal(command, "")),
    "ifdefstring": Branching(2, Switches.equal),
    "ifstrequal": Branching(2, lambda s, left, right: left == right),
    "IfStrEq": Branching(2, Switches.equal),
    "ifstrempty": Branching(1, lambda s, text: not text),
    "ifblank": Branching(1, lambda s, text: not text.strip()),
    "ifnumequal": Branching(2, lambda s, left, right: s.compare(left, "=", right)),
    "ifnumcomp": Branching(3, Switches.compare),
    # A package or a file that the document lacks may still be part of TeX.
    "@ifpackageloaded": Branching(1, lambda s, name: True if name in s.packages else None),
    "IfFileExists": Branching(
        1, lambda s, name: s.has_file(name) or (None if name.endswith(".sty") else False)
    ),
}
