"""Clean titles for events: "Zahnarzt", not "einen Termin beim Zahnarzt"."""

from novaberg_app import packs
from novaberg_app.domain.event import EventKind
from novaberg_app.nlp.patterns import (
    ARTICLE,
    CALENDAR,
    EVENT_NOUN,
    GERMAN_SOFTENER,
    PRONOUN,
    REMINDER_NOUN,
    SOFTENER,
    as_title,
    drop,
    drop_leading,
    drop_trailing,
    has,
    is_only,
    main_clause,
    rx,
    starts,
    tidy,
)

_WORDS = packs.Words("titles")
IN_CALENDAR = f"(?:{_WORDS.in_calendar} (?:(?:{ARTICLE}|{_WORDS.your}) )?(?:{CALENDAR}))"
ASIDE = rf",? {_WORDS.aside}\b.*|, {_WORDS.starts_an_aside}\b.*"


def event_title(text: str) -> str:
    """Empty if the text only says "it" or "an appointment"."""
    text = drop(GERMAN_SOFTENER, drop(IN_CALENDAR, rx(ASIDE).sub("", text)))
    text = drop_leading(f"{SOFTENER}|{ARTICLE}|{_WORDS.before_an_event}", text)
    if head := rx(rf"(?:{_WORDS.kind_of_event} )?(?:{EVENT_NOUN}|{_WORDS.slot})(?![\w-])").match(text):
        rest = tidy(text[head.end() :])
        if not starts(_WORDS.with_someone, rest) or starts(_WORDS.link, rest):
            text = drop_leading(f"{_WORDS.link}|{ARTICLE}", rest)
    text = drop_trailing(f"{SOFTENER}|{_WORDS.dangling}|{_WORDS.after_an_event}", text)
    return "" if is_only(PRONOUN, text) else as_title(text)


def reminder_title(text: str) -> str:
    """ "Daran, den Müll rauszubringen" becomes "Müll rausbringen"."""
    text = drop_trailing(f"{SOFTENER}|{_WORDS.after_a_reminder}", tidy(rx(ASIDE).sub("", text)))
    if stated := rx(_WORDS.stated_clause).fullmatch(text):
        text = main_clause(stated[1])
    text = drop_leading(
        f"{SOFTENER}|(?:{_WORDS.indefinite} )?(?:{REMINDER_NOUN})|{_WORDS.before_a_reminder}|{ARTICLE}",
        text,
    )
    text = drop_trailing(_WORDS.closing_modal, text)
    text = rx(f"{_WORDS.up_to_the_task} ").sub("", text)
    text = rx(_WORDS.infinitive_with_to).sub(r"\1", text)
    text = rx(_WORDS.particle_with_to).sub(r"\1\2", text)
    return "" if is_only(PRONOUN, text) else as_title(text)


def target_name(text: str) -> str:
    """Return what is left to look for in "the dentist thing" or "die Erinnerung an die Tabletten"."""
    text = drop(rf"{IN_CALENDAR}|{GERMAN_SOFTENER}", rx(ASIDE).sub("", text))
    text = drop_leading(f"{SOFTENER}|{ARTICLE}|{_WORDS.before_a_target}", text)
    text = drop_trailing(f"{SOFTENER}|{_WORDS.dangling}|{_WORDS.after_a_target}", text)
    return "" if is_only(f"{PRONOUN}|{_WORDS.no_target}", text) else text


def kind_of(title: str) -> EventKind:
    if has(_WORDS.birthday, title) and not has(_WORDS.celebration, title):
        return "birthday"
    return "deadline" if has(_WORDS.deadline, title) else "appointment"
