"""The one writer of evidence into a prompt. No text can pose there as another entry, or as a note of ours."""

import json
import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from novaberg_app import clock
from novaberg_app.domain.evidence import Evidence, Source
from novaberg_app.domain.hit import Hit, HitKind
from novaberg_app.domain.reading import Address
from novaberg_app.llm.tokens import clip
from novaberg_app.llm.wording import Wording
from novaberg_app.nlp.addressing import as_you

_SOURCES: dict[HitKind, Source] = {"turn": "turn", "kzg": "memory", "lzg": "memory", "fact": "fact", "note": "note"}
_BRACKETS = str.maketrans("[]", "()")
_LONGEST_NAME = 40


def evidence_of(hit: Hit) -> Evidence:
    is_hers = hit.role == "assistant" and not hit.speaker
    return Evidence(
        hit.text, "reply" if is_hers else _SOURCES[hit.kind], str(hit.id), hit.at, hit.outdated, hit.speaker
    )


def without_brackets(text: str) -> str:
    """Square brackets stand around her notes, so no other text may hold them."""
    return text.translate(_BRACKETS)


def quoted(text: str) -> str:
    return json.dumps(without_brackets(text), ensure_ascii=False)


@dataclass(frozen=True)
class NoteWriter:
    """Words what the user told as she would say it to them. Given "I" or their name, a small model repeats that."""

    language: str
    address: Address
    now: datetime
    zone: str

    def said_to_them(self, evidence: Evidence) -> str:
        is_their_own = evidence.source in ("fact", "memory", "turn") and not evidence.speaker
        return as_you(evidence.text, self.language, self.address) if is_their_own else evidence.text

    def sentence(self, evidence: Evidence, tokens: int) -> str:
        """Return the evidence alone, for a list that has a heading."""
        return quoted(clip(" ".join(self.said_to_them(evidence).split()), tokens))

    def line(self, evidence: Evidence, tokens: int, *, dated: bool = False) -> str:
        """Return it with its source and its age, and with its day if it is to be `dated`."""
        words, speaker = Wording(self.language), re.sub(r"[^\w .'-]", "", evidence.speaker or "")[:_LONGEST_NAME]
        key = "speaker" if speaker else "memory" if evidence.source == "fact" and dated else evidence.source
        line = words.say(
            f"evidence.{key}", text=self.sentence(evidence, tokens), day=self._when(evidence, dated), speaker=speaker
        )
        return f"{line} {words.say('evidence.outdated')}" if evidence.outdated else line

    def _when(self, evidence: Evidence, dated: bool) -> str:
        words = Wording(self.language)
        then, now = (clock.to_local(moment, self.zone).date() for moment in (evidence.date, self.now))
        if now - then <= timedelta(days=1):
            return words.say("calendar.yesterday" if then < now else "calendar.today")
        if dated:
            return words.day(evidence.date, self.zone)
        return words.say("calendar.ago", span=words.span(now - then))
