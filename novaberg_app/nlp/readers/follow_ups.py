"""Messages that only the turns before them make sense of: "move it to Friday", "and eggs", "done"."""

import re
from collections.abc import Sequence
from typing import cast

from novaberg_app import packs
from novaberg_app.domain.route import Route
from novaberg_app.domain.turn import Turn
from novaberg_app.nlp.readers.spelling import plain

_WORDS = packs.Words("follow_ups")
_USER_TURNS_IN_VIEW = 2
_LONGEST_FOLLOW_UP = 14


def _whole(pattern: str) -> re.Pattern[str]:
    opening = f"(?:{_WORDS.opening} )*"
    return re.compile(f"{opening}{_WORDS.can_you}?(?:{pattern})(?: {_WORDS.closing})?")


_PARTICLES = f"(?: {_WORDS.particle})*"
_WHEN = rf"(?:\d[\w:.]*|{_WORDS.when})"
_TIME = f"(?:{_WORDS.link} )*{_WHEN}(?: (?:{_WHEN}|{_WORDS.link}))*"

_ANSWERS_REMINDER = _whole(
    rf"(?:{_WORDS.before_done} )*{_WORDS.done}(?: {_WORDS.after_done})?|"
    rf"{packs.words('follow_ups.handles_reminder', particles=_PARTICLES, time=_TIME, when=_WHEN)}|"
    rf"(?:{_WORDS.not_now} )?{_WORDS.later}(?: {_WORDS.once_more})?|{_WORDS.ask_again} (?:{_WORDS.ask_later}|"
    rf"{_TIME})(?: {_WORDS.ask_once_more})?|{_WORDS.snoozing_for} {_TIME}(?: {_WORDS.again})?"
)
_REMOVES_IT = _whole(packs.words("follow_ups.removes_it", particles=_PARTICLES))
_CHANGES_IT = _whole(_WORDS.changes_it)
_MOVES_IT = _whole(packs.words("follow_ups.moves_it", time=_TIME))
_CORRECTS_TIME = re.compile(f"{_WORDS.correcting} (?:{_WORDS.it_is} )?{_TIME}")
_ASKS_ANOTHER_DAY = _whole(f"{_WORDS.asks_another_day} {_TIME}")
# A thing to put on a list is a few words with no speaker and no verb of being in them.
_ITEM = rf"(?!.*\b{_WORDS.item}\b)[\w'-]+(?: [\w'-]+){{0,4}}"
_ADDS_ITEM = _whole(
    rf"{packs.words('follow_ups.adds_item', item=_ITEM)}|{_WORDS.before_one_more} {_ITEM}|"
    rf"{_ITEM} {_WORDS.after_one_more}"
)
_REMOVES_ITEM = _whole(f"{_WORDS.removing} {_ITEM}|{packs.words('follow_ups.removes_item', item=_ITEM)}")
_ABOUT_A_STORE = re.compile(_WORDS.about_a_store)


def in_context(text: str, alone: Route, earlier: Sequence[Turn]) -> Route:
    """`alone` is the route of the message taken by itself."""
    words = re.findall(r"\w+(?:[':.-]\w+)*", plain(text).lower())
    if not earlier or len(words) > _LONGEST_FOLLOW_UP:
        return alone
    said = " ".join(words)
    if earlier[-1].origin == "reminder" and _ANSWERS_REMINDER.fullmatch(said):
        return "timeline.update"
    store, last = _topic(earlier)
    if store is None:
        return alone
    if _REMOVES_IT.fullmatch(said):
        return "forget" if store == "remember" else cast(Route, f"{store}.delete")
    if store != "remember" and _CHANGES_IT.fullmatch(said):
        return cast(Route, f"{store}.update")
    if store == "timeline":
        if _MOVES_IT.fullmatch(said) or (last != "timeline.read" and _CORRECTS_TIME.fullmatch(said)):
            return "timeline.update"
        if last == "timeline.read" and _ASKS_ANOTHER_DAY.fullmatch(said):
            return "timeline.read"
    if store == "notes" and last and not _ABOUT_A_STORE.search(said):
        if _REMOVES_ITEM.fullmatch(said):
            return "notes.delete"
        if _ADDS_ITEM.fullmatch(said) and not (
            text.rstrip().endswith("?") and not any(re.fullmatch(_WORDS.adding, word) for word in words)
        ):
            return "notes.update"
    return alone


def _topic(earlier: Sequence[Turn]) -> tuple[str | None, Route | None]:
    """Return the store that was last spoken of, and the route if that was in the user's very last turn."""
    seen = 0
    for turn in reversed(earlier):
        if turn.origin == "reminder":
            return "timeline", None
        if turn.role == "user":
            if turn.route and turn.route not in ("chat", "forget", "lookup"):
                return turn.route.split(".")[0], None if seen else turn.route
            seen += 1
            if seen == _USER_TURNS_IN_VIEW:
                break
    return None, None
