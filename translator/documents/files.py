"""The files of a document, on disk or in an archive. Nothing outside its folder can be read."""

from __future__ import annotations

import codecs
import gzip
import os
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from translator.diagnostics import TranslationError, error
from translator.documents.main_file import LATEX_SUFFIXES, MARKDOWN_SUFFIXES, main_file
from translator.encoding import decode

MAX_BYTES = 50_000_000
_MAX_UNPACKED_BYTES = 40 * MAX_BYTES  # figures too: a tar file is decompressed in order to skip them
_MAX_MEMBERS = 50_000
_LEAST_COST = 2_000  # of one reading, so that tiny files which include each other many times also end

_TEXT_SUFFIXES = (*LATEX_SUFFIXES, *MARKDOWN_SUFFIXES, ".sty", ".cls", ".def", ".inc", ".tikz", ".bbl", "")
# A paper may include a file of any other suffix too, such as "defs.mac". Figures and data are left packed.
_MAX_OTHER_BYTES = 500_000
_UNREADABLE = (OSError, EOFError, RuntimeError, zlib.error, tarfile.TarError, zipfile.BadZipFile)


class Files:
    """Text files by their path from the document's folder. `members` holds an archive's."""

    def __init__(self, root: Path, members: dict[str, bytes] | None = None) -> None:
        self._root = root
        self._members = members
        self._spent = 0
        self.on_disk: set[Path] = set()  # what has been read, which no output may replace
        self.warnings: list[str] = []

    def find(self, name: str) -> str | None:
        """The one name of this file, or None if it is missing or lies outside."""
        if self._members is not None:
            name = posixpath.normpath(name)
            return name if name in self._members else None
        try:
            path = (self._root / name).resolve()
            return path.relative_to(self._root).as_posix() if path.is_file() else None
        except (OSError, ValueError, RuntimeError):
            return None

    def read(self, name: str) -> str:
        data = self._bytes(name)
        self._spent += max(len(data), _LEAST_COST)
        if self._spent > MAX_BYTES:
            raise _too_long(name)
        return self.text(data, name)

    def text(self, data: bytes, name: str) -> str:
        if data.removeprefix(codecs.BOM_UTF8).startswith(b"%PDF"):
            advice = 'give the LaTeX source; arXiv has it under "TeX Source"'
            raise error("bad-document", f"{name} is a PDF, which keeps no LaTeX", help=advice)
        text, is_guess = decode(data)
        if text.count("\0", 0, 4096) > 2:
            advice = "give LaTeX, Markdown, a notebook or plain text"
            raise error("bad-document", f"{name} is not a text file", help=advice)
        if is_guess:
            self.warnings.append(
                f"{name} is not UTF-8, and is read as Western text; if it is not, save it as UTF-8"
            )
        return text.replace("\0", "")

    def main(self) -> str | None:
        return main_file(sorted(self._names()), lambda name: decode(self._bytes(name)).text)

    def _names(self) -> Iterator[str]:
        if self._members is not None:
            yield from (name for name in self._members if not posixpath.basename(name).startswith("."))
            return
        for folder, folders, names in os.walk(self._root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            visible = (os.path.join(folder, name) for name in names if not name.startswith("."))
            yield from filter(None, map(self.find, visible))

    def _bytes(self, name: str) -> bytes:
        self.on_disk.add(self._root / name if self._members is None else self._root)
        if self._members is not None:
            return self._members[name]
        try:
            with (self._root / name).open("rb") as stream:
                return stream.read(MAX_BYTES + 1)
        except OSError as failure:
            raise error("bad-document", f"cannot read {name}: {failure.strerror}") from None


def open_document(path: Path) -> tuple[Files, str, str]:
    """The files at a path, the name of the main one, and its text."""
    try:
        if path.is_dir():
            files = Files(path.resolve())
        else:
            with path.open("rb") as stream:
                members = _unpack(stream, path.name)
                if members is None:
                    files = Files(path.resolve().parent)
                    files.on_disk.add(path)
                    return files, path.name, files.text(_capped(stream, path.name), path.name)
            files = Files(path, members)
    except _UNREADABLE as failure:
        reason = getattr(failure, "strerror", None) or f"the archive is damaged ({failure})"
        raise error("bad-document", f"cannot read {path}: {reason}") from None
    main = files.main()
    if main is None:
        raise error("bad-document", f"{path} holds no LaTeX, Markdown or notebook file")
    return files, main, files.read(main)


def _unpack(stream: IO[bytes], name: str) -> dict[str, bytes] | None:
    """An archive's text files, or None for another file. arXiv's downloads have no telling suffix."""
    if not stream.seekable():
        return None
    head = stream.read(262)
    stream.seek(0)
    if head.startswith(b"PK\x03\x04"):
        return _collect(_zip_members(stream), name)
    if head.startswith(b"\x1f\x8b"):
        with gzip.open(stream) as inner:
            head = inner.read(262)
            if head[257:] != b"ustar":
                stem = name.removesuffix(".gz")
                known = stem.lower().endswith((*LATEX_SUFFIXES, *MARKDOWN_SUFFIXES))
                return {stem if known else stem + ".tex": head + inner.read(MAX_BYTES)}
        stream.seek(0)
    elif head[257:] != b"ustar" and not head.startswith((b"BZh9", b"\xfd7zXZ")):
        return None
    return _collect(_tar_members(stream, name), name)


def _zip_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(stream) as archive:
        for member in archive.infolist():
            if not member.is_dir():
                with archive.open(member) as content:
                    yield member.filename, content


def _tar_members(stream: IO[bytes], name: str) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream) as archive:
        for count, member in enumerate(archive):
            if count > _MAX_MEMBERS or member.offset_data + member.size > _MAX_UNPACKED_BYTES:
                raise _too_long(name)
            if member.isreg() and (content := archive.extractfile(member)):
                yield member.name, content


def _collect(members: Iterator[tuple[str, IO[bytes]]], archive: str) -> dict[str, bytes]:
    texts, total, other = {}, 0, 0
    for path, content in members:
        name = posixpath.normpath(path)
        if name.startswith(("/", "../")):
            continue
        if posixpath.splitext(name)[1].lower() in _TEXT_SUFFIXES:
            texts[name] = content.read(MAX_BYTES + 1)
            total += len(texts[name])
            if total > MAX_BYTES:
                raise _too_long(archive)
        elif other < MAX_BYTES:
            data = content.read(_MAX_OTHER_BYTES + 1)
            if len(data) <= _MAX_OTHER_BYTES and b"\0" not in data and not data.startswith(b"%PDF"):
                texts[name] = data
                other += len(data)
    return texts


def _capped(stream: IO[bytes], name: str) -> bytes:
    data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES and not data.startswith(b"%PDF"):
        raise _too_long(name)
    return data


def _too_long(name: str) -> TranslationError:
    message = f"{name} takes the document past the limit of {MAX_BYTES // 1_000_000} MB of text"
    return error("limit", message, help="read it one part at a time")
