"""Reading displays and environments. Matrices and cases become tables; other alignments are layout."""

from __future__ import annotations

import re
from itertools import pairwise

from translator.diagnostics import Span, error
from translator.syntax import commands as c
from translator.syntax.expansion import braced
from translator.syntax.reader import Handler, Reader
from translator.syntax.stream import never_closed
from translator.syntax.terminals import (
    CLOSING,
    OPENING,
    Terminal,
    ends_operand,
    is_sign,
    outline,
    starts_operand,
)
from translator.syntax.text import read_prose
from translator.syntax.tokens import BLANKS, Token, spelling
from translator.syntax.vocabulary import MATH_DELIMITERS

# Each environment's kind, and the arguments of its \begin. An "array" may be a table or layout.
# "p" is an optional position, such as [t]; the other letters are those of `Stream.skip`.
ENVIRONMENTS = {
    name: (kind, signature)
    for kind, signature, names in (
        ("display", "", "equation align gather multline eqnarray flalign displaymath math subequations"),
        ("display", "", "document center small footnotesize scriptsize"),
        ("display", "o", "dmath dgroup"),
        ("display", "m", "alignat xalignat xxalignat"),
        ("display", "om", "IEEEeqnarray"),
        ("block", "", "split"),
        ("block", "p", "aligned gathered lgathered rgathered multlined"),
        ("block", "pm", "alignedat"),
        ("array", "pm", "array subarray"),
        ("array", "", "matrix smallmatrix"),
        ("matrix", "", "pmatrix bmatrix Bmatrix vmatrix Vmatrix psmallmatrix bsmallmatrix"),
        ("cases", "", "cases dcases rcases drcases"),
    )
    for name in names.split()
}
_BARS = {"vmatrix": "|", "Vmatrix": "||"}
# Papers patch matrices to take a stretch or columns: [1.5], [cc|c]. A first cell follows it.
_MATRIX_OPTION = r"\[([\d.]+|[lcr|]{2,})\]\s*(?![\s&_^]|\\\\|\\end)"
_ESCAPED_BRACKETS = (r"\[", r"\(")
_POSITIONS = ("[t]", "[b]", "[c]", "[l]", "[r]")

_Cell = list[Terminal]
_Rows = list[list[_Cell]]


def _math(reader: Reader, opener: Token) -> None:
    stream = reader.stream
    if opener.text == "$" and stream.pending[-1].text == "$":
        opener = Token("$$", *opener.span.to(stream.take().span))
    closer = MATH_DELIMITERS[opener.text]
    if opener.text in _ESCAPED_BRACKETS and _touches_operand(reader, opener):
        reader.emit("OPEN", opener.span, opener.text[1])
        reader.emit("CLOSE", reader.until((closer,), opener, closer).span, opener.text[1])
        return
    _display(reader, opener.span)
    span = reader.until(("$" if closer == "$$" else closer,), opener, closer).span
    if closer == "$$" and stream.take().text != "$":
        raise never_closed(opener, closer)
    _display(reader, span)
    if reader.depth == 1:
        read_prose(reader)


def _touches_operand(reader: Reader, opener: Token) -> bool:
    r"""Markdown escapes brackets too: `\mathbb{E}\[x\]`."""
    if not reader.out or reader.prose_end == len(reader.out):
        return False
    last = reader.out[-1]
    return is_sign(last, c.OPERATORS) or (ends_operand(last) and last.leaf.span.end == opener.start)


def _display(reader: Reader, span: Span) -> None:
    if not reader.in_argument:
        reader.emit("SPACE", span, "display")


