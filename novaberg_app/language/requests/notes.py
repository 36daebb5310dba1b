"""Reads commands about notes and lists."""

import re
from dataclasses import dataclass

from novaberg_app import packs
from novaberg_app.language.requests.request import Request, Verb
from novaberg_app.language.requests.verbs import Command, read_command
from novaberg_app.nlp.patterns import (
    ARTICLE,
    GERMAN_SOFTENER,
    LIST_NOUN,
    NOTE_NOUN,
    PRONOUN,
    SOFTENER,
    as_title,
    drop,
    drop_leading,
    drop_trailing,
    has,
    is_only,
    main_clause,
    rx,
    split_items,
    starts,
    tidy,
    unquoted,
)

_PREPOSITION = packs.words("notes.preposition")
_DETERMINER = rf"(?:(?:{ARTICLE}|{packs.words('notes.determiner')}) ){{0,5}}"
_NAME = (
    rf"(?:(?!(?:{_PREPOSITION}|{ARTICLE}|and|und|is|ist) )[\w\x27’-]+ ){{0,3}}?(?:{LIST_NOUN}|"
    rf"{NOTE_NOUN}|groceries)(?![\w-])"
)
_CALLED = packs.words("notes.called")
_ITEMS_BEGIN = rf"\s*(?::|\n| [–—-] |[–—])\s*|,? (?:{packs.words('notes.items_begin')})(?: the items)?:? "
_DONE = packs.words("notes.done")
_READ_IT_OUT = packs.words("notes.read_it_out")
_TITLE_WORDS = 8


@dataclass(frozen=True)
class Place:
    """The note that a command names, and the words around it."""

    name: str
    rest: str

    @property
    def is_list(self) -> bool:
        return not has(NOTE_NOUN, self.name)


def place_in(body: str) -> Place | None:
    """ "Milk to my shopping list" has the place "shopping list" and the rest "Milk"."""
    pattern = (
        rf"(?:^| )(?:{_PREPOSITION}) {_DETERMINER}(?P<name>{_NAME}(?: (?:{_CALLED}|"
        rf"for|für|of) [^,:]+| [\"„“][^,:]+[\"“”])?)"
    )
    found = rx(pattern).search(body)
    if found is None:
        return None
    before, after = tidy(body[: found.start()]), body[found.end() :]
    if before and not starts(r"\s*[:\n]\s*\w+", after):
        after = ""
    rest = drop_leading(rf"{SOFTENER}|the following|folgendes|these(?: items)?(?= *:)", tidy(f"{before}{after}"))
    return Place(_list_name(found["name"]), drop_trailing(f"{SOFTENER}|off|out|mit", rest))


def _list_name(words: str) -> str:
    named = rx(rf"(?:{_CALLED}) (.+)|[\"„“](.+)[\"“”]").search(words)
    return as_title((named[1] or named[2]) if named else drop_trailing(SOFTENER, words))


def names_a_note(body: str) -> bool:
    return rx(rf"(?:(?:{SOFTENER}|me|all|alle|of) )*{_DETERMINER}{_NAME}").match(body) is not None


def _items(text: str) -> tuple[str, ...]:
    return () if is_only(f"{PRONOUN}|something|was|etwas", text) else split_items(text)


def addition(command: Command) -> Request | None:
    body = rx(rf"^({_DETERMINER}{_NAME}) um (.+)").sub(r"\2 auf \1", command.body)
    place = place_in(rx(rf" (?:für|for)(?= {_DETERMINER}{_NAME}$)").sub(" auf", body))
    if place is None:
        return new_note(command.body, asked_plainly=not starts(packs.words("notes.unclear_verb"), command.verb))
    if rx(rf"\b(?:from|off|aus|von) {_DETERMINER}{_NAME}$").search(command.body):
        return None
    if not place.is_list and is_only(f"{NOTE_NOUN}|{ARTICLE}", place.name):
        return plain_note(place.rest)
    if not place.is_list:
        return Request("create", "notes", place.name, text=place.rest, items=_items(place.rest))
    return Request("create", "notes", place.name, items=_items(place.rest), is_list=True)


def needed_in(talk: str) -> tuple[str, ...]:
    """Return the things in "we're out of coffee", for a "put it on the list" that follows."""
    found = rx(
        r"\b(?:need(?: to (?:buy|get))?|out of|low on|brauchen?(?: noch)?|haben? keine?n?) (?!to\b)([^,.!?]+)|"
        r"([^,.!?]+) (?:ist|sind) (?:alle|leer|aus)\b"
    ).search(talk[-300:])
    return split_items(drop_trailing(packs.words("notes.again"), found[1] or found[2])) if found else ()


