"""Text from files and their names, made safe to show."""

import unicodedata

_UNSAFE = {"Cc", "Cs", "Zl", "Zp"}  # Controls, undecodable bytes, line and paragraph breaks.


def plain(text: str) -> str:
    """`text` on one line, with nothing that a terminal would act on."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in _UNSAFE else c for c in text)
