"""Why a look-up did not happen."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

import requests

from novaberg_app.errors import InvalidInput, because
from novaberg_app.outbound import Unreachable
from novaberg_app.packs import Texts

_CAUSES = {
    HTTPStatus.UNAUTHORIZED: "paywall",
    HTTPStatus.PAYMENT_REQUIRED: "paywall",
    HTTPStatus.FORBIDDEN: "blocked",
    HTTPStatus.NOT_FOUND: "gone",
    HTTPStatus.GONE: "gone",
    HTTPStatus.TOO_MANY_REQUESTS: "busy",
    HTTPStatus.UNAVAILABLE_FOR_LEGAL_REASONS: "blocked",
}


class CannotLook(InvalidInput):
    """With "cannot_look_" before it, `cause` is one of the packs' causes. `where` is a host or a service."""

    def __init__(self, cause: str, where: str = "") -> None:
        self.cause, self.code = cause, f"cannot_look_{cause}"
        super().__init__(because(self.code, where=where[:80]))

    def explanation(self, language: str) -> str:
        return Texts(language).say(f"cause.{self.code}", **self.reason.values)


def cause_of_status(status: int) -> str:
    return _CAUSES.get(status, "failed")  # type: ignore[call-overload, no-any-return]


@contextmanager
def reaching(where: str) -> Iterator[None]:
    """Turn whatever goes wrong with a request, or with the shape of its answer, into `CannotLook`."""
    try:
        yield
    except Unreachable:
        raise CannotLook("private", where) from None
    except requests.HTTPError as error:
        status = 500 if error.response is None else error.response.status_code
        raise CannotLook(cause_of_status(status), where) from None
    except requests.Timeout:
        raise CannotLook("slow", where) from None
    except requests.exceptions.SSLError:
        raise CannotLook("certificate", where) from None
    except requests.ConnectionError:
        raise CannotLook("offline", where) from None
    except (requests.RequestException, ValueError, LookupError, TypeError, AttributeError):
        raise CannotLook("failed", where) from None
