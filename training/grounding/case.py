"""One labelled pair of texts for the tuned layers."""

import zlib
from dataclasses import dataclass

from novaberg_app.nlp.verifier import STANDINGS

_HELD_OUT_ONE_IN = 10
_MEASURED = (
    "grounded", "statements", "talk", "changes", "harmless", "beside", "same words", "profiles", "restatements",
    "upkeep", "near misses", "corrections", "unrelated",
)  # fmt: skip


@dataclass(frozen=True)
class Case:
    """A label that is None is not trained. Cases of one `group` are held out together."""

    source: str
    group: str
    text: str
    question: str = ""
    reply: str = ""
    true: bool | None = None
    answers: bool | None = None
    holds: bool | None = None
    clashes: bool | None = None
    ends: bool | None = None
    standing: str | None = None

    @property
    def labels(self) -> list[bool | None]:
        """In the order of `JUDGEMENTS`."""
        standing = (self.standing and self.standing == each for each in STANDINGS)
        return [self.true, self.answers, self.holds, *standing, self.clashes, self.ends]

    @property
    def is_held_out(self) -> bool:
        return self.source in _MEASURED and zlib.crc32(self.group.encode()) % _HELD_OUT_ONE_IN == 0
