"""Macros, and the commands that define them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

from translator.diagnostics import TranslationError, error
from translator.syntax import defaults
from translator.syntax.box_marks import BLOCK_DEFINERS, KEYWORDS, Keyword
from translator.syntax.stream import Stream
from translator.syntax.tokens import BLANKS, DIGITS, LATIN, Token, primitives, spelling, tokenize
from translator.syntax.vocabulary import BUILT_IN, FIXED

NO_VALUE = (Token(r"\NoValue", 0, 0),)
# A body that uses these draws its symbol, and says nothing of what the symbol means.
_DRAWING = frozenset(
    (r"\mathpalette", r"\ooalign", r"\setbox", r"\sbox", r"\mathchar", r"\mathaccent", r"\tikz", r"\vbox")
)


class Parameter(NamedTuple):
    """`kind` is "m" (required), "o" (optional), "s" (a star or other mark), "u" (reaching until `tokens`),
    "d" (between the first two `tokens`, or else the rest of them) or "e" (after a mark, such as `_`).

    Two kinds have no number in the body: "prefix", tokens that must follow the macro's name, and
    "size", the star or size that a paired delimiter may be given.
    """

    kind: str
    tokens: tuple[Token, ...] = ()  # the default of an optional one, or the delimiter


class Macro(NamedTuple):
    body: tuple[Token, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    readable: bool = True


_REQUIRED = Parameter("m")
_UNREADABLE = Macro(readable=False)
_PAIRED = (Parameter("size"), _REQUIRED)


class Macros(Mapping[str, Macro]):
    r"""An immutable set of definitions, by command: `"\vx"`. An environment is `\name` and `\endname`."""

    __slots__ = ("_definitions",)

    def __init__(self, definitions: Mapping[str, Macro] | None = None) -> None:
        self._definitions = dict(definitions or {})

    def __getitem__(self, command: str) -> Macro:
        return self._definitions[command]

    def __iter__(self) -> Iterator[str]:
        return iter(self._definitions)

    def __len__(self) -> int:
        return len(self._definitions)


@lru_cache(maxsize=512)
def default_macro(command: str) -> Macro | None:
    body = defaults.default_body(command)
    if body is None:
        return None
    parameters = _PAIRED if command in defaults.PAIRED else (_REQUIRED,) * ("#1" in body)
    return Macro(primitives(body), parameters)


class Definitions:
    """The macros in force while a text is read. The given ones are copied at the first change."""

    def __init__(self, given: Macros | None) -> None:
        self._given = Macros() if given is None else given
        self.table = self._given._definitions

    def frozen(self) -> Macros:
        return self._given if self.table is self._given._definitions else Macros(self.table)

    def read(self, definer: Token, stream: Stream) -> None:
        """Read the definition that follows. If only its name can be read, using it is an error."""
        if definer.text in BLOCK_DEFINERS:
            self._block_ends(definer, stream)
            return
        stream.accept("*")
        name = _name(definer, stream)
        try:
            macro = DEFINERS[definer.text](self, name, stream)
        except TranslationError:
            self._define(name.text, _UNREADABLE)
            raise
        taken = name.text in self.table or name.text in BUILT_IN
        if not (taken and definer.text in (r"\providecommand", r"\ProvideDocumentCommand")):
            self._define(name.text, macro)

    def _define(self, name: str, macro: Macro) -> None:
        drawn = not macro.readable or any(token.text in _DRAWING for token in macro.body) or _internal(macro)
        if name in FIXED or (drawn and (name in BUILT_IN or default_macro(name))):
            return
        if self.table is self._given._definitions:
            self.table = dict(self.table)
        self.table[name] = macro

    def _command(self, name: Token, stream: Stream) -> Macro:
        count = spelling(stream.optional(name) or []) or "0"
        if count not in DIGITS:
            raise _cannot_read(name)
        parameters = [_REQUIRED] * int(count)
        default = stream.optional(name)
        if default is not None:
            parameters[:1] = [Parameter("o", tuple(default))]
        return Macro(tuple(stream.argument(name)), tuple(parameters))

    def _environment(self, name: Token, stream: Stream) -> Macro:
        opening = self._command(name, stream)
        self._define(r"\end" + name.text[1:], Macro(tuple(stream.argument(name))))
        return opening

    def _def(self, name: Token, stream: Stream) -> Macro:
        delimiters: list[list[Token]] = [[]]
        while stream.upcoming().text not in ("{", "", *DEFINERS):
            token = stream.pending.pop()
            if token.text == "#" and stream.accept(str(len(delimiters))):
                delimiters.append([])
            else:
                delimiters[-1].append(token)
        if stream.upcoming().text != "{":
            raise _cannot_read(name)
        prefix, *ends = delimiters
        parameters = [Parameter("prefix", tuple(prefix))] if prefix else []
        parameters += [Parameter("u", tuple(end)) if end else _REQUIRED for end in ends]
        return Macro(tuple(stream.argument(name)), tuple(parameters))

    def _let(self, name: Token, stream: Stream) -> Macro:
        stream.accept("=")
        if not stream.upcoming().text:
            raise _cannot_read(name)
        target = stream.pending.pop()
        return self.table.get(target.text) or Macro((target._replace(primitive=True),))

    def _keyword(self, name: Token, stream: Stream, keyword: Keyword) -> Macro:
        arguments = [stream.argument(name) for _ in range(keyword.arguments)]
        body: list[Token] = []
        for part in re.split(r"(#\d)", keyword.body):
            body += arguments[int(part[1]) - 1] if part.startswith("#") else primitives(part)
        if not keyword.brackets:
            return Macro(tuple(body))
        body += primitives(rf"\IfValueT{{#1}}{{{keyword.brackets[0]}#1{keyword.brackets[1]}}}")
        return Macro(tuple(body), (Parameter("d", (*tokenize("{}"), *NO_VALUE)),))

    def _block_ends(self, definer: Token, stream: Stream) -> None:
        r"""`\algdef{SE}[DOWHILE]{Do}{doWhile}{text}[1]{text}` defines `\Do` and `\doWhile`."""
        flags = spelling(stream.argument(definer)) if definer.text == r"\algdef" else "SE"
        stream.optional(definer)
        marks = [mark for flag, mark in (("S", r"\@open"), ("E", r"\@close")) if flag in flags]
        names = [spelling(stream.argument(definer)) for _ in marks]
        textless = definer.text == r"\algblock"
        for name, mark in zip(names, marks, strict=True):
            text = Macro(primitives(name)) if textless else self._command(definer, stream)
            self._define(
                "\\" + name, text._replace(body=(*primitives(mark + "{"), *text.body, *primitives("}")))
            )

    def _operator(self, name: Token, stream: Stream) -> Macro:
        return Macro((*primitives(r"\operatorname{"), *stream.argument(name), *primitives("}")))

    def _paired(self, name: Token, stream: Stream) -> Macro:
        left, right = stream.argument(name), stream.argument(name)
        return Macro(_delimited(left, tokenize("#1"), right), _PAIRED)

    def _paired_with_body(self, name: Token, stream: Stream) -> Macro:
        left = self._command(name, stream)
        right, body = stream.argument(name), stream.argument(name)
        return Macro(_delimited(list(left.body), body, right), (_PAIRED[0], *left.parameters))

    def _document_command(self, name: Token, stream: Stream) -> Macro:
        signature = Stream(stream.argument(name), name.end)
        body = tuple(stream.argument(name))
        parameters = []
        while kind := signature.upcoming().text:
            signature.pending.pop()
            if kind in ("m", "s"):
                parameters.append(Parameter(kind))
            elif kind in ("o", "O"):
                parameters.append(
                    Parameter("o", tuple(signature.argument(name)) if kind == "O" else NO_VALUE)
                )
            elif kind in ("r", "R", "d", "D"):
                pair = (*signature.argument(name), *signature.argument(name))
                default = signature.argument(name) if kind.isupper() else NO_VALUE
                parameters.append(Parameter("d", (*pair, *default)))
            elif kind in ("g", "G"):
                default = signature.argument(name) if kind.isupper() else NO_VALUE
                parameters.append(Parameter("d", (*tokenize("{}"), *default)))
            elif kind == "t" and signature.upcoming().text:
                parameters.append(Parameter("s", (signature.pending.pop(),)))
            elif kind == "e":
                parameters += [Parameter("e", (mark,)) for mark in signature.argument(name)]
            elif kind not in ("+", "!"):
                return _UNREADABLE
        return Macro(body, tuple(parameters))


def _each(names: str, reader: Callable[[Definitions, Token, Stream], Macro]) -> dict[str, _Reader]:
    return dict.fromkeys(names.split(), reader)


_Reader = Callable[[Definitions, Token, Stream], Macro]
DEFINERS: dict[str, _Reader] = {
    **_each(r"\newcommand \renewcommand \providecommand \DeclareRobustCommand", Definitions._command),
    **_each(r"\newrobustcmd \renewrobustcmd \newmathcommand \renewmathcommand", Definitions._command),
    **_each(r"\algnewcommand \algrenewcommand", Definitions._command),
    **{name: partial(Definitions._keyword, keyword=keyword) for name, keyword in KEYWORDS.items()},
    **_each(" ".join(BLOCK_DEFINERS), Definitions._command),  # which `read` sees to itself
    **_each(r"\newenvironment \renewenvironment", Definitions._environment),
    **_each(r"\def \gdef \edef \xdef", Definitions._def),
    **_each(r"\let", Definitions._let),
    **_each(r"\DeclareMathOperator", Definitions._operator),
    **_each(r"\DeclarePairedDelimiter", Definitions._paired),
    **_each(r"\DeclarePairedDelimiterX", Definitions._paired_with_body),
    **_each(
        r"\NewDocumentCommand \RenewDocumentCommand \ProvideDocumentCommand \DeclareDocumentCommand",
        Definitions._document_command,
    ),
}


def _name(definer: Token, stream: Stream) -> Token:
    tokens = [token for token in stream.argument(definer) if token.text not in BLANKS]
    if definer.text.endswith("environment") or definer.text in KEYWORDS:
        return definer._replace(text="\\" + spelling(tokens))
    if len(tokens) != 1 or not tokens[0].text.startswith("\\") or tokens[0].text == r"\csname":
        raise error("malformed", f"{definer.text} is not followed by the command to define", definer.span)
    return tokens[0]


def _internal(macro: Macro) -> bool:
    return any("@" in token.text and token.text[0] == "\\" for token in macro.body)


def _delimited(left: list[Token], body: list[Token], right: list[Token]) -> tuple[Token, ...]:
    opening, closing = tokenize(r"\left\right")
    return (opening, *(left or tokenize(".")), *body, closing, *(right or tokenize(".")))


def _cannot_read(name: Token) -> TranslationError:
    return error("malformed", f"the definition of {name.text} cannot be read", name.span)


def read_macros(text: str, base: Macros | None = None) -> Macros:
    """The definitions in a preamble or a whole paper, on top of `base`. All else is skipped."""
    definitions = Definitions(base)
    for passage in _passages(text):
        stream = Stream(_contained(_with_internal_names(tokenize(passage))), len(passage))
        while (token := stream.pending.pop()).text:
            if token.text in DEFINERS:
                try:
                    definitions.read(token, stream)
                except TranslationError:
                    continue
    return definitions.frozen()


def _passages(text: str) -> Iterator[str]:
    """From each paragraph's first definition to its end: most of a paper need not be tokenized."""
    text = re.sub(r"(\\[\\%])|%[^\r\n]*", lambda match: match.group(1) or "%", text)
    text = re.sub(
        r"(?s)(\\let\s*\\[\w@]+\s*=?\s*\\iffalse)|\\iffalse\b.*?(?:\\else\b|\\fi\b|\Z)"
        r"|\\begin\{(verbatim|lstlisting|minted|comment)\}.*?(?:\\end\{\2\}|\Z)",
        lambda match: match.group(1) or " ",
        text,
    )
    definer = re.compile(f"(?:{'|'.join(map(re.escape, DEFINERS))})(?![a-zA-Z@])")
    for paragraph in re.split(r"\n[ \t\r]*\n", text):
        if found := definer.search(paragraph):
            yield paragraph[found.start() :]


def _with_internal_names(tokens: list[Token]) -> list[Token]:
    r"""Style files count @ as a letter: `\def\a@b` does not define `\a`."""
    joined: list[Token] = []
    for token in tokens:
        last = joined[-1] if joined else token
        named = last.text[0] == "\\" and (last.text[-1] in LATIN or last.text[-1] == "@")
        if named and last.end == token.start and (token.text == "@" or token.text in LATIN):
            joined[-1] = Token(last.text + token.text, last.start, token.end)
        else:
            joined.append(token)
    return joined


def _contained(tokens: list[Token]) -> list[Token]:
    """Make each brace that is never closed a stray closing one, which spoils one definition only."""
    opened = []
    for at, token in enumerate(tokens):
        if token.text == "{":
            opened.append(at)
        elif token.text == "}" and opened:
            opened.pop()
    for at in opened:
        tokens[at] = tokens[at]._replace(text="}")
    return tokens
