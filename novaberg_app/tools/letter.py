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
    kept = sorted(found, key=lambda each: not (each[1].dues or each[1].amounts))[:_MOST_LISTED]
    if not (found := [each for each in found if each in kept]):
        return None
    titles = words.listed(words.say("document.title", title=each.title) for each in documents)
    demands = any(demand.kind != "money" for _, demand in found)
    lead = (
        words.say("letter.lead")
        if demands
        else f"{words.say('letter.nothing', title=titles)} {words.say('letter.money')}"
    )
    lines = [lead, *(f"- {_line(demand, words, today)}" for _, demand in found)]
    if any(document.pages > _PAGES_READ for document in documents):
        lines.append(words.say("letter.first_pages", pages=_PAGES_READ))
    # An amount that stands apart from its date belongs to it only if the letter has no other.
    payments = [demand for _, demand in found if demand.kind == "pay"]
    amounts = [amount for each in payments for amount in each.amounts] * (sum(len(each.dues) for each in payments) == 1)
    by_date = {
        (due, demand.kind == "attend"): _request(document, demand, due, amounts, words, today)
        for document, demand in reversed(found)
        for due in demand.dues[::-1]
        if demand.kind != "money" and _day(due) >= today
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
    days = sorted({*map(_day, demand.dues)})
    if not days:
        return quote
    key = "letter.past" if days[-1] < today else "letter.dated"
    return words.say(key, day=words.listed(map(words.dated, days)), quote=quote)


def _request(
    document: DocumentRow, demand: Demand, due: date, amounts: Sequence[str], words: Words, today: date
) -> Request:
    """Its title is code's own, so that no sentence from outside gets into the calendar."""
    own = set(demand.amounts or amounts)
    amount = f" {own.pop()}" if len(own) == 1 else ""
    title = words.say(f"letter.{demand.kind}", title=document.title, day=words.dated(_day(due)), amount=amount)
    if demand.kind == "attend":
        return Request("create", "timeline", title, kind="appointment", when=TimePhrase("", 0, 0, due))
    day = max(_day(due) - _NOTICE, min(today + timedelta(days=1), _day(due)))
    return Request("create", "timeline", title, kind="reminder", when=TimePhrase("", 0, 0, day))


def _offer(requests: Sequence[Request], words: Words) -> Question:
    offers = [
        words.say(f"letter.offer_{each.kind}", title=each.title, when=words.moment(each.when.value))
        for each in requests
        if each.when and each.when.value
    ]
    text = words.say("letter.offer", offers=words.listed(offers))
    return Question("yes_or_no", requests[0], text, is_offer=True, also=requests[1:])
