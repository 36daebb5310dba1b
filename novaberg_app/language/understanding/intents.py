"""What can be asked of Nova, one class each. Every field holds words of the message, never a date or an id."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar

BY_LABEL: dict[str, type["Intent"]] = {}


@dataclass(frozen=True)
class Intent:
    said: str
    """All words of the request, without those that were taken back."""

    label: ClassVar[str]
    """Its name for the tagger and the Planner."""

    def __init_subclass__(cls, label: str) -> None:
        cls.label = label
        BY_LABEL[label] = cls

    @classmethod
    def slots(cls) -> dict[str, bool]:
        """Return each field but `said`, and whether it takes several spans."""
        return {field.name: field.default == () for field in fields(cls) if field.name != "said"}

    @classmethod
    def of(cls, said: str, spans: Mapping[str, Sequence[str]]) -> "Intent":
        """Build the intent from those spans that it has a field for."""
        values: dict[str, Any] = {
            name: tuple(spans[name]) if several else " ".join(spans[name])
            for name, several in cls.slots().items()
            if name in spans
        }
        return cls(said, **values)


@dataclass(frozen=True)
class Remind(Intent, label="remind"):
    title: str = ""
    when: str = ""


@dataclass(frozen=True)
class SetTimer(Intent, label="timer"):
    title: str = ""
    when: str = ""


@dataclass(frozen=True)
class SetAlarm(Intent, label="alarm"):
    title: str = ""
    when: str = ""


@dataclass(frozen=True)
class AddEvent(Intent, label="event"):
    title: str = ""
    when: str = ""


@dataclass(frozen=True)
class MentionEvent(Intent, label="mention"):
    title: str = ""
    when: str = ""


@dataclass(frozen=True)
class ReadAgenda(Intent, label="agenda"):
    when: str = ""


@dataclass(frozen=True)
class FindEvent(Intent, label="find"):
    title: str = ""


@dataclass(frozen=True)
class MoveEvent(Intent, label="move"):
    title: str = ""
    old: str = ""
    when: str = ""
    shift: str = ""


@dataclass(frozen=True)
class CancelEvent(Intent, label="cancel"):
    title: str = ""
    old: str = ""


@dataclass(frozen=True)
class RemindAhead(Intent, label="pre_alarm"):
    title: str = ""
    lead: str = ""


@dataclass(frozen=True)
class Snooze(Intent, label="snooze"):
    when: str = ""


@dataclass(frozen=True)
class AddItems(Intent, label="list_add"):
    items: tuple[str, ...] = ()
    list: str = ""


@dataclass(frozen=True)
class NeedItems(Intent, label="list_hint"):
    items: tuple[str, ...] = ()


@dataclass(frozen=True)
class AddTodos(Intent, label="todo"):
    items: tuple[str, ...] = ()
    when: str = ""


@dataclass(frozen=True)
class AddNote(Intent, label="note"):
    """`title` only where the user names the note."""

    title: str = ""
    text: str = ""


@dataclass(frozen=True)
class RemoveItems(Intent, label="list_remove"):
    items: tuple[str, ...] = ()
    list: str = ""


@dataclass(frozen=True)
class TickItems(Intent, label="list_tick"):
    """Without `items`, all but those that are `spared`."""

    items: tuple[str, ...] = ()
    spared: tuple[str, ...] = ()
    list: str = ""


@dataclass(frozen=True)
class UntickItems(Intent, label="list_untick"):
    items: tuple[str, ...] = ()
    list: str = ""


@dataclass(frozen=True)
class ClearList(Intent, label="list_clear"):
    list: str = ""


@dataclass(frozen=True)
class ReadList(Intent, label="list_read"):
    list: str = ""


@dataclass(frozen=True)
class Rename(Intent, label="rename"):
    title: str = ""
    text: str = ""


@dataclass(frozen=True)
class Rewrite(Intent, label="rewrite"):
    """A note or a directive gets a new text."""

    title: str = ""
    text: str = ""


@dataclass(frozen=True)
class Undo(Intent, label="undo"):
    pass


@dataclass(frozen=True)
class Remember(Intent, label="remember"):
    text: str = ""


@dataclass(frozen=True)
class Forget(Intent, label="forget"):
    text: str = ""


@dataclass(frozen=True)
class GiveDirective(Intent, label="directive"):
    text: str = ""


@dataclass(frozen=True)
class WithdrawDirective(Intent, label="withdraw"):
    text: str = ""


@dataclass(frozen=True)
class ReadDirectives(Intent, label="directives"):
    pass


@dataclass(frozen=True)
class GiveDetails(Intent, label="detail"):
    """What the message before left out."""

    title: str = ""
    when: str = ""
    items: tuple[str, ...] = ()
