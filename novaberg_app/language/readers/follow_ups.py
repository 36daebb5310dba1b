"""Messages that only the turns before them make sense of: "move it to Friday", "and eggs", "done"."""

import re
from collections.abc import Sequence
from typing import cast

from novaberg_app import packs
from novaberg_app.domain.route import Route
from novaberg_app.domain.turn import Turn
from novaberg_app.language.readers.spelling import plain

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
_WHEN = (
    r"(?:\d[\w:.]*|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|tomorrow|today|tonight|noon|morning|afternoon|evening"
    r"|week|weekend|hours?|minutes?|mins?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|(?:mon|diens|donners|frei|sams|sonn)tags?|mittwochs?|(?:über)?morgen|heute|abend|mittag|früh|woche|wochenende"
    r"|stunden?|minuten|eins|zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn|elf|zwölf)"
)
_LINK = rf"(?:{packs.words('follow_ups.link')})"
_TIME = rf"(?:{_LINK} )*{_WHEN}(?: (?:{_WHEN}|{_LINK}))*"

_ANSWERS_REMINDER = _whole(
    r"(?:(?:it's|that's|all|already|is|ist|schon|hab ich|habe ich|hab's|habs|i'm|i) )*"
    r"(?:done|did it|did that|finished|taken care of|erledigt|gemacht|fertig)(?: already| now)?"
    rf"|mark (?:{_IT} )?(?:as )?done|(?:snooze|schlummern?)\b.*|(?:not now |jetzt nicht )?(?:later|später)(?: nochmal)?"
    rf"|(?:(?:remind|ask|tell|ping) me(?: again)?|again|give me|gib mir|nochmal|noch mal) (?:later|{_TIME})(?: again)?"
    rf"|erinnere? mich{_PARTICLES}(?: nochmal| noch mal)? (?:später|{_TIME})(?: nochmal| noch mal| wieder)?"
    r"(?: d(?:a)?ran)?"
    rf"|(?:in|noch|another) {_TIME}(?: again| nochmal| noch mal)?|{_WHEN} more minutes"
)
_REMOVES_IT = _whole(
    rf"(?:delete|remove|cancel|drop|scrap|erase|get rid of|undo) {_IT}(?: again| after all)?"
    rf"|take {_IT} (?:off|out)(?: again)?"
    rf"|(?:lösche?|entferne?|streiche?|storniere?) {_ES}{_PARTICLES}|(?:sage? {_ES}{_PARTICLES} ab)"
    rf"|nimm {_ES}{_PARTICLES} (?:raus|runter)|kannst du {_ES}{_PARTICLES} (?:löschen|entfernen|streichen|absagen)"
)
_CHANGES_IT = _whole(rf"(?:rename|change) {_IT} to .+|call {_IT} .+ instead|(?:nenne?|benenne?|ändere?) {_ES} .+")
_MOVES_IT = _whole(
    rf"(?:move|push|shift|reschedule|postpone|bring) {_IT}\b.*|(?:verschiebe?|verlege?|schiebe?) {_ES}\b.*"
    rf"|kannst du {_ES} .*(?:verschieben|verlegen)"
    rf"|(?:make {_IT}|i meant?|rather|better|let's (?:say|do)) {_TIME}(?: instead)?"
    rf"|{_TIME} instead|(?:doch|lieber|besser|doch lieber|ich meinte?|mach(?: lieber)?) {_TIME}(?: d(?:a)?raus)?"
    rf"|make {_IT} (?:daily|weekly|monthly|yearly|every .+)"
)
_CORRECTS_TIME = re.compile(rf"(?:no|nein|nee|sorry|actually|oops|ups) (?:it's |that's )?{_TIME}")
_ASKS_ANOTHER_DAY = _whole(rf"(?:and|und|(?:and )?(?:what|how) about|(?:und )?was ist(?: mit)?) {_TIME}")
# A thing to put on a list is a few words with no speaker and no verb of being in them.
_ITEM = (
    r"(?!.*\b(?:i|i'm|you|we|he|she|it|it's|is|are|was|how|what|why|now|then|thanks|thank|that's|good"
    r"|me|my|your|so|yes|no|bye|goodnight|nothing|true|nice|great|please|sorry|tschüss|nein|ja|nichts|weiter|los|bitte"
    r"|ich|du|dir|wir|er|es|ist|sind|war|wie|warum|jetzt|dann|sonst|danke|gute)\b)[\w'-]+(?: [\w'-]+){0,4}"
)
_ADDS_ITEM = _whole(
    rf"(?:and |also )*add {_ITEM}|(?:and|also|plus|und|außerdem|auch noch) {_ITEM}"
    rf"|{_ITEM} (?:too|as well|auch noch|noch dazu)"
    rf"|(?:füge?|setze?|schreibe?|packe?) {_ITEM} (?:hinzu|dazu|drauf)"
)
_REMOVES_ITEM = _whole(
    rf"(?:remove|delete|streiche?|entferne?|lösche?) {_ITEM}|take {_ITEM} off|nimm {_ITEM} (?:raus|runter)"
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
            if turn.route and turn.route not in ("chat", "forget"):
                return turn.route.split(".")[0], None if seen else turn.route
            seen += 1
            if seen == _USER_TURNS_IN_VIEW:
                break
    return None, None
