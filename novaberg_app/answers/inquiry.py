"""A question about the user's life with its evidence, and what code can answer of it."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

from novaberg_app import clock
from novaberg_app.answers.candidates import ANSWERS_FROM, PERHAPS_ANSWERS, Candidate, Gathering
from novaberg_app.answers.notes import NoteWriter, evidence_of
from novaberg_app.domain.hit import Hit
from novaberg_app.facts.known import portrait_of
from novaberg_app.llm.tokens import clip
from novaberg_app.nlp.life_readers import Purpose
from novaberg_app.packs import Texts
from novaberg_app.recall.hits import hits_of_facts
from novaberg_app.recall.traits import FIRST_PERSON
from novaberg_app.times.days_beside import without_days

MOST_LISTED = 8
_FACTS_OF_A_PORTRAIT, _FACTS_OF_AN_ANSWER = 14, 4
_TOKENS_OF_A_QUOTE = 170
_POINTS_BEHIND, _POINTS_BEHIND_FOR_SEVERAL = 5.0, 9.0
_BEYOND_DOUBT = 0.85
_SURELY_ASKS, _SURELY_ANSWERS = 0.6, 0.75
# People leave out "my", or say it in their dialect.
_PLAINLY_ASKS = 0.9
_SURELY_COUNTS = 0.7
_AS_GOOD, _ODDS_AS_GOOD = 0.15, 1.5
_ADVICE = ("food", "drug", "advice")


@dataclass(frozen=True)
class Inquiry:
    """If it is `held`, the reply must answer it from the evidence."""

    kind: str
    hits: Sequence[Hit]
    """The most telling first."""
    held: bool
    known: str = ""
    """What code can say to it, from the hits that are `cited`. Empty if it finds nothing."""
    cited: Sequence[Hit] = ()
    by_code: bool = False
    """Code has worked the answer out, so no model is asked."""


@dataclass(frozen=True)
class AnswerWriter:
    """Words the code's own answers. `dated` gives a moment's day in words."""

    notes: NoteWriter
    dated: Callable[[datetime], str]

    def say(self, key: str, **values: object) -> str:
        return Texts(self.notes.language).say(f"life.{key}", **values)

    def stated(self, hit: Hit) -> str:
        """Return a fact or a memory as a sentence of hers."""
        text = self.with_days_in_words(self.notes.said_to_them(evidence_of(hit)))
        return text if text[-1:] in ".!)" else f"{text}."

    def with_days_in_words(self, text: str) -> str:
        """The notes give dates as 2026-11-19, and a small model copies that."""

        def worded(found: re.Match[str]) -> str:
            with suppress(ValueError):
                return self.dated(clock.start_of_day(date.fromisoformat(found[0]), self.notes.zone))
            return found[0]

        return re.sub(r"\b20\d\d-\d\d-\d\d\b", worded, text)

    def quote(self, hit: Hit, key: str = "quote") -> str:
        line = self.say(
            key, day=self.dated(hit.at), text=clip(" ".join(without_days(hit.text).split()), _TOKENS_OF_A_QUOTE)
        )
        return f"{line} {self.say('outdated')}" if hit.outdated else line

    def listed(self, key: str, lines: Sequence[str], **values: object) -> str:
        lead = self.say(key, **values)
        return f"{lead} {lines[0]}" if len(lines) == 1 else "\n".join([lead, *(f"- {line}" for line in lines)])


def inquire(gathering: Gathering, purpose: Purpose, voice: AnswerWriter, *, can_verify: bool) -> Inquiry | None:
    """Return None if the question turns out to be about the world, and not about them."""
    kind = purpose.name
    if kind == "overview" and not gathering.people:
        hits = hits_of_facts(gathering.db, portrait_of(gathering.db, gathering.pair, _FACTS_OF_A_PORTRAIT))
        text = " ".join([voice.say("portrait"), *map(voice.stated, hits)]) if hits else voice.say("little")
        return Inquiry(kind, hits, True, text, hits, by_code=True)
    if kind == "lately" and not gathering.people and (hits := gathering.of_a_period(5)):
        return Inquiry(kind, hits, True, voice.listed("told", [*map(voice.quote, hits)]), hits, by_code=True)
    if kind in ("last", "count") and purpose.shares[kind] >= _SURELY_COUNTS and (hits := gathering.occasions()):
        shown = hits[:1] if kind == "last" else hits[:MOST_LISTED][::-1]
        key = "last" if kind == "last" else "once" if len(hits) == 1 else "times"
        return Inquiry(
            kind, shown, True, voice.listed(key, [*map(voice.quote, shown)], count=len(hits)), shown, by_code=True
        )
    is_theirs = is_about_them(purpose, gathering.turn.content) or (
        bool(gathering.people) and purpose.inquires >= _SURELY_ASKS
    )
    return _from_evidence(gathering, kind, is_theirs, voice, can_verify)


def is_about_them(purpose: Purpose, question: str) -> bool:
    """Return whether it is a question about their life even if nothing is found for it."""
    beyond_the_model = purpose.inquires + purpose.shares["lookup"]
    return purpose.inquires >= _SURELY_ASKS and bool(FIRST_PERSON.search(question) or beyond_the_model >= _PLAINLY_ASKS)


def _from_evidence(
    gathering: Gathering, kind: str, is_surely_theirs: bool, voice: AnswerWriter, can_verify: bool
) -> Inquiry | None:
    found = gathering.candidates(of_her_words=kind == "hers")
    best = max((each.answers for each in found), default=0.0)
    if kind != "hers" and not is_surely_theirs and best < _SURELY_ANSWERS:
        return None
    answering = sorted(
        (each for each in found if each.answers >= ANSWERS_FROM), key=lambda each: (each.hit.outdated, -each.answers)
    )
    behind = _POINTS_BEHIND_FOR_SEVERAL if kind in ("count", "hers") else _POINTS_BEHIND
    close = [each for each in found if each.points >= found[0].points - behind or each in answering[:4]]
    # Advice may draw on the evidence, and says more than that does.
    if kind == "hers" or (kind in _ADVICE and not is_surely_theirs):
        return Inquiry(kind, _each_once([each.hit for each in close]), held=False)
    # Each note costs a second or two of reading, and may lead a small model astray.
    hits = _each_once([each.hit for each in close if each.answers >= PERHAPS_ANSWERS])
    # A doubtful fact or quote that has no word of the question is mostly beside the point, and worse than none.
    sure = [each for each in answering if each.answers >= _BEYOND_DOUBT and gathering.is_on_topic(each)]
    sayable = [each for each in answering if each in sure or each.shares_a_word or not can_verify]
    known, cited = _answer(sayable, voice, can_verify)
    # What has changed is shown only where the question may be about the past.
    if answering and answering[0].answers >= best - _AS_GOOD and not answering[0].hit.outdated:
        hits = [hit for hit in hits if not (hit.outdated and hit.kind != "turn")]
    if best < PERHAPS_ANSWERS:
        return Inquiry(kind, [], True, by_code=True)
    return Inquiry(kind, hits, True, known, cited, by_code=not can_verify)


def _answer(answering: Sequence[Candidate], voice: AnswerWriter, can_verify: bool) -> tuple[str, list[Hit]]:
    """Return the facts that answer it, as her own sentences, or else one dated quote."""
    if not answering:
        return "", []
    first = answering[0]
    close = (each.hit for each in answering if each.log_odds >= first.log_odds - _ODDS_AS_GOOD)
    best = [hit for hit in close if hit.outdated == first.hit.outdated]
    is_sure = can_verify and first.answers >= _BEYOND_DOUBT
    if is_sure and (facts := [hit for hit in best if hit.kind == "fact" and not hit.outdated][:_FACTS_OF_AN_ANSWER]):
        return " ".join(map(voice.stated, facts)), facts
    hit = next((hit for hit in best if hit.kind == "turn"), best[0])
    quote = voice.quote(hit, "noted" if hit.kind == "note" else "you_told_me")
    if is_sure or not can_verify:
        return quote, [hit]
    # A fact is a model's wording of what they said. Where it may not even be the answer, it is two guesses.
    return ("", []) if hit.kind == "fact" else (f"{voice.say('not_sure')} {quote}", [hit])


def _each_once(hits: Sequence[Hit]) -> list[Hit]:
    return list({hit.text: hit for hit in reversed(hits)}.values())[::-1]
