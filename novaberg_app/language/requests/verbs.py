"""Splits a clause that is a command into its verb and the rest."""

from dataclasses import dataclass
from typing import Literal

from novaberg_app import packs
from novaberg_app.language.requests.words import SOFTENER, drop, drop_leading, drop_trailing, has, rx, starts, tidy

Action = Literal[
    "remind", "unremind", "wake", "schedule", "add", "make", "note", "remember", "forget", "remove", "cancel", "clear",
    "move", "change", "rename", "tick", "untick", "show", "snooze", "undo",
]  # fmt: skip

OPENER = (
    r"hey|hi|hello|hallo|hej|moin|yo|nova|ok(?:ay)?|oh+|ah+|ach(?: ja| so)?|hm+|[aä]hm|um+(?=,)|well|so|and|"
    r"also|but|then|now|"
    r"actually|just|quickly|kindly|btw|by the way|sorry|oops|wait|alright|yes|yeah|no(?=,)|great|cool|thanks|"
    r"perfect|good(?=,)|maybe|"
    r"und|aber|dann|jetzt|außerdem|übrigens|ja|nein|nee|gut(?=,)|super|danke|noch was|one more thing|moment|doch|"
    r"good (?:morning|evening)|guten (?:morgen|abend|tag)"
).replace("[aä]", "(?:a|ä)")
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
        r"(?:undo|scratch that|take that back|(?:mache? (?:das|"
        r"es)(?: bitte| wieder)* )?rückgängig)(?P<body>(?: that| it)?)$",
    ),
    (
        "unremind",
        _first(
            r"stop reminding me|(?:don't|do not) remind me(?= (?:about|of|to) )|erinnere? mich(?: bitte)? nicht mehr"
        ),
    ),
    ("snooze", _first(r"snooze|schlummern?")),
    ("wake", _first(r"wake me(?: up)?|wecke?n?(?: sie)? mich")),
    (
        "remind",
        _first(
            r"(?:always )?remind(?:ing)? (?:me|us)|be reminded|remind(?= about )|"
            r"let me know(?= (?:tomorrow|at \d+|in \d+).* to )|mich(?: bitte| daran|"
            r" dran)* erinnern(?=,? \w)|(?:prompt|ping|nudge|notify|alert|poke|buzz|bug) me|"
            r"(?:don't|do not) let me forget|"
            r"make sure (?:that )?i (?:don't forget|remember)|help me (?:to )?remember|"
            r"(?:(?:give|send|shoot|drop) me|i (?:need|want)(?= an? (?:nudge|ping|heads))) "
            r"an? (?:\w+ )?(?:reminder|nudge|ping|heads[- ]up|notification|shout)|"
            r"(?:remember|don't forget)(?= to )|erinn?er(?:e|n sie|st du)? (?:mich|uns)|benachrichtige mich|"
            r"lass mich(?: bitte)? nicht vergessen|schicke? mir(?= .*erinnerung)"
        ),
    ),
    ("remind", _apart(r"(?:sage?|gib) mir", r"bescheid")),
    ("remind", _first(r"tell me(?= (?:tomorrow|tonight|at \d+|in \d+|on \w+day).* to )")),
    ("schedule", _first(r"save the date")),
    (
        "remember",
        _first(
            rf"remember|memori[sz]e|(?:keep|bear) in mind|(?:don't|do not|never) forget|"
            rf"merke?(?: du)? dir{_TAG}(?!.* vor$)|"
            rf"merken sie sich|vergiss{_TAG} (?:nicht|nie(?:mals)?)|behalte?{_TAG} im (?:kopf|hinterkopf|gedächtnis)|"
            rf"denke?{_TAG} (?:dran|daran)(?=,? dass)|(?:zum merken|(?:nur )?damit du.{{0,25}}merkst|"
            rf"(?:so|for you) (?:you |to )?remember)(?=:)|präge? dir{_TAG} ein"
        ),
    ),
    (
        "remember",
        _apart(r"(?:keep|bear|behalte?)(?= (?:that|this|it|das|es) )", r"in mind|im (?:kopf|hinterkopf|gedächtnis)"),
    ),
    ("forget", _first(r"forget|vergiss|vergessen sie")),
    ("rename", _first(r"rename|retitle|change the (?:name|title) of")),
    ("rename", _apart(r"benenne?|nenne?", r"um")),
    ("untick", _first(r"untick|uncheck|unmark")),
    (
        "tick",
        _first(
            r"tick(?: off)?|check off|hake?|mark(?= .*\b(?:done|"
            r"complete\w*|bought|finished)$)|markiere?(?= .*erledigt)"
        ),
    ),
    ("tick", r"check (?P<body>.+?) off\b(?P<tail>.*)"),
    (
        "note",
        _first(
            r"(?:note|jot|write|take) down|jot|(?:make|take|leave) (?:me )?a (?:\w+ )?note|note to self|note|"
            rf"notiere?n?(?: sie)?|vermerke?|schreibe?{_TAG} auf(?=[,:]| dass)"
        ),
    ),
    ("note", _apart(r"write(?= (?:\S+ ){1,5}down)", r"down")),
    ("note", _apart(r"schreibe?", r"auf")),
    ("note", _apart(r"halte?", r"fest")),
    (
        "move",
        _first(
            r"move|moving|repeat(?= it)|wiederhole(?= (?:das|es|ihn))|reschedul(?:e|ing)|"
            r"postpone|push|shift|bump|delay|defer|(?:bring|pull)(?= .*\b(?:forward|"
            r"earlier))|"
            r"verschiebe?n?(?: sie)?|verlege?|schiebe?|vertage?|ziehe?(?= .*\bvor\b)"
        ),
    ),
    (
        "change",
        _first(
            r"change|update|edit|switch|correct|replace|swap|" r"änder[en]?|aktualisiere?|korrigiere?|ersetze?|tausche?"
        ),
    ),
    ("cancel", _first(r"cancel(?:l?ing)?|call off|unschedule|storniere?|cancele")),
    ("cancel", _apart(r"sage?|call", r"ab|off")),
    ("move", _first(r"lege?(?= (?:de[nr]|das|die|mein\w*) .* auf (?!.*(?:liste|zettel)))")),
    ("clear", _first(r"clear(?: out)?|clean(?= .*calendar)|reset|empty|wipe|leere?")),
    (
        "remove",
        _first(
            r"delet(?:e|ing)|remov(?:e|ing)|erase|scrap|drop|ditch|get rid of|scratch(?: off)?|strike|cross(?: off|"
            r" out)?|skip|withdraw|"
            r"revoke|discard|trash|kill|turn off|stop(?= .*(?:reminder|alarm|timer))|"
            r"take(?= .*\b(?:off|out)\b)|lösche?n?(?: sie)?|entferne?|streiche?|"
            r"überspringe?|widerrufe?|verwirf|deaktiviere?|nimm(?= .*\b(?:von|vom|aus|raus|runter|weg|zurück)\b)"
        ),
    ),
    ("remove", _apart(r"hebe?", r"auf")),
    ("remove", _apart(r"trage?|lass", r"aus|ausfallen")),
    ("remove", _apart(r"mache?|schmeiß|wirf", r"weg|raus")),
    (
        "schedule",
        _first(
            r"schedul(?:e|ing)|pencil(?:ling)?(?: me)?(?: in)?|" r"block(?: out| off)?|blocke|blockiere?|terminiere?"
        ),
    ),
    ("schedule", rf"trage?n?(?: sie)?{_TAG} ein(?P<body>(?:[,:]| dass\b| (?:am|für|morgen|heute)\b).*)"),
    ("schedule", _apart(r"trage?n?(?: sie)?|trägst du|plane?", r"ein|rein")),
    ("schedule", _apart(r"merke?", r"vor")),
    ("schedule", _apart(r"halte?", r"frei")),
    ("add", _apart(r"füge?n?(?: sie)?|nimm|packe?|setze?|schreibe?|tue?|haue?", r"hinzu|dazu|drauf|auf|rein|an")),
    ("make", _apart(r"lege?n?(?: sie)?|richte?|stelle?|fange?", r"an|ein")),
    (
        "add",
        _first(
            r"add(?:ing)?|put(?:ting)?|enter|book(?:ing)?|set(?:ting)? up|"
            r"place|markiere?|stick|pop|throw|chuck|slot|include|log|"
            r"save|insert|mark|append|reserve|"
            r"trage?|setze?|packe?|füge?|ergänze?|buche?|speicher[en]?|reserviere?|tue?|haue?"
        ),
    ),
    (
        "make",
        _first(
            r"creat(?:e|ing)|make|start|set(?:ting)?|plan|arrange|organi[sz]e|begin|write|i (?:need|want)|"
            r"i(?: would|'d) like|can i (?:get|have)|"
            r"erstelle?n?(?: sie)?|mache?|stelle?|lege?|plane|schreibe?|starte?|beginne?|vereinbare?|"
            r"ich (?:brauche?|möchte|will|hätte gerne?)"
        ),
    ),
    (
        "show",
        _first(
            r"show|list|read|display|open|view|see|check|pull up|bring up|tell me|give me|go through|"
            r"zeige?n?(?: sie)?|lies|lese|liste(?=.* auf$)|öffne|nenne?(?= mir)|sage? mir|gib mir|schau"
        ),
    ),
)
_LAST: tuple[tuple[Action, str], ...] = (
    ("remind", r"(?:zu )?erinnern|erinnerst|erinnert werden|bescheid (?:sagen|geben)"),
    ("wake", r"(?:auf)?wecken|weckst"),
    ("remember", r"merken|merkst"),
    ("forget", r"vergessen|vergisst"),
    ("rename", r"umbenennen"),
    ("tick", r"abhaken|als erledigt markieren"),
    ("note", r"notieren|notierst|aufschreiben|aufschreibst|festhalten|vermerken"),
    ("move", r"verschieben|verschiebst|verlegen|schieben|vorziehen|vorverlegen|(?<=\w )legen(?<!liste legen)"),
    ("change", r"ändern|aktualisieren|ersetzen"),
    ("cancel", r"absagen|stornieren|canceln"),
    ("clear", r"leeren"),
    (
        "remove",
        r"löschen|löschst|entfernen|streichen|(?:raus|runter|weg)nehmen|"
        r"(?<=kalender )nehmen|(?<=liste )nehmen|austragen|aufheben",
    ),
    ("schedule", r"eintragen|einträgst|vormerken|einplanen|blocken|blockieren|freihalten"),
    (
        "add",
        r"hinzufügen|(?:dazu|drauf)(?:schreiben|setzen|packen|tun)|setzen|packen|ergänzen|aufnehmen|speichern|"
        r"buchen|tun",
    ),
    ("make", r"anlegen|erstellen|einrichten|(?:ein)?stellen|machen|schreiben|planen"),
    ("show", r"(?:an)?zeigen|vorlesen|auflisten|öffnen|sagen|nennen"),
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
        if action in ("remind", "wake", "remember") and not (
            has("mich|uns|dir", found["body"]) or (polite and action != "wake")
        ):
            return None
        if action in ("forget", "show") and not polite:
            return None
        body = drop("mich|dir|bitte", found["body"])
        if starts(SOFTENER, body):
            body = drop_leading(SOFTENER, body)
        return Command(action, found["verb"].lower(), f"{body}{found['tail']}".strip(), polite)
    return None
