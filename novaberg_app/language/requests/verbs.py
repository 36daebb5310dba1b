"""Splits a clause that is a command into its verb and the rest."""

from dataclasses import dataclass
from typing import Literal

from novaberg_app import packs
from novaberg_app.nlp.patterns import SOFTENER, drop, drop_leading, drop_trailing, has, rx, starts, tidy

Action = Literal[
    "remind", "schedule", "add", "make", "note", "remember", "forget", "remove", "cancel", "clear",
    "move", "change", "rename", "tick", "untick", "show", "snooze", "undo",
]  # fmt: skip

OPENER = packs.words("verbs.opener")
_POLITE = packs.words("verbs.polite")
_TAG = r"(?: (?:bitte|mal|doch|mir|uns|dir|noch|auch))*"


def _apart(stem: str, particle: str) -> str:
    """A verb whose particle comes later, as in "trag ... ein" or "take ... off"."""
    return (
        rf"(?:{stem})\b(?P<body>.*?)(?<![\w-])(?:{particle})(?P<tail>(?: (?:bitte|please))?\s*(?:[,:;–—] ?.*|- .*|$))"
    )


def _first(verbs: str) -> str:
    return rf"(?:{verbs})(?![\w-])(?P<body>.*)"


# In this order: the first that fits is taken.
_FIRST: tuple[tuple[Action, str], ...] = (
    (
        "undo",
        rf"(?:{packs.words('verbs.first_undo')})(?P<body>(?: that| it)?)$",
    ),
    ("snooze", _first(r"snooze|schlummern?")),
    ("remind", _first(packs.words("verbs.first_remind"))),
    ("remind", _apart(r"(?:sage?|gib) mir", r"bescheid")),
    ("remind", _first(r"tell me(?= (?:tomorrow|tonight|at \d+|in \d+|on \w+day).* to )")),
    ("schedule", _first(r"save the date")),
    (
        "remember",
        _first(rf"{packs.words('verbs.first_remember', tag=_TAG)}|(?:{packs.words('verbs.to_remember')})(?=:)"),
    ),
    (
        "remember",
        _apart(r"(?:keep|bear|behalte?)(?= (?:that|this|it|das|es) )", packs.words("verbs.in_mind")),
    ),
    ("forget", _first(r"forget|vergiss|vergessen sie")),
    ("rename", _first(r"rename|retitle|change the (?:name|title) of")),
    ("rename", _apart(r"benenne?|nenne?", r"um")),
    ("untick", _first(r"untick|uncheck|unmark")),
    ("tick", _first(packs.words("verbs.first_tick"))),
    ("tick", r"check (?P<body>.+?) off\b(?P<tail>.*)"),
    ("note", _first(packs.words("verbs.first_note", tag=_TAG))),
    ("note", _apart(r"write(?= (?:\S+ ){1,5}down)", r"down")),
    ("note", _apart(r"schreibe?", r"auf")),
    ("note", _apart(r"halte?", r"fest")),
    ("move", _first(packs.words("verbs.first_move"))),
    ("change", _first(packs.words("verbs.first_change"))),
    ("cancel", _first(packs.words("verbs.first_cancel"))),
    ("cancel", _apart(r"sage?|call", r"ab|off")),
    ("move", _first(r"lege?(?= (?:de[nr]|das|die|mein\w*) .* auf (?!.*(?:liste|zettel)))")),
    ("clear", _first(packs.words("verbs.first_clear"))),
    ("remove", _first(packs.words("verbs.first_remove"))),
    ("remove", _apart(r"hebe?", r"auf")),
    ("remove", _apart(r"trage?|lass", r"aus|ausfallen")),
    ("remove", _apart(r"mache?|schmeiß|wirf", r"weg|raus")),
    ("schedule", _first(packs.words("verbs.first_schedule"))),
    ("schedule", rf"trage?n?(?: sie)?{_TAG} ein(?P<body>(?:[,:]| dass\b| (?:am|für|morgen|heute)\b).*)"),
    ("schedule", _apart(r"trage?n?(?: sie)?|trägst du|plane?", r"ein|rein")),
    ("schedule", _apart(r"merke?", r"vor")),
    ("schedule", _apart(r"halte?", r"frei")),
    ("add", _apart(r"füge?n?(?: sie)?|nimm|packe?|setze?|schreibe?|tue?|haue?", r"hinzu|dazu|drauf|auf|rein|an")),
    ("make", _apart(r"lege?n?(?: sie)?|richte?|stelle?|fange?", r"an|ein")),
    ("add", _first(packs.words("verbs.first_add"))),
    ("make", _first(packs.words("verbs.first_make"))),
    ("show", _first(packs.words("verbs.first_show"))),
)
_LAST: tuple[tuple[Action, str], ...] = (
    ("remind", packs.words("verbs.last_remind")),
    ("remember", packs.words("verbs.last_remember")),
    ("forget", packs.words("verbs.last_forget")),
    ("rename", packs.words("verbs.last_rename")),
    ("tick", packs.words("verbs.last_tick")),
    ("note", packs.words("verbs.last_note")),
    ("move", packs.words("verbs.last_move")),
    ("change", packs.words("verbs.last_change")),
    ("cancel", packs.words("verbs.last_cancel")),
    ("clear", packs.words("verbs.last_clear")),
    ("remove", packs.words("verbs.last_remove")),
    ("schedule", packs.words("verbs.last_schedule")),
    ("add", packs.words("verbs.last_add")),
    ("make", packs.words("verbs.last_make")),
    ("show", packs.words("verbs.last_show")),
)
_A_STATEMENT = packs.words("verbs.a_statement")
_NEGATION = packs.words("verbs.negation")


