"""A comment with a file's own checksum, which shows that we wrote it and nobody has edited it."""

import hashlib
import re

_WORDS = b"Written by symbolic-nll, checksum "
_SEAL = re.compile(rb"(?:%|<!--) " + _WORDS + rb"([0-9a-f]{32})(?: -->)?\r?\n")


def sealed(content: bytes, suffix: str) -> bytes:
    """The comment is the last line, except in a PDF, which has to end with its trailer."""
    suffix = suffix.lower()
    content += b"" if content.endswith(b"\n") else b"\n"
    comment = b"%% %b\n" if suffix in (".tex", ".pdf") else b"<!-- %b -->\n"
    end = content.rindex(b"startxref") if suffix == ".pdf" else len(content)
    return content[:end] + comment % (_WORDS + _checksum(content)) + content[end:]


def is_sealed(content: bytes) -> bool:
    return _WORDS in content


def is_intact(content: bytes) -> bool:
    seals = list(_SEAL.finditer(content))
    if not seals:
        return False
    seal = seals[-1]
    return seal[1] == _checksum(content[: seal.start()] + content[seal.end() :])


def _checksum(content: bytes) -> bytes:
    """Git may change the line endings, which is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:32].encode()
