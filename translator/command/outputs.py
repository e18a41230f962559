"""No output replaces an input, or the other output."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress

from translator.command.arguments import UsageError


def refuse_overwriting(options: Namespace, read: Iterable[os.PathLike[str]] = ()) -> None:
    """`read` are the files of the paper, once they are known."""
    targets = [path for path in (options.output, options.html) if path and path != "-"]
    # A device takes any number of writes.
    targets = [path for path in targets if os.path.isfile(path) or not os.path.exists(path)]
    if len(targets) == 2 and _same(*targets):
        raise UsageError(f"-o and --html both name {targets[0]}")
    inputs: list[str | os.PathLike[str] | int] = [*filter(None, (options.file, options.settings)), *read]
    inputs += options.macros or ()
    inputs += options.check[:1] if options.check else ()
    if options.formula == "-" or (options.formula is None and options.file is None):
        with suppress(AttributeError, OSError, ValueError):
            inputs.append(sys.stdin.fileno())
    for target in targets:
        if any(_is_file(target, source) for source in inputs):
            raise UsageError(f"{target} is an input, and would be overwritten")


def _same(first: str, second: str) -> bool:
    return os.path.realpath(first) == os.path.realpath(second) or _is_file(first, second)


def _is_file(path: str, other: str | os.PathLike[str] | int) -> bool:
    try:
        return os.path.samestat(os.stat(path), os.stat(other))
    except OSError:
        return False
