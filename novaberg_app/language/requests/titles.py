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

IN_CALENDAR = rf"(?:(?:{packs.words('titles.in_calendar')}) (?:(?:{ARTICLE}|your|dein\w*) )?(?:{CALENDAR}))"
_DANGLING = packs.words("titles.dangling")
_LINK = packs.words("titles.link")
_PARTICLES = packs.words("titles.particles")
ASIDE = rf",? (?:{packs.words('titles.aside')})\b.*|, (?:i|it|that|ich|das|es)\b.*"


def event_title(text: str) -> str:
    """Empty if the text only says "it" or "an appointment"."""
    text = drop(GERMAN_SOFTENER, drop(IN_CALENDAR, rx(ASIDE).sub("", text)))
    text = drop_leading(
        rf"{SOFTENER}|{ARTICLE}|me|in|down|as|als|new|another|neue[nrs]?|weiteren|folgende[ns]?|following|time(?= for)|"
        rf"zeit(?= für)|for|für",
        text,
    )
    if head := rx(
        rf"(?:(?:recurring|repeating|all-day|wiederkehrenden|ganztägigen) )?(?:{EVENT_NOUN}|slot)(?![\w-])"
    ).match(text):
        rest = tidy(text[head.end() :])
        if not starts(packs.words("titles.with"), rest) or starts(_LINK, rest):
            text = drop_leading(rf"{_LINK}|{ARTICLE}", rest)
    text = drop_trailing(rf"{SOFTENER}|{_DANGLING}|as an? (?:{EVENT_NOUN})|als termin|all[- ]day|ganztägig", text)
    return "" if is_only(PRONOUN, text) else as_title(text)


def reminder_title(text: str) -> str:
    """ "Daran, den Müll rauszubringen" becomes "Müll rausbringen"."""
    text = drop_trailing(rf"{SOFTENER}|and|und|is|for|at", tidy(rx(ASIDE).sub("", text)))
    if stated := rx(r"(?:daran,? )?dass ((?!ich|wir).+ (?:ist|sind|kommt))").fullmatch(text):
        text = main_clause(stated[1])
    text = drop_leading(
        rf"{SOFTENER}|(?:an? |eine? )?(?:{REMINDER_NOUN})|to|about|of|for|that(?= \w)|(?:i|we) (?:need|have|"
        rf"ought|want|am supposed) to|"
        r"i (?:must|should)|i have(?= an? | the )|daran|dran|ans?|wegen|fürs?|zum|dass(?: ich| wir)?|ich (?:muss|soll)|"
        rf"{ARTICLE}",
        text,
    )
    text = drop_trailing(r"muss|soll|sollte|will|wollte|müssen|habe", text)
    text = rx(r"^[^,]{0,30}\bdaran,? ").sub("", text)
    text = rx(r"(?<![\w-])zu (\w+(?:en|ern|eln))$").sub(r"\1", text)
    text = rx(rf"(?<![\w-])({_PARTICLES})zu(\w{{3,}}n)$").sub(r"\1\2", text)
    return "" if is_only(PRONOUN, text) else as_title(text)


def target_name(text: str) -> str:
    """Return what is left to look for in "the dentist thing" or "die Erinnerung an die Tabletten"."""
    text = drop(rf"{IN_CALENDAR}|{GERMAN_SOFTENER}", rx(ASIDE).sub("", text))
    text = drop_leading(
        rf"{SOFTENER}|{ARTICLE}|all|alle|every|whole|entire|ganzen?|next|nächsten?|upcoming|of|off|out", text
    )
    text = drop_trailing(
        rf"{SOFTENER}|{_DANGLING}|from|von|thing|series|serie|completely|komplett|ganz|ab|zurück", text
    )
    return "" if is_only(rf"{PRONOUN}|everything|alles|one", text) else text


def kind_of(title: str) -> EventKind:
    if has(packs.words("titles.birthday"), title) and not has(packs.words("titles.celebration"), title):
        return "birthday"
    return "deadline" if has(packs.words("titles.deadline"), title) else "appointment"
