"""Text from bytes, as editors save it."""

from __future__ import annotations

import os
from typing import NamedTuple

from translator.diagnostics import error

# Left to choose among all, the library takes "×" in Windows-1252 for Japanese. Latin-1 fits any bytes.
_ENCODINGS = ["utf_16", "utf_32", "cp1252", "latin_1"]


class Decoded(NamedTuple):
    """Lines end in LF. The encoding is a guess unless the bytes are UTF-8 or have a byte-order mark."""

    text: str
    is_guess: bool


def decode(data: bytes) -> Decoded:
    try:
        # The library takes some valid UTF-8, such as "a − b", for another encoding.
        text, is_guess = data.decode("utf-8-sig"), False
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        best = from_bytes(data, cp_isolation=_ENCODINGS, threshold=float("inf")).best()
        assert best is not None
        text, is_guess = str(best), not best.bom
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), is_guess)


def read_text(path: str | os.PathLike[str], contents: str, megabytes: int) -> str:
    """A file of macros or settings, which `contents` names in any error."""
    try:
        with open(path, "rb") as file:
            data = file.read(megabytes * 1_000_000 + 1)
    except OSError as failure:
        raise error("bad-document", f"cannot read the {contents} in {path}: {failure.strerror}") from None
    if len(data) > megabytes * 1_000_000:
        raise error("limit", f"{path} holds more than {megabytes} MB of {contents}")
    return decode(data).text
