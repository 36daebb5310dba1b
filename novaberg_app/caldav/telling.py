"""Has Nova say what went wrong in the background, since whoever only chats would not see it in the Agenda."""

from collections.abc import Callable, Sequence

from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.agents.date_words import Words
from novaberg_app.agents.timeline.confirmations import cause_in_words
from novaberg_app.channels.outbox import queue_notification
from novaberg_app.settings import Settings
from novaberg_app.store.characters import find_pair
from novaberg_app.store.models.calendars import CalendarRow
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.turns import add_turn

_MOST_NAMED = 3


def tell_of_trouble(db: Session, settings: Settings, calendar: CalendarRow, code: str, is_owed: bool) -> None:
    def text(words: Words) -> str:
        key = "calendar.delayed" if is_owed else "calendar.stalled"
        return words.say(key, calendar=calendar.name, cause=cause_in_words(words, code))

    _tell(db, settings, calendar, text)


def tell_of_conflicts(db: Session, settings: Settings, calendar: CalendarRow, titles: Sequence[str]) -> None:
    def text(words: Words) -> str:
        named = words.listed(
            words.say("calendar.quoted", title=title) for title in [*dict.fromkeys(titles)][:_MOST_NAMED]
        )
        return words.say("calendar.conflict", calendar=calendar.name, titles=named)

    _tell(db, settings, calendar, text)


def _tell(db: Session, settings: Settings, calendar: CalendarRow, text: Callable[[Words], str]) -> None:
    pair, now = find_pair(db, calendar.user_id), clock.now()
    turn = add_turn(db, pair, "assistant", text(Words(pair.language, pair.timezone, now)), now, origin="reminder")
    if not db.get_one(UserRow, calendar.user_id).is_quiet_at(now):
        queue_notification(db, settings, turn)
