"""Works out a sum, a conversion or a span of days. The model may propose a formula; code gives the number."""

from contextlib import suppress

from marshmallow import EXCLUDE, Schema, fields

from novaberg_app import clock
from novaberg_app.domain.look_up import LookUp
from novaberg_app.errors import ModelError
from novaberg_app.llm.model import Message
from novaberg_app.llm.structured import ask_structured
from novaberg_app.llm.templates import prompt
from novaberg_app.recall.terms import telling_words
from novaberg_app.times import find_times
from novaberg_app.tools.tool import Tool, words_for
from novaberg_app.work.run import Run
from novaberg_app.work.state import Findings, State
from novaberg_app.world import sums

# What a formula may hold beside the message's own numbers: a spelled-out count, the per cent, lengths of time.
_CONSTANTS = {*range(13), 24, 52, 60, 100, 365, 1000}
_WORDS_OF_A_BARE_SUM = 3


class _Proposed(Schema):
    class Meta:
        unknown = EXCLUDE

    formula = fields.String(required=True)


def _work_out(run: Run, state: State, asked: LookUp) -> Findings | None:
    text, language = asked.query, state.language
    formula = sums.formula_in(text, language)
    said = sums.conversion_in(text, language) or (None if formula and "(" in formula else _span(state, text))
    # In a sum that is told as a story, the words matter too: "for four of us".
    is_bare = formula and sum(word.isalpha() for word in telling_words(text)) <= _WORDS_OF_A_BARE_SUM
    formula = None if said else formula if is_bare else _proposed(run, state, text) or formula
    if formula and (value := sums.value_of(formula)) is not None:
        said = f"{sums.shown_formula(formula, language)} = {sums.shown_number(value, language)}"
    return Findings(said) if said else None


def _span(state: State, text: str) -> str | None:
    """Return the days between the dates in the text, or between today and its one date."""
    words, zone = words_for(state), state.pair.timezone
    today, phrases = clock.to_local(state.at, zone).date(), find_times(text, state.at, zone, state.language)
    rest = text
    for phrase in phrases:
        rest = rest.replace(phrase.text, "")
    days = [day for each in phrases for day in dict.fromkeys((each.day, each.last_day)) if day and not each.rrule]
    if not 0 < len(days) <= 2 or any(map(str.isdigit, rest)) or set(days) == {today}:
        return None
    first, last = sorted([*days, today][:2])
    weeks, more = divmod((last - first).days, 7)
    length = words.say("sums.days", days=(last - first).days)
    length += words.say("sums.weeks_and_days" if more else "sums.weeks", weeks=weeks, days=more) * (weeks > 1)
    return words.say("sums.span", first=words.dated(first), last=words.dated(last), length=length)


def _proposed(run: Run, state: State, text: str) -> str | None:
    """Return the model's formula, if each of its numbers comes from the message."""
    given = sums.numbers_in(text, state.language)
    if not given:
        return None
    allowed = {*_CONSTANTS, *given, *(round(side + n / 100, 6) for n in given for side in (0, 1))}
    allowed |= {round(1 - n / 100, 6) for n in given}
    call = run.call([Message("system", prompt("formula")), Message("user", text)], max_tokens=60)
    with suppress(ModelError):
        formula: str = ask_structured(run.services.model, call, _Proposed(), run.outcome())["formula"]
        used = sums.numbers_in(formula, "en")
        return formula if len(used) > 1 and allowed.issuperset(used) else None
    return None


SUM = Tool(name="sum", run=_work_out)
