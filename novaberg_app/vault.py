"""Encrypts stored passwords and secret addresses, with a key that is kept outside the database."""

import base64
import hashlib
from functools import cached_property

from cryptography.fernet import Fernet, InvalidToken

from novaberg_app.errors import NovabergError, because
from novaberg_app.files import kept_secret
from novaberg_app.settings import Settings

SEALED = "sealed:"


class WrongKey(NovabergError):
    def __init__(self) -> None:
        super().__init__(because("wrong_secret_key"))


class Vault:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def seal(self, text: str) -> str:
        return SEALED + self._cipher.encrypt(text.encode()).decode()

    def open(self, stored: str) -> str:
        """Return the secret, or raise `WrongKey`. What is not sealed, such as a Telegram chat's number, stays so."""
        try:
            return self._cipher.decrypt(stored.removeprefix(SEALED)).decode() if stored.startswith(SEALED) else stored
        except InvalidToken:
            raise WrongKey from None

    def shown(self, stored: str) -> str:
        """Return the secret, or nothing if it cannot be opened."""
        try:
            return self.open(stored)
        except WrongKey:
            return ""

    @cached_property
    def _cipher(self) -> Fernet:
        key = self._settings.secret_key or kept_secret(self._settings.home / "secret_key")
        return Fernet(base64.urlsafe_b64encode(hashlib.sha256(f"vault:{key}".encode()).digest()))
