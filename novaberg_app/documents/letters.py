"""Finds what a letter asks of its reader: a trained reader picks the sentences, and code their dates and amounts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from novaberg_app import clock, packs
from novaberg_app.domain.sentences import sentences
from novaberg_app.nlp.acts import find_acts
from novaberg_app.nlp.tool_readers import ToolReaders
from novaberg_app.times import TimePhrase, find_times

_FIGURE = r"\d{1,3}(?:[.,' ]\d{3})*(?:[.,]\d\d|[.,][-–])?|\d+(?:[.,]\d\d)?"
_CURRENCY = r"[€£$]|EUR\b|CHF\b|GBP\b|USD\b|[Ee]uros?\b|Fr\."
_AMOUNT = re.compile(rf"(?:{_CURRENCY}) ?(?:{_FIGURE})(?!\d)|(?<![\d.,])(?:{_FIGURE}) ?(?:{_CURRENCY})")
_WITHIN = re.compile(rf"(?i)\b(?:{packs.words('letters.within')})\b")
_MOST_SENTENCES, _LONGEST_SENTENCE = 150, 500
# With a day ahead or an amount in it, a sentence is a demand more readily.
_DEMANDS_FROM, _WITH_AN_AMOUNT_FROM, _WITH_A_DAY_FROM = 0.75, 0.5, 0.15
_YEAR, _FARTHEST_WITHOUT_A_YEAR = re.compile(r"\d{4}|\.\d\d$"), timedelta(days=183)
_KINDS = ("pay", "act", "attend", "money")
_LETTERHEAD = 30


@dataclass(frozen=True)
class Demand:
    """Its `kind` is to pay, to act or to attend, or "money" for an amount that needs nothing done."""

    kind: str
    sentence: str
    page: int
    amounts: Sequence[str]
    dues: Sequence[date | datetime]


def demands_in(readers: ToolReaders, pages: Sequence[str], received: datetime, zone: str) -> list[Demand]:
    """Return them in the letter's order. A period such as "within 14 days" counts from the letter's own date."""
    lines = [(page, each[:_LONGEST_SENTENCE]) for page, text in enumerate(pages, 1) for each in sentences(text)]
    lines = [each for each in lines if re.search(r"\w{3}", each[1])][:_MOST_SENTENCES]
    # A sentence that talks as she does, "I'll remind you tomorrow", is nothing that a letter asks.
    lines = [each for each in lines if not any(act.topic == "reminder" for act in find_acts(each[1]))]
    read = readers.what_they_do([text for _, text in lines])
    plain = [text for (_, text), shares in zip(lines[:_LETTERHEAD], read, strict=False) if shares["other"] > 0.5]
    written = _date_of_letter(plain, received, zone)
    found = []
    for (page, text), shares in zip(lines, read, strict=True):
        dues, amounts = _dues_in(text, written, zone), _AMOUNT.findall(text)
        kind = max(_KINDS, key=shares.__getitem__)
        least = _WITH_A_DAY_FROM if dues else _WITH_AN_AMOUNT_FROM if amounts else _DEMANDS_FROM
        says_enough = dues or amounts or (kind == "act" and _is_a_sentence(text))
        if sum(map(shares.__getitem__, _KINDS)) >= least and shares["order"] < 0.5 and says_enough:
            # To call it a payment is a claim of its own, and "act" is true of one too.
            kind = "act" if kind == "pay" and not amounts and shares["pay"] < _DEMANDS_FROM else kind
            found.append(Demand(kind, text, page, amounts, dues))
    # Beside a demand, the items of a bill would only hide it.
    demands = [each for each in found if each.kind != "money" or each.dues or _is_a_sentence(each.sentence)]
    return demands if any(each.kind != "money" for each in demands) else found


def _is_a_sentence(text: str) -> bool:
    """A heading or the line of a table has no full stop."""
    return text.endswith((".", "!"))


def _date_of_letter(lines: Sequence[str], received: datetime, zone: str) -> datetime:
    """Return the latest full date on a short line of the letterhead, unless it is yet to come."""
    today = clock.to_local(received, zone).date()
    phrases = (each for line in lines if len(line.split()) <= 8 for each in find_times(line, received, zone))
    days = [each.day for each in phrases if each.day and _YEAR.search(each.text) and "day" not in each.open]
    latest = max((day for day in days if today - timedelta(days=366) <= day <= today), default=today)
    return clock.to_utc(datetime.combine(latest, time(0)), zone)


def _dues_in(sentence: str, written: datetime, zone: str) -> list[date | datetime]:
    start = clock.to_local(written, zone).date()
    phrases = find_times(_WITHIN.sub("in", _AMOUNT.sub("…", sentence)), written, zone, prefer="future")
    ahead = [each for each in phrases if _lies_ahead(each, start)]
    # "Within 14 days, by 3 March at the latest" names one day, and the written date is the surer.
    dated = [each.value for each in ahead if not each.text.lower().startswith("in ")]
    return [each for each in dated or [period.day for period in ahead] if each]


def _lies_ahead(phrase: TimePhrase, start: date) -> bool:
    """A day without a year that would be over half a year away has passed."""
    if phrase.day is None or phrase.day <= start or {"day", "invalid"} & phrase.open:
        return False
    return phrase.day - start < _FARTHEST_WITHOUT_A_YEAR or _YEAR.search(phrase.text) is not None
