"""Why a CalDAV server could not be used. No message holds an address, a login or anything that the server said."""

from novaberg_app.errors import InvalidInput


class CalendarError(InvalidInput):
    """It is not `lasting` if trying again soon may help. Its status is never 401, which is about Novaberg's own key."""

    lasting = True


class LoginRefused(CalendarError):
    code = "calendar_login"


class EmptyListing(CalendarError):
    code = "calendar_empty"


class ServerAway(CalendarError):
    code = "calendar_unreachable"
    lasting = False


class ServerFault(CalendarError):
    code = "calendar_fault"
    lasting = False


class ChangedMeanwhile(CalendarError):
    code = "calendar_changed"
    lasting = False