def new_note(body: str, asked_plainly: bool = True) -> Request | None:
    """ "A packing list with tent and stove", or "a note: call Bob"."""
    body = drop_leading(rf"{SOFTENER}|me", body)
    found = rx(rf"{_DETERMINER}(?P<name>{_NAME})(?P<rest>.*)").fullmatch(body)
    if found is None or (starts(packs.words("notes.my"), body) and ":" not in body):
        return None
    name, rest = found["name"], found["rest"]
    if has(NOTE_NOUN, name):
        if titled := rx(
            rf",? (?:{_CALLED}) (.+?)(?:(?::|,? (?:saying|that says|with(?: the text)?|mit dem (?:text|"
            rf"inhalt))):? (.+))?"
        ).fullmatch(rest):
            return Request("create", "notes", as_title(titled[1]), text=unquoted(tidy(titled[2] or "")))
        return plain_note(rest) if asked_plainly or starts(r"\s*:\s*\w+| saying", rest) else None
    head, *listed = rx(_ITEMS_BEGIN).split(rx(r"^ an\b").sub("", rest), maxsplit=1)
    if not listed and (enumerated := rx(r" (?:of|for|aus) (.+(?:,| and | und ).+)").fullmatch(head)) and "," in head:
        head, listed = "", [enumerated[1]]
    wants_ideas = starts(rf" (?:{packs.words('notes.before_contents')})", head) or not asked_plainly
    if (wants_ideas and not listed) or (
        listed and has(packs.words("notes.asks_for_ideas"), listed[0]) and "," not in listed[0]
    ):
        return None
    if head.strip() and not starts(rf" (?:{_CALLED}|for|für|fürs|of|[\"„“]?\w+[\"“”]?$)", head):
        return None
    return Request(
        "create",
        "notes",
        _list_name(
            head
            if head.strip()
            and is_only("liste?", name)
            and not starts(rf" (?:{packs.words('notes.before_a_purpose')})", head)
            else name + head
        ),
        items=_items(listed[0]) if listed else (),
        is_list=True,
        makes_list=True,
    )


def plain_note(text: str) -> Request:
    subordinate = starts("dass", tidy(text))
    text = drop_leading(
        packs.words("notes.before_a_title"),
        tidy(text),
    )
    text = main_clause(text) if subordinate else text
    if (headed := header(text)) and headed.is_list:
        return headed
    text = "" if is_only(f"{PRONOUN}|{SOFTENER}|down|something|was|etwas", text) else unquoted(text)
    first = re.split(r"[:\n]|[.!?] ", text, maxsplit=1)[0].split()
    return Request("create", "notes", as_title(" ".join(first[:_TITLE_WORDS])[:100]), text=text)


def header(text: str) -> Request | None:
    """ "Einkaufsliste — Milch, Eier" and "new note: ..." need no verb."""
    text = rx(r"^to[ -]?do(?= *:)").sub("To-do list", text)
    found = rx(
        rf"(?:(?:for|für|{_PREPOSITION}) )?(?P<all>{_DETERMINER}{_NAME}(?: (?:for|für|"
        rf"{_CALLED}) [^,:]+?)?(?:\s*[:\n–—]| - ).*\w.*)"
    ).fullmatch(text)
    if found is None or has(packs.words("notes.aside"), re.split(r"[:\n–—]", text)[0]):
        return None
    return new_note(found["all"])


def without_verb(clause: str) -> Request | None:
    """ "Milch auf die Einkaufsliste", or "eggs need to go on the list"."""
    clause = drop(packs.words("notes.needs_to"), clause)
    place = place_in(clause)
    talk = (
        r"i|it's|is|are|was|were|you|we|he|she|not|\w+n't|never|no|kein\w*|what|\w+ed|ich|du|wir|er|ist|"
        r"sind|war|steht|stehen|nicht|habe?|hat|ganz|oben|top|high|next|first|last"
    )
    if (
        place is None
        or not place.is_list
        or not place.rest
        or has(talk, clause)
        or has(packs.words("notes.taking_off"), clause)
    ):
        return None
    if read_command(clause) or not has(packs.words("notes.shopping"), clause):
        return None
    if not starts("auf", clause) and not rx(rf"(?:{LIST_NOUN})(?: (?:{SOFTENER}|drauf))*$").search(clause):
        return None
    return Request("create", "notes", place.name, items=_items(place.rest), is_list=True)


