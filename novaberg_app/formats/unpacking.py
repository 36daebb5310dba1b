"""From an upload to the plain files in it."""

import errno
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO

from novaberg_app.errors import TooLarge, because
from novaberg_app.formats.records import BrokenFile

MAX_FILE_BYTES = 500 * 2**20
# Most of an export's zip is pictures, which are never unpacked.
MAX_ZIP_BYTES = 20 * 2**30
TOO_LARGE = because(
    "larger_than",
    f"An import may have at most {MAX_FILE_BYTES // 2**20} MB, also when unpacked. "
    f"A zip with pictures may have {MAX_ZIP_BYTES // 2**30} GB.",
    megabytes=MAX_FILE_BYTES // 2**20,
)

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
_DAMAGED = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, OSError)


def plain_files(upload: IO[bytes]) -> Iterator[IO[bytes]]:
    """Yield the upload itself, or in turn each file in it that is worth reading."""
    signature = upload.read(4)
    upload.seek(0)
    if signature[:2] == b"\x1f\x8b":
        with gzip.open(upload) as packed, _unpacked(packed, MAX_FILE_BYTES) as file:
            yield file
    elif signature[:2] == b"PK":
        yield from _members(upload)
    else:
        yield upload


def _members(upload: IO[bytes], *, is_nested: bool = False) -> Iterator[IO[bytes]]:
    with _damage_named():
        archive = zipfile.ZipFile(upload)
    members = sorted((each for each in archive.infolist() if "__MACOSX" not in each.filename), key=_name)
    matches = [[each for each in members if re.fullmatch(pattern, _name(each))] for pattern in _WANTED_MEMBERS]
    if is_nested:
        yield from _read(archive, matches[0])
        return
    if not matches[0]:
        has_any = False
        for file in _conversations_in_zips(archive, [each for each in members if _name(each).endswith(".zip")]):
            has_any = True
            yield file
        if has_any:
            return
    wanted = next((found for found in matches if found), None)
    if not wanted:
        raise BrokenFile(because("zip_empty"))
    yield from _read(archive, wanted)


def _conversations_in_zips(archive: zipfile.ZipFile, zips: list[zipfile.ZipInfo]) -> Iterator[IO[bytes]]:
    """An export from OpenAI's privacy portal has its conversations in zips within the zip."""
    if sum(each.file_size for each in zips) > max(MAX_FILE_BYTES, 2 * sum(each.compress_size for each in zips)):
        raise TooLarge(TOO_LARGE)
    size = 0
    for member in zips[:_MAX_MEMBERS]:
        with _opened(archive, member, MAX_ZIP_BYTES) as inner:
            for file in _members(inner, is_nested=True):
                if (size := size + file.seek(0, io.SEEK_END)) > MAX_FILE_BYTES:
                    raise TooLarge(TOO_LARGE)
                file.seek(0)
                yield file


def _read(archive: zipfile.ZipFile, wanted: list[zipfile.ZipInfo]) -> Iterator[IO[bytes]]:
    if sum(member.file_size for member in wanted) > MAX_FILE_BYTES:
        raise TooLarge(TOO_LARGE)
    if len(wanted) > _MAX_MEMBERS:
        raise TooLarge(f"A zip may hold at most {_MAX_MEMBERS} files to import.")
    for member in wanted:
        with _opened(archive, member, MAX_FILE_BYTES) as file:
            yield file


@contextmanager
def _opened(archive: zipfile.ZipFile, member: zipfile.ZipInfo, limit: int) -> Iterator[IO[bytes]]:
    if member.flag_bits & 1:
        raise BrokenFile(because("zip_password"))
    # Python unpacks the other methods without a bound, so a few hundred bytes could take a gigabyte.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BrokenFile(because("zip_method"))
    with _damage_named():
        packed = archive.open(member)
    with packed, _unpacked(packed, limit) as file:
        yield file


def _name(member: zipfile.ZipInfo) -> str:
    return PurePosixPath(member.filename.replace("\\", "/")).name.lower()


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGED, ValueError) as error:
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise
        raise BrokenFile(because("zip_damaged", f"The packed file is damaged or incomplete: {error}")) from error


@contextmanager
def _unpacked(packed: IO[bytes] | gzip.GzipFile, limit: int) -> Iterator[IO[bytes]]:
    with TemporaryFile() as file:
        with _damage_named():
            while block := packed.read(_BLOCK):
                if file.tell() + len(block) > limit:
                    raise TooLarge(TOO_LARGE)
                file.write(block)
        file.seek(0)
        yield file
