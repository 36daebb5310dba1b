"""Answers what code can of a question about the user's life, and says what is known where the model fails."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice

from novaberg_app import clock
from novaberg_app.agents.describing import Words
from novaberg_app.agents.timeline.occurrences import occurrences_on
from novaberg_app.chain.prompt.facts import to_them
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import Inquiry, State
from novaberg_app.domain.hit import Hit
from novaberg_app.language.readers import sentences
from novaberg_app.language.times import find_times
from novaberg_app.llm.tokens import clip
from novaberg_app.llm.wording import Wording
from novaberg_app.memory.asking import asking_in
from novaberg_app.memory.facts.attributes import companion
from novaberg_app.memory.facts.cues import CHANGE
from novaberg_app.memory.facts.subjects import names_in
from novaberg_app.memory.gathering import PLAINLY_ABOUT_IT, Gathering
from novaberg_app.memory.plans import plans_between
from novaberg_app.recall.hits import as_amended
from novaberg_app.recall.search import Search
from novaberg_app.recall.terms import fold, stems_of, words_of

_AHEAD = timedelta(days=45)
_MOST_LISTED = 8
_TOKENS_OF_A_QUOTE = 110
_OF_PEOPLE = ("residence", "job", "age", "birthday", "allergy", "condition", "studies")
_QUOTES = {"fact": 3, "who": 3}
_POINTS_BEHIND_A_QUOTE = 3.0


def inquire(run: Run, state: State, gathering: Gathering, found: Search | None) -> Inquiry | None:
    """Return None if the question turns out to be about the world, and not about them."""
    asking = gathering.asking
    if asking.kind == "upcoming" and (ahead := _upcoming(run, state, gathering)):
        return ahead
    hits = gathering.hits(found)
    close = [hit for hit in hits if _is_close(hit, gathering)]
    held = asking.is_theirs or (bool(close) and (asking.points_back or _names_one_of_theirs(gathering, close)))
    held = held or _is_plainly_told(gathering, close) or bool(hits and gathering.is_about_a_period(found))
    if not (held or asking.of_her_words or (close and asking.kind == "total")):
        return None
    inquiry = Inquiry(asking, hits, gathering.people, held and not asking.of_her_words)
    words = Words(state.language, state.pair.timezone, state.at)
    if inquiry.held and (not asking.could_be_answered_by([hit.text for hit in hits]) or _has_no_name(gathering, hits)):
        return replace(inquiry, hits=[], by_code=True)
    if inquiry.held and (dated := _dated_by_a_fact(inquiry, gathering, words)):
        return dated
    is_counted = asking.kind in ("last", "mentions") and gathering.topic and close
    if is_counted and all(gathering.shares_a_word(hit, gathering.topic, all_of_them=True) for hit in hits):
        return _counted(inquiry, words)
    facts = [fact for fact in gathering.facts() if _is_the_answer(gathering, fact.attribute)]
    worded = [to_them(fact, Wording(state.language)) for fact in facts]
    stated = [hit for hit in hits if hit.id in {fact.id for fact in facts}]
    is_a_survey = asking.kind in ("overview", "who", "lately") or gathering.is_about_a_period(found)
    inquiry = replace(inquiry, by_code=is_a_survey and bool(close))
    if facts and (asking.kind == "overview" or (asking.kind != "who" and not gathering.particulars)):
        return replace(inquiry, known=" ".join(worded), cited=stated)
    worded, stated = (worded, stated) if asking.kind == "who" else ([], [])
    said = [hit for hit in hits if hit.kind != "fact" and not _is_only_a_question(hit)] or close if close else []
    quoted = _worth_quoting(gathering.most_on_topic(said), asking.kind, bool(gathering.topic))
    lead = [
        *worded,
        words.say("life.told" if worded or not (gathering.topic or asking.for_a_name) else "life.all_i_know"),
    ]
    text = _listed(" ".join(lead), [_quote(hit, words) for hit in quoted]) if quoted else " ".join(worded)
    return replace(inquiry, known=text, cited=[*stated, *quoted])


def _is_close(hit: Hit, gathering: Gathering) -> bool:
    if gathering.names or not gathering.topic or hit.cosine >= PLAINLY_ABOUT_IT:
        return True
    return gathering.shares_a_word(hit, gathering.topic) or gathering.shares_a_phrase(hit)


def _is_plainly_told(gathering: Gathering, hits: Sequence[Hit]) -> bool:
    """Return whether it asks, with no "my", about a thing or person they told of: "when is the exam?", "who is ida"."""
    asking = gathering.asking
    told = [hit for hit in hits if hit.role == "user" and not _is_only_a_question(hit)]
    is_for_a_detail = asking.is_for_a_time or (asking.is_for_a_number and not asking.is_for_a_value)
    if is_for_a_detail and any(gathering.shares_a_word(hit, gathering.topic, all_of_them=True) for hit in told):
        return True
    names = gathering.particulars
    is_about_somebody = asking.kind == "who" or any(name in _OF_PEOPLE for name in asking.attributes)
    return is_about_somebody and len(names) == 1 and any(fold(names[0]) in words_of(hit.text) for hit in told)


def _has_no_name(gathering: Gathering, hits: Sequence[Hit]) -> bool:
    """Return whether it asks for the name of a thing of somebody's, such as their school, that never came up."""
    asking = gathering.asking
    things = gathering.particulars
    is_for_a_thing = gathering.people and things and asking.asks_what_it_is_called and not asking.attributes
    return bool(is_for_a_thing) and not any(gathering.shares_a_word(hit, things) for hit in hits)


