"""What the timeline holds."""

from typing import Literal

ConflictField = Literal[
    "title", "description", "location", "alarm", "times", "occurrence", "deleted_here", "deleted_there"
]
EventKind = Literal["appointment", "deadline", "birthday", "reminder", "briefing"]
# These ring at their start, and that is all they are for.
RINGING: tuple[EventKind, ...] = ("reminder", "briefing")

MAX_TITLE_CHARACTERS = 500
MAX_DEFAULT_ALARM_MINUTES = 7 * 24 * 60
