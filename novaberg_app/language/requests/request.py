"""One thing that Nova is asked to do."""

from dataclasses import dataclass, fields, replace
from datetime import date, datetime, time
from typing import Any, Literal

from novaberg_app.domain.event import EventKind
from novaberg_app.times import TimePhrase, find_times

Verb = Literal[
    "create", "read", "delete", "move", "rename", "change", "tick", "untick", "clear", "alarm", "snooze",
    "remember", "forget", "undo",
]  # fmt: skip
Scope = Literal["one", "later", "series"]
# The name of a capability.
StoreName = str


@dataclass(frozen=True)
class MessageContext:
    """When and where something was said."""

    at: datetime
    zone: str
    language: str | None = None

    def times(self, text: str) -> list[TimePhrase]:
        return find_times(text, self.at, self.zone, self.language, "future")


@dataclass(frozen=True)
class Request:
    """With no `store`, the stored rows decide what "delete the dentist" is about. An empty `title` means "it"."""

    verb: Verb
    store: StoreName | None = None
    title: str = ""
    text: str = ""
    """A note's text, a directive, a statement to remember, or a new name."""
    items: tuple[str, ...] = ()
    kind: EventKind | None = None
    when: TimePhrase | None = None
    old_when: TimePhrase | None = None
    """Says which event is meant."""
    shift_seconds: float | None = None
    length_seconds: float | None = None
    lead_seconds: float | None = None
    """How long before an event to remind of it."""
    lead_at: str = ""
    """The time of day at which to do so, as in "19:00". `lead_seconds` then counts whole days."""
    context: str = ""
    """The talk before the command, to which "it" may point."""
    is_list: bool = False
    makes_list: bool = False
    """Asks for the list itself, and not for something to be put on one."""
    everything: bool = False
    scope: Scope | None = None
    sure: bool = True
    """If not, the words are a request only where they fit something that is stored."""
    confirm: bool = False
    """Ask before writing."""
    agreed: bool = False
    """The user has said yes to it."""
    target: dict[str, Any] | None = None
    """What the user picked, or was shown, when asked. Several rows are listed under `rows`."""
    spared: tuple[str, ...] = ()
    """The items that `everything` leaves out."""
    nag_minutes: int | None = None

    def to_json(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return values | {name: _phrase_to_json(values[name]) for name in ("when", "old_when")}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Request":
        values = {field.name: stored[field.name] for field in fields(cls) if field.name in stored}
        values |= {name: _phrase_from_json(values.get(name)) for name in ("when", "old_when")}
        values |= {name: tuple(values.get(name, ())) for name in ("items", "spared")}
        return cls(**values)


def _phrase_to_json(phrase: TimePhrase | None) -> dict[str, Any] | None:
    if phrase is None:
        return None
    moments = (phrase.value, phrase.until, *phrase.alternatives)
    return {
        "moments": [moment and moment.isoformat() for moment in moments],
        "rrule": phrase.rrule,
        "zone": phrase.zone,
        "names_no_week": phrase.names_no_week,
        "open": sorted(phrase.open),
        "usual_time": phrase.usual_time and phrase.usual_time.isoformat(),
    }


def _phrase_from_json(stored: dict[str, Any] | None) -> TimePhrase | None:
    if stored is None:
        return None
    value, until, *others = (
        text and (datetime if "T" in text else date).fromisoformat(text) for text in stored["moments"]
    )
    usual_time = stored["usual_time"] and time.fromisoformat(stored["usual_time"])
    unsure, zone = frozenset(stored["open"]), stored.get("zone")
    phrase = TimePhrase("", 0, 0, value, until, stored["rrule"], unsure, tuple(others), usual_time, zone=zone)
    return replace(phrase, names_no_week=stored.get("names_no_week", False))
