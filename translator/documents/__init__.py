"""LaTeX, Markdown and notebooks in; their equations, translated in context, out."""

from translator.documents.document import Document, read
from translator.documents.equation import Equation

__all__ = ["Document", "Equation", "read"]
