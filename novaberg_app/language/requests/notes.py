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
    captured,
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

_WORDS = packs.Words("notes")
_DETERMINER = f"(?:(?:{ARTICLE}|{_WORDS.determiner}) ){{0,5}}"
_NAME = (
    rf"(?:(?!(?:{_WORDS.preposition}|{ARTICLE}|{_WORDS.ends_a_name}) )[\w\x27’-]+ ){{0,3}}?(?:{LIST_NOUN}|"
    rf"{NOTE_NOUN}|{_WORDS.list_by_itself})(?![\w-])"
)
_ITEMS_BEGIN = rf"\s*(?::|\n| [–—-] |[–—])\s*|,? {_WORDS.items_begin}(?: {_WORDS.the_items})?:? "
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
        rf"(?:^| ){_WORDS.preposition} {_DETERMINER}(?P<name>{_NAME}(?: (?:{_WORDS.called}|"
        rf"{_WORDS.for_or_of}) [^,:]+| [\"„“][^,:]+[\"“”])?)"
    )
    found = rx(pattern).search(body)
    if found is None:
        return None
    before, after = tidy(body[: found.start()]), body[found.end() :]
    if before and not starts(r"\s*[:\n]\s*\w+", after):
        after = ""
    rest = drop_leading(f"{SOFTENER}|{_WORDS.the_following}", tidy(f"{before}{after}"))
    return Place(_list_name(found["name"]), drop_trailing(f"{SOFTENER}|{_WORDS.after_items}", rest))


def _list_name(words: str) -> str:
    named = rx(rf"{_WORDS.called} (.+)|[\"„“](.+)[\"“”]").search(words)
    return as_title((named[1] or named[2]) if named else drop_trailing(SOFTENER, words))


def names_a_note(body: str) -> bool:
    return rx(f"(?:(?:{SOFTENER}|{_WORDS.before_a_name}) )*{_DETERMINER}{_NAME}").match(body) is not None


def _items(text: str) -> tuple[str, ...]:
    return () if is_only(f"{PRONOUN}|{_WORDS.something}", text) else split_items(text)


def addition(command: Command) -> Request | None:
    body = rx(packs.words("notes.extended_by", note=_DETERMINER + _NAME)).sub(r"\2 auf \1", command.body)
    place = place_in(rx(f" {_WORDS.meant_for}(?= {_DETERMINER}{_NAME}$)").sub(" auf", body))
    if place is None:
        return new_note(command.body, asked_plainly=not starts(_WORDS.unclear_verb, command.verb))
    if rx(rf"\b{_WORDS.out_of} {_DETERMINER}{_NAME}$").search(command.body):
        return None
    if not place.is_list and is_only(f"{NOTE_NOUN}|{ARTICLE}", place.name):
        return plain_note(place.rest)
    if not place.is_list:
        return Request("create", "notes", place.name, text=place.rest, items=_items(place.rest))
    return Request("create", "notes", place.name, items=_items(place.rest), is_list=True)


def needed_in(talk: str) -> tuple[str, ...]:
    """Return the things in "we're out of coffee", for a "put it on the list" that follows."""
    found = rx(_WORDS.needed).search(talk[-300:])
    return split_items(drop_trailing(_WORDS.again, captured(found))) if found else ()


def new_note(body: str, asked_plainly: bool = True) -> Request | None:
    """ "A packing list with tent and stove", or "a note: call Bob"."""
    body = drop_leading(f"{SOFTENER}|{_WORDS.me}", body)
    found = rx(rf"{_DETERMINER}(?P<name>{_NAME})(?P<rest>.*)").fullmatch(body)
    if found is None or (starts(_WORDS.my, body) and ":" not in body):
        return None
    name, rest = found["name"], found["rest"]
    if has(NOTE_NOUN, name):
        if titled := rx(f",? {_WORDS.called} (.+?)(?:(?::|,? {_WORDS.saying}):? (.+))?").fullmatch(rest):
            return Request("create", "notes", as_title(titled[1]), text=unquoted(tidy(titled[2] or "")))
        return plain_note(rest) if asked_plainly or starts(rf"\s*:\s*\w+| {_WORDS.dictating}", rest) else None
    head, *listed = rx(_ITEMS_BEGIN).split(rx(_WORDS.leading_particle).sub("", rest), maxsplit=1)
    if (
        not listed
        and (enumerated := rx(f" {_WORDS.consisting_of} (.+(?:,| {_WORDS.conjunction} ).+)").fullmatch(head))
        and "," in head
    ):
        head, listed = "", [enumerated[1]]
    wants_ideas = starts(f" {_WORDS.before_contents}", head) or not asked_plainly
    if (wants_ideas and not listed) or (listed and has(_WORDS.asks_for_ideas, listed[0]) and "," not in listed[0]):
        return None
    if head.strip() and not starts(rf" (?:{_WORDS.called}|{_WORDS.before_a_subject}|[\"„“]?\w+[\"“”]?$)", head):
        return None
    return Request(
        "create",
        "notes",
        _list_name(
            head
            if head.strip() and is_only(_WORDS.bare_list, name) and not starts(f" {_WORDS.before_a_purpose}", head)
            else name + head
        ),
        items=_items(listed[0]) if listed else (),
        is_list=True,
        makes_list=True,
    )


