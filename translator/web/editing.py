"""One correction, written into a settings file. All else in the file stays as the user wrote it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable, KeyType, SingleKey

from translator.command.terminal import write
from translator.diagnostics import error
from translator.documents.settings import KEYS, TABLES, Entry, Settings

Table = MutableMapping[Any, Any]

_BARE = re.compile(r"[\w-]+", re.ASCII)


def corrected(settings: Settings, place: tuple[str, ...], change: Entry) -> str:
    """The new text. `place` is the equation's table. A `change` with no value removes its entry."""
    # A heading among dotted keys would take in those that follow it. There a new table is inline.
    for new_table in (_new_table, lambda *_: tomlkit.inline_table()):
        with suppress(TOMLKitError, ValueError):
            document = tomlkit.parse(settings.text)
            wanted = document.unwrap()
            _apply(wanted, place, change, lambda *_: {}, lambda value: value, lambda key: key)
            _apply(document, place, change, new_table, _item, _key)
            text = tomlkit.dumps(document)
            # TOML has many layouts for one table, and the library does not edit each of them soundly.
            if _filled(tomlkit.parse(text).unwrap()) == _filled(wanted):
                return text
    advice = f"put the options of this equation together, under [{place[0]}.{place[1]!r}]"
    raise error("bad-option", f"cannot edit {settings.file} as it is laid out", help=advice)


def save(path: str, text: str) -> None:
    try:
        if os.path.exists(path):
            if not os.access(path, os.W_OK):
                raise error("bad-document", f"{path} is read-only")
            if b"\r" in Path(path).read_bytes():
                text = text.replace("\n", "\r\n")
        write(text, path)
    except OSError as failure:
        advice = "start again with --settings FILE, in a folder that you may write to"
        raise error("bad-document", f"cannot write {path}: {failure.strerror}", help=advice) from None


def _apply(
    root: Table,
    place: tuple[str, ...],
    change: Entry,
    new_table: Callable[[Table, str], Table],
    item: Callable[[Any], Any],
    key: Callable[[str], Any],
) -> None:
    container = KEYS[change.key].container
    *path, last = (*place, change.key, change.subject or "") if container is dict else (*place, change.key)
    tables = [root]
    for name in path:
        if name not in tables[-1]:
            if change.value is None:
                return
            tables[-1][key(name)] = new_table(tables[-1], name)
        tables.append(tables[-1][name])
    table = tables[-1]
    if container is list:
        members = table.setdefault(last, [])
        if change.value is None and change.subject in members:
            members.remove(change.subject)
        elif change.value is not None and change.subject not in members:
            members.append(item(change.subject))
        if not members:
            del table[last]
    elif change.value is None:
        table.pop(last, None)
    else:
        table[last if last in table else key(last)] = item(change.value)
    for parent, name in reversed(list(zip(tables, path, strict=False))):
        if not parent[name] and "#" not in tomlkit.dumps({name: parent[name]}):
            del parent[name]


def _new_table(parent: Table, name: str) -> Table:
    if isinstance(parent, InlineTable) or name in KEYS:
        return tomlkit.inline_table()
    return tomlkit.table(is_super_table=name in TABLES)


def _is_literal(text: str) -> bool:
    """Whether single quotes can hold it. They keep LaTeX as it is typed."""
    return "'" not in text and text.isprintable()


def _key(name: str) -> SingleKey:
    return SingleKey(name, KeyType.Literal if _is_literal(name) and not _BARE.fullmatch(name) else None)


def _item(value: Any) -> Any:
    if isinstance(value, list):
        return [_item(size) for size in value]
    return tomlkit.string(value, literal=_is_literal(value)) if isinstance(value, str) else value


def _filled(table: Table) -> Table:
    """Without its empty tables, which mean nothing."""
    inner = {key: _filled(value) if isinstance(value, dict) else value for key, value in table.items()}
    return {key: value for key, value in inner.items() if value != {}}
