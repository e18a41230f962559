"""Text from bytes, as editors save it."""

from __future__ import annotations

import os
import re

from translator.diagnostics import error

_WESTERN = "cp1252"
_WITHOUT_FOREIGN_WORDS = ["utf_16", "utf_32", _WESTERN]
_FOREIGN_WORD = "[\udc80-\udcff]{6}"  # bytes in a row that are not UTF-8


def decode(data: bytes) -> str:
    """Lines end in LF. UTF-8 needs no detection, which keeps the library off the start-up path."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = _detected(data)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | os.PathLike[str], contents: str, megabytes: int) -> str:
    """A file of macros or settings, which `contents` names in any error."""
    try:
        with open(path, "rb") as file:
            data = file.read(megabytes * 1_000_000 + 1)
    except OSError as failure:
        raise error("bad-document", f"cannot read the {contents} in {path}: {failure.strerror}") from None
    if len(data) > megabytes * 1_000_000:
        raise error("limit", f"{path} holds more than {megabytes} MB of {contents}")
    return decode(data)


def _detected(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # With no word to go on, the library takes "×" for Japanese, and "é\" for one Chinese character.
    as_utf8 = data.decode("utf-8-sig", "surrogateescape")
    candidates = None if re.search(_FOREIGN_WORD, as_utf8) else _WITHOUT_FOREIGN_WORDS
    best = from_bytes(data, cp_isolation=candidates, threshold=float("inf")).best()
    if best and best.encoding != _WESTERN:
        return str(best)
    # One name pasted in from an older file must not garble the Greek letters around it.
    return re.sub("[\udc80-\udcff]+", _western, as_utf8)


def _western(stray: re.Match[str]) -> str:
    return stray[0].encode("utf-8", "surrogateescape").decode(_WESTERN, "replace")