def more_items(body: str) -> Request:
    """ "Add butter" or "add Dune to Books", which need a list that was just spoken of, or one of that name."""
    body = drop_trailing(rf"{SOFTENER}|(?:to|on) (?:it|that|there)|dazu|drauf|hinzu", drop(GERMAN_SOFTENER, body))
    named = rx(r"(.+) (?:to|zu|auf) (.+)").fullmatch(body)
    items, name = (named[1], named[2]) if named else (body, "")
    return Request("create", "notes", name, items=_items(drop_leading(SOFTENER, items)), is_list=True, sure=False)


def on_items(verb: Verb, body: str) -> Request:
    """For removing, ticking and unticking."""
    body = drop(rf"(?:as|als) (?:{_DONE})", body)
    place = place_in(body)
    rest = drop_trailing(
        rf"{SOFTENER}|{_DONE}|off|out|ab|runter|raus", place.rest if place else drop(GERMAN_SOFTENER, body)
    )
    if is_only(packs.words("notes.everything"), rest) and rest:
        return Request("clear" if verb == "delete" else verb, "notes", place.name if place else "", everything=True)
    return Request(
        verb, "notes" if place else None, place.name if place else "", items=_items(rest), sure=place is not None
    )


def finished(clause: str) -> Request | None:
    """ "Steuer ist erledigt", "got the bread", or a bare "done"."""
    bought = rx(
        r"(?:(?:i|i've) )?(?:just )?(?:(?:got|picked up) the|bought(?: the)?) (.+)|(.+) habe? ich(?: schon| jetzt)?|"
        r"(?:ich )?habe?(?: schon| gerade| eben)? (.+) (?:gekauft|besorgt)"
    ).fullmatch(clause)
    if bought and (items := _items(bought[1] or bought[2] or bought[3])):
        return Request("tick", "notes", items=items, sure=False)
    found = rx(
        r"(?:(?:it's|that's|ist|habe? ich) |(?P<what>.+?) (?:is|are|ist|sind|habe? ich) )?"
        rf"(?:(?:schon|already|all) )?(?:{_DONE}|gemacht|did it)"
    ).fullmatch(clause)
    if found is None or (has("gemacht|fertig", clause) and found["what"]):
        return None
    return Request("tick", items=_items(found["what"] or ""), sure=False)


def question(clause: str) -> Request | None:
    asking = (
        r"what(?:'s| is| else is| else| do i have| have i got| was)?|is|are|do i have|"
        r"did i (?:put|add)|anything|was (?:steht|ist|habe? ich|fehlt)|steht|stehen|ist|sind|habe? ich"
    )
    if rx(_READ_IT_OUT).fullmatch(clause):
        return Request("read", "notes", sure=False)
    place = place_in(clause)
    if place and starts(asking, clause) and not has(packs.words("notes.seeks_advice"), clause):
        return Request(
            "read",
            "notes",
            place.name,
            is_list=place.is_list,
            sure=has(packs.words("notes.possessive"), clause),
        )
    if rx(
        rf"(?:what|which|how many|welche|wie viele|was für) (?:{LIST_NOUN}|{NOTE_NOUN}) (?:do i|have i|"
        rf"are there|habe? ich|gibt es).*|(?:do i have any|habe? ich(?: irgendwelche)?|"
        rf"what are(?: all)? my|was sind meine) (?:{NOTE_NOUN}|{LIST_NOUN})"
    ).fullmatch(clause):
        return Request("read", "notes", everything=True)
    noted = (
        r"what did i (?:note|write|jot)(?: down)?(?: (?:about|on|for) (.+))?|"
        r"was hab\w* ich(?: mir)?(?: (?:zu[mr]?|über) (.+))? (?:notiert|aufgeschrieben)|"
        r"what does (?:my|the) (.*note.*) say"
    )
    if found := rx(noted).fullmatch(clause):
        name = found[1] or found[2] or found[3] or ""
        return Request("read", "notes", name, everything=not name)
    if rx(
        r"what (?:else )?do (?:i|we) (?:still )?(?:need|have) to (?:buy|get)|was (?:muss ich|"
        r"müssen wir)(?: noch| alles)* (?:ein)?kaufen"
    ).fullmatch(clause):
        return Request("read", "notes", "Einkaufsliste" if starts("was", clause) else "Shopping list", sure=False)
    return None
