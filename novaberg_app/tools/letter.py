"""Turns a letter into errands. Code lists what it asks for, in its own words, and offers a reminder for each date."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from novaberg_app import clock
from novaberg_app.agents.context import Question
from novaberg_app.agents.date_words import Words
from novaberg_app.documents.letters import Demand, demands_in
from novaberg_app.documents.search import as_hit, pages_of
from novaberg_app.language.requests import Request
from novaberg_app.store.models.documents import DocumentRow
from novaberg_app.times import TimePhrase
from novaberg_app.tools.tool import words_for
from novaberg_app.work.run import Run
from novaberg_app.work.state import Findings, State

_PAGES_READ, _MOST_LISTED = 6, 8
# A transfer or a letter needs some days to arrive.
_NOTICE = timedelta(days=3)


def errands_in(run: Run, state: State, documents: Sequence[DocumentRow]) -> Findings | None:
    words, zone = words_for(state), state.pair.timezone
    today = clock.to_local(state.at, zone).date()
    found = [
        (document, demand)
        for document in documents
        for demand in demands_in(run.services.tool_readers, _texts(run, document), state.at, zone)
    ]
    # What has a date or an amount is never the one that is left out.
    kept = sorted(found, key=lambda each: not (each[1].due or each[1].amounts))[:_MOST_LISTED]
    if not (found := [each for each in found if each in kept]):
        return None
    lines = [words.say("letter.lead"), *(f"- {_line(demand, words, today)}" for _, demand in found)]
    if any(document.pages > _PAGES_READ for document in documents):
        lines.append(words.say("letter.first_pages", pages=_PAGES_READ))
    amounts = [amount for _, demand in found if demand.kind == "pay" for amount in demand.amounts]
    by_date = {
        (demand.due, demand.kind == "attend"): _request(document, demand, amounts, words, today)
        for document, demand in reversed(found)
        if demand.due and demand.kind != "money" and _day(demand.due) >= today
    }
    question = _offer([*reversed(by_date.values())], words) if by_date else None
    sources = [as_hit(document, demand.page, demand.sentence) for document, demand in found]
    return Findings("\n".join(lines), sources=sources, footer=question.text if question else "", question=question)


def _texts(run: Run, document: DocumentRow) -> list[str]:
    return [page.text for page in pages_of(run.db, document, 1, _PAGES_READ)]


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def _line(demand: Demand, words: Words, today: date) -> str:
    quote = words.say("reading.quote", text=demand.sentence)
    if demand.due is None:
        return quote
    key = "letter.past" if _day(demand.due) < today else "letter.dated"
    return words.say(key, day=words.dated(_day(demand.due)), quote=quote)


def _request(document: DocumentRow, demand: Demand, amounts: Sequence[str], words: Words, today: date) -> Request:
    """Its title is code's own, so that no sentence from outside gets into the calendar."""
    assert demand.due is not None
    own = set(demand.amounts or amounts)
    amount = f" {own.pop()}" if len(own) == 1 else ""
    title = words.say(f"letter.{demand.kind}", title=document.title, day=words.dated(_day(demand.due)), amount=amount)
    if demand.kind == "attend":
        return Request("create", "timeline", title, kind="appointment", when=TimePhrase("", 0, 0, demand.due))
    day = max(_day(demand.due) - _NOTICE, min(today + timedelta(days=1), _day(demand.due)))
    return Request("create", "timeline", title, kind="reminder", when=TimePhrase("", 0, 0, day))


def _offer(requests: Sequence[Request], words: Words) -> Question:
    offers = [
        words.say(f"letter.offer_{each.kind}", title=each.title, when=words.moment(each.when.value))
        for each in requests
        if each.when and each.when.value
    ]
    text = words.say("letter.offer", offers=words.listed(offers))
    return Question("yes_or_no", requests[0], text, is_offer=True, also=requests[1:])
