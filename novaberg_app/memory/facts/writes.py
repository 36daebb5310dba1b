"""Facts as pending writes."""

import re
from dataclasses import asdict

from novaberg_app.domain.turn import Turn
from novaberg_app.domain.write import Source, Write
from novaberg_app.memory.facts.attributes import USER
from novaberg_app.memory.facts.claims import Claim
from novaberg_app.memory.facts.rules import claims_by_rule
from novaberg_app.memory.gists import with_dates_resolved

STORE = "facts"
_THAT = re.compile(r"^\W*(?:that|dass)\b[ ,]*", re.I)


def fact_write(claim: Claim, turn: Turn, source: Source = "implicit") -> Write:
    language = turn.reading.language if turn.reading else None
    value = with_dates_resolved(claim.value, turn.at, turn.timezone, language)
    return Write(STORE, "create", asdict(claim) | {"value": value, "at": turn.at, "seq": turn.seq}, source)


def ending_write(sentence: str, turn: Turn) -> Write:
    """For "I no longer ...": ends the facts that the sentence names."""
    return Write(STORE, "end", {"quote": sentence, "at": turn.at, "seq": turn.seq}, "implicit")


def retraction_write(fact: Claim, turn: Turn) -> Write:
    """End this very fact. Its quote is the sentence that takes it back."""
    return Write(STORE, "end", asdict(fact) | {"at": turn.at, "seq": turn.seq}, "implicit")


def remember_write(statement: str, turn: Turn) -> Write:
    """For "remember that ...". What no rule can take apart is kept whole."""
    said = _THAT.sub("", statement).strip()
    claims = claims_by_rule(said)
    return fact_write(claims[0] if len(claims) == 1 else Claim(USER, "remembered", said, said), turn, "explicit")
