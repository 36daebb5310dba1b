"""Reads questions about the timeline."""

from novaberg_app import packs
from novaberg_app.language.names import is_generic
from novaberg_app.language.requests.request import MessageContext, Request
from novaberg_app.language.requests.titles import target_name
from novaberg_app.nlp.patterns import (
    CALENDAR,
    EVENT_NOUN,
    REMINDER_NOUN,
    drop,
    has,
    is_only,
    rx,
    starts,
    without_times,
)


def agenda_question(clause: str, context: MessageContext) -> Request | None:
    phrases = context.times(clause)
    rest = without_times(clause, phrases)
    when = phrases[0] if phrases else None
    things = rf"{CALENDAR}|{EVENT_NOUN}|{REMINDER_NOUN}|meetings|deadlines|plans|besprechungen|pläne"
    asking = (
        r"what|what's|which|do i|have i|is there|are there|any(?:thing)?|how many|how(?:'s|"
        r" is| does)|was|welche\w*|habe? ich|gibt(?:'s| es)|wie viele|wie sieht|steht|stehen"
    )
    mine = has(packs.words("agenda.first_person"), rest) or starts(packs.words("agenda.asks_what_there_is"), rest)
    public = has("events?", rest) and not has(rf"my events?|i have|have i|meine events|{CALENDAR}", rest)
    # "Any plans for the weekend?" is asked of her.
    hers = (
        starts(packs.words("agenda.are_there_any"), rest)
        and has(packs.words("agenda.plans"), rest)
        and not has(packs.words("agenda.their_own"), rest)
    )
    advice = public or hers or starts("which is", rest) or has(packs.words("agenda.seeks_advice"), rest)
    plain = (
        r"what(?:'s| is) (?:coming up|planned|scheduled|next|due)|what do (?:i|we) have (?:planned|scheduled|"
        r"coming up|going on|on)|"
        r"was (?:steht|liegt)(?: \w+){0,3} an|was (?:habe? ich|haben wir)(?: \w+){0,2} (?:vor|geplant)"
    )
    with_time = (
        r"what(?:'s| is) (?:on|up)(?: for me)?|what (?:do|have) (?:i|we) (?:have|got)(?: on| to do)?|"
        r"what am i (?:doing|up to)|"
        r"(?:am i|are we) (?:free|busy|available|booked)|(?:do i have|have i got|is there|any) ?(?:any|"
        r"some)?(?:thing|time)(?: on| planned| scheduled)?|"
        r"(?:what|how) (?:does|is) my(?: day| week)? look(?:ing)?(?: like)?|was (?:habe? ich|haben wir|"
        r"ist)(?: so| alles| los| geplant)*|"
        r"(?:habe? ich|haben wir|steht|ist|liegt)(?: schon| noch| da)* (?:(?:irgend|et)?was(?: vor| an|"
        r" geplant)?|zeit|frei)|bin ich(?: noch| schon)* (?:frei|verplant)"
    )
    bare = drop("denn|eigentlich|so(?! )", rest)
    # Its "on" leaves with the time phrase.
    bare = f"{bare} on" if starts(r"what(?:'s| is) on", clause) and is_only("what's|what|is", bare) else bare
    if rx(plain).fullmatch(bare) or (when and rx(with_time).fullmatch(bare)):
        return Request("read", "timeline", when=when)
    if span := rx(
        r"(?:(?:what|how)(?:'s| is| does) my|wie sieht meine?) (day|week|tag|woche)(?: look(?:ing)?)?(?: like| aus)?"
    ).fullmatch(bare):
        return Request(
            "read",
            "timeline",
            when=when or context.times("today" if has(packs.words("agenda.day"), span[1]) else "next 7 days")[0],
        )
    if named := rx(
        r"(?:when(?:'s| is| are| do i (?:have|need)(?: to)?| am i)|"
        r"what (?:time|day|date) is|how long (?:is it )?until|wann (?:treffe|"
        r"fliege|fahre) ich|an welchem tag ist|wann (?:ist|sind|habe? ich|hat|war|"
        r"muss ich|bin ich)|um wie ?viel uhr ist) (.+)"
    ).fullmatch(bare):
        return (
            Request(
                "read", "timeline", target_name(named[1]), when=when, sure=is_generic(target_name(named[1])) and mine
            )
            if target_name(named[1])
            else None
        )
    if starts(asking, rest) and has(things, rest) and mine and not advice:
        return Request("read", "timeline", when=when, kind="reminder" if has(REMINDER_NOUN, rest) else None)
    return None
