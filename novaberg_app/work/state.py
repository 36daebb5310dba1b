"""What the nodes hand each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from novaberg_app.agents.context import Question
from novaberg_app.agents.plan import Plan
from novaberg_app.answers.inquiry import Inquiry
from novaberg_app.answers.pins import Standing
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.look_up import LookUp
from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.emotion.streams import NovaStream, UserStream
from novaberg_app.emotion.vector import ConversationVector
from novaberg_app.inner_life.goals import Activated
from novaberg_app.language.understanding import Understanding
from novaberg_app.nlp.life_readers import Purpose
from novaberg_app.store.accounts import LANGUAGES
from novaberg_app.store.models.base import Json
from novaberg_app.work.draft import Draft


@dataclass(frozen=True)
class Report:
    """What an action really did, worded by code from the stored rows. If the request was `bare`, it is the reply."""

    text: str
    bare: bool
    actions: Sequence[Json] = ()
    awaiting: Json | None = None


@dataclass(frozen=True)
class Conversation:
    """The parts of the prompt that do not depend on the message."""

    history: Sequence[Turn] = ()
    """The turns before this one, oldest first."""
    window_start: int = 0
    summary: str = ""
    profiles: Sequence[str] = ()
    standing: Standing = field(default_factory=Standing)
    directives: Sequence[str] = ()


@dataclass(frozen=True)
class Recall:
    """What the message is for, and what it brings to mind."""

    hits: Sequence[Hit] = ()
    goals: Sequence[Activated] = ()
    purpose: Purpose | None = None
    in_play: bool = False
    inquiry: Inquiry | None = None
    contradicted: Hit | None = None
    """What she was told before, and the message goes against."""


@dataclass(frozen=True)
class Findings:
    """What a tool has found. Without `passages` or `pictures`, code's words are the whole reply."""

    said: str
    """With passages, it is said only if they do not answer."""
    passages: Sequence[Hit] = ()
    is_summary: bool = False
    sources: Sequence[Hit] = ()
    """What `said` rests on."""
    footer: str = ""
    question: Question | None = None
    pictures: Mapping[Hit, str] = field(default_factory=dict)
    """Each as its source, and as a JPEG in Base64."""
    unread: Sequence[Hit] = ()
    """The next best passages, which a model that calls tools may ask for."""
    unopened: Sequence[Hit] = ()
    """The same for results of the search that were not fetched, each as its snippet."""


@dataclass(frozen=True)
class Emotions:
    user: UserStream = field(default_factory=UserStream)
    nova: NovaStream = field(default_factory=NovaStream)


Result = Conversation | Recall | Emotions | LookUp | Understanding | Plan | Report | Findings | ConversationVector
"""What a node may return. The nodes from the Responder on return nothing, and work on the draft."""


@dataclass
class State:
    pair: Pair
    turn: Turn
    """The turn being worked on. For an impulse it is not stored, and holds the topic."""
    client_instructions: str = ""
    """A chat client's system prompt, which shapes this reply only."""
    cue: str = ""
    """Why Nova speaks unprompted."""
    was_decided: bool = False
    """An earlier request has committed the turn's route and writes."""
    carried: Json = field(default_factory=dict)
    """Travels from task to task in the job's row: ids and numbers only."""

    conversation: Conversation = field(default_factory=Conversation)
    recall: Recall = field(default_factory=Recall)
    emotions: Emotions = field(default_factory=Emotions)
    look_up: LookUp | None = None
    """What the Router would have a tool do, unless the message is an errand."""
    understanding: Understanding | None = None
    plan: Plan | None = None
    report: Report | None = None
    findings: Findings | None = None
    vector: ConversationVector = field(default_factory=ConversationVector)
    draft: Draft = field(default_factory=Draft)

    def take(self, result: Result | None) -> None:
        """Keep a node's result in the field of its type."""
        if result is not None:
            setattr(self, _FIELDS[type(result)], result)

    @property
    def history(self) -> Sequence[Turn]:
        return self.conversation.history

    @property
    def user(self) -> UserStream:
        return self.emotions.user

    @property
    def recalled(self) -> Sequence[Hit]:
        """The hits that she has really seen, once there is a prompt."""
        return self.recall.hits if self.draft.shown is None else self.draft.shown

    @property
    def pictures(self) -> Sequence[str]:
        return [*self.findings.pictures.values()] if self.findings else ()

    @property
    def at(self) -> datetime:
        """The clock of this exchange."""
        return self.turn.at

    @property
    def language(self) -> str:
        """What code words its own sentences in: the language that the user spoke last."""
        for turn in (self.turn, *reversed(self.history[-8:])):
            if turn.role == "user" and turn.reading and turn.reading.language in LANGUAGES:
                return turn.reading.language
        return self.pair.language

    @property
    def is_held(self) -> bool:
        """Whether the reply has to answer a question about their life from the evidence."""
        is_taken = self.report or self.findings or self.user.crisis
        return bool(self.recall.inquiry and self.recall.inquiry.held and not is_taken)

    def amend_turn(self, **fields: Any) -> None:
        self.turn = replace(self.turn, **fields)


_FIELDS = {
    Conversation: "conversation", Recall: "recall", Emotions: "emotions", Understanding: "understanding", Plan: "plan",
    Report: "report", LookUp: "look_up", Findings: "findings", ConversationVector: "vector",
}  # fmt: skip
