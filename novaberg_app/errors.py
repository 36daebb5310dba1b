"""Every error that Novaberg raises on purpose. The message names the cause and never quotes chat text."""

from typing import Any, Self

from novaberg_app.packs import causes

_CAUSE_BY_TEXT = {text: cause for cause, text in causes("en").items()}


class Reason(str):
    """An English message that knows its `cause`, a name in the packs' causes.toml, and the `values` of its blanks."""

    cause: str | None
    values: dict[str, Any]

    def __new__(cls, text: str, cause: str | None = None, values: dict[str, Any] | None = None) -> Self:
        reason = super().__new__(cls, text)
        # Marshmallow's messages, an archive's and those that earlier releases stored come as bare text.
        reason.cause, reason.values = cause or _CAUSE_BY_TEXT.get(text), values or {}
        return reason


def because(cause: str, text: str | None = None, /, **values: object) -> Reason:
    """Return the message for a cause. `text` stands in for the pack's English where the caller can say more."""
    return Reason(text or causes("en")[cause].format(**values), cause, values)


def as_reason(text: str) -> Reason:
    return text if isinstance(text, Reason) else Reason(text)


class NovabergError(Exception):
    """Root of all expected failures; `code` and `status` are what the API answers with."""

    code = "error"
    status = 500
    retry_after: int | None = None
    general_cause: str | None = None

    def __init__(self, message: str | None = None, *, code: str | None = None, field: str | None = None) -> None:
        """Without a message, the code is the cause. `field` is the part of the request that is at fault."""
        self.code, self.field = code or self.code, field
        given = as_reason(because(self.code) if message is None else message)
        general = self.general_cause or (self.code if self.code in causes("en") else "error")
        self.reason = Reason(given, given.cause or general, given.values)
        super().__init__(f"{field}: {given}" if field else str(given))


class InvalidInput(NovabergError):
    code = "invalid_input"
    status = 422


class MalformedBody(NovabergError):
    code = "malformed_body"
    status = 400


class TooLarge(NovabergError):
    code = "too_large"
    status = 413


class Unauthorized(NovabergError):
    code = "unauthorized"
    status = 401


class Forbidden(NovabergError):
    code = "forbidden"
    status = 403


class NotFound(NovabergError):
    code = "not_found"
    status = 404


class Conflict(NovabergError):
    code = "conflict"
    status = 409


class CannotUndo(Conflict):
    """A write stays, because taking it back would lose a later change, or nothing is left to restore."""

    general_cause = "changed_since"


class TooManyRequests(NovabergError):
    code = "too_many_requests"
    status = 429

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class SetupError(NovabergError):
    """A setting, download or server keeps Novaberg from running; the message says how to mend it."""

    code = "not_ready"
    status = 503


class VerifierUnavailable(SetupError):
    """The entailment model is missing or damaged. Replies make do without it, and learning waits."""


class ModelError(NovabergError):
    """A model server gave no usable answer."""

    code = "model_unavailable"
    status = 503
    retry_after: int | None = 5


class ModelUnavailable(ModelError):
    """The server is down, too slow, or refused the call."""


class PromptTooLong(ModelError):
    """The server says that the prompt exceeds its context: shrink it, do not send it again as it is."""


class ModelNonsense(ModelError):
    """The model answered, but empty, cut off or in the wrong shape, also when asked again."""

    general_cause = "model_nonsense"


class Postponed(NovabergError):
    """Background work steps aside and is taken up again later. It does not count as a failure."""

    code = "postponed"
    status = 503

    def __init__(self, seconds: float = 2.0) -> None:
        super().__init__("Background work is waiting for a pause in the conversation.")
        self.seconds = seconds
