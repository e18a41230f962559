"""Compile a LaTeX formula into shape-checked, batched NumPy, PyTorch or JAX code."""

from translator.version import VERSION as __version__

# Each name is imported at its first use, so that the command starts at once, and can catch Ctrl-C.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from translator.diagnostics import Diagnostic, TranslationError
    from translator.documents import Document, Equation, read
    from translator.formula import Formula, translate
    from translator.meaning import Symbol

_MODULES = {
    "Diagnostic": "diagnostics",
    "TranslationError": "diagnostics",
    "Document": "documents",
    "Equation": "documents",
    "read": "documents",
    "Formula": "formula",
    "translate": "formula",
    "Symbol": "meaning",
}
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


def __getattr__(name: str) -> "Any":
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def load_ipython_extension(shell: "Any") -> None:
    """Add the `%%tex2tensor` cell magic. IPython calls this for `%load_ext translator`."""
    from translator import notebook

    notebook.load_ipython_extension(shell)
