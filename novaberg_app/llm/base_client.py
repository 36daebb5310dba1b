"""What a chat client does the same way for every wire format."""

import json
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from http import HTTPStatus
from typing import Any

from novaberg_app.domain.text import storable
from novaberg_app.errors import ModelError, ModelNonsense, ModelUnavailable, PromptTooLong
from novaberg_app.llm.model import Call, Message, Outcome
from novaberg_app.llm.thinking import ThinkingFilter
from novaberg_app.llm.transport import Patience, Rejected, address_of, request_lines
from novaberg_app.settings import Settings

LISTING_SECONDS = 5.0
_NOT_FOR_CHAT = ("embed", "rerank", "bge-", "minilm", "whisper", "tts")
_TOO_LONG = ("exceed_context", "context_length", "context length", "context size", "context window", "too long")
_HINTS = {
    "insufficient_quota": "The account's quota is used up.",
    "unavailable_error": "It is still loading the model.",
    "more system memory": "The model needs more memory than the machine has free.",
    "does not support chat": "Set NOVABERG_LLM_MODEL to a chat model.",
}


class BaseClient(ABC):
    """Safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._url = settings.require("llm_url").rstrip("/")
        self._server = f"The model server at {address_of(self._url)}"
        self._headers = {"Authorization": f"Bearer {settings.llm_key}"} if settings.llm_key else {}
        self._model = settings.llm_model

    @abstractmethod
    def _chunks(self, call: Call, outcome: Outcome, patience: Patience) -> Generator[str, None, None]:
        """The raw text of one answer."""

    @abstractmethod
    def _list_models(self) -> list[str]: ...

    @abstractmethod
    def _has(self, model: str, offered: list[str]) -> bool: ...

    @abstractmethod
    def _switch_reasoning_off(self) -> None: ...

    def stream(self, call: Call, outcome: Outcome) -> Generator[str, None, None]:
        patience = Patience(self._settings.llm_timeout, call.abandon_if)
        for _ in range(2):
            answered = False
            outcome.cut = False
            with closing(self._chunks(call, outcome, patience)) as chunks:
                try:
                    for text in _visible(chunks, is_json=call.schema is not None):
                        answered = True
                        yield text
                except Rejected as rejection:
                    raise self._explain(rejection) from None
                except (AttributeError, LookupError, TypeError):
                    raise self._wrong_format() from None
            if answered:
                return
            self._switch_reasoning_off()
        raise ModelNonsense("The model gave an empty reply, also with reasoning switched off.")

    def check(self) -> None:
        offered = self._offered()
        for model in filter(None, (self._model or self._choose(offered), self._settings.llm_background_model)):
            if not self._has(model, offered):
                raise ModelUnavailable(f"{self._server} has no model {model!r}. {_advice(offered)}")

    def model_name(self) -> str:
        """The configured model, or else one from the server's list."""
        self._model = self._model or self._choose(self._offered())
        return self._model

    def _model_for(self, call: Call) -> str:
        return (self._settings.llm_background_model if call.background else "") or self.model_name()

    def _offered(self) -> list[str]:
        try:
            return self._list_models()
        except Rejected as rejection:
            raise self._explain(rejection) from None
        except (AttributeError, LookupError, TypeError):
            raise self._wrong_format() from None

    def _choose(self, offered: list[str]) -> str:
        usable = [name for name in offered if not any(mark in name.lower() for mark in _NOT_FOR_CHAT)]
        # A key suggests a paid service, where a guess could be expensive.
        if not usable or (len(usable) > 1 and self._settings.llm_key):
            raise ModelUnavailable(f"{self._server} has no obvious chat model. {_advice(offered)}")
        return usable[0]

    def _get(self, path: str) -> Any:
        return self._parse("\n".join(request_lines(self._url + path, self._headers, None, Patience(LISTING_SECONDS))))

    def _post(
        self, path: str, body: Mapping[str, Any], outcome: Outcome, patience: Patience
    ) -> closing[Generator[str, None, None]]:
        outcome.requests += 1
        return closing(request_lines(self._url + path, self._headers, body, patience))

    def _parse(self, text: str) -> dict[str, Any]:
        try:
            event = json.loads(text)
        except (ValueError, RecursionError):
            raise self._wrong_format() from None
        if not isinstance(event, dict):
            raise self._wrong_format()
        if event.get("error"):
            raise Rejected(None, json.dumps(event["error"]))
        return event

    def _wrong_format(self) -> ModelError:
        return ModelUnavailable(
            f"{self._server} answered in an unknown format. "
            "NOVABERG_LLM_URL ends in /v1 for an OpenAI-compatible server, and has no path for Ollama."
        )

    def _broken_off(self) -> ModelError:
        return ModelUnavailable(f"{self._server} broke off its answer.")

    def _explain(self, rejection: Rejected) -> ModelError:
        if is_too_long(rejection):
            return PromptTooLong("The prompt exceeds the model's context. NOVABERG_LLM_CONTEXT may be set too high.")
        hint = next((hint for mark, hint in _HINTS.items() if mark in rejection.words), "See its log for the cause.")
        if rejection.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            hint = "Check NOVABERG_LLM_KEY."
        elif rejection.status == HTTPStatus.NOT_FOUND:
            hint = "Check NOVABERG_LLM_MODEL, and that NOVABERG_LLM_URL ends in /v1 unless the server is Ollama."
        what = f"answered with status {rejection.status}" if rejection.status else "reported an error"
        return ModelUnavailable(f"{self._server} {what}. {hint}")


def is_too_long(rejection: Rejected) -> bool:
    return rejection.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or any(mark in rejection.words for mark in _TOO_LONG)


def wire_messages(messages: Sequence[Message], join: Sequence[str] = ("assistant",)) -> list[dict[str, str]]:
    """Servers refuse two assistant messages in a row, and continue a trailing one instead of answering."""
    wire: list[dict[str, str]] = []
    for message in messages:
        if wire and wire[-1]["role"] == message.role and message.role in join:
            wire[-1]["content"] += f"\n\n{message.content}"
        else:
            wire.append({"role": message.role, "content": message.content})
    if wire and wire[-1]["role"] == "assistant":
        wire.append({"role": "user", "content": "…"})
    return wire


def token_count(value: object) -> int | None:
    return value if isinstance(value, int) else None


def _advice(offered: list[str]) -> str:
    if not offered:
        return "It lists none: install one there and set NOVABERG_LLM_MODEL to its name."
    return f"Set NOVABERG_LLM_MODEL to one of: {', '.join(offered[:12])}{', ...' if len(offered) > 12 else ''}."


def _visible(chunks: Iterable[str], is_json: bool) -> Iterator[str]:
    thinking = ThinkingFilter(only_leading=is_json)
    for chunk in _whole_characters(chunks):
        if text := thinking.feed(storable(chunk)):
            yield text
    if text := thinking.finish():
        yield text


def _whole_characters(chunks: Iterable[str]) -> Iterator[str]:
    """JSON escapes an emoji as two surrogates, and a chunk may end between them."""
    half = ""
    for chunk in chunks:
        text = half + chunk
        text, half = (text[:-1], text[-1]) if "\ud800" <= text[-1:] <= "\udbff" else (text, "")
        yield text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
