"""Files from the model hub. A download resumes in the next run, where the hub's own client would start from zero."""

import hashlib
import re
import time
from http import HTTPStatus
from pathlib import Path

import requests
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn

from novaberg_app.errors import SetupError, because

_ATTEMPTS = 4
_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)
_SHA256 = re.compile("[0-9a-f]{64}")


class Refused(SetupError):
    """The hub will not hand out this file; asking again does not help."""


def fetch_file(repository: str, name: str, folder: Path) -> None:
    # Imported late: processes that find their models in the cache never need it.
    from huggingface_hub import hf_hub_url
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    try:
        url = hf_hub_url(repository, name)
    except ValueError:
        raise SetupError(f"{repository!r} is not the name of a model on the hub.") from None
    download(url, folder / name, build_hf_headers())


def download(url: str, target: Path, headers: dict[str, str]) -> None:
    """`target` exists only once it is complete. The caller keeps other processes away from it."""
    if target.exists():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    part = target.with_name(f"{target.name}.part")
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            checksum = _append_rest(url, part, headers)
            break
        except requests.RequestException as error:
            if attempt == _ATTEMPTS:
                cause = type(error).__name__ if error.response is None else f"status {error.response.status_code}"
                raise SetupError(because("download_failed", url=url, problem=cause)) from error
            time.sleep(attempt / 2)
    if checksum and _sha256(part) != checksum:
        part.unlink()
        raise SetupError(f"{target.name} arrived damaged and was removed. Run the command again.")
    part.rename(target)


def _append_rest(url: str, part: Path, headers: dict[str, str]) -> str | None:
    """Return the SHA-256 of the whole file, if the hub names it."""
    have = part.stat().st_size if part.exists() else 0
    wanted = {"Accept-Encoding": "identity", **({"Range": f"bytes={have}-"} if have else {})}
    with requests.get(url, headers={**headers, **wanted}, stream=True, timeout=(15, 300)) as response:
        if response.status_code in _REFUSALS:
            raise Refused(because("download_refused", url=url, status=response.status_code))
        if have and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            if response.headers.get("Content-Range") == f"bytes */{have}":
                return _announced_checksum(response)
            part.unlink()
        response.raise_for_status()
        _save(response, part, start=have if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0)
        return _announced_checksum(response)


def _save(response: requests.Response, part: Path, start: int) -> None:
    length = response.headers.get("Content-Length")
    console = Console(stderr=True)
    if start:
        console.print(f"Resuming {part.stem} at {start / 1e6:,.0f} MB.", markup=False, highlight=False)
    columns = ("{task.description}", BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console) as progress, part.open("ab" if start else "wb") as file:
        task = progress.add_task(part.stem, total=start + int(length) if length else None, completed=start)
        for block in response.iter_content(2**18):
            file.write(block)
            progress.advance(task, len(block))


def _announced_checksum(response: requests.Response) -> str | None:
    tags = (step.headers.get("X-Linked-Etag", "").strip('"') for step in (*response.history, response))
    return next((tag for tag in tags if _SHA256.fullmatch(tag)), None)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
