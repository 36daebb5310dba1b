"""What was decided about a turn. It is stored with the turn, so that it is never decided twice."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from novaberg_app.agents.context import Question
from novaberg_app.domain.look_up import LookUp
from novaberg_app.store.models.base import Json


@dataclass(frozen=True)
class Plan:
    bare: bool = True
    """The code's report is the whole reply."""
    lines: Sequence[str] = ()
    question: Question | None = None
    declined: Question | None = None
    """The question that the turn said no to."""
    look_up: LookUp | None = None
    focus: Json | None = None
    undoes: Sequence[str] = ()
    read: Sequence[str] = ()
    """The stores that were read out."""
    on_timeline: bool = False
    corrects: bool = False
    """The request puts right what the message before it told, so it is learned from as well."""
    disputed: bool = False
    """The message goes against a fact, and she has asked about it."""
    beside: bool = False
    """The user has said that both hold."""

    def to_json(self) -> Json:
        """Leave out what is empty: recall asks whether a plan has the key `disputed`."""
        given = {name: value for name, value in vars(self).items() if value or name == "bare"}
        given |= {"look_up": vars(self.look_up)} if self.look_up else {}
        return {name: value.to_json() if isinstance(value, Question) else value for name, value in given.items()}

    @classmethod
    def from_json(cls, stored: Json | None) -> "Plan | None":
        if not stored:
            return None
        given: Json = {each.name: stored[each.name] for each in fields(cls) if stored.get(each.name) is not None}
        given |= {name: Question.from_json(given[name]) for name in given.keys() & {"question", "declined"}}
        given |= {"look_up": LookUp(**given["look_up"])} if "look_up" in given else {}
        return cls(**given)
