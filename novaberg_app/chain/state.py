"""What the nodes hand each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from novaberg_app.answers.checking import Check
from novaberg_app.answers.inquiry import Inquiry
from novaberg_app.answers.standing import Standing
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.emotion.streams import NovaStream, UserStream
from novaberg_app.emotion.vector import ConversationVector
from novaberg_app.inner_life.goals import Activated
from novaberg_app.language.claims import Message
from novaberg_app.language.knowing import Purpose
from novaberg_app.language.understanding import Understanding
from novaberg_app.recall.embedders import Embedding
from novaberg_app.store.accounts import LANGUAGES
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.facts import PersonRow


@dataclass(frozen=True)
class Report:
    """What an action really did, worded by code from the stored rows. If the request was `bare`, it is the reply."""

    text: str
    bare: bool
    actions: Sequence[Json] = ()
    awaiting: Json | None = None


@dataclass
class State:
    pair: Pair
    turn: Turn
    """The turn being worked on. For an impulse it is not stored, and holds the topic."""
    client_instructions: str = ""
    """A chat client's system prompt, which shapes this reply only."""
    cue: str = ""
    """Why Nova speaks unprompted."""

    history: Sequence[Turn] = ()
    """The turns before this one, oldest first."""
    window_start: int = 0
    summary: str = ""
    profiles: Sequence[str] = ()
    standing: Standing = field(default_factory=Standing)
    directives: Sequence[str] = ()
    recalled: Sequence[Hit] = ()
    embedding: Embedding | None = None
    """Of the turn's first chunk, by the embedder that recall uses."""
    goals: Sequence[Activated] = ()

    user: UserStream = field(default_factory=UserStream)
    nova: NovaStream = field(default_factory=NovaStream)

    plan: Json | None = None
    report: Report | None = None
    carried: Json = field(default_factory=dict)
    """Travels from task to task in the job's row: ids and numbers only."""

    vector: ConversationVector = field(default_factory=ConversationVector)
    briefing: Sequence[str] = ()
    """The lines of instruction that went with the message; the model must not repeat them."""
    confirmed: str = ""
    """The report, if it was sent before the model was called. The checks still find it at the draft's end."""
    released: str = ""
    """The start of the reply, which was checked and streamed and cannot change any more."""
    draft: str = ""
    """The rest of the reply."""
    cut: bool = False
    worded_by_code: bool = False
    objections: list[str] = field(default_factory=list)
    verdicts: Json | None = None
    ending: str = ""
    """The code's own words at the end of the draft. Directives are about the model's talk, and leave these alone."""
    flaws: list[str] = field(default_factory=list)
    """Reasons for one rewrite. Unlike an objection, a flaw does not keep a draft from being sent."""
    understanding: Understanding | None = None
    evidence: Message | None = None
    """What the message asks for, as the reader of false confirmations has it. Read on first use."""
    purpose: Purpose | None = None
    in_play: bool = False
    people: Sequence[PersonRow] = ()
    """Those whom the message names."""
    inquiry: Inquiry | None = None
    contradicted: Hit | None = None
    """What she was told before, and the message goes against."""
    check: Check | None = None
    looked_up: list[Hit] = field(default_factory=list)
    """All that the check has held the draft to. What the reply rests on becomes its `sources`."""
    sources: Sequence[Hit] = ()
    unfounded: list[str] = field(default_factory=list)
    """The Thinker's objections, which the Tribunal takes up."""
    admission: str = ""
    """What she says in place of a promise that nothing keeps, or of a look-up that did not happen."""
    notes: str = ""
    """What the notes that went with the message told her."""
    was_decided: bool = False
    """An earlier request has committed the turn's route and writes."""
    stopped: bool = False
    rewrites: int = 0
    rewrite_failed: bool = False

    @property
    def at(self) -> datetime:
        """The clock of this exchange."""
        return self.turn.at

    @property
    def reply(self) -> str:
        return self.released + self.draft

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
        return bool(self.inquiry and self.inquiry.held and not self.report and not self.user.crisis)

    def amend_turn(self, **fields: Any) -> None:
        self.turn = replace(self.turn, **fields)

    def replace_draft(self, text: str) -> None:
        """With words of the code's own, which need no checking."""
        self.draft = f" {text}" if self.released and text else text
        self.worded_by_code, self.objections, self.flaws, self.unfounded = True, [], [], []

    def put_confirmation_first(self) -> None:
        """Make the reply what the user sees: what was confirmed at once, and then the model's words."""
        if self.confirmed:
            talk = self.draft.replace(self.confirmed, "").strip()
            self.released, self.draft = self.confirmed, talk and f"\n\n{talk}"
