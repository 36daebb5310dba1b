"""What a chat client does the same way for every wire format."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from novaberg_app.domain.text import storable
from novaberg_app.errors import ModelError, ModelNonsense, ModelUnavailable, PromptTooLong, because
from novaberg_app.llm.model import Abilities, Call, Event, Message, Outcome, Retraction, Text
from novaberg_app.llm.reasoning import Reasoning
from novaberg_app.llm.thinking import ThinkingFilter
from novaberg_app.llm.transport import Patience, Rejected, address_of, request_lines
from novaberg_app.settings import Settings

LISTING_SECONDS = 5.0
_NOT_FOR_CHAT = re.compile(r"embed|rerank|minilm|paraphrase|mpnet|whisper|tts|\b(?:bge|e5|gte)\b", re.IGNORECASE)
_NO_SYSTEM_ROLE = re.compile(
    r"(?:system|developer)\W+(?:role|message|prompt|instruction)s?.{0,30}\b(?:not|n't|unsupported)"
    r"|(?:not|n't|unsupported|invalid|unknown).{0,40}\bsystem\W+(?:role|message|prompt|instruction|with)"
    r"|role.{0,40}\bsystem\b|only user and assistant|roles must alternate"
)
_OVERLOADED = 529
_WAITS_FOR_A_BUSY_SERVER = 3
_LONGEST_WAIT_SECONDS = 30.0
_TOO_LONG = ("exceed_context", "context_length", "context length", "context size", "context window", "too long")
_HINTS = {
    "insufficient_quota": "The account's quota is used up.",
    "unavailable_error": "It is still loading the model.",
    "more system memory": "The model needs more memory than the machine has free.",
    "does not support chat": "Set NOVABERG_LLM_MODEL to a chat model.",
}
_HINTS_BY_STATUS: dict[int | None, str] = {
    HTTPStatus.UNAUTHORIZED: "Check NOVABERG_LLM_KEY.",
    HTTPStatus.FORBIDDEN: "Check NOVABERG_LLM_KEY.",
    HTTPStatus.PAYMENT_REQUIRED: "It asks for payment: the account's credit is used up.",
    HTTPStatus.NOT_FOUND: "Check NOVABERG_LLM_MODEL. NOVABERG_LLM_URL ends in /v1 unless the server is Ollama.",
    _OVERLOADED: "It is overloaded. Try again later.",
    HTTPStatus.TOO_MANY_REQUESTS: "Its rate limit is reached. Try again later.",
}


class BaseClient(ABC):
    """Safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._url = settings.require("llm_url").rstrip("/")
        self._server = f"The model server at {address_of(self._url)}"
        self._headers = {"Authorization": f"Bearer {settings.llm_key}"} if settings.llm_key else {}
        self._is_own = settings.llm_is_local
        self._model = settings.llm_model
        self._reasoning: dict[str, Reasoning] = {}
        self._without_system_role: set[str] = set()

    @abstractmethod
    def _chunks(self, call: Call, outcome: Outcome, patience: Patience) -> Generator[str, None, None]:
        """Return the raw text of one answer."""

    @abstractmethod
    def _list_models(self) -> list[str]:
        """The oldest first, so that a new download does not change which one is chosen."""

    @abstractmethod
    def _has(self, model: str, offered: list[str]) -> bool: ...

    @abstractmethod
    def _ask_abilities(self) -> Abilities: ...

    def abilities(self) -> Abilities:
        """The server is asked each time, since it may have been given another model."""
        if self._settings.llm_server:
            return Abilities()
        if told := self._settings.llm_abilities:
            return Abilities(told in ("vision", "both"), told in ("tools", "both"))
        try:
            return self._ask_abilities()
        except (Rejected, ModelError, LookupError, TypeError, AttributeError):
            return Abilities()

    def stream(self, call: Call, outcome: Outcome) -> Generator[Event, None, None]:
        patience = Patience(self._settings.llm_timeout, call.abandon_if)
        try:
            if call.warms_only:
                list(self._accepted_chunks(call, outcome, patience))
            else:
                yield from self._answer(call, outcome, patience)
        except Rejected as rejection:
            raise self._explain(rejection) from None
        except (AttributeError, LookupError, TypeError):
            raise self._wrong_format() from None

    def _answer(self, call: Call, outcome: Outcome, patience: Patience) -> Generator[Event, None, None]:
        """Ask again while there is no answer and reasoning may be the cause."""
        reasoning = self._reasoning_of(call)
        for attempt in range(3):
            outcome.cut, outcome.thought = False, False
            thinking = ThinkingFilter(only_leading=call.schema is not None, wary=reasoning.unmarked)
            roomy = replace(call, max_tokens=reasoning.tokens_for(call.max_tokens))
            with closing(self._accepted_chunks(roomy, outcome, patience)) as chunks:
                answered = yield from _visible(chunks, thinking, reasoning, outcome)
            answered = answered or bool(call.tool and outcome.tool_arguments)
            reasoning.learn(thought=outcome.thought, answered=answered)
            if answered:
                return
            if thinking.retracted or (attempt and not outcome.thought):
                break
        raise ModelNonsense("The model gave an empty reply, also with reasoning switched off or kept low.")

    def _accepted_chunks(self, call: Call, outcome: Outcome, patience: Patience) -> Generator[str, None, None]:
        """Wait for a busy server, and do without the system role where the model's template refuses it."""
        model, waits = self._model_for(call), 0
        while True:
            sent = replace(call, messages=_folded(call.messages)) if model in self._without_system_role else call
            try:
                yield from self._chunks(sent, outcome, patience)
                return
            except Rejected as rejection:
                # Without a status, the error came in the middle of the text.
                if rejection.status and sent.messages[0].role == "system" and _NO_SYSTEM_ROLE.search(rejection.words):
                    self._without_system_role.add(model)
                    continue
                waits += 1
                seconds = _seconds_to_wait(rejection, waits)
                if seconds is None or not patience.wait(seconds):
                    raise

    def _reasoning_of(self, call: Call) -> Reasoning:
        model = self._model_for(call)
        return self._reasoning.setdefault(model, Reasoning.expected_of(model))

    def check(self) -> None:
        offered = self._offered()
        for model in filter(None, (self._model or self._choose(offered), self._settings.llm_background_model)):
            if not self._has(model, offered):
                text = f"{self._server} has no model {model!r}. {_advice(offered)}"
                raise ModelUnavailable(because("model_missing", text, model=model))

    def model_name(self) -> str:
        """Return the configured model, or else one from the server's list."""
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
        usable = [name for name in offered if not _NOT_FOR_CHAT.search(name)]
        # A key suggests a paid service, where a guess could be expensive.
        if not usable or (len(usable) > 1 and self._settings.llm_key):
            text = f"{self._server} has no obvious chat model. {_advice(offered)}"
            raise ModelUnavailable(because("model_unclear", text))
        return usable[0]

    def _get(self, path: str, headers: Mapping[str, str] | None = None) -> Any:
        lines = request_lines(self._url + path, headers or self._headers, None, Patience(LISTING_SECONDS))
        return self._parse("\n".join(lines))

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
        return ModelUnavailable(because("model_broke_off", f"{self._server} broke off its answer."))

    def _explain(self, rejection: Rejected) -> ModelError:
        if is_too_long(rejection):
            return PromptTooLong(because("prompt_too_long"))
        is_refused = (rejection.status or 500) < 500
        otherwise = "It refused the request. Check NOVABERG_LLM_MODEL." if is_refused else "Try again later."
        by_status = _HINTS_BY_STATUS.get(rejection.status, "See its log for the cause." if self._is_own else otherwise)
        hint = next((hint for mark, hint in _HINTS.items() if mark in rejection.words), by_status)
        if status := rejection.status:
            text = f"{self._server} answered with status {status}. {hint}"
            return ModelUnavailable(because("model_status", text, status=status))
        return ModelUnavailable(f"{self._server} reported an error. {hint}")


