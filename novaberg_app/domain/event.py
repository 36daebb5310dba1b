"""What the timeline holds."""

from typing import Literal

EventKind = Literal["appointment", "deadline", "birthday", "reminder"]

MAX_TITLE_CHARACTERS = 500
MAX_DEFAULT_ALARM_MINUTES = 7 * 24 * 60
