"""From a file's bytes to text. Where the encoding is in doubt, the file is refused."""

import codecs
import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO

import chardet

from novaberg_app.errors import because
from novaberg_app.formats.records import BrokenFile

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac-roman", "cp850")
_SAMPLE_BYTES = 2**16
# On short German and English lines, chardet's guess is seldom right below the first, or with a rival this close.
_LEAST_CONFIDENCE, _AS_LIKELY = 0.0025, 0.9


@contextmanager
def as_text(file: IO[bytes]) -> Iterator[IO[str]]:
    """Decoded, without a byte-order mark, and with every kind of line end read as a newline."""
    with TemporaryFile("w+", encoding="utf-8", newline=None) as text:
        with reading(file, _encoding_of(file)) as decoded:
            text.write(decoded.read(16).lstrip("\ufeff"))
            shutil.copyfileobj(decoded, text)
        text.seek(0)
        yield text


@contextmanager
def reading(file: IO[bytes], encoding: str) -> Iterator[IO[str]]:
    file.seek(0)
    wrapper = io.TextIOWrapper(file, encoding=encoding, newline=None)
    try:
        yield wrapper
    except UnicodeError:
        raise BrokenFile(because("file_encoding")) from None
    finally:
        wrapper.detach()


def wide_encoding_of(file: IO[bytes]) -> str | None:
    """Return UTF-16 or UTF-32, in which not even a line end is one byte."""
    file.seek(0)
    return _encoding_of(file) if b"\0" in file.read(64) else None


def _encoding_of(file: IO[bytes]) -> str:
    """Only lines beyond ASCII tell it, and the first may come after megabytes."""
    file.seek(0)
    sample = bytearray()
    while len(sample) < _SAMPLE_BYTES and (block := file.readline(_SAMPLE_BYTES)):
        sample += b"".join(line for line in block.splitlines(True) if not line.isascii() or b"\0" in block)
    if not sample:
        return "utf-8"
    best, *rivals = chardet.detect_all(bytes(sample), ignore_threshold=True, include_encodings=_ENCODINGS)
    encoding = codecs.lookup(best["encoding"] or "utf-8").name
    close = (each["encoding"] for each in rivals if each["confidence"] > _AS_LIKELY * best["confidence"])
    readings = {sample.decode(each, "replace") for each in (encoding, *close) if each}
    is_in_doubt = len(readings) > 1 or best["confidence"] < _LEAST_CONFIDENCE
    if not encoding.startswith("utf") and (is_in_doubt or _is_mostly_utf8(sample)):
        raise BrokenFile(because("file_encoding"))
    return encoding


def _is_mostly_utf8(sample: bytearray) -> bool:
    """Such a file is damaged, and any old encoding would garble all its umlauts."""
    beyond_ascii = [each for each in sample.decode("utf-8", "replace") if not each.isascii()]
    return 2 * beyond_ascii.count("\ufffd") < len(beyond_ascii)
