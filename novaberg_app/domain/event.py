"""What the timeline holds."""

from typing import Literal

EventKind = Literal["appointment", "deadline", "birthday", "reminder"]

MAX_TITLE_CHARACTERS = 500
