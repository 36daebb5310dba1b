"""Why a CalDAV server could not be used. No message holds an address, a login or anything that the server said."""

from novaberg_app.errors import InvalidInput


class CalendarError(InvalidInput):
    """It is not `lasting` if trying again soon may help. Its status is never 401, which is about Novaberg's own key."""

    message = ""
    lasting = True

    def __init__(self, message: str | None = None) -> None:
        super().__init__(message or self.message)


class LoginRefused(CalendarError):
    code = "calendar_login"
    message = "The server refused the login: the name or the password is wrong. Many providers want an app password."


class AccessRefused(CalendarError):
    code = "calendar_forbidden"
    message = "The server does not let this login read the calendar."


class ReadOnly(CalendarError):
    code = "calendar_read_only"
    message = "The calendar is read-only: the server does not let this login change it."


class ServerFull(CalendarError):
    code = "calendar_full"
    message = "The server is full: it has no storage space left for this account."


class EventRefused(CalendarError):
    code = "calendar_refused"
    message = "The server does not accept this event. It may be too large, or be in another calendar there."


class EventUnreadable(CalendarError):
    code = "calendar_unreadable"
    message = "The server's version of this event cannot be read, so it is not overwritten."


class NoCalendar(CalendarError):
    code = "calendar_not_found"
    message = "No CalDAV calendar was found at this address. Check it, or create a calendar on the server first."


class NeedsOAuth(CalendarError):
    code = "calendar_google"
    message = "Google takes no password for CalDAV. Subscribe to the calendar's secret address instead."


class EmptyListing(CalendarError):
    code = "calendar_empty"
    message = "The server lists no events any more, so those from before were kept here."


class ServerAway(CalendarError):
    code = "calendar_unreachable"
    lasting = False


class ServerFault(CalendarError):
    code = "calendar_fault"
    message = "The server gave no usable answer."
    lasting = False


class ChangedMeanwhile(CalendarError):
    code = "calendar_changed"
    message = "The event keeps changing on the server."
    lasting = False
