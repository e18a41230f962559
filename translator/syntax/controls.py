r"""The tests that macros make of their arguments: `\ifthenelse{\equal{#1}{}}`, `\IfValueTF`, `\ifx`.

Each takes its command from the stream, and returns the tokens that it leaves.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from translator.diagnostics import TranslationError, error
from translator.syntax.macros import NO_VALUE
from translator.syntax.tokens import Token, spelling
from translator.syntax.vocabulary import BUILT_IN

if TYPE_CHECKING:
    from translator.syntax.expansion import Expander

Control: TypeAlias = Callable[["Expander", Token], list[Token]]

COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_COMPARISON = r"\s*(-?\d{1,9})\s*([<=>])\s*(-?\d{1,9})"
# Tests of one argument: which of the branches that follow is kept if it is given, and which if it is not.
_ARGUMENT_TESTS = {
    **dict.fromkeys((r"\IfBooleanTF", r"\IfValueTF", r"\notblank"), (0, 1)),
    **dict.fromkeys((r"\IfBooleanT", r"\IfValueT", r"\IfNoValueF", r"\@ifnotmtarg"), (0, None)),
    **dict.fromkeys((r"\IfBooleanF", r"\IfValueF", r"\IfNoValueT"), (None, 0)),
    **dict.fromkeys((r"\IfNoValueTF", r"\IfBlankTF", r"\ifstrempty", r"\ifblank", r"\@ifmtarg"), (1, 0)),
}
_EMPTY = (r"\empty", r"\@empty")
_PRIMITIVE_TESTS = (r"\if", r"\ifx", r"\ifnum", r"\ifdim", r"\ifcat", r"\ifdefined", r"\ifmmode", r"\ifinner")


def _choose(stream: Expander, command: Token, count: int, chosen: int | None) -> list[Token]:
    branches = [stream.argument(command) for _ in range(count)]
    stream.spend(sum(map(len, branches)), command)
    return [] if chosen is None else branches[chosen]


def _either(stream: Expander, command: Token, holds: bool) -> list[Token]:
    return _choose(stream, command, 2, 0 if holds else 1)


def _test_argument(stream: Expander, command: Token) -> list[Token]:
    branches = _ARGUMENT_TESTS[command.text]
    absent = spelling(stream.argument(command)) in ("", NO_VALUE[0].text)
    return _choose(stream, command, 1 if None in branches else 2, branches[1] if absent else branches[0])


def _equal_strings(stream: Expander, command: Token) -> list[Token]:
    return _either(stream, command, spelling(stream.argument(command)) == spelling(stream.argument(command)))


def _if_then_else(stream: Expander, command: Token) -> list[Token]:
    test = "".join(_body(stream, token) for token in stream.argument(command)).strip()
    negation = re.match(r"\\(?:not|NOT)(?![a-zA-Z])\s*", test)
    test = test[negation.end() :] if negation else test
    if found := re.fullmatch(r"\\equal\s*\{(.*)\}\s*\{([^{}]*)\}|\\isempty\s*\{(.*)\}", test, re.S):
        holds = (found[1] or found[3] or "").strip() == (found[2] or "").strip()
    elif found := re.fullmatch(_COMPARISON, test):
        holds = COMPARISONS[found[2]](int(found[1]), int(found[3]))
    else:
        raise _undecided(command)
    return _either(stream, command, holds != bool(negation))


def _body(stream: Expander, token: Token) -> str:
    """What a token stands for, if it is a macro without parameters."""
    macro = stream.definitions.table.get(token.text)
    if macro and not macro.parameters:
        return spelling(list(macro.body))
    return "" if token.text in _EMPTY else token.text


def _if_same(stream: Expander, command: Token) -> list[Token]:
    r"""`\ifx\relax#1\relax` and `\if\relax\detokenize{#1}\relax` test for an empty argument."""
    first, second = _operand(stream, command), _operand(stream, command)
    if first.text in (r"\undefined", r"\@undefined"):
        first, second = second, first
    if second.text in (r"\undefined", r"\@undefined"):
        return _branch(stream, command, not _is_defined(stream, first))
    return _branch(stream, command, _body(stream, first) == _body(stream, second))


def _operand(stream: Expander, command: Token) -> Token:
    if stream.accept(r"\detokenize"):
        stream.push(stream.argument(command))
    token = stream.upcoming()
    return stream.pending.pop() if token.text else token


def _is_defined(stream: Expander, token: Token) -> bool:
    return token.text in stream.definitions.table or token.text in BUILT_IN


def _if_defined(stream: Expander, command: Token) -> list[Token]:
    return _branch(stream, command, _is_defined(stream, _operand(stream, command)))


def _if_number(stream: Expander, command: Token) -> list[Token]:
    stream.peek_past_blanks()
    found = re.match(_COMPARISON, stream.ahead(24))
    if not found:
        raise _undecided(command)
    stream.skip_text(found.end(), command.span)
    return _branch(stream, command, COMPARISONS[found[2]](int(found[1]), int(found[3])))


def _branch(stream: Expander, command: Token, taken: bool) -> list[Token]:
    r"""Go on, or skip to the `\else` or `\fi`."""
    depth = 0
    while not taken:
        if not stream.pending[-1].text:
            raise error("malformed", f"{command.text} is never closed", command.span, r"add the missing \fi")
        text = stream.pending.pop().text
        stream.spend(1, command)
        taken = not depth and text in (r"\else", r"\fi")
        if text == r"\fi":
            depth -= 1
        elif text in _PRIMITIVE_TESTS or text in (r"\iftrue", r"\iffalse"):
            depth += 1
        elif text.startswith(r"\if") and text != r"\iff" and text not in CONTROLS:
            depth += 1  # a flag of the paper's own
    return []


def _if_star(stream: Expander, command: Token) -> list[Token]:
    starred, plain = stream.argument(command), stream.argument(command)
    stream.spend(len(starred) + len(plain), command)
    return starred if stream.accept("*") else plain


def _if_next(stream: Expander, command: Token) -> list[Token]:
    wanted = _operand(stream, command).text
    present, absent = stream.argument(command), stream.argument(command)
    stream.spend(len(present) + len(absent), command)
    return present if stream.upcoming().text == {r"\bgroup": "{"}.get(wanted, wanted) else absent


def _command_name(stream: Expander, command: Token) -> list[Token]:
    return [command._replace(text="\\" + spelling(stream.until(r"\endcsname", command)))]


def _undecided(command: Token) -> TranslationError:
    message = f"the test of this {command.text} cannot be decided"
    return error("not-supported", message, command.span, "define the macro without it (--macros)")


CONTROLS: dict[str, Control] = {
    **dict.fromkeys(_ARGUMENT_TESTS, _test_argument),
    **dict.fromkeys((r"\ifstrequal", r"\IfStrEq", r"\IfEq"), _equal_strings),
    **dict.fromkeys((r"\ifmmode", r"\iftrue", r"\fi"), lambda stream, command: []),
    **dict.fromkeys((r"\iffalse", r"\else"), lambda stream, command: _branch(stream, command, taken=False)),
    **dict.fromkeys((r"\if", r"\ifx"), _if_same),
    r"\ifdefined": _if_defined,
    r"\ifnum": _if_number,
    r"\ifthenelse": _if_then_else,
    r"\@ifstar": _if_star,
    r"\@ifnextchar": _if_next,
    r"\csname": _command_name,
    r"\mathchoice": lambda stream, command: _choose(stream, command, 4, 0),
}
