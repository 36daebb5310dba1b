"""Calls to Telegram's Bot API. Its URLs hold the token, so no error here repeats one."""

import os
from collections.abc import Iterator
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

import requests

from novaberg_app.channels.channel import TIMEOUT_SECONDS, Rejected, Undelivered
from novaberg_app.errors import TooLarge, because
from novaberg_app.llm.transport import new_session
from novaberg_app.outbound import cause_of_failure
from novaberg_app.settings import Settings

_CAUSES = {
    HTTPStatus.UNAUTHORIZED: because("telegram_token"),
    HTTPStatus.FORBIDDEN: because("telegram_blocked"),
    HTTPStatus.CONFLICT: because("telegram_taken"),
    HTTPStatus.TOO_MANY_REQUESTS: because("telegram_busy"),
}
_FOR_GOOD = (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN)


class Bot:
    def __init__(self, settings: Settings) -> None:
        self._url, self._token = settings.telegram_url.rstrip("/"), settings.telegram_token

    @property
    def id(self) -> str:
        return self._token.partition(":")[0]

    def call(self, method: str, **parameters: Any) -> Any:
        """Return the result. Raises `Undelivered`."""
        seconds = TIMEOUT_SECONDS + parameters.get("timeout", 0)
        try:
            with new_session(self._url) as session:
                response = session.post(f"{self._url}/bot{self._token}/{method}", json=parameters, timeout=seconds)
            answer = response.json() if "json" in response.headers.get("Content-Type", "") else {}
        except requests.RequestException as error:
            raise Undelivered(cause_of_failure(error)) from None
        if answer.get("ok"):
            return answer.get("result")
        status = answer.get("error_code", response.status_code)
        cause = _CAUSES.get(status, because("server_status", status=status))
        raise (Rejected if status in _FOR_GOOD else Undelivered)(cause, answer.get("parameters", {}).get("retry_after"))

    def download(self, file_id: str, most_bytes: int) -> bytes:
        content = bytearray()
        for block in self._blocks_of(self.call("getFile", file_id=file_id)["file_path"]):
            content += block
            if len(content) > most_bytes:
                raise TooLarge(because("larger_than", megabytes=most_bytes // 2**20))
        return bytes(content)

    def _blocks_of(self, path: str) -> Iterator[bytes]:
        """A self-hosted server serves no files. It names their place on its disk, in a folder named after the token."""
        on_disk = Path(path)
        if self._token in on_disk.parts and ".." not in on_disk.parts and os.access(on_disk, os.R_OK):
            with on_disk.open("rb") as file:
                yield from iter(partial(file.read, 2**20), b"")
            return
        url = f"{self._url}/file/bot{self._token}/{path.rpartition(f'/{self._token}/')[2]}"
        try:
            with new_session(url) as session, session.get(url, timeout=30, stream=True) as response:
                response.raise_for_status()
                yield from response.iter_content(2**20)
        except requests.RequestException as error:
            raise Undelivered(cause_of_failure(error)) from None
