"""Reads the wish for a briefing, and the wish that a reminder nags until it is done."""

import re

from novaberg_app import clock, packs
from novaberg_app.language.requests.request import MessageContext, Request

_WORDS = packs.Words("routines")
_LONGEST = 300
_NAG_MINUTES = 15
_BRIEFING = re.compile(_WORDS.the_day, re.I)
_ASKS_FOR_IT = re.compile(rf"\b{_WORDS.asks_for_it}\b|{_WORDS.opens_with_briefing}", re.I)
_NOT_FOR_IT = re.compile(rf"\b{_WORDS.not_for_it}\b", re.I)
_ENDS_IT = re.compile(rf"\b{_WORDS.ends_it}\b.*{_WORDS.the_day}", re.I)
_DAILY = re.compile(rf"\b{_WORDS.daily}\b", re.I)
_NAGGING = re.compile(
    rf"[,.;]? *(?:\b{_WORDS.conjunction} )?(?:{_WORDS.nagging},? )?(?:{_WORDS.every} "
    rf"(?P<minutes>\d{{1,3}}) {_WORDS.minutes},? )?(?:{_WORDS.as_long_as},? )?{_WORDS.until_done}",
    re.I,
)
_NAG_AS_THE_VERB = re.compile(rf"^\W*(?:{_WORDS.please} )?{_WORDS.nag_as_the_verb}\b", re.I)


def briefing_request(text: str, context: MessageContext) -> Request | None:
    """Read "every morning at 7 tell me my day". Asked for now, it is read out."""
    if len(text) > _LONGEST or not _BRIEFING.search(text):
        return None
    if _ENDS_IT.search(text):
        return Request("delete", "timeline", "Briefing", scope="series", sure="briefing" in text.lower())
    if not _ASKS_FOR_IT.search(text) or _NOT_FOR_IT.search(text):
        return None
    times = context.times(text)
    when = next((each for each in times if each.rrule), None)
    if when is None and _DAILY.search(text) and "briefing" in text.lower():
        hour = next((each.text for each in times if re.search(r"\d", each.text)), "")
        when = context.times(f"every morning {hour}")[0]
    if when:
        return Request("create", "timeline", "Briefing", kind="briefing", when=when)
    is_for_now = all(each.day == clock.to_local(context.at, context.zone).date() for each in times)
    names_an_hour = any(re.search(r"\d", each.text) for each in times)
    wants_it = "briefing" in text.lower() and is_for_now and not names_an_hour
    return Request("read", "timeline", kind="briefing") if wants_it else None


def without_nagging(text: str) -> tuple[str, int | None]:
    """Return the request without "and nag me until it's done", and the minutes between the reminders."""
    found = _NAGGING.search(text) if len(text) <= _LONGEST else None
    if found is None:
        return text, None
    rest = f"{text[: found.start()]}{text[found.end() :]}".strip()
    plain = _NAG_AS_THE_VERB.sub(lambda verb: "remind me" if verb["en"] else "erinnere mich", rest)
    return plain, max(int(found["minutes"] or _NAG_MINUTES), 1)
