"""Reading a JSON file of any size one value at a time.

The values go through Python's own parser, which unlike the streaming ones takes the lone surrogates of real exports.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from novaberg_app.domain.text import storable_json
from novaberg_app.errors import TooLarge, because
from novaberg_app.formats.records import BrokenFile

MAX_VALUE_CHARACTERS = 24 * 2**20

_BLOCK = 2**18
_SPACE = re.compile(r"[\s\ufeff\x1a]*")
# A value that the buffer's end cut in two fails within this distance of that end, unless it fails as a string.
_LONGEST_TOKEN = 12
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


class JsonStream:
    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self._buffer = ""
        self._at = 0
        self._lines_before = 0

    def peek(self) -> str:
        """Return the next character that is not white space, or "" at the end."""
        while True:
            space = _SPACE.match(self._buffer, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
                if end < len(self._buffer) or not self._read_more():
                    self._at = end
                    return storable_json(value)
            except json.JSONDecodeError as error:
                ran_out = error.msg.startswith("Unterminated") or error.pos >= len(self._buffer) - _LONGEST_TOKEN
                if not ran_out:
                    raise self._broken(error.msg, error.pos) from None
                if not self._read_more():
                    raise self._broken("the file ends too early", len(self._buffer)) from None
            except (RecursionError, ValueError):
                raise self._broken("a value is nested too deeply, or a number is too long", self._at) from None

    def items(self) -> Iterator[Any]:
        for _ in self._members("[", "]"):
            yield self.value()

    def keys(self) -> Iterator[str]:
        """After each key, the caller reads its value with `value` or `items`."""
        for _ in self._members("{", "}"):
            key = self.value()
            self._expect(":")
            yield str(key)

    def expect_end(self) -> None:
        if self.peek():
            raise self._broken("there is more after its end", self._at)

    @property
    def line(self) -> int:
        return self._line_at(self._at)

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(",")
        self._at += 1

    def _expect(self, character: str) -> None:
        found = self.peek()
        if found != character:
            raise self._broken(f"expected {character!r}" if found else "the file ends too early", self._at)
        self._at += 1

    def _read_more(self) -> bool:
        pending = len(self._buffer) - self._at
        if pending > MAX_VALUE_CHARACTERS:
            size = MAX_VALUE_CHARACTERS // 2**20
            text = f"One entry of the file, at line {self.line}, is larger than {size} MB."
            raise TooLarge(because("larger_than", text, megabytes=size))
        block = self._file.read(max(_BLOCK, min(pending, MAX_VALUE_CHARACTERS + 1 - pending)))
        if block:
            self._lines_before = self.line - 1
            self._buffer, self._at = self._buffer[self._at :] + block, 0
        return bool(block)

    def _line_at(self, position: int) -> int:
        return self._lines_before + self._buffer.count("\n", 0, position) + 1

    def _broken(self, cause: str, position: int) -> BrokenFile:
        text = f"The file is not valid JSON at line {self._line_at(position)}: {cause}."
        return BrokenFile(because("invalid_json", text, line=self._line_at(position)))