@dataclass(frozen=True)
class Command:
    action: Action
    verb: str
    body: str
    polite: bool


def without_courtesy(clause: str) -> tuple[str, bool]:
    """Return the clause without "hey, could you please", and whether it was put as a request."""
    opened = drop_leading(OPENER, tidy(clause))
    bare = drop_leading(f"{_POLITE}|{OPENER}", opened)
    ending = (
        r"please|pls|plz|thanks|thank you|thx|for me|will you|would you|ok(?:ay)?|nova|bitte|danke(?: dir| ?schön)?"
    )
    return drop_trailing(ending, bare), bare != opened or has(packs.words("verbs.please"), opened)


def read_command(clause: str) -> Command | None:
    text, polite = without_courtesy(clause)
    command = _verb_first(text, polite) or _verb_last(text, polite)
    if command is None or command.action in ("remember", "forget", "note"):
        return command
    main_clause = rx(r"[,:\"„]|\b(?:dass|that|to|about|daran|an|damit|so)\b").split(command.body)[0]
    return None if has(_NEGATION, main_clause) else command


def _verb_first(text: str, polite: bool) -> Command | None:
    for action, pattern in _FIRST:
        if found := rx(pattern).match(text):
            tail = drop_leading(packs.words("verbs.polite_ending"), (found.groupdict().get("tail") or "").strip())
            body = (
                drop_leading(r"mir|uns|dir|bitte|mal|doch|kurz|schnell", found["body"].strip()) if found["body"] else ""
            )
            joined = f"{body}{'' if tail[:1] in ',:' else ' '}{tail}".strip()
            return Command(action, text[: found.start("body")].strip().lower(), joined, polite)
    return None


def _verb_last(text: str, polite: bool) -> Command | None:
    """German puts the verb last in "kannst du den Zahnarzt eintragen" and "Zahnarzt bitte eintragen"."""
    if not polite and has("kannst du|könntest du", text):
        text, polite = drop("kannst du|könntest du", text), True
    for action, verbs in _LAST:
        found = rx(
            rf"(?P<body>(?:[^:]|:(?=\d))*?)(?<![\w-])(?P<verb>{verbs})(?: (?:könntest|"
            rf"würdest))?(?P<tail>$|[,:].*| dass .*)"
        ).match(text)
        if found is None or has(_A_STATEMENT, found["body"]):
            continue
        if action in ("remind", "remember") and not (has("mich|uns|dir", found["body"]) or polite):
            return None
        if action in ("forget", "show") and not polite:
            return None
        body = drop("mich|dir|bitte", found["body"])
        if starts(SOFTENER, body):
            body = drop_leading(SOFTENER, body)
        return Command(action, found["verb"].lower(), f"{body}{found['tail']}".strip(), polite)
    return None
