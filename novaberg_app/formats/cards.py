"""Character cards V1, V2 and V3, as JSON or inside a PNG."""

import base64
import hashlib
import io
import json
import struct
import zlib
from collections.abc import Iterator
from typing import IO, Any
from uuid import uuid5

from novaberg_app.errors import because
from novaberg_app.formats.card_macros import filled, text_in
from novaberg_app.formats.decoding import as_text
from novaberg_app.formats.json_stream import MAX_VALUE_CHARACTERS, JsonStream
from novaberg_app.formats.lorebooks import constant_lore, read_lore
from novaberg_app.formats.records import Batch, BrokenFile, Findings, Reader, Skipped
from novaberg_app.store.characters import MAX_PERSONA_CHARACTERS

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"

# A long persona is shortened in its middle to fit the prompt, so the examples stand there.
_PERSONA_PARTS = {
    "system_prompt": "{}",
    "description": "{}",
    "personality": "Personality: {}",
    "mes_example": "Examples of how {{char}} talks:\n{}",
    "first_mes": "How {{char}} opens a conversation:\n{}",
    "scenario": "Scenario: {}",
    "post_history_instructions": "{}",
}


def card_in_png(file: IO[bytes]) -> Any:
    texts = dict(_png_texts(file))
    encoded = texts.get(b"ccv3") or texts.get(b"chara")
    if not encoded:
        raise BrokenFile(because("card_missing"))
    try:
        decoded = encoded if encoded.lstrip().startswith(b"{") else base64.b64decode(encoded + b"==", altchars=b"-_")
    except ValueError as error:
        raise BrokenFile(because("card_damaged", "The character card in this PNG is not valid base64.")) from error
    with as_text(io.BytesIO(decoded)) as text:
        return JsonStream(text).value()


def _png_texts(file: IO[bytes]) -> Iterator[tuple[bytes, bytes]]:
    file.seek(len(PNG_SIGNATURE))
    while len(header := file.read(8)) == 8:
        length, kind = struct.unpack(">I4s", header)
        if kind not in (b"tEXt", b"zTXt", b"iTXt") or length > MAX_VALUE_CHARACTERS:
            file.seek(length + 4, io.SEEK_CUR)
            continue
        body = file.read(length)
        if len(body) < length:
            raise BrokenFile(because("card_damaged", "The PNG is cut off in the middle of its character card."))
        file.seek(4, io.SEEK_CUR)
        keyword, _, rest = body.partition(b"\0")
        if keyword.lower() in (b"chara", b"ccv3"):
            yield keyword.lower(), _chunk_text(kind, rest)


def _chunk_text(kind: bytes, rest: bytes) -> bytes:
    if kind == b"tEXt":
        return rest
    packed, text = (True, rest[1:]) if kind == b"zTXt" else (rest[:1] == b"\1", rest[2:].split(b"\0", 2)[-1])
    try:
        return zlib.decompressobj().decompress(text, MAX_VALUE_CHARACTERS) if packed else text
    except zlib.error as error:
        raise BrokenFile(because("card_damaged")) from error


def read_card(card: Any, reader: Reader) -> Findings:
    data = card.get("data", card) if isinstance(card, dict) else None
    if not isinstance(data, dict) or not text_in(data, "name"):
        raise BrokenFile(because("card_nameless"))
    name = " ".join(text_in(data, "name").split())[:100]
    names = {"user": reader.name, "char": text_in(data, "nickname") or name}
    parts = (form.replace("{}", text) for key, form in _PERSONA_PARTS.items() if (text := text_in(data, key)))
    persona = filled("\n\n".join(parts), names)
    if len(persona) > MAX_PERSONA_CHARACTERS:
        raise BrokenFile(because("card_too_long", most=MAX_PERSONA_CHARACTERS))
    # The same card gives the same character, whether it comes as JSON or as a picture.
    content = json.dumps([name, *(text_in(data, key) for key in _PERSONA_PARTS)])
    id = uuid5(reader.user_id, hashlib.sha256(content.encode()).hexdigest())
    greeting = filled(text_in(data, "first_mes"), names)
    book = data.get("character_book")
    with_lore = "\n\n".join(filter(None, [persona, *constant_lore(book, names)]))
    if len(with_lore) > MAX_PERSONA_CHARACTERS:
        with_lore = persona
        yield Skipped("constant lore", "It is too long for every prompt, and is recalled like other lore.")
    yield Batch("characters", [{"id": id, "name": name, "persona": with_lore, "bare": persona, "greeting": greeting}])
    yield from read_lore(book, names, id)