def is_too_long(rejection: Rejected) -> bool:
    return rejection.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or any(mark in rejection.words for mark in _TOO_LONG)


def wire_messages(messages: Sequence[Message], join: Sequence[str] = ("assistant",)) -> list[dict[str, Any]]:
    """Servers refuse two assistant messages in a row, and continue a trailing one instead of answering."""
    wire: list[dict[str, Any]] = []
    for message in messages:
        if wire and wire[-1]["role"] == message.role and message.role in join:
            wire[-1]["content"] += f"\n\n{message.content}"
        else:
            wire.append({"role": message.role, "content": message.content})
    if wire and wire[-1]["role"] == "assistant":
        wire.append({"role": "user", "content": "…"})
    return wire


def wire_tools(call: Call) -> dict[str, Any]:
    return {"tools": [{"type": "function", "function": call.tool}]} if call.tool else {}


def arguments_in(message: dict[str, Any]) -> str:
    """Return the arguments of its tool calls. OpenAI streams them as pieces of text, and Ollama gives objects."""
    given = ((each.get("function") or {}).get("arguments") or "" for each in message.get("tool_calls") or ())
    return "".join(each if isinstance(each, str) else json.dumps(each) for each in given)


def token_count(value: object) -> int | None:
    return value if isinstance(value, int) else None


