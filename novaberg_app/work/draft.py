"""The reply while it is written, checked and rewritten."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from novaberg_app.answers.check import Check
from novaberg_app.domain.hit import Hit
from novaberg_app.nlp.claims import Message
from novaberg_app.store.models.base import Json


@dataclass
class Draft:
    confirmed: str = ""
    """The report, if it was sent before the model was called. The checks still find it at the end of `text`."""
    released: str = ""
    """The start of the reply, which was checked and streamed and cannot change any more."""
    text: str = ""
    """The rest of the reply."""
    ending: str = ""
    """The code's own words at the end of `text`. Directives are about the model's talk, and leave these alone."""
    cut: bool = False
    stopped: bool = False
    worded_by_code: bool = False

    briefing: Sequence[str] = ()
    """The lines of instruction that went with the message; the model must not repeat them."""
    notes: str = ""
    """What the notes that went with the message told her."""
    shown: Sequence[Hit] | None = None

    asked_for: Message | None = None
    """What the message asks for, as the reader of false confirmations has it. Read on first use."""
    check: Check | None = None
    looked_up: list[Hit] = field(default_factory=list)
    """All that the check has held the draft to. What the reply rests on becomes its `sources`."""
    sources: Sequence[Hit] = ()
    borne_out: dict[str, list[Hit]] = field(default_factory=dict)
    """For each sentence that was held to a tool's passages, those that bear it out."""
    to_research: dict[str, bool] = field(default_factory=dict)
    """For each sentence that was checked, whether it is a promise that research will keep."""
    admission: str = ""
    """What she says in place of a promise that nothing keeps, or of a look-up that did not happen."""

    unfounded: list[str] = field(default_factory=list)
    """The Thinker's objections, which the Tribunal takes up."""
    objections: list[str] = field(default_factory=list)
    flaws: list[str] = field(default_factory=list)
    """Reasons for one rewrite. Unlike an objection, a flaw does not keep a draft from being sent."""
    verdicts: Json | None = None
    rewrites: int = 0
    rewrite_failed: bool = False

    @property
    def reply(self) -> str:
        return self.released + self.text

    def replace(self, text: str) -> None:
        """Put words of the code's own in its place, which need no checking."""
        self.text = f" {text}" if self.released and text else text
        self.worded_by_code, self.objections, self.flaws, self.unfounded = True, [], [], []

    def put_confirmation_first(self) -> None:
        """Make the reply what the user sees: what was confirmed at once, and then the model's words."""
        if self.confirmed:
            talk = self.text.replace(self.confirmed, "").strip()
            self.released, self.text = self.confirmed, talk and f"\n\n{talk}"
