"""Every error that Novaberg raises on purpose. The message names the cause and never quotes chat text."""


class NovabergError(Exception):
    """Root of all expected failures; `code` and `status` are what the API answers with."""

    code = "error"
    status = 500
    retry_after: int | None = None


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


class Postponed(NovabergError):
    """Background work steps aside and is taken up again later. It does not count as a failure."""

    code = "postponed"
    status = 503

    def __init__(self, seconds: float = 2.0) -> None:
        super().__init__("Background work is waiting for a pause in the conversation.")
        self.seconds = seconds