def _is_only_a_question(hit: Hit) -> bool:
    return len(sentences(hit.text)) == 1 and asking_in(hit.text) is not None


def _names_one_of_theirs(gathering: Gathering, hits: Sequence[Hit]) -> bool:
    """Return whether it asks about a first name that they have used themselves, though no fact says who that is."""
    names = names_in(gathering.asking.text)
    if len(names) != 1 or next(iter(gathering.meanings.kinds(names[0]))) != "name":
        return False
    return any(fold(names[0]) in words_of(hit.text) for hit in hits)


def _is_the_answer(gathering: Gathering, attribute: str) -> bool:
    """Return whether a fact of this kind is what is asked for."""
    asking = gathering.asking
    if asking.kind in ("overview", "who"):
        return True
    is_asked = attribute in (*asking.attributes, *asking.relations) or (asking.yes_or_no and companion(attribute))
    is_beside_it = companion(attribute) and asking.attributes and not re.search(r"(?i)\b(?:who|wer|wem)\b", asking.text)
    return bool(is_asked and not is_beside_it) and asking.is_for_a_value and not asking.of_the_past


def _worth_quoting(hits: Sequence[Hit], kind: str, has_topic: bool) -> list[Hit]:
    if kind == "fact" and has_topic:
        hits = [hit for hit in hits if hit.score >= hits[0].score - _POINTS_BEHIND_A_QUOTE]
    return sorted(hits[: _QUOTES.get(kind, 5) if has_topic else 5], key=lambda hit: hit.at)


def _dated_by_a_fact(inquiry: Inquiry, gathering: Gathering, words: Words) -> Inquiry | None:
    """Answer "when did I move?" with the words that told of the change, and their day."""
    asking = inquiry.asking
    if not asking.is_for_a_time or gathering.particulars:
        return None
    asked = (fact for fact in gathering.facts() if gathering.answers(fact) and not fact.corrected)
    quotes = {fact.id: fact.quote for fact in asked if CHANGE.search(fact.quote)}
    cited = sorted((hit for hit in inquiry.hits if hit.id in quotes), key=lambda hit: hit.at)[-1:]
    said = as_amended(gathering.db, [replace(hit, kind="turn", text=quotes[hit.id]) for hit in cited])
    lines = [_quote(hit, words) for hit in said]
    return replace(inquiry, known=_listed(words.say("life.told"), lines), cited=cited, by_code=True) if cited else None


def _counted(inquiry: Inquiry, words: Words) -> Inquiry:
    hits = inquiry.hits[:1] if inquiry.asking.kind == "last" else inquiry.hits
    key = "life.last" if inquiry.asking.kind == "last" else "life.once" if len(hits) == 1 else "life.times"
    shown = list(reversed(hits[:_MOST_LISTED]))
    text = _listed(words.say(key, count=len(hits)), [_quote(hit, words) for hit in shown])
    return replace(inquiry, hits=shown, known=text, cited=shown, by_code=True)


def _upcoming(run: Run, state: State, gathering: Gathering) -> Inquiry | None:
    pair, asking = state.pair, gathering.asking
    words, (first, last) = Words(state.language, pair.timezone, state.at), _days_asked(state)
    events = list(islice(occurrences_on(run.db, pair.user_id, first, last, pair.timezone), 40))
    events = [each for each in events if pair.shares_data and (each.all_day or each.starts_at >= state.at)]
    events = [each for each in events if each.event.kind != "briefing"]
    entries: list[tuple[date, str, Hit | None]] = [(e.day(pair.timezone), words.entry(e), None) for e in events]
    for day, hit in plans_between(run.db, pair, first, last, state.at):
        if not any(each.day(pair.timezone) == day and stems_of(each.title) & stems_of(hit.text) for each in events):
            entries.append((day, _quote(hit, words, "life.plan"), hit))
    if called := {fold(word) for each in gathering.names for word in each}:
        entries = [each for each in entries if any({w, w.removesuffix("s")} & called for w in words_of(each[1]))]
        if not entries:
            return None
    entries = sorted(entries, key=lambda entry: entry[0])[:_MOST_LISTED]
    text = _listed(words.say("life.ahead"), [line for _, line, _ in entries]) if entries else words.say("life.no_plans")
    hits = [hit for _, _, hit in entries if hit]
    return Inquiry(asking, hits, gathering.people, True, text, hits, by_code=True)


def _days_asked(state: State) -> tuple[date, date]:
    today = clock.to_local(state.at, state.pair.timezone).date()
    for phrase in find_times(state.turn.content, state.at, state.pair.timezone, state.language, "future"):
        if phrase.day and phrase.last_day:
            return max(phrase.day, today), phrase.last_day
    return today, today + _AHEAD


def _quote(hit: Hit, words: Words, key: str = "life.quote") -> str:
    day = words.dated(clock.to_local(hit.at, words.zone).date())
    line = words.say(key, day=day, text=clip(" ".join(hit.text.split()), _TOKENS_OF_A_QUOTE))
    return f"{line} {words.say('life.outdated')}" if hit.outdated else line


def _listed(lead: str, lines: Sequence[str]) -> str:
    return f"{lead} {lines[0]}" if len(lines) == 1 else "\n".join([lead, *(f"- {line}" for line in lines)])