def _begin(reader: Reader, command: Token) -> None:
    stream = reader.stream
    name, opener = _named(reader, command)
    bare = name.removesuffix("*")
    if bare not in ENVIRONMENTS:
        if not stream.open_environment("\\" + name, opener):
            known = "use aligned, cases or bmatrix, or define it with \\newenvironment"
            raise error("not-supported", f"the environment {name} is not supported", opener.span, known)
        return
    kind, signature = ENVIRONMENTS[bare]
    if signature[:1] == "p" or name != bare:
        _skip_position(reader, opener)
    if kind == "matrix" and re.match(_MATRIX_OPTION, stream.ahead(20)):
        stream.optional(opener)
    stream.skip(signature.lstrip("p"), opener)
    if kind == "display":
        _display(reader, opener.span)
    start = len(reader.out)
    reader.environments.append((name, start))
    outer, reader.in_table = reader.in_table, reader.in_table or kind in ("matrix", "cases")
    closer = _read_to_end(reader, name, opener)
    reader.in_table = outer
    reader.environments.pop()
    if kind == "display":
        _display(reader, closer.span)
    elif kind in ("block", "array"):
        _place_block(reader, start, kind, opener.span, closer.span)
    else:
        rows = _rows(reader.detach(start))
        bar = _BARS.get(bare)
        if bar:
            reader.emit("OPEN", opener.span, bar)
        _emit_table(reader, kind, rows, opener.span, closer.span)
        if bar:
            reader.emit("CLOSE", closer.span, bar)


def _skip_position(reader: Reader, opener: Token) -> None:
    """Any other bracket begins the first row."""
    if reader.stream.upcoming().text == "[" and reader.stream.ahead(3) in _POSITIONS:
        reader.stream.optional(opener)


def _named(reader: Reader, command: Token) -> tuple[str, Token]:
    tokens = reader.stream.argument(command)
    name = spelling(tokens)
    end = tokens[-1].end + 1 if tokens and tokens[-1].end > command.end else command.end
    return name, Token(f"{command.text}{{{name}}}", command.start, min(end, reader.stream.pending[0].end))


def _read_to_end(reader: Reader, name: str, opener: Token) -> Token:
    while True:
        found, closer = _named(reader, reader.until((r"\end",), opener, rf"\end{{{name}}}"))
        if found == name:
            return closer
        if found.removesuffix("*") in ENVIRONMENTS or not reader.stream.open_environment(
            r"\end" + found, closer
        ):
            message = f"{opener.text} is closed by {closer.text}"
            raise error("malformed", message, closer.span, rf"write \end{{{name}}}")


def _end(reader: Reader, command: Token) -> None:
    name, closer = _named(reader, command)
    if name.removesuffix("*") in ENVIRONMENTS or not reader.stream.open_environment(r"\end" + name, closer):
        raise error("malformed", f"{closer.text} closes nothing", closer.span, rf"add \begin{{{name}}}")


def _place_block(reader: Reader, start: int, kind: str, begin: Span, end: Span) -> None:
    """What an array or an aligned block is depends on what stands around it."""
    out = reader.out
    body = reader.detach(start)
    rows = _rows(body)
    before = out[-1] if out else None
    opened = before.leaf.text if before and before.kind in ("OPEN", "BAR") else None
    conditional = any(outline(cell).statements for row in rows for cell in row)
    is_set = _take_closing_brace(reader, keep=opened == "{" and not conditional)
    defined = before is not None and is_sign(before, c.RELATIONS) and kind == "array"
    if before and opened == "{" and not is_set:
        _emit_table(reader, "cases", rows, out.pop().leaf.span, end)
    elif reader.in_script or (opened and conditional and _is_list(rows, kind)):
        _emit_list(reader, rows, begin)
    elif (opened or defined or reader.in_argument) and not conditional and _is_list(rows, kind):
        _emit_table(reader, "array", rows, begin, end)
    elif _inside_table(reader, start):
        out += [terminal for terminal in body if terminal.kind != "SPACE"]
    else:
        reader.emit("SPACE", begin, "edge")
        out += body
        reader.emit("SPACE", end, "edge")


def _take_closing_brace(reader: Reader, keep: bool) -> bool:
    r"""Drop a `\right\}` that only gathers the rows, unless told to `keep` it. True if a brace remains."""
    pending = reader.stream.pending
    at = -1
    while pending[at].text in BLANKS or pending[at].text in c.SPACES or pending[at].text == "}":
        at -= 1
    at -= pending[at].text in c.SIZES
    found = c.CLOSERS.get(pending[at].text) == "{"
    if found and not keep and at < -1 and pending[at + 1].text == r"\right":
        pending[at] = pending[at]._replace(text=".")
        return False
    return found


def _inside_table(reader: Reader, start: int) -> bool:
    """A block that is all of its table lends it its rows. Any other only breaks a long cell."""
    name, began = reader.environments[-1] if reader.environments else ("equation", 0)
    in_table = ENVIRONMENTS[name.removesuffix("*")][0] in ("matrix", "cases")
    return in_table and (began < start or reader.stream.upcoming().text != r"\end")