def plain_note(text: str) -> Request:
    subordinate = starts(_WORDS.verb_last_clause, tidy(text))
    text = drop_leading(_WORDS.before_a_title, tidy(text))
    text = main_clause(text) if subordinate else text
    if (headed := header(text)) and headed.is_list:
        return headed
    text = "" if is_only(f"{PRONOUN}|{SOFTENER}|{_WORDS.no_text}", text) else unquoted(text)
    first = re.split(r"[:\n]|[.!?] ", text, maxsplit=1)[0].split()
    return Request("create", "notes", as_title(" ".join(first[:_TITLE_WORDS])[:100]), text=text)


def header(text: str) -> Request | None:
    """ "Einkaufsliste — Milch, Eier" and "new note: ..." need no verb."""
    text = rx(_WORDS.todo_label).sub("To-do list", text)
    found = rx(
        rf"(?:(?:{_WORDS.meant_for}|{_WORDS.preposition}) )?(?P<all>{_DETERMINER}{_NAME}(?: "
        rf"(?:{_WORDS.meant_for}|{_WORDS.called}) [^,:]+?)?(?:\s*[:\n–—]| - ).*\w.*)"
    ).fullmatch(text)
    if found is None or has(_WORDS.aside, re.split(r"[:\n–—]", text)[0]):
        return None
    return new_note(found["all"])


def without_verb(clause: str) -> Request | None:
    """ "Milch auf die Einkaufsliste", or "eggs need to go on the list"."""
    clause = drop(_WORDS.needs_to, clause)
    place = place_in(clause)
    if (
        place is None
        or not place.is_list
        or not place.rest
        or has(_WORDS.only_talk, clause)
        or has(_WORDS.taking_off, clause)
    ):
        return None
    if read_command(clause) or not has(_WORDS.shopping, clause):
        return None
    if not starts(_WORDS.opens_with_the_list, clause) and not rx(
        f"(?:{LIST_NOUN})(?: (?:{SOFTENER}|{_WORDS.onto_it}))*$"
    ).search(clause):
        return None
    return Request("create", "notes", place.name, items=_items(place.rest), is_list=True)


def more_items(body: str) -> Request:
    """ "Add butter" or "add Dune to Books", which need a list that was just spoken of, or one of that name."""
    body = drop_trailing(f"{SOFTENER}|{_WORDS.to_that_list}", drop(GERMAN_SOFTENER, body))
    named = rx(f"(.+) {_WORDS.onto} (.+)").fullmatch(body)
    items, name = (named[1], named[2]) if named else (body, "")
    return Request("create", "notes", name, items=_items(drop_leading(SOFTENER, items)), is_list=True, sure=False)


def on_items(verb: Verb, body: str) -> Request:
    """For removing, ticking and unticking."""
    body = drop(f"{_WORDS.marked_as} {_WORDS.done}", body)
    place = place_in(body)
    rest = drop_trailing(
        f"{SOFTENER}|{_WORDS.done}|{_WORDS.particle}", place.rest if place else drop(GERMAN_SOFTENER, body)
    )
    if is_only(_WORDS.everything, rest) and rest:
        return Request("clear" if verb == "delete" else verb, "notes", place.name if place else "", everything=True)
    return Request(
        verb, "notes" if place else None, place.name if place else "", items=_items(rest), sure=place is not None
    )


def finished(clause: str) -> Request | None:
    """ "Steuer ist erledigt", "got the bread", or a bare "done"."""
    bought = rx(_WORDS.bought).fullmatch(clause)
    if bought and (items := _items(captured(bought))):
        return Request("tick", "notes", items=items, sure=False)
    found = rx(
        rf"(?:{_WORDS.it_is} |(?P<what>.+?) {_WORDS.is_by_now} )?(?:{_WORDS.already} )?(?:{_WORDS.done}|"
        rf"{_WORDS.did_it})"
    ).fullmatch(clause)
    if found is None or (has(_WORDS.done_without_a_thing, clause) and found["what"]):
        return None
    return Request("tick", items=_items(found["what"] or ""), sure=False)


def question(clause: str) -> Request | None:
    if rx(_WORDS.read_it_out).fullmatch(clause):
        return Request("read", "notes", sure=False)
    place = place_in(clause)
    if place and starts(_WORDS.asking, clause) and not has(_WORDS.seeks_advice, clause):
        return Request("read", "notes", place.name, is_list=place.is_list, sure=has(_WORDS.possessive, clause))
    if rx(
        rf"{_WORDS.which} (?:{LIST_NOUN}|{NOTE_NOUN}) {_WORDS.are_there}.*|{_WORDS.asks_for_all} "
        rf"(?:{NOTE_NOUN}|{LIST_NOUN})"
    ).fullmatch(clause):
        return Request("read", "notes", everything=True)
    if found := rx(_WORDS.asks_what_was_noted).fullmatch(clause):
        name = captured(found)
        return Request("read", "notes", name, everything=not name)
    if rx(_WORDS.asks_what_to_buy).fullmatch(clause):
        return Request(
            "read",
            "notes",
            "Einkaufsliste" if starts(packs.words("notes.asks_what_to_buy", "de"), clause) else "Shopping list",
            sure=False,
        )
    return None
