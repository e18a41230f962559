"""Compile a LaTeX formula into shape-checked, batched NumPy, PyTorch or JAX code."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from translator.diagnostics import Diagnostic, TranslationError
from translator.formula import Formula, translate
from translator.meaning import Symbol
from translator.version import VERSION as __version__

if TYPE_CHECKING:
    from translator.documents import Document, Equation, read

__all__ = [
    "Diagnostic",
    "Document",
    "Equation",
    "Formula",
    "Symbol",
    "TranslationError",
    "__version__",
    "read",
    "translate",
]


def __getattr__(name: str) -> Any:
    # The document readers stay off the start-up path.
    if name in ("Document", "Equation", "read"):
        from translator import documents

        return getattr(documents, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def load_ipython_extension(shell: Any) -> None:
    """Add the `%%tex2tensor` cell magic. IPython calls this for `%load_ext translator`."""
    from translator import notebook

    notebook.load_ipython_extension(shell)
