"""Reads commands about the timeline."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise

from novaberg_app.language.requests.mentions import stated_title
from novaberg_app.language.requests.request import Request, Scope, Setting
from novaberg_app.language.requests.titles import IN_CALENDAR, event_title, kind_of, reminder_title, target_name
from novaberg_app.language.requests.verbs import OPENER, Command
from novaberg_app.language.requests.words import (
    ARTICLE,
    CALENDAR,
    EVENT_NOUN,
    PRONOUN,
    REMINDER_NOUN,
    SOFTENER,
    drop,
    drop_leading,
    has,
    is_only,
    rx,
    starts,
    tidy,
    without_times,
)
from novaberg_app.language.times import TimePhrase, find_lengths

_DETERMINERS = (
    rf"(?:(?:{ARTICLE}|{SOFTENER}|me|up|new|another|quick|neue[nrs]?|recurring|daily|weekly|monthly|\w+liche[nr]?) )*"
)
_GATHERING = (
    r"meeting|call|deadline|birthday|besprechung|treffen|frist|geburtstag|\w+termin|[\w\x27’]+ (?:appointment|meeting)"
)
_TITLE_BEGINS = (
    r"(?<![\w-])(?:to(?! \d)|that|about(?! \d)|of(?! (?:the|every|"
    r"each|next) month)|daran|dran|dass|ans?)(?![\w-])|[:,](?!\d)"
)
_EARLIER = r"earlier|sooner|forward|up|früher|eher|vor|nach vorne?|vorziehen|vorverlegen|zieh\w*"
_WHOLE_SERIES = (
    r"series|all|every|whole|entire|for good|altogether|permanently|"
    r"from now on|serie|alle|ganzen?|komplett|immer|dauerhaft|künftig"
)
_JUST_ONE = r"next|once|this (?:one|time)|only|just|skip|nächsten?|einmal|diesmal|nur|überspring\w*"
_CORRECTING = (
    r"actually|instead|rather|sorry|no|oops|wait|meant?|make|better|correction|should be|it's|it is|do|"
    r"doch|lieber|nein|nee|meinte?|besser|mache?n?|draus|daraus|stattdessen|korrektur|eigentlich|es ist|ist|sondern"
)


def names_an_event(body: str) -> bool:
    return has(IN_CALENDAR, body) or starts(rf"{_DETERMINERS}(?:{EVENT_NOUN}|{REMINDER_NOUN})", body)


def creation(command: Command, setting: Setting) -> list[Request]:
    """For "add", "schedule" and "make". The vaguer the verb, the more the rest has to look like an event."""
    phrases = setting.times(command.body)
    rest = without_times(command.body, phrases)
    if noun := rx(rf"{_DETERMINERS}(?:\d+[ -]\w+ )?({REMINDER_NOUN})(?![\w-])").match(rest):
        return _from_noun(command.body, noun[1], setting)
    if trailing := rx(rf"\b(?:as an?|als) (?:{REMINDER_NOUN})|\bto my reminders").search(command.body):
        return reminder(f"to {command.body.replace(trailing[0], '')}", setting)
    timed = any(isinstance(phrase.value, datetime) for phrase in phrases)
    gathering = starts(rf"{_DETERMINERS}(?:{_GATHERING})", rest)
    wishing = starts("i|ich|can", command.verb)
    if wishing:
        plain = has(IN_CALENDAR, rest) or starts(rf"{_DETERMINERS}(?:kalendereintrag|calendar entry)", rest)
    elif command.action == "make":
        plain = names_an_event(rest) or (
            gathering and bool(phrases or not starts("write|schreib\\w*|start", command.verb))
        )
        plain = plain or (timed and starts("plane?n?|arrange|vereinbare?|create|leg\\w*|anlegen", command.verb))
    else:
        physical = starts(
            r"put\w*|stick|pop|throw|chuck|save|setze?n?|packe?n?|tue?n?|reserv\w+|buche?n?|book\w*", command.verb
        )
        travel = has(r"flights?|hotel|tickets?|table|taxi|cab|uber|train|zug|flug|tisch", rest) and starts(
            r"book\w*|buche?n?|reserv\w+", command.verb
        )
        plain = (
            names_an_event(rest)
            or gathering
            or (bool(phrases) and not travel and (timed or not physical or has("down|in", rest)))
        )
        plain = plain or (command.action == "schedule" and (bool(phrases) or not starts(r"block\w*", command.verb)))
    return events(command.body, setting) if plain else []


def events(body: str, setting: Setting) -> list[Request]:
    """One request for each event in "gym tomorrow at 7 and piano on Friday at 5"."""
    body, lead = _take_lead(body)
    found: list[Request] = []
    for piece in _pieces(body, setting):
        phrases = setting.times(piece)
        rest = tidy(drop(IN_CALENDAR, without_times(piece, phrases)))
        stated = has("that|dass|i have|i've got|ich habe?|habe? ich", rest) and not is_only(
            f"{PRONOUN}|{SOFTENER}|in", rest
        )
        title = stated_title(rest) if stated else event_title(rest)
        when = phrases[0] if phrases else None
        if len(phrases) > 1 and when:
            when = (
                combined(when, phrases[1])
                if ("day" in when.open) != ("day" in phrases[1].open)
                else replace(
                    when, open=when.open | {"date_order"}, alternatives=tuple(p.value for p in phrases[1:] if p.value)
                )
            )
        if found and when and found[-1].when and "day" in when.open:
            when = combined(found[-1].when, when)
        title = title or (found[-1].title if found else "")
        kind = "deadline" if has("due|fällig", piece) else kind_of(title)
        found.append(Request("create", "timeline", title, kind=kind, when=when, lead_seconds=lead))
    return found


def _pieces(body: str, setting: Setting) -> list[str]:
    cuts = [0]
    for first, second in pairwise(setting.times(body)):
        joints = list(rx(r",? (?:and|und|sowie) |[,;\n] ?").finditer(body, first.spans[-1][1], second.start))
        if joints and "day" not in first.open:
            cuts += joints[0].span()
    return [body[start:end] for start, end in zip(cuts[::2], [*cuts[1::2], len(body)], strict=True)]


def combined(old: TimePhrase, new: TimePhrase) -> TimePhrase:
    """The new time, with the day or the hour that it leaves out taken from the old one."""
    if old.value is None or new.value is None or old.day is None or new.day is None:
        return new
    timed, dated = (new, old) if isinstance(new.value, datetime) else (old, new)
    if not isinstance(timed.value, datetime) or (timed is new and "day" not in new.open) or new.usual_time:
        return replace(new, rrule=new.rrule or old.rrule)
    assert dated.day is not None
    readings = [each for each in (timed.value, *timed.alternatives) if isinstance(each, datetime)]
    if "am_pm" in timed.open and "day" in timed.open:
        # It was read as the next such hour to come. On another day, go by the part of the day, or by waking hours.
        near = dated.usual_time.hour if dated.usual_time else 12.5
        readings.sort(key=lambda each: abs(each.hour - near))
    start = datetime.combine(dated.day, readings[0].time())
    until = start + (timed.until - timed.value) if isinstance(timed.until, datetime) else None
    unsure = dated.open - {"hour", "am_pm"}
    others = tuple(datetime.combine(other, start.time()) for other in dated.alternatives if "am_pm" not in dated.open)
    return replace(
        dated, value=start, until=until, rrule=new.rrule or old.rrule, open=unsure, alternatives=others, usual_time=None
    )


def _take_lead(body: str) -> tuple[str, float | None]:
    """Takes "with a reminder 30 minutes before" out."""
    body = rx(r"\b(?:the day|the night|am tag|am vortag|am vorabend)(?= (?:before|davor|vorher|vor)\b)").sub(
        "1 day", body
    )
    for length in find_lengths(body):
        after = rx(
            r" (?:before(?:hand)?|ahead(?: of)?|earlier|early|in advance(?: of)?|prior(?: to)?|vorher|davor|"
            r"zuvor|vor|früher)\b"
        )
        if word := after.match(body, length.end):
            head = rx(rf",? (?:with|mit|and|und) (?:(?:{ARTICLE}) )?(?:{REMINDER_NOUN}) $").sub(
                " ", body[: length.start]
            )
            return tidy(f"{head} {body[word.end() :]}"), length.value.total_seconds()
    return body, None


def _from_noun(body: str, noun: str, setting: Setting) -> list[Request]:
    """ "Set an alarm for 7", "a 10 minute timer", "eine Erinnerung für morgen: Müll"."""
    rest = drop(rf"{_DETERMINERS}{noun}", body)
    if has("timers?|alarms?|wecker", noun) or not setting.times(rest):
        lengths = find_lengths(rest)
        if lengths and not setting.times(rest) and _take_lead(rest)[1] is None:
            head = rx(r"(?:for|für|auf|in) $").sub("", rest[: lengths[0].start])
            rest = f"{head} in {rest[lengths[0].start :]}"
        elif not lengths:
            rest = rx(r"\b(?:for|auf|für)(?= (?:\d\d?|[a-z]+)\b(?! (?:uhr|am|pm)))").sub(
                lambda word: "at" if setting.times(f"at {rest[word.end() :].split()[0]}") else word[0], rest
            )
    default = "" if has(r"reminders?|erinnerung\w*", noun) else noun.capitalize()
    return reminder(drop_leading("auf", rest), setting, default)


def reminder(body: str, setting: Setting, default_title: str = "") -> list[Request]:
    if starts(
        r"(?:again,? )?(?:what|who|why|how|where|which|when(?! i| it)|was|wer|wie|warum|wo|welche\w*)",
        drop_leading("bitte|mal|nochmal|kurz", body),
    ):
        return []
    body, lead = _take_lead(body)
    if lead is not None:
        phrases = setting.times(body)
        name = reminder_title(without_times(body, phrases))
        return [Request("alarm", "timeline", name, when=phrases[0] if phrases else None, lead_seconds=lead)]
    phrases, spent = _reminder_times(body, setting, waking=default_title in ("Alarm", "Wecker"))
    title = reminder_title(
        drop("and|und", rest) if is_only(r"and|und|auf|up", rest := without_times(body, spent)) else rest
    )
    title = title or default_title
    request = Request("create", "timeline", title, kind="reminder")
    return [replace(request, when=when) for when in phrases] or [request]


def _reminder_times(body: str, setting: Setting, waking: bool) -> tuple[list[TimePhrase], list[TimePhrase]]:
    """When to remind, and the phrases that said so. In "at 9 to book a table for Friday", Friday is not one."""
    phrases = setting.times(f"{body}{' (alarm)' if waking else ''}")
    if not phrases:
        return _by_day_part(body, setting)
    boundaries = (found.start() for found in rx(_TITLE_BEGINS).finditer(body))
    boundary = next((at for at in boundaries if not any(a <= at < b for p in phrases for a, b in p.spans)), len(body))
    head = (
        setting.times(body[:boundary])
        if boundary < len(body) and not waking
        else [p for p in phrases if p.start < boundary]
    )
    if not head:
        timed = [phrase for phrase in phrases if isinstance(phrase.value, datetime)]
        if len(timed) > 1 and is_only("and|und", body[timed[-2].spans[-1][1] : timed[-1].start]):
            return [timed[-2], combined(timed[-2], timed[-1])], timed[-2:]
        return [(timed or phrases)[-1]], (timed or phrases)[-1:]
    straddles = phrases[0].spans[-1][0] > boundary and not rx(r"\b(?:for|für|about|from|von) $").search(
        body[: phrases[0].spans[-1][0]]
    )
    if straddles:
        return [phrases[0]], phrases[:1]
    return [head[0], *(combined(head[0], other) for other in head[1:])], head


def _by_day_part(body: str, setting: Setting) -> tuple[list[TimePhrase], list[TimePhrase]]:
    """ "In the morning" names no day by itself, but as the time of a reminder it is the next one."""
    part = rx(
        r"\bin the (?:morning|afternoon|evening)|\bam (?:morgen|vormittag|nachmittag|abend)\b|\bin der früh\b|"
        r"\bafter work"
    ).search(body)
    for day in ("today", "tomorrow") if part else ():
        assert part is not None
        for phrase in setting.times(f"{day} {part[0]}"):
            now = setting.times("in 1 minute")[0].value
            if day == "tomorrow" or (
                isinstance(now, datetime) and phrase.usual_time and phrase.usual_time > now.time()
            ):
                return [phrase], [replace(phrase, spans=(part.span(),))]
    return [], []


def move(body: str, setting: Setting, verb: str = "", context: str = "") -> Request:
    scope = scope_of(body)
    for joint in reversed(list(rx(r"(?:^| )(?:to|until|till|for|auf|nach|in die) ").finditer(body))):
        right = body[joint.end() :]
        new = setting.times(f"move it to {right}") or setting.times(f"at {right}")
        if new and not rx(r"\b(?:quarter|ten|five|twenty|viertel|zehn|fünf|zwanzig)$").search(body[: joint.start()]):
            left = rx(r"\b(from|von) (?=\d\d?$)").sub("at ", body[: joint.start()])
            old = setting.times(left)
            name = target_name(without_times(left, old))
            when = combined(new[0], new[1]) if len(new) > 1 else new[0]
            return Request(
                "move", "timeline", name, when=when, old_when=old[0] if old else None, scope=scope, context=context
            )
    source = body if find_lengths(body) or setting.times(body) or not context else context
    shift = next(
        (each for each in find_lengths(source) if not has("in", source[max(0, each.start - 3) : each.start])), None
    )
    rest = f"{source[: shift.start]} {source[shift.end :]}" if shift else source
    phrases = setting.times(rest)
    directions = rf"{_EARLIER}|by|um|back|later|out|später|nach hinten|weiter"
    name = target_name(drop(directions, without_times(rest, phrases))) if source is body else target_name(body)
    request = Request("move", "timeline", name, scope=scope, context=context)
    if shift:
        sign = -1 if has(_EARLIER, f"{verb} {rest}") else 1
        return replace(
            request, shift_seconds=sign * shift.value.total_seconds(), old_when=phrases[0] if phrases else None
        )
    if len(phrases) == 1 and source is body and rx(r"^\W*s\b").match(body[phrases[0].end :]):
        return replace(request, old_when=phrases[0])
    return replace(request, when=phrases[-1] if phrases else None, old_when=phrases[0] if len(phrases) > 1 else None)


def scope_of(text: str) -> Scope | None:
    return "series" if has(_WHOLE_SERIES, text) else "one" if has(_JUST_ONE, text) else None


def correction(clause: str, setting: Setting) -> Request | None:
    """ "Make that 1pm" or "doch lieber Freitag", which mean something only right after an event was spoken of."""
    clause = rx(r",? (?:not|nicht|instead of|statt) .*(?<!sondern)$").sub(
        "", rx(r".*\bsondern\b").sub("sondern", clause)
    )
    hinted = rx(r"\b(make (?:it|that)|meant|say) (?=\w+(?:[:.]\d\d)?\W*$)").sub(r"\1 at ", clause)
    phrases = setting.times(hinted)
    lengths = [] if phrases else find_lengths(clause)
    rest = f"{clause[: lengths[0].start]} {clause[lengths[0].end :]}" if lengths else without_times(hinted, phrases)
    filler = (
        rf"{_CORRECTING}|{SOFTENER}|{OPENER}|{PRONOUN}|can we|could we|"
        rf"can you|let's|i|ich|wir|at|on|um|am|auf|to|for|erst|is|that's|say"
    )
    if lengths and has("later|earlier|später|früher", rest) and is_only(rf"{filler}|later|earlier|später|früher", rest):
        return replace(move(clause, setting), title="", sure=False)
    if len(phrases or lengths) != 1 or not is_only(filler, rest):
        return None
    if lengths:
        return (
            Request("move", "timeline", length_seconds=lengths[0].value.total_seconds(), sure=False)
            if has(_CORRECTING, rest)
            else None
        )
    if has(_CORRECTING, rest) or (isinstance(phrases[0].value, datetime) and not clause.endswith("?")):
        return Request("move", "timeline", when=phrases[0], sure=False)
    return Request("read", "timeline", when=phrases[0], sure=False) if starts("and|und", clause) else None


def snooze(body: str, setting: Setting) -> Request:
    phrases, lengths = setting.times(body), find_lengths(body)
    length = lengths[0].value if lengths else timedelta(minutes=10)
    when = phrases[0] if phrases else setting.times(f"in {min(round(length.total_seconds() / 60), 9999)} minutes")[0]
    return Request("snooze", "timeline", when=when, sure=False)


def agenda_question(clause: str, setting: Setting) -> Request | None:
    phrases = setting.times(clause)
    rest = without_times(clause, phrases)
    when = phrases[0] if phrases else None
    things = rf"{CALENDAR}|{EVENT_NOUN}|{REMINDER_NOUN}|meetings|deadlines|plans"
    asking = (
        r"what|what's|which|do i|have i|is there|are there|any(?:thing)?|how many|how(?:'s|"
        r" is| does)|was|welche\w*|habe? ich|gibt(?:'s| es)|wie viele|wie sieht|steht|stehen"
    )
    mine = has(r"my|i|we|our|mein\w*|ich|wir|mir", rest) or starts(
        r"any|welche\w*|gibt|steht|stehen|was steht|what's (?:on|in) the", rest
    )
    public = has("events?", rest) and not has(rf"my events?|i have|have i|meine events|{CALENDAR}", rest)
    advice = public or has(r"should|could|best|good|app|your|you think|soll\w*|beste\w*|dein\w*|how do|how can", rest)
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
    if rx(plain).fullmatch(bare) or (when and rx(with_time).fullmatch(bare)):
        return Request("read", "timeline", when=when)
    if span := rx(
        r"(?:(?:what|how)(?:'s| is| does) my|wie sieht meine?) (day|week|tag|woche)(?: look(?:ing)?)?(?: like| aus)?"
    ).fullmatch(bare):
        return Request(
            "read", "timeline", when=when or setting.times("today" if has("day|tag", span[1]) else "next 7 days")[0]
        )
    if named := rx(
        r"(?:when(?:'s| is| are| do i have| am i)|what (?:time|day) is|wann (?:ist|sind|habe? ich|hat|war|"
        r"muss ich|bin ich)|um wie ?viel uhr ist) (.+)"
    ).fullmatch(bare):
        return (
            Request("read", "timeline", target_name(named[1]), when=when, sure=has(things, named[1]) and mine)
            if target_name(named[1])
            else None
        )
    if starts(asking, rest) and has(things, rest) and mine and not advice:
        return Request("read", "timeline", when=when, kind="reminder" if has(REMINDER_NOUN, rest) else None)
    return None
