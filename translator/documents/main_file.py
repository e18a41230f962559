"""Which of a folder's files is the document."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Sequence

LATEX_SUFFIXES = (".tex", ".ltx", ".latex")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".qmd", ".rmd", ".ipynb", ".txt")

_MAIN_NAMES = ("main", "ms", "paper", "article", "index", "readme")
_CLASS = re.compile(r"^[^%\n]*?\\document(?:class|style)\b([^\n]*\{(?:standalone|subfiles)\})?", re.M)
_BODY = re.compile(r"^[^%\n]*?\\begin\s*\{document\}", re.M)
_INCLUDE = re.compile(r"^[^%\n]*?\\(?:input|include|subfile)\b\s*\{?([^\s{}]*)", re.M)
_ASIDE = re.compile(
    r"suppl|appendix|rebuttal|template|(?:^|cover.?)letter|^sample|(?:^|(?:author|review\w*).?)response", re.I
)


def main_file(names: Sequence[str], read: Callable[[str], str]) -> str | None:
    """The file that LaTeX would be run on, or else the likeliest Markdown file or notebook."""
    if named := _named_by_arxiv(names, read):
        return named
    sources = [name for name in names if name.lower().endswith(LATEX_SUFFIXES)]
    bare = (name for name in names if "." not in posixpath.basename(name))
    sources = sources or [name for name in bare if _CLASS.search(read(name))]
    sources = sources or [name for name in names if name.lower().endswith(MARKDOWN_SUFFIXES)]
    texts = {name: read(name) for name in sources}
    included = {_stem(path) for text in texts.values() for path in _INCLUDE.findall(text)}
    with_bibliography = {name.removesuffix(".bbl") for name in names if name.endswith(".bbl")}

    def merit(name: str) -> tuple[int, ...]:
        text = texts[name]
        document_class, has_body = _CLASS.search(text), bool(_BODY.search(text))
        is_part = bool(document_class and document_class[1])
        return (
            bool(document_class) and has_body and not is_part,
            (bool(document_class) or has_body) and not is_part,
            has_body or _stem(name) not in included,
            not _ASIDE.search(_stem(name)),
            -name.count("/"),
            posixpath.splitext(name)[0] in with_bibliography,  # arXiv asks for that of the main file
            _stem(name) in _MAIN_NAMES,
            len(text) + 5_000 * len(_INCLUDE.findall(text)),
        )

    return max(sources, key=merit, default=None)


def _stem(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0].lower()


def _named_by_arxiv(names: Sequence[str], read: Callable[[str], str]) -> str | None:
    """The first top-level file that a 00README lists."""
    for readme in (name for name in names if _stem(name) == "00readme"):
        text = read(readme)
        listed = re.findall(r"(?m)^\s*(\S+)\s+toplevelfile\b", text) or _top_level_in_json(text)
        listed = listed or re.findall(r"filename:\s*['\"]?([^\s'\"]+)['\"]?\s+usage:\s*['\"]?toplevel", text)
        for name in listed:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(readme), name))
            if path in names:
                return path
    return None


def _top_level_in_json(text: str) -> list[str]:
    try:
        return [
            str(source["filename"])
            for source in json.loads(text)["sources"]
            if source.get("usage") == "toplevel"
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []
