"""Syntax trees of generated Python, made by one thread at a time.

CPython 3.11.5 to 3.11.7 can fail with a SystemError when two threads are inside `ast.parse`.
"""

from __future__ import annotations

import ast
import threading

_lock = threading.RLock()


def module_tree(source: str) -> ast.Module:
    with _lock:
        return ast.parse(source)


def expression_tree(source: str) -> ast.expr:
    with _lock:
        return ast.parse(source, mode="eval").body
