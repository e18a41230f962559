"""Breaking generated lines that are too long, at the loosest operator or between arguments."""

from __future__ import annotations

import re
from itertools import pairwise

WIDTH = 100
_COMMENT_WIDTH = 110
_MOST_LINES = 24  # of one term or argument each
_TOKEN = re.compile(
    r'f?"(?:[^"\\]|\\.)*"|lambda[\w, ]*:|[()\[\]{}]|, | (?:if|else|for|[-+*/@|&]|[<>=!]=|[<>]) '
)
_LOOSEST_FIRST = (
    ("for", "if", "else"),
    ("==", "!=", "<", ">", "<=", ">="),
    ("|",),
    ("&",),
    ("+", "-"),
    ("*", "/", "@"),
)
_LITERAL = re.compile(r'"([^"]*)"(,?)')
_ONE_A_LINE = re.compile(r'self, |\w+: |"[^"]*": ')  # parameters, and the entries of a table
_TABLE_ENTRY = re.compile(r'("[^"]*":) (lambda[^"]*)')
_HEAD = re.compile(r"return |[\w., ]+ = ")
_TEST = re.compile(r"(if|while) (.*):")
_LOOP = re.compile(r"for ([\w, ]+?) in (.*):")


def wrapped(source: str) -> str:
    """Code without comments or docstrings, with its long lines broken."""
    return "\n".join(line if len(line) <= WIDTH else _statement(line) for line in source.split("\n"))


def commented(line: str, comment: str) -> str:
    """A line, broken if need be, with a comment after it where that fits and above it otherwise."""
    line = wrapped(line)
    if not comment:
        return line
    if len(line) - line.rfind("\n") + len(comment) + 3 <= _COMMENT_WIDTH:
        return f"{line}  # {comment}"
    return f"{_indent(line)}# {comment}\n{line}"


def filled(items: list[str], width: int) -> list[str]:
    """The items joined by spaces into lines that are as full as they can be."""
    lines = items[:1]
    for item in items[1:]:
        if len(lines[-1]) + 1 + len(item) > width:
            lines.append(item)
        else:
            lines[-1] += " " + item
    return lines


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _statement(line: str) -> str:
    indent, code = _indent(line), line.lstrip()
    head = _HEAD.match(code)
    if head and ", " in head[0] and len(indent) + head.end() > WIDTH - 10:
        targets = _bracketed(indent, "(", head[0].removesuffix(" = "), ")")
        return "\n".join([*targets[:-1], *_expression(indent, ") = " + code[head.end() :])])
    if head and _cuts(code[head.end() :]):
        return "\n".join(_bracketed(indent, head[0] + "(", code[head.end() :], ")"))
    if test := _TEST.fullmatch(code):
        return "\n".join(_bracketed(indent, f"{test[1]} (", test[2], "):"))
    if (loop := _LOOP.fullmatch(code)) and len(loop[1]) > WIDTH // 2:
        targets = _bracketed(indent, "for (", loop[1], ")")
        return "\n".join([*targets[:-1], *_at_a_bracket(indent, f") in {loop[2]}:")])
    return "\n".join(_at_a_bracket(indent, code))


def _outermost(code: str) -> list[re.Match[str]]:
    """The operators, commas and brackets that no bracket encloses."""
    depth, found = 0, []
    for token in _TOKEN.finditer(code):
        depth = max(depth - (token[0] in ")]}"), 0)
        if not depth:
            found.append(token)
        depth += token[0] in "([{"
    return found


def _cuts(code: str) -> list[int]:
    tokens = _outermost(code)
    for operators in _LOOSEST_FIRST:
        cuts = [token.start() + 1 for token in tokens if token[0].strip() in operators]
        if cuts:
            return cuts
    return []


def _expression(indent: str, code: str) -> list[str]:
    if len(indent) + len(code) <= WIDTH:
        return [indent + code]
    commas = [token.end() for token in _outermost(code) if token[0] == ", " and token.end() < len(code)]
    if entry := _TABLE_ENTRY.fullmatch(code):
        return [indent + entry[1], indent + entry[2]]
    cuts = commas or [cut for cut in _cuts(code) if cut > 2]
    if not cuts:
        return _at_a_bracket(indent, code)
    pieces = [code[start:end].rstrip() for start, end in zip([0, *cuts], [*cuts, len(code)], strict=True)]
    if commas and not pieces[-1].endswith(","):
        pieces[-1] += ","
    if pieces[1][0] in "*/" or len(pieces) > _MOST_LINES or (commas and not _ONE_A_LINE.match(code)):
        pieces = filled(pieces, WIDTH - len(indent))
    return [line for piece in pieces for line in _expression(indent, piece)]


def _at_a_bracket(indent: str, code: str) -> list[str]:
    tokens = _outermost(code)
    pairs = [(a, b) for a, b in pairwise(tokens) if a[0] in "([{" and b[0] in ")]}"]
    if not pairs:
        return _string(indent, code)
    opening, closing = max(pairs, key=lambda pair: pair[1].start() - pair[0].end())
    if closing.start() == opening.end():
        return [indent + code]
    return _bracketed(
        indent, code[: opening.end()], code[opening.end() : closing.start()], code[closing.start() :]
    )


def _bracketed(indent: str, head: str, inside: str, tail: str) -> list[str]:
    return [indent + head, *_expression(indent + "    ", inside), indent + tail]


def _string(indent: str, code: str) -> list[str]:
    """A long list of shapes, as adjacent literals that each end with a whole entry."""
    literal = _LITERAL.fullmatch(code)
    if not literal:
        return [indent + code]
    entries = re.split(r"(?<=;) ", literal[1])
    *lines, last = filled(entries, WIDTH - len(indent) - 3)
    return [*(f'{indent}"{line} "' for line in lines), f'{indent}"{last}"{literal[2]}']
