"""A formula or an algorithm box as HTML, with each symbol's shape under it."""

from __future__ import annotations

from html import escape

from translator.diagnostics import TranslationError, contained
from translator.display import parts
from translator.display.mathml import Caption, mathml
from translator.limits import stack_room
from translator.meaning import Analysis
from translator.syntax import Macros
from translator.syntax.boxes import formula_of, is_box, parse_box, tree


def drawn(latex: str, macros: Macros | None, analysis: Analysis | None = None) -> str | None:
    """None if the text cannot be parsed."""
    try:
        with stack_room(), contained(latex):
            if not is_box(latex):
                return parts.drawn(latex, macros, analysis)
            box = parse_box(latex, macros)
            title = _Listing(latex, box, None).pieces(box.caption)
            body = _Listing(latex, box, parts._shapes(analysis) if analysis else None).body(box.body)
            return f'<div class="box"><div class="title">{title}</div>{body}</div>'
    except TranslationError:
        return None


class _Listing:
    def __init__(self, latex: str, box: tree.Box, caption: Caption | None) -> None:
        self._latex, self._box, self._caption = latex, box, caption

    def body(self, nodes: tree.Body) -> str:
        return f'<div class="block">{"".join(map(self._node, nodes))}</div>' if nodes else ""

    def _line(self, keyword: str, pieces: tree.Pieces = (), body: tree.Body = ()) -> str:
        return f"<div><b>{escape(keyword)}</b> {self.pieces(pieces)}</div>{self.body(body)}"

    def _node(self, node: tree.Node) -> str:
        match node:
            case tree.Header():
                return self._line(f"{node.title}:", node.pieces)
            case tree.Step():
                return self._line("", node.pieces)
            case tree.Return():
                return self._line("return", node.value)
            case tree.Break() | tree.Continue():
                return self._line(type(node).__name__.lower())
            case tree.For():
                return self._line("for each" if node.each else "for", node.head, node.body)
            case tree.While():
                return self._line("while", node.condition, node.body)
            case tree.Repeat():
                body = self._line("repeat", body=node.body)
                return body + self._line("until" if node.until else "while", node.condition)
            case tree.Loop():
                return self._line("loop", body=node.body)
            case tree.If():
                return "".join(self._branch(branch, branch is node.branches[0]) for branch in node.branches)
            case tree.Procedure():
                return self._line("procedure", node.head, node.body)
            case tree.Block():
                return self._line(node.title, node.head, node.body)

    def _branch(self, branch: tree.Branch, is_first: bool) -> str:
        if branch.condition is None:
            return self._line("else", body=branch.body)
        return self._line("if" if is_first else "else if", branch.condition, branch.body)

    def pieces(self, pieces: tree.Pieces) -> str:
        return " ".join(map(self._piece, pieces))

    def _piece(self, piece: tree.Piece) -> str:
        match piece:
            case tree.Words(style=tree.Style.BOLD):
                return f"<b>{escape(piece.text)}</b>"
            case tree.Words():
                return escape(piece.text)
            case tree.Math():
                try:
                    return mathml(formula_of([piece], self._box), self._latex, self._caption)
                except TranslationError:  # it is only part of a formula
                    return f"<code>{escape(piece.latex)}</code>"
            case tree.Call():
                return f"{self.pieces(piece.name)}({self.pieces(piece.arguments)})"
            case tree.Reference():
                return f"({escape(piece.label)})"
            case tree.NewLine():
                return "<br>"
            case tree.Unknown():
                return f"<code>{escape(piece.command)}</code>"
