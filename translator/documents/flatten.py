r"""A LaTeX project as one text: includes read, conditionals decided, hidden environments shown.

Comments shrink to a bare "%", as they still keep a line from ending a paragraph. Definitions
leave the text for `scopes`. Macros that only math needs are left to the formula's own expander.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from translator.documents import packages
from translator.documents.conditionals import Conditionals
from translator.documents.definitions import DEFINERS, Arguments, Definition, Effect, read_definition
from translator.documents.effects import BARE_DISPLAY, effect_of
from translator.documents.files import Files
from translator.documents.groups import Groups
from translator.documents.pieces import Place, Scope
from translator.documents.switches import BRANCHING, Switches, flag_of
from translator.syntax.box_marks import ENVIRONMENT

_MAX_NESTING = 40
_EXPANSION_ALLOWANCE = 1_000_000  # characters, beyond ten for each one read from a file

_VERBATIM = r"[BL]?[vV]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?|tcblisting|pycode"
_NOT_TEXT = re.compile(
    rf"""\\begin\s*\{{(?P<block>{_VERBATIM})\}}.*?(?:\\end\s*\{{(?P=block)\}}|\Z)
    | \\(?:url|href|path)\{{[^{{}}\n]*\}}
    | \\(?:lstinline(?:\[[^\]\n]{{0,200}}\])?|mintinline\{{\w*\}})\{{[^{{}}\n]*\}}
    | \\(?:verb\*?|lstinline(?:\[[^\]\n]{{0,200}}\])?)(?P<mark>[^a-zA-Z\s{{])[^\n]{{0,500}}?(?P=mark)
    | (?P<escape>\\[\\%])
    | (?P<comment>%[^\n]*)""",
    re.S | re.X,
)
_COMMAND = re.compile(
    r"\\(?:(?P<side>begin|end)\s*\{(?P<environment>[^{}\\]*)\}|(?P<name>[a-zA-Z@]+)|.)"
    r"|[{}]|\$\$?|\n[ \t]*\n",
    re.S,
)
_OPENERS = {"{": "{", r"\bgroup": "{", r"\begingroup": "", r"\[": r"\[", r"\(": r"\("}
_CLOSERS = {"}": "{", r"\egroup": "{", r"\endgroup": "", r"\]": r"\[", r"\)": r"\("}
_ARGUMENT_FOLLOWS = re.compile(r"(?:[}\]*]|\\[a-zA-Z@]+)[\s%]*\Z")
_NAME = re.compile(r"\\[a-zA-Z]+")
_INTERNAL = re.compile(r"\\[a-zA-Z]*@")
_BARE_FILE = re.compile(r"[ \t]*([^\s{}\\%]+)")
_BOX = re.compile(rf"\\end\s*\{{{ENVIRONMENT}\}}")
_TEST = re.compile(r"\s*\\(if[a-zA-Z@]*)")
_IN_A_FOLDER = ("import", "subimport", "inputfrom", "subinputfrom", "includefrom", "subincludefrom")
# Commands that set a switch, and the value that they give it. None is that of their second argument.
_FLAG_SETTERS = {
    **dict.fromkeys(("newboolean", "provideboolean", "newbool", "providebool", "boolfalse"), False),
    **dict.fromkeys(("setboolean", "setbool"), None),
    "booltrue": True,
}
_TOGGLE_SETTERS = {
    "newtoggle": False,
    "providetoggle": False,
    "togglefalse": False,
    "toggletrue": True,
    "settoggle": None,
}


@dataclass
class Flat:
    """`places` and `scopes` say what holds from an offset on. An `exact` place moves with each new line."""

    text: str = ""
    places: list[tuple[int, Place, bool]] = field(default_factory=list)
    scopes: list[tuple[int, Scope]] = field(default_factory=list)
    definitions: dict[str, Definition] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


class _Input:
    """A file or an expansion being read. The text before `done` has been passed on or dropped."""

    def __init__(self, text: str, place: Place, exact: bool) -> None:
        self.text = text
        self.arguments = Arguments(text)
        self.place = place
        self.exact = exact
        self.done = 0

    def advance(self, position: int) -> None:
        if self.exact:
            lines = self.text.count("\n", self.done, position)
            self.place = Place(self.place.file, self.place.line + lines)
        self.done = position


def flatten(files: Files, main: str, text: str) -> Flat:
    return _Flattener(files, main).run(text)


class _Flattener:
    def __init__(self, files: Files, main: str) -> None:
        self._files = files
        self._main = main
        self._groups = Groups()
        self._flat = Flat(scopes=[(0, self._groups.scope)], definitions=self._groups.definitions)
        self._chunks: list[str] = []
        self._length = 0
        self._open_files: list[str] = []
        self._packages: set[str] = set()
        self._in_package = False
        self._nesting = 0
        self._allowance = _EXPANSION_ALLOWANCE
        self._in_preamble = False
        self._switches = Switches(self._flat.definitions, lambda name: bool(self._find_text(main, name)))
        self._conditionals = Conditionals(self._switches)
        # A handler takes the position after its command. It returns where to go on, or None to keep the text.
        self._handlers: dict[str, Callable[[_Input, str, int], int | None]] = {
            **dict.fromkeys(DEFINERS, self._define),
            **dict.fromkeys(("input", "include", "subfile", *_IN_A_FOLDER), self._include),
            **dict.fromkeys(("usepackage", "RequirePackage", "documentclass"), self._load),
            **dict.fromkeys((*_FLAG_SETTERS, *_TOGGLE_SETTERS), self._set_switch),
            **dict.fromkeys(
                ("excludecomment", "excludeversion", "includecomment"), self._comment_environment
            ),
            **dict.fromkeys(("else", "fi", "unless"), self._branch),
            **dict.fromkeys(BRANCHING, self._choose),
            "InputIfFileExists": self._include_if_there,
            "newif": self._new_flag,
            "endinput": lambda source, name, position: (
                len(source.text) if self._conditionals.certain else position
            ),
        }

    def run(self, text: str) -> Flat:
        self._read_file(self._main, text)
        self._flat.text = "".join(self._chunks)
        return self._flat

    def _read_file(self, name: str, text: str) -> None:
        self._allowance += 10 * len(text)
        self._open_files.append(name)
        conditionals = len(self._conditionals.open)
        self._read(_NOT_TEXT.sub(_blank, text.removesuffix("\n") + "\n"), Place(name, 1), exact=True)
        del self._conditionals.open[conditionals:]  # which \endinput may have left open
        self._open_files.pop()

    def _read(self, text: str, place: Place, exact: bool) -> None:
        if self._nesting >= _MAX_NESTING:
            self._warn(place, "includes or macros are nested too deeply; the rest of them is left out")
            return
        self._nesting += 1
        source = _Input(text, place, exact)
        position = 0
        while command := _COMMAND.search(text, position):
            position = command.end()
            name = command["environment"] if command["side"] else command[0][1:]
            if handler := self._handler(command):
                self._emit(source, command.start())
                if (after := handler(source, name, position)) is not None:
                    source.advance(position := after)
            elif not self._in_package:
                self._follow_groups(source, command)
        self._emit(source, len(text))
        self._nesting -= 1

    def _handler(self, command: re.Match[str]) -> Callable[[_Input, str, int], int | None] | None:
        if command["side"]:
            return self._begin if command["side"] == "begin" else self._end
        name = command["name"] or ""
        if name in self._handlers:
            return self._handlers[name]
        if not self._in_package and self._expandable(command[0]):
            return self._expand
        return self._branch if name.startswith("if") or name.endswith(("true", "false")) else None

    def _emit(self, source: _Input, end: int) -> None:
        if end > source.done and not self._in_package:
            self._flat.places.append((self._length, source.place, source.exact))
            self._chunks.append(source.text[source.done : end])
            self._length += end - source.done
        source.advance(end)

    def _warn(self, place: Place, message: str) -> None:
        if (warning := f"{place}: {message}") not in self._flat.warnings[-20:]:
            self._flat.warnings.append(warning)

    # Files

    def _include(self, source: _Input, command: str, position: int) -> int | None:
        name = ""
        bare = _BARE_FILE.match(source.text, position)
        if bare and command == "input":
            name, position = bare[1], bare.end()
        else:
            position += len("*") if source.text.startswith("*", position) else 0
            for _ in range(2 if command in _IN_A_FOLDER else 1):
                if not (found := source.arguments.required(position)):
                    return None
                name, position = posixpath.join(name, found[0].strip().strip('"')), found[1]
        path = self._find_text(source.place.file, name)
        if path in self._open_files:
            self._warn(source.place, f"{name} includes itself, and is read once")
        elif path:
            self._read_file(path, self._files.read(path))
        elif not self._in_package:
            self._warn(source.place, f"{name} is not in the document's folder, and is left out")
        return position

    def _include_if_there(self, source: _Input, command: str, position: int) -> int | None:
        found = source.arguments.several(position, 3)
        if not found:
            return None
        name, present, absent = (text for text, _ in found)
        there = self._find_text(source.place.file, name)
        self._read_code(rf"{present}\input{{{name}}}" if there else absent, source)
        return found[-1][1]

    def _find_text(self, beside: str, name: str) -> str | None:
        name = _NAME.sub(self._constant, name).replace("{}", "")
        return self._find(beside, name + ".tex") or self._find(beside, name)

    def _constant(self, command: re.Match[str]) -> str:
        definition = self._flat.definitions.get(command[0])
        return definition.body if definition and definition.body and not definition.delimiters else command[0]

    def _load(self, source: _Input, command: str, position: int) -> int | None:
        found = source.arguments.required(source.arguments.optional(position)[1])
        if not found:
            return None
        self._in_preamble = self._in_preamble or command == "documentclass"
        outer, self._in_package = self._in_package, True
        for name in map(str.strip, found[0].replace("%", "").split(",")):
            if name in packages.MACROS and name not in self._switches.packages:
                self._groups.add_to_scope(packages.MACROS[name], name, certain=True, everywhere=True)
                self._note_scope()
            self._switches.packages.add(name)
            path = self._find(source.place.file, name + (".cls" if command == "documentclass" else ".sty"))
            if path and path not in self._packages and not packages.STANDARD.fullmatch(name):
                self._packages.add(path)
                self._read_file(path, self._files.read(path))
        self._in_package = outer
        return found[1]

    def _find(self, beside: str, name: str) -> str | None:
        folders = (posixpath.dirname(file) for file in (self._main, beside))
        return next(filter(None, (self._files.find(posixpath.join(f, name)) for f in folders)), None)

    # Macros

    def _define(self, source: _Input, command: str, position: int) -> int | None:
        found = read_definition(command, source.text, source.arguments, position)
        if not found:
            return None
        definition, end = found
        text = source.text[source.done : end]
        if "@" in definition.name or (self._in_package and _INTERNAL.search(text)):
            return end  # LaTeX's internals: a style's own \small or \section says nothing about math
        if command == "providecommand" and definition.name in self._flat.definitions:
            return end
        everywhere = command in ("gdef", "xdef") or source.text.endswith("\\global", 0, source.done)
        if source.exact and definition.body and _BOX.search(definition.body):
            line = source.place.line + text.count("\n", 0, max(text.find(definition.body), 0))
            definition = replace(definition, place=source.place._replace(line=line))
        flags, alias = self._switches.flags, (definition.body or "") if definition.is_alias else ""
        original = self._flat.definitions.get(alias)
        if original and original.effect is not Effect.NONE:
            self._groups.define(replace(original, name=definition.name), everywhere)
        else:
            self._groups.define(replace(definition, effect=effect_of(definition, self._switches)), everywhere)
        if alias[1:] in flags:
            flags[definition.name[1:]] = flags[alias[1:]]
        else:
            self._groups.add_to_scope(text, definition.name, self._conditionals.certain, everywhere)
            self._note_scope()
        return end

    def _comment_environment(self, source: _Input, command: str, position: int) -> int | None:
        if found := source.arguments.required(position):
            effect = Effect.NONE if command == "includecomment" else Effect.HIDES
            self._groups.define(Definition(found[0].strip(), "", effect=effect), everywhere=False)
        return found[1] if found else None

    def _expandable(self, name: str) -> Definition | None:
        definition = self._flat.definitions.get(name)
        if definition is None or name[1:] in self._switches.flags:
            return None
        defines = definition.effect is Effect.DEFINES and not self._groups.in_math
        return definition if defines or definition.effect is Effect.STRUCTURE else None

    def _expand(self, source: _Input, name: str, position: int) -> int | None:
        return self._use(self._flat.definitions["\\" + name], source, position)

    def _use(self, definition: Definition, source: _Input, position: int) -> int | None:
        found = definition.expand(source.arguments, position) if self._allowance > 0 else None
        self._allowance -= len(found[0]) + 20 if found else 10_000
        if self._allowance <= 0:
            self._warn(source.place, f"{definition.name} expands without end, and is left as written")
        if not found:
            return None
        if definition.place:  # a box is found where it was typed, though a macro puts it elsewhere
            self._read(found[0] + " ", definition.place, exact=True)
        else:
            self._read_code(found[0], source)
        return found[1]

    def _read_code(self, code: str, source: _Input) -> None:
        shown = BARE_DISPLAY.sub(lambda bare: f"\\{bare[1] or 'begin'}{{{bare[2]}}}", code)
        self._read(shown + " ", source.place, exact=False)

    # Groups

    def _note_scope(self) -> None:
        if self._groups.scope is not self._flat.scopes[-1][1]:
            self._flat.scopes.append((self._length, self._groups.scope))

    def _follow_groups(self, source: _Input, token: re.Match[str]) -> None:
        mark = token[0]
        if mark in _OPENERS:
            # In a preamble, a definition in an argument is meant to last: \AtBeginDocument{\def...}.
            before = source.text[max(token.start() - 40, 0) : token.start()] if self._in_preamble else ""
            self._groups.open(_OPENERS[mark], binding=mark != "{" or not _ARGUMENT_FOLLOWS.search(before))
        elif mark in _CLOSERS:
            self._groups.close(_CLOSERS[mark])
        elif mark[0] == "$":
            self._groups.dollars(mark)
        elif mark[0] == "\n":
            self._groups.end_paragraph()
        if self._groups.scope is not self._flat.scopes[-1][1]:
            self._emit(source, token.start())
            self._note_scope()

    def _begin(self, source: _Input, name: str, position: int) -> int | None:
        if name == "document":
            self._in_preamble = False
            return None
        definition = self._flat.definitions.get(name)
        if definition and definition.effect is Effect.HIDES:
            end = re.compile(rf"\\end\s*\{{{re.escape(name)}\}}").search(source.text, position)
            return end.end() if end else len(source.text)
        definition = self._expandable(name)
        self._groups.open(name)
        return self._use(definition, source, position) if definition else None

    def _end(self, source: _Input, name: str, position: int) -> int | None:
        if name == "document":
            return len(source.text)
        if definition := self._expandable(name):
            self._read_code(definition.closing, source)
        self._groups.close(name)
        self._note_scope()
        return position if definition else None

    # Conditionals

    def _new_flag(self, source: _Input, command: str, position: int) -> int | None:
        if found := source.arguments.required(position):
            self._switches.flags[found[0][1:]] = False
        return found[1] if found else None

    def _branch(self, source: _Input, command: str, position: int) -> int | None:
        if command in ("else", "fi"):
            return self._conditionals.leave(command, source.text, position)
        if command == "unless":
            test = _TEST.match(source.text, position)
            after = test and self._conditionals.enter(test[1], source.text, test.end(), negated=True)
            return after or (test.end() if test else None)
        if command.startswith("if"):
            return self._conditionals.enter(command, source.text, position)
        if flag_of(command) not in self._switches.flags:
            return None
        self._set(self._switches.flags, flag_of(command), command.endswith("true"))
        return position

    def _set_switch(self, source: _Input, command: str, position: int) -> int | None:
        is_flag = command in _FLAG_SETTERS
        value = (_FLAG_SETTERS if is_flag else _TOGGLE_SETTERS)[command]
        found = source.arguments.several(position, 2 if value is None else 1)
        if not found:
            return None
        switches, name = (
            (self._switches.flags, "if" + found[0][0]) if is_flag else (self._switches.toggles, found[0][0])
        )
        if command.startswith("new"):
            switches[name] = False
        elif command.startswith("provide"):
            switches.setdefault(name, False)
        else:
            self._set(switches, name, found[-1][0].strip().lower() == "true" if value is None else value)
        return found[-1][1]

    def _set(self, switches: dict[str, bool], name: str, value: bool) -> None:
        # A package sets its switches by options, which we do not follow.
        if self._conditionals.certain and not self._in_package:
            switches[name] = value
        else:
            switches.pop(name, None)

    def _choose(self, source: _Input, command: str, position: int) -> int | None:
        count, holds = BRANCHING[command]
        found = source.arguments.several(position, count + 2)
        if not found:
            return None
        *tests, yes, no = found
        value = holds(self._switches, *(text for text, _ in tests))
        if value is None and self._groups.in_math:
            return None
        self._conditionals.open.append(value is not None)
        depth = len(self._conditionals.open)
        for branch, end in {True: [yes], False: [no], None: [yes, no]}[value]:
            source.advance(max(end - len(branch) - 1, source.done))
            self._read(branch, source.place, source.exact)
        del self._conditionals.open[depth - 1 :]
        return no[1]


def _blank(found: re.Match[str]) -> str:
    if found["escape"]:
        return found[0]
    if found["comment"]:
        return "%"
    # An algorithm box that holds a listing is named as one.
    is_listing = found["block"] and not found["block"].startswith(("comment", "filecontents"))
    return (r"\begin{verbatim}\end{verbatim}" if is_listing else "{}") + "%\n" * found[0].count("\n")
