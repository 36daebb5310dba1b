"""Reads a file in a process of its own, under caps on time and memory, so that no file can harm the service."""

import base64
import io
import json
import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from novaberg_app.documents.formats import open_document, open_picture, upright_on_white
from novaberg_app.documents.limits import MAX_PAGES, Unreadable

if TYPE_CHECKING:
    from PIL.Image import Image

_BYTES_OF_MEMORY = 2 * 2**30
_SECONDS_TO_OPEN, _SECONDS_FOR_A_PAGE = 30, 120
# No further page is begun after this, so that progress is stored and other work gets its turn.
_SECONDS_OF_READING = 5
_MOST_CHARACTERS = 2**22
# It finds how a page is turned, and copes with a photo's uneven light.
_OCR_OPTIONS = ("-l", "deu+eng", "--psm", "1", "--dpi", "300", "-c", "thresholding_method=2")


@dataclass(frozen=True)
class Extract:
    format: Any
    pages: int
    texts: list[str]
    needs_ocr: bool
    """The next page is a picture, and Tesseract was not given."""


def inspect(path: Path) -> Extract:
    """Return the format and the number of pages, and no text. Raises `Unreadable`."""
    return Extract(**_in_own_process(_SECONDS_TO_OPEN, "read", path))


def extract(path: Path, first_index: int, tesseract: Path | None = None) -> Extract:
    """Return the text of some pages from this one on. Raises `Unreadable`."""
    return Extract(**_in_own_process(_SECONDS_FOR_A_PAGE, "read", path, first_index, tesseract or ""))


def scaled_down(path: Path, pixels: int) -> str:
    """Return a picture as a JPEG in Base64, with no side longer than this and no metadata. Raises `Unreadable`."""
    return str(_in_own_process(_SECONDS_TO_OPEN, "scale", path, pixels)["jpeg"])


def _in_own_process(seconds: int, *arguments: object) -> Any:
    # It gets none of the service's secrets, and one thread, since each takes its share of the capped memory.
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH") if name in os.environ}
    environment |= dict.fromkeys(("OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS"), "1")
    command = [sys.executable, "-m", __name__, *map(str, arguments)]
    try:
        done = subprocess.run(command, capture_output=True, timeout=seconds, env=environment, check=True)
    except subprocess.TimeoutExpired:
        raise Unreadable("too_demanding") from None
    except subprocess.CalledProcessError as error:
        raise Unreadable("too_demanding" if b"MemoryError" in error.stderr else "broken") from None
    answer = json.loads(done.stdout.splitlines()[-1])
    if "cause" in answer:
        raise Unreadable(answer["cause"])
    return answer


class _NeedsOcr(Exception):
    pass


def _read(path: str, first_index: str = "", tesseract: str = "") -> Extract:
    def recognise(picture: "Image") -> str:
        if not tesseract:
            raise _NeedsOcr
        picture.save(file := io.BytesIO(), "PPM")
        command = [tesseract, "stdin", "stdout", *_OCR_OPTIONS]
        seconds = _SECONDS_FOR_A_PAGE - 2 * _SECONDS_OF_READING
        done = subprocess.run(command, input=file.getvalue(), capture_output=True, timeout=seconds, check=True)
        return done.stdout.decode(errors="replace")

    opened, deadline = open_document(Path(path)), time.monotonic() + _SECONDS_OF_READING
    if not 0 < opened.pages <= MAX_PAGES:
        raise Unreadable("too_many_pages" if opened.pages else "empty")
    texts: list[str] = []
    for index in range(int(first_index or opened.pages), opened.pages):
        try:
            texts.append(opened.text_of(index, recognise))
        except _NeedsOcr:
            return Extract(opened.format, opened.pages, texts, needs_ocr=True)
        if time.monotonic() > deadline or sum(map(len, texts)) > _MOST_CHARACTERS:
            break
    return Extract(opened.format, opened.pages, texts, needs_ocr=False)


def _scale(path: str, pixels: str) -> str:
    if (picture := open_picture(Path(path))) is None:
        raise Unreadable("broken")
    small = upright_on_white(picture).convert("RGB")
    small.thumbnail((int(pixels), int(pixels)))
    small.info.clear()
    small.save(file := io.BytesIO(), "JPEG", quality=85)
    return base64.b64encode(file.getvalue()).decode()


if __name__ == "__main__":
    # macOS refuses the cap on memory.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (_BYTES_OF_MEMORY, _BYTES_OF_MEMORY))
    try:
        task, *given = sys.argv[1:]
        print(json.dumps({"jpeg": _scale(*given)} if task == "scale" else vars(_read(*given))))
    except Unreadable as unreadable:
        print(json.dumps({"cause": unreadable.cause}))
