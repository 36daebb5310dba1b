"""From the network's scores to a route. A wrong write is the worst fault, so every doubt ends in chat."""

import re

import numpy as np

from novaberg_app.domain.route import ROUTES, Route, changes_a_store
from novaberg_app.language.readers.network import Scores
from novaberg_app.language.readers.passages import sentences

# How likely a route must be. Set on the development split of MASSIVE and on chat from the training corpora.
_WITH_REQUEST = 0.45
_WITHOUT_REQUEST = 0.6
_LONGEST_BARE_COMMAND = 16

# Words with which people ask for something to be kept, changed or looked up.
_REQUEST = re.compile(
    r"\b(?:remind(?:ers?)?|remember|forget|notes?|jot|write|put|add|save|set|schedule|book|create|make|move|push"
    r"|reschedule|postpone|change|rename|update|cancel|delete|remove|erase|clear|wipe|drop|tick|check|cross|mark|take"
    r"|wake|ping|alert|notify|nudge|snooze|keep in mind|bear in mind|from now on|always|never|stop|don'?t|call me"
    r"|lists?|calendar|agenda|alarms?|appointments?|rules?|instructions?|directives?|planned"
    r"|merke?n?|vergiss|vergessen|schreibe?|setze?|trage?|füge?|lege?|stelle?|mache?|packe?|plane?|nimm|hake?|sage?"
    r"|nenne?|sprich|antworte|benutze?|verwende|hör|ab (?:jetzt|sofort)|künftig|immer|nie|keine)\b"
    r"|erinner|notier|notiz|speicher|eintrag|aufschreib|hinzu|erstell|verschieb|verleg|änder|lösch|entfern|streich"
    r"|absag|weck|liste|zettel|kalender|termin|regel|anweisung",
    re.IGNORECASE,
)


def route_of(text: str, scores: Scores) -> tuple[Route, float]:
    """The route of one stretch of text, and how likely it is."""
    chances = scores["route"]
    best = 1 + int(np.argmax(chances[1:]))
    route = ROUTES[best]
    # Doubt between two ways of writing to one store is no doubt that the person asked for something.
    chance = float(sum(chances[index] for index, other in enumerate(ROUTES) if _akin(route, other)))
    if _REQUEST.search(text):
        needed = _WITH_REQUEST
    elif len(text.split()) <= _LONGEST_BARE_COMMAND and len(sentences(text)) == 1:
        needed = _WITHOUT_REQUEST if changes_a_store(route) else _WITH_REQUEST
    else:
        needed = 1.0 if changes_a_store(route) else _WITHOUT_REQUEST
    return (route, chance) if chance > needed else ("chat", 0.0)


def _akin(route: Route, other: Route) -> bool:
    if route == other:
        return True
    return changes_a_store(route) and changes_a_store(other) and route.split(".")[0] == other.split(".")[0]
