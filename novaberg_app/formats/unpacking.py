"""From an upload to plain files: out of their zip, and in UTF-8 however they were saved."""

import codecs
import gzip
import io
import lzma
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO

from novaberg_app.errors import TooLarge
from novaberg_app.formats.records import BrokenFile

MAX_FILE_BYTES = 500 * 2**20
TOO_LARGE = f"An import may have at most {MAX_FILE_BYTES // 2**20} MB, also when unpacked."

_BLOCK = 2**20
_MAX_MEMBERS = 500
# The first pattern that any member matches decides; a ChatGPT zip also holds pictures and other JSON.
_WANTED_MEMBERS = (
    r"conversations(-\d+)?\.json",
    r"card\.json",
    r".*\.(ics|ical)",
    r".*\.jsonl",
    r".*\.json",
    r".*\.png",
)
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"), (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"),
)  # fmt: skip
_LEGACY_ENCODINGS = ("cp1252", "mac_roman", "cp850")
_LIKELY_LETTERS = re.compile("[äöüßÄÖÜéèàçñ€]")
_DAMAGED = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, OSError)


def plain_files(upload: IO[bytes]) -> Iterator[IO[bytes]]:
    """The upload itself, or in turn each file in it that is worth reading."""
    signature = upload.read(4)
    upload.seek(0)
    if signature[:2] == b"\x1f\x8b":
        with gzip.open(upload) as packed, _unpacked(packed) as file:
            yield file
    elif signature[:2] == b"PK":
        yield from _members(upload)
    else:
        yield upload


def _members(upload: IO[bytes]) -> Iterator[IO[bytes]]:
    with _damage_named():
        archive = zipfile.ZipFile(upload)
    members = sorted((each for each in archive.infolist() if "__MACOSX" not in each.filename), key=_name)
    matches = ([each for each in members if re.fullmatch(pattern, _name(each))] for pattern in _WANTED_MEMBERS)
    wanted = next((found for found in matches if found), None)
    if not wanted:
        raise BrokenFile("The zip holds no conversations.json, calendar, chat or character card.")
    if sum(member.file_size for member in wanted) > MAX_FILE_BYTES:
        raise TooLarge(TOO_LARGE)
    if len(wanted) > _MAX_MEMBERS:
        raise TooLarge(f"A zip may hold at most {_MAX_MEMBERS} files to import.")
    for member in wanted:
        if member.flag_bits & 1:
            raise BrokenFile("The zip is protected by a password. Unpack it and import the file inside.")
        with _damage_named():
            packed = archive.open(member)
        with packed, _unpacked(packed) as file:
            yield file


def _name(member: zipfile.ZipInfo) -> str:
    return PurePosixPath(member.filename.replace("\\", "/")).name.lower()


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGED, ValueError) as error:
        raise BrokenFile(f"The packed file is damaged or incomplete: {error}") from error


@contextmanager
def _unpacked(packed: IO[bytes] | gzip.GzipFile) -> Iterator[IO[bytes]]:
    with TemporaryFile() as file:
        with _damage_named():
            while block := packed.read(_BLOCK):
                if file.tell() + len(block) > MAX_FILE_BYTES:
                    raise TooLarge(TOO_LARGE)
                file.write(block)
        file.seek(0)
        yield file


@contextmanager
def as_text(file: IO[bytes]) -> Iterator[IO[str]]:
    """Decoded, without a byte-order mark, and with every kind of line end read as a newline."""
    with TemporaryFile("w+", encoding="utf-8", newline=None) as text:
        wrapper = io.TextIOWrapper(file, encoding=encoding_of(file), errors="replace", newline=None)
        text.write(wrapper.read(16).lstrip("\ufeff"))
        shutil.copyfileobj(wrapper, text, _BLOCK)
        wrapper.detach()
        text.seek(0)
        yield text


def encoding_of(file: IO[bytes]) -> str:
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    # All the formats start with ASCII, which UTF-16 pads with zeros.
    if len(start) == 4 and 0 in start[:2] and start[:2] != b"\0\0":
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return _eight_bit_encoding(file)


def _eight_bit_encoding(file: IO[bytes]) -> str:
    """UTF-8 unless most of what lies beyond ASCII is invalid in it: one stray byte must not garble every umlaut."""
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    valid, stray = 0, bytearray()
    while len(stray) < 10_000 and (block := file.read(_BLOCK)):
        text = decoder.decode(block)
        invalid = "".join(re.findall("[\udc80-\udcff]", text)).encode("utf-8", "surrogateescape")
        valid += len(text) - len(text.encode("ascii", "ignore")) - len(invalid)
        stray += invalid
    file.seek(0)
    if len(stray) <= valid:
        return "utf-8"
    return max(_LEGACY_ENCODINGS, key=lambda name: len(_LIKELY_LETTERS.findall(stray.decode(name, "replace"))))
