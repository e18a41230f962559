"""Text from bytes, as editors save it."""

from __future__ import annotations

import codecs

_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}


def decode(data: bytes) -> str:
    """Unicode by its byte-order mark, else UTF-8, where any stray byte is Windows-1252. Lines end in LF."""
    for marks, encoding in _MARKS:
        if data.startswith(marks):
            text = data.decode(encoding, "replace")
            break
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("utf-8-sig", "surrogateescape").translate(_STRAY_BYTES)
    return text.replace("\r\n", "\n").replace("\r", "\n")
