"""LaTeX, Markdown and notebooks in; their equations, translated in context, out."""

from translator.documents.document import Document, Equation, read

__all__ = ["Document", "Equation", "read"]