def _is_list(rows: _Rows, kind: str) -> bool:
    """Otherwise the cells are one long expression, broken at its operators."""
    cells = [[t for t in cell if t.kind != "SPACE"] for row in rows for cell in row]
    cells = [cell for cell in cells if cell]
    if len(cells) < 2 and kind == "block":
        return False
    signs = c.OPERATORS - {"-"} if kind == "array" else c.OPERATORS
    return not any(is_sign(a[-1], c.INFIXES) or is_sign(b[0], signs) for a, b in pairwise(cells))


def _rows(body: list[Terminal]) -> _Rows:
    rows: _Rows = [[[]]]
    depth = 0
    for terminal in body:
        # Brackets do not count: they may span the rows of an alignment.
        if terminal.kind not in ("OPEN", "CLOSE"):
            depth += (terminal.kind in OPENING) - (terminal.kind in CLOSING)
        text = terminal.leaf.text if terminal.kind == "SPACE" and not depth else ""
        if text == "break":
            rows.append([[]])
        elif text == "tab":
            rows[-1].append([])
        else:
            rows[-1][-1].append(terminal)
    return [row for row in rows if any(terminal.kind != "SPACE" for cell in row for terminal in cell)]


def _emit_table(reader: Reader, kind: str, rows: _Rows, begin: Span, end: Span) -> None:
    reader.emit("TABLE", begin, kind)
    # A column that is empty all the way down only widens a gap: "a && b".
    filled = {column for row in rows for column, cell in enumerate(row) if cell}
    rows = [[cell for column, cell in enumerate(row) if column in filled] for row in rows]
    for r, row in enumerate(rows):
        if r:
            reader.emit("ROW", begin)
        if kind == "cases":  # where an empty cell only aligns
            row = [cell for cell in row if any(terminal.kind != "SPACE" for terminal in cell)]
        for column, cell in enumerate(row if len(row) > 1 else _split_at_gaps(row[0], kind)):
            if column:
                reader.emit("COLUMN", begin)
            reader.out += cell
    reader.emit("END_TABLE", end)


def _split_at_gaps(cell: _Cell, kind: str) -> list[_Cell]:
    r"""In a row without `&`, `\quad` between two operands parts the columns. Cases have only two."""
    cells: list[_Cell] = [[]]
    depth = 0
    for at, terminal in enumerate(cell):
        depth += (terminal.kind in OPENING) - (terminal.kind in CLOSING)
        gap = terminal.kind == "SPACE" and terminal.leaf.text == "gap" and 0 < at < len(cell) - 1
        if gap and not depth and (kind != "cases" or len(cells) == 1):
            before, after = cell[at - 1], cell[at + 1]
            ended = ends_operand(before) or before.kind == "BAR" or is_sign(before, (",",))
            if ended and (starts_operand(after) or is_sign(after, ("-", "if", "otherwise", "for"))):
                cells.append([])
                continue
        cells[-1].append(terminal)
    return cells


def _emit_list(reader: Reader, rows: _Rows, span: Span) -> None:
    for r, row in enumerate(rows):
        if r and not is_sign(reader.out[-1], (",",)):
            reader.emit("SIGN", span, ",")
        reader.out += [terminal for cell in row for terminal in cell if terminal.kind != "SPACE"]


def _substack(reader: Reader, command: Token) -> None:
    start = len(reader.out)
    reader.contents(command)
    _emit_list(reader, _rows(reader.detach(start)), command.span)


def _tab(reader: Reader, token: Token) -> None:
    reader.end_cell(token.span, "tab")
    if reader.environments and reader.environments[-1][0].endswith("cases*"):  # whose conditions are text
        pending, condition = reader.stream.pending, []
        while pending[-1].text not in ("\\\\", r"\end", "&", ""):
            condition.append(pending.pop())
        reader.stream.push([token._replace(text=r"\text"), *braced(condition, token)])


def _intertext(reader: Reader, command: Token) -> None:
    reader.stream.argument(command)
    reader.emit("SPACE", command.span, "break")


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(MATH_DELIMITERS, _math),
    r"\begin": _begin,
    r"\end": _end,
    r"\substack": _substack,
    r"\intertext": _intertext,
    r"\shortintertext": _intertext,
    "&": _tab,
}
