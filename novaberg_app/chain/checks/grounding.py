"""Holds an answer about the user's life to the evidence: every name, number and thing in it must stand there."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta

from novaberg_app import clock, packs
from novaberg_app.agents.describing import Words
from novaberg_app.chain.state import Inquiry, State
from novaberg_app.domain.hit import Hit
from novaberg_app.language.acts import sentence_spans
from novaberg_app.language.readers import sentences
from novaberg_app.language.times import find_times
from novaberg_app.llm.wording import Wording
from novaberg_app.memory.corrections import KINDS, kind_of_word
from novaberg_app.memory.facts.attributes import companion, words_for
from novaberg_app.memory.meanings import Meanings
from novaberg_app.memory.numbers import numbers_in, sums_of
from novaberg_app.memory.retelling import addressed
from novaberg_app.recall.terms import fold, is_filler, stems, stems_of, telling_words, words_of
from novaberg_app.store.accounts import LANGUAGES

_A_TRANSLATION = 0.72
_UNITS = packs.meanings("units")
_IGNORANCE = re.compile(rf"\b(?:{packs.words('grounding.ignorance')})\b", re.I)
_DAY_AND_MONTH = re.compile(rf"\b\d\d?\D{{1,7}}(?:{KINDS['month']})|(?:{KINDS['month']}) \d\d?(?!\d)", re.I)
_ISO_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_ONE_OR_NONE = re.compile(rf"\b(?:{packs.words('grounding.one_or_none')})\b", re.I)
_YES_OR_NO = re.compile(rf"^\W*(?:{packs.words('grounding.plain_answer')})\b", re.I)
# "I remember" and "I'm glad" are hers to say. Any other "I" or "my" takes the user's life for her own.
_AS_HER_OWN = re.compile(
    rf"\b(?:my|our|mein\w*|unser\w*)\b(?! (?:{packs.words('grounding.not_their_things')}))|"
    rf"{packs.words('grounding.her_own_doings')}",
    re.I,
)


def is_held(state: State) -> bool:
    return bool(state.inquiry and state.inquiry.held and not state.report and not state.user.crisis)


def answer_by_code(state: State) -> None:
    """Say what is known, with the dated quotes, or that they have not told it."""
    inquiry = state.inquiry
    assert inquiry is not None
    state.recalled = [
        *inquiry.cited,
        *(hit for hit in state.recalled if hit in inquiry.hits and hit not in inquiry.cited),
    ]
    state.replace_draft(inquiry.known or Words(state.language, state.pair.timezone, state.at).say("life.untold"))


def hold_to_evidence(state: State, meanings: Meanings) -> None:
    """Drop the sentences that nothing supports, and object if no answer is left."""
    inquiry, draft, words = state.inquiry, state.draft, Wording(state.language, user=state.pair.user_name)
    assert inquiry is not None
    draft = addressed(draft, state.pair.user_name) if state.language == "en" else draft
    draft = _with_days_in_words(draft, state)
    evidence = _Evidence(state, inquiry, meanings)
    kept, objections = [], []
    for sentence in (draft[start:end] for start, end in sentence_spans(draft)):
        if fault := evidence.fault_in(sentence.replace("’", "'")):
            objections.append(words.say(f"objection.{fault}"))
        else:
            kept.append(sentence)
    text = "".join(kept).strip()
    admits = admits_ignorance(text)
    # The answer stands in the first sentence. Without it, or without evidence, what is left is only filler.
    stands = bool(inquiry.known and text and draft.lstrip().startswith(text[:12]))
    if admits and inquiry.known:
        # A small model overlooks what its notes say. The quote is true either way.
        answer_by_code(state)
    elif admits or (stands and evidence.is_answered_by(text)):
        state.draft = text
    elif inquiry.known and objections:
        state.objections = objections[:1]
    else:
        answer_by_code(state)


def admits_ignorance(text: str) -> bool:
    return _IGNORANCE.search(text.replace("’", "'")) is not None


def sources_of(state: State) -> list[Hit]:
    """Return the hits that the reply took words from."""
    if state.worded_by_code and state.contradiction and (state.plan or {}).get("disputed"):
        return list(state.recalled)
    if state.inquiry and state.worded_by_code:
        return [hit for hit in state.recalled if hit in state.inquiry.cited]
    own = {stem for stem in stems_of(" ".join(telling_words(state.reply))) if not is_filler(stem)}
    own -= stems_of(f"{state.turn.content} {state.pair.user_name}")
    drawn_on = [hit for hit in state.recalled if own & stems_of(hit.text)]
    # An answer to "when" may take nothing from its source but the day on which that was said.
    is_dated = is_held(state) and numbers_in(state.reply)
    return drawn_on or [hit for hit in state.recalled if is_dated and state.inquiry and hit in state.inquiry.cited]


class _Evidence:
    def __init__(self, state: State, inquiry: Inquiry, meanings: Meanings) -> None:
        self._state, self._inquiry, self._meanings = state, inquiry, meanings
        self._leads = [Wording(state.language).say(f"life.{key}") for key in ("told", "all_i_know")]
        self._told = " ".join([state.notes, *(hit.text for hit in state.recalled)])
        relations = [word for each in words_of(f"{self._told} {state.turn.content}") for word in _same_relation(each)]
        units = [_UNITS[word] for word in words_of(self._told) if word in _UNITS]
        given = [
            *units,
            self._told,
            state.turn.content,
            state.pair.user_name,
            state.pair.name,
            *relations,
            *self._days(),
        ]
        self._words = [word.lower() for word in telling_words(" ".join(given))]
        self._stems = {stem for word in words_of(" ".join(given)) for stem in stems(word)}
        self._numbers = numbers_in(" ".join(given))
        if inquiry.asking.kind == "total":
            self._numbers |= sums_of(numbers_in(" ".join(hit.text for hit in state.recalled)))
            self._numbers |= {*range(len(state.recalled) + 1), *self._spans()}

    def fault_in(self, sentence: str) -> str | None:
        asking, name = self._inquiry.asking, re.escape(self._state.pair.user_name.partition(" ")[0])
        if admits_ignorance(sentence) and not re.search(r"(?i)\b(?:but|aber|maybe|vielleicht)\b", sentence):
            return "person" if re.search(rf"(?i)\b(?:my|mein\w*|{name}(?:'?s| has| hat))\b", sentence) else None
        surname = re.escape(self._state.pair.user_name.partition(" ")[2])
        as_another = rf"\b{name}(?: {surname})?(?:'?s\b| (?!and|und)[a-zäöü\d])"
        if _AS_HER_OWN.search(sentence) or re.search(as_another, sentence):
            return "person"
        is_verdict = asking.yes_or_no and _YES_OR_NO.match(sentence)
        if (is_verdict and not self._inquiry.cited) or not numbers_in(sentence) <= self._numbers:
            return "invented"
        # Where earlier answers quote the user, a small model goes on in that manner and makes up its own quotes.
        if self._names_another_day(sentence) or sentence.strip() in self._leads:
            return "invented"
        unheard = [word for word in telling_words(sentence) if not self._is_given(word)]
        return "invented" if unheard or self._is_somebody_else(sentence) or self._is_misplaced(sentence) else None

    def is_answered_by(self, text: str) -> bool:
        """Return whether it takes something from the evidence that the question did not say."""
        stated = " ".join(each for each in re.split(r"(?<=[.!?])\s", text) if not each.endswith("?"))
        asked = stems_of(f"{self._state.turn.content} {self._state.pair.user_name}")
        is_verdict = self._inquiry.asking.yes_or_no and _YES_OR_NO.match(text)
        news = [word for word in telling_words(stated) if not (self._inquiry.asking.for_a_name and companion(word))]
        if self._inquiry.asking.is_for_a_number and not (numbers_in(stated) or _ONE_OR_NONE.search(stated)):
            return False
        cited, known = self._inquiry.cited, self._state.known
        if known and cited and not is_verdict and all(hit.kind == "fact" for hit in cited):
            # The notes also hold what was so before.
            values = " ".join(fact.value for fact in known.facts if fact.id in {hit.id for hit in cited})
            return bool(stems_of(values) & stems_of(stated) or numbers_in(values) & numbers_in(stated))
        return bool(is_verdict or stems_of(" ".join(news)) - asked)

    def _is_given(self, word: str) -> bool:
        if not self._stems.isdisjoint(stems(fold(word))) or numbers_in(word):
            return True
        # Two names, drugs or weekdays are as close in meaning as a word and its translation.
        kind = next(iter(self._meanings.kinds(word)))
        if kind_of_word(word) or kind == "drug" or (word[0].isupper() and kind in ("name", "place")):
            return False
        return bool(self._meanings.sameness([word], self._words).max(initial=0) >= _A_TRANSLATION)

    def _names_another_day(self, sentence: str) -> bool:
        """Return whether it gives a day and month that no hit names, and on which none was said."""
        state, zone = self._state, self._state.pair.timezone
        phrases = find_times(sentence, state.at, zone, state.language) if numbers_in(sentence) else []
        named = {(each.day.month, each.day.day) for each in phrases if each.day and _DAY_AND_MONTH.search(each.text)}
        if not named:
            return False
        # Asked when something was, a small model may take the day of any note.
        hits = self._inquiry.cited if self._inquiry.asking.is_for_a_time and self._inquiry.cited else state.recalled
        return not named <= {(day.month, day.day) for day in _days_of(hits, zone)}

    def _is_somebody_else(self, sentence: str) -> bool:
        """Return whether it gives the name of one person where that of another was asked for."""
        asking, known = self._inquiry.asking, self._state.known
        if not (known and asking.relations and (asking.for_a_name or asking.is_for_a_number)):
            return False
        return any(
            person.is_named and person.relation and person.relation not in asking.relations
            for person in known.circle.named_in(sentence)
            if fold(person.name) in fold(sentence) and person not in self._inquiry.people
        )

    def _is_misplaced(self, sentence: str) -> bool:
        """Return whether it gives somebody a name or place that was told before the message came to them."""
        known, people = self._state.known, self._inquiry.people
        if not known or not people:
            return False
        about_them = [self._state.turn.content, self._state.pair.user_name]
        elsewhere = []
        for hit in self._state.recalled:
            parts = sentences(hit.text)
            named = [at for at, each in enumerate(parts) if any(one in people for one in known.circle.named_in(each))]
            about_them += parts[min(named, default=0) :]
            elsewhere += parts[: min(named, default=0)]
        misplaced = set(words_of(" ".join(elsewhere))) - set(words_of(" ".join(about_them)))
        return any(fold(word) in misplaced for word in telling_words(sentence) if word.istitle())

    def _days(self) -> list[str]:
        """Return the days of the hits, and those that they name, as words of both languages."""
        zone, now = self._state.pair.timezone, self._state.at
        days = _days_of(self._state.recalled, zone)
        days |= {*map(date.fromisoformat, re.findall(r"\b20\d\d-[01]\d-[0-3]\d(?=[),])", self._state.notes))}
        return [f"{Words(language, zone, now).dated(day)} {day.year}" for day in days for language in LANGUAGES]

    def _spans(self) -> set[float]:
        """Return the days, weeks and months between any two of the hits, or between one and now."""
        moments = {self._state.at, *(hit.at for hit in self._state.recalled)}
        days = {round(abs(one - other) / timedelta(days=1)) for one in moments for other in moments}
        return {round(each / unit) for each in days for unit in (1, 7, 30)}


def _days_of(hits: Sequence[Hit], zone: str) -> set[date]:
    """Return the days on which they were said, and those that they name."""
    phrases = [phrase for hit in hits for phrase in find_times(hit.text, hit.at, zone)]
    named = {day for phrase in phrases for day in (phrase.day, phrase.last_day) if day}
    return named | {clock.to_local(hit.at, zone).date() for hit in hits}


def _with_days_in_words(text: str, state: State) -> str:
    """The notes give dates as 2026-11-19, and a small model copies that."""
    words = Words(state.language, state.pair.timezone, state.at)

    def worded(found: re.Match[str]) -> str:
        with suppress(ValueError):
            return words.dated(date.fromisoformat(found[0]))
        return found[0]

    return _ISO_DATE.sub(worded, text)


def _same_relation(word: str) -> Sequence[str]:
    return words_for(companion(word) or "")
