"""Limits on size and count, so that any input ends quickly in code or in a refusal."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

MAX_CHARACTERS = 200_000
MAX_DEPTH = 100
MAX_EXPANDED_TOKENS = 400_000
MAX_TERMS = 300_000  # after local functions are written out at their calls
MAX_TERM_DEPTH = 600  # operators applied one upon another, as in a long product
MAX_SCRIPT_PIECES = 24  # indices, labels and primes on one symbol
MAX_LABEL_DEPTH = 8  # a script that nests further is arithmetic, never a name
MAX_ATTEMPTS = 24  # whole readings tried after the cheapest one fails
MAX_TABLE_ROWS = 600  # combinations of ranks kept at one step of the search
MAX_CONSTANT_BITS = 1024

_FRAMES = 80 * MAX_DEPTH
_lock = threading.Lock()
_users = 0


@contextmanager
def stack_room() -> Iterator[None]:
    """Make room for passes that recurse over MAX_DEPTH levels, however deep the caller is."""
    global _users
    with _lock:
        if not _users:
            sys.setrecursionlimit(sys.getrecursionlimit() + _FRAMES)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                sys.setrecursionlimit(max(sys.getrecursionlimit() - _FRAMES, 1000))
