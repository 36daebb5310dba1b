"""Messages that only the turns before them make sense of: "move it to Friday", "and eggs", "done"."""

import re
from collections.abc import Sequence
from typing import cast

from novaberg_app import packs
from novaberg_app.domain.route import Route
from novaberg_app.domain.turn import Turn
from novaberg_app.nlp.readers.spelling import plain

_USER_TURNS_IN_VIEW = 2
_LONGEST_FOLLOW_UP = 14


def _whole(pattern: str) -> re.Pattern[str]:
    opening = (
        r"(?:(?:oh|ah|ach|ok|okay|no|nein|nee|sorry|actually|wait|hm+|oops|ups|thanks|danke|yes|ja|please|bitte) )*"
    )
    return re.compile(
        rf"{opening}(?:(?:can|could|would) you (?:please )?)?(?:{pattern})(?: (?:please|bitte|thanks|danke))?"
    )


_IT = r"(?:it|that|this|them|that one|this one|the last one)"
_ES = rf"(?:{packs.words('follow_ups.es')})"
_PARTICLES = r"(?: (?:bitte|doch|wieder|mal|lieber|einfach|besser))*"
_WHEN = rf"(?:\d[\w:.]*|{packs.words('follow_ups.when')})"
_LINK = rf"(?:{packs.words('follow_ups.link')})"
_TIME = rf"(?:{_LINK} )*{_WHEN}(?: (?:{_WHEN}|{_LINK}))*"

_ANSWERS_REMINDER = _whole(
    rf"(?:(?:{packs.words('follow_ups.before_done')}) )*(?:{packs.words('follow_ups.done')})(?: already| now)?|"
    rf"{packs.words('follow_ups.handles_reminder', it=_IT, particles=_PARTICLES, time=_TIME, when=_WHEN)}|"
    rf"(?:not now |jetzt nicht )?(?:later|später)(?: nochmal)?|(?:{packs.words('follow_ups.ask_again')}"
    rf") (?:later|{_TIME})(?: again)?|(?:in|noch|another) {_TIME}(?: again| nochmal| noch mal)?"
)
_REMOVES_IT = _whole(packs.words("follow_ups.removes_it", it=_IT, es=_ES, particles=_PARTICLES))
_CHANGES_IT = _whole(packs.words("follow_ups.changes_it", it=_IT, es=_ES))
_MOVES_IT = _whole(packs.words("follow_ups.moves_it", it=_IT, es=_ES, time=_TIME))
_CORRECTS_TIME = re.compile(rf"(?:no|nein|nee|sorry|actually|oops|ups) (?:it's |that's )?{_TIME}")
_ASKS_ANOTHER_DAY = _whole(rf"(?:{packs.words('follow_ups.asks_another_day')}) {_TIME}")
# A thing to put on a list is a few words with no speaker and no verb of being in them.
_ITEM = rf"(?!.*\b(?:{packs.words('follow_ups.item')})\b)[\w'-]+(?: [\w'-]+){{0,4}}"
_ADDS_ITEM = _whole(
    rf"{packs.words('follow_ups.adds_item', item=_ITEM)}|(?:and|also|plus|und|außerdem|auch noch) {_ITEM}|{_ITEM}"
    r" (?:too|as well|auch noch|noch dazu)"
)
_REMOVES_ITEM = _whole(
    rf"(?:remove|delete|streiche?|entferne?|lösche?) {_ITEM}|{packs.words('follow_ups.removes_item', item=_ITEM)}"
)
_ABOUT_A_STORE = re.compile(packs.words("follow_ups.about_a_store"))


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
        if _ADDS_ITEM.fullmatch(said) and not (text.rstrip().endswith("?") and "add" not in words):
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