def _advice(offered: list[str]) -> str:
    if not offered:
        return "It lists none: install one there and set NOVABERG_LLM_MODEL to its name."
    return f"Set NOVABERG_LLM_MODEL to one of: {', '.join(offered[:12])}{', ...' if len(offered) > 12 else ''}."


def _seconds_to_wait(rejection: Rejected, waits: int) -> float | None:
    """None where waiting would not help, or would take longer than a person does."""
    limited = rejection.status == HTTPStatus.TOO_MANY_REQUESTS and "insufficient_quota" not in rejection.words
    overloaded = rejection.status in (HTTPStatus.SERVICE_UNAVAILABLE, _OVERLOADED)
    seconds = waits if rejection.retry_after is None else rejection.retry_after
    bearable = waits <= _WAITS_FOR_A_BUSY_SERVER and seconds <= _LONGEST_WAIT_SECONDS
    return seconds if (limited or overloaded) and bearable else None


def _folded(messages: Sequence[Message]) -> list[Message]:
    """Put the system text at the start of the first user message."""
    system = [message.content for message in messages if message.role == "system"]
    rest = [message for message in messages if message.role != "system"]
    first = [rest.pop(0).content] if rest and rest[0].role == "user" else []
    return [Message("user", "\n\n".join(system + first)), *rest] if system else list(messages)


def _visible(
    chunks: Iterable[str], thinking: ThinkingFilter, reasoning: Reasoning, outcome: Outcome
) -> Generator[Event, None, bool]:
    """Yield the text without its thinking, and return whether there was any."""
    length = 0
    for chunk in _whole_characters(chunks):
        # A thought that no tokens were set aside for may leave only a fragment, so its reply is held to the end.
        thinking.wary = thinking.wary or (outcome.thought and not reasoning.thinks)
        retracted, text = thinking.retracted, thinking.feed(storable(chunk))
        if thinking.retracted > retracted:
            yield Retraction()
        length += len(text)
        if text:
            yield Text(text)
    rest = thinking.finish()
    # Cut off while held, the text may be a thought that never reached its closing tag.
    unfinished = thinking.wary and outcome.cut and not length and (reasoning.unmarked or not reasoning.thinks)
    outcome.thought = outcome.thought or thinking.saw_thought or unfinished
    if unfinished:
        return False
    reasoning.unmarked = thinking.saw_unmarked_thought
    if rest:
        yield Text(rest)
    return length + len(rest) > thinking.retracted


def _whole_characters(chunks: Iterable[str]) -> Iterator[str]:
    """JSON escapes an emoji as two surrogates, and a chunk may end between them."""
    half = ""
    for chunk in chunks:
        text = half + chunk
        text, half = (text[:-1], text[-1]) if "\ud800" <= text[-1:] <= "\udbff" else (text, "")
        yield text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
