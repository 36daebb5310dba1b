"""All settings. Each field is read from the environment variable NOVABERG_<FIELD>; docs/settings.md lists them."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from novaberg_app.errors import SetupError

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_CHOICES = {
    "perception": ("encoder", "llm"),
    "tribunal": ("risk", "always"),
    "log_format": ("json", "text"),
    "planner": ("model", "off"),
    "llm_server": ("onnx", "llama.cpp"),
    "llm_quick_reader": ("on", "off"),
    "llm_warm": ("always", "drafts", "never"),
    "llm_abilities": ("none", "vision", "tools", "both"),
}
_SCHEMES = {
    "database_url": ("postgresql", "postgres", "postgresql+psycopg2"),
    "redis_url": ("redis", "rediss", "redis+socket"),
    "llm_url": ("http", "https"),
    "embedder_url": ("http", "https"),
    "notify_url": ("http", "https"),
    "telegram_url": ("http", "https"),
    "public_url": ("http", "https"),
    "search_url": ("http", "https"),
    "weather_url": ("http", "https"),
    "places_url": ("http", "https"),
}
PAUSE_FOR_ONE_SLOT = 15.0
_OPENAI_PATH = re.compile(r"/v\d\w*/*$|/openai(?:/|$)")
_RANGES = {"port": (1, 65535), "llm_context": (2048, 2**24), "llm_timeout": (1, 86400), "llm_pause": (0, 3600)}


def _xdg(variable: str, fallback: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / fallback) / "novaberg"


@dataclass(frozen=True)
class Settings:
    home: Path = field(default_factory=lambda: _xdg("XDG_DATA_HOME", ".local/share"))
    cache: Path = field(default_factory=lambda: _xdg("XDG_CACHE_HOME", ".cache"))
    host: str = "127.0.0.1"
    port: int = 8765
    public_url: str = ""
    trusted_hosts: str = ""
    admin_key: str = field(default="", repr=False)
    secret_key: str = field(default="", repr=False)
    database_url: str = field(default="", repr=False)
    redis_url: str = field(default="", repr=False)
    llm_url: str = ""
    llm_model: str = ""
    llm_background_model: str = ""
    llm_key: str = field(default="", repr=False)
    llm_context: int = 4096
    llm_timeout: float = 180.0
    llm_keep_alive: str = "24h"
    llm_pause: float | None = None
    embedder: str = DEFAULT_ENCODER
    embedder_url: str = ""
    embedder_key: str = field(default="", repr=False)
    perception: str = "encoder"
    tribunal: str = "risk"
    notify_url: str = field(default="", repr=False)
    log_format: str = "json"
    planner: str = "off"
    llm_server: str = ""
    llm_quick_reader: str = ""
    llm_warm: str = ""
    llm_abilities: str = ""
    outbound_hosts: str = ""
    telegram_token: str = field(default="", repr=False)
    telegram_url: str = "https://api.telegram.org"
    search_url: str = ""
    weather_url: str = ""
    places_url: str = ""
    mcp_servers: str = ""
    speech_model: str = "openai/whisper-small"

    @classmethod
    def from_env(cls, environ: Mapping[str, str] = os.environ) -> "Settings":
        values: dict[str, Any] = {}
        for setting in fields(cls):
            text = environ.get(variable_name(setting.name), "").strip()
            if text:
                values[setting.name] = _parse(setting.name, setting.type, text)
        return cls(**values)

    def as_variables(self) -> dict[str, str]:
        values = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        return {variable_name(name): "" if value is None else str(value) for name, value in values.items()}

    @property
    def llm_is_openai(self) -> bool:
        return _OPENAI_PATH.search(urlsplit(self.llm_url).path) is not None

    @property
    def llm_is_local(self) -> bool:
        return urlsplit(self.llm_url).hostname in ("127.0.0.1", "::1", "localhost")

    @property
    def warms_cache(self) -> str:
        """When the model reads ahead. A key suggests a paid service, and only Ollama is known to keep a cache."""
        return self.llm_warm or ("never" if self.llm_key else "drafts" if self.llm_is_openai else "always")

    @property
    def sends_drafts(self) -> bool:
        """Text that was never sent leaves this machine only if the operator has said so."""
        return self.warms_cache != "never" and (self.llm_is_local or bool(self.llm_warm))

    @property
    def pause_before_background_calls(self) -> float:
        """Ollama serves one call at a time by default, and a background call evicts the conversation's cache."""
        if self.llm_pause is not None:
            return self.llm_pause
        return 0.0 if self.llm_is_openai else PAUSE_FOR_ONE_SLOT

    @property
    def local_url(self) -> str:
        """Where a program on this machine reaches the API."""
        host = "127.0.0.1" if self.host in ("0.0.0.0", "::") else self.host
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    @property
    def base_url(self) -> str:
        return self.public_url.rstrip("/") or self.local_url

    def require(self, name: str) -> str:
        value: str = getattr(self, name)
        if not value:
            raise SetupError(f"{variable_name(name)} is not set. Set it, or start everything with `novaberg up`.")
        return value


def variable_name(setting: str) -> str:
    return f"NOVABERG_{setting.upper()}"


def _parse(name: str, kind: object, text: str) -> object:
    variable = variable_name(name)
    if kind is Path:
        return Path(text).expanduser().absolute()
    if name in _RANGES:
        low, high = _RANGES[name]
        try:
            number = int(text) if kind is int else float(text)
        except ValueError:
            number = math.nan
        if not low <= number <= high:
            raise SetupError(f"{variable} must be a number from {low} to {high}, not {text!r}.")
        return number
    if name in _CHOICES and text not in _CHOICES[name]:
        raise SetupError(f"{variable} must be one of {', '.join(_CHOICES[name])}, not {text!r}.")
    if name in _SCHEMES and _scheme(text) not in _SCHEMES[name]:
        raise SetupError(f"{variable} must be a well-formed URL that starts with {_SCHEMES[name][0]}://.")
    return text


def _scheme(url: str) -> str:
    try:
        parts = urlsplit(url)
        return parts.scheme if parts.port != 0 else ""
    except ValueError:
        return ""


def verified(url: str) -> str:
    """Return the URL of Redis so that TLS checks the certificate, which Celery does only when told to."""
    if not url.startswith("rediss://") or "ssl_cert_reqs=" in url:
        return url
    return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required"
