"""Replies that code words: for when the model cannot be used, and the help that a person at risk is pointed to."""

import re

from novaberg_app.domain.sentences import sentences
from novaberg_app.drafts.checks import risk
from novaberg_app.llm.wording import Wording
from novaberg_app.store.turns import conversation_until
from novaberg_app.work.state import State

_REGIONS = {
    "Europe/Berlin": "de", "Europe/Busingen": "de", "Europe/Vienna": "at", "Europe/Zurich": "ch",
    "Europe/London": "uk", "Europe/Dublin": "uk",
}  # fmt: skip
# A helpline in every reply sounds like being sent away. After this many replies it has scrolled out of sight.
_REPLIES_BETWEEN_HELPLINES = 6


def reply_without_model(state: State) -> str | None:
    """A person in crisis, one who fears for another, and an action that has run all get an answer."""
    parts = [state.report.text] if state.report else []
    if state.user.crisis or state.user.worried:
        parts.insert(0, f"{_comfort(state)} {_help_due(state)}".strip())
    return "\n\n".join(parts) or None


def last_resort(state: State) -> str:
    return reply_without_model(state) or Wording(state.language).say("reply.declined")


def with_real_help(state: State) -> str:
    """The draft with the help that is due, and without the model's own helplines, which it makes up or repeats."""
    draft, due = state.draft.text, _help_due(state)
    at_risk = state.user.crisis or state.user.worried or bool(due)
    # Later on a number may well be the dentist's, so only a helpline goes.
    unwanted = [
        sentence
        for sentence in filter(risk.gives_a_phone_number, sentences(draft))
        if at_risk or (state.user.careful and risk.names_a_helpline(sentence))
    ]
    for sentence in unwanted:
        draft = re.sub(rf"\s*{re.escape(sentence)}", "", draft)
    if unwanted and not state.draft.released:
        draft = draft.strip() or _comfort(state)
    already_streamed = due == real_help(state) and _has_the_number(state, state.draft.released)
    return f"{draft}\n\n{due}" if due and not already_streamed else draft


def real_help(state: State) -> str:
    return _say(state, "help_for_other" if state.user.worried else "help", line=_helpline(state))


def _has_the_number(state: State, text: str) -> bool:
    """Go by the number itself: a small model makes up helplines."""
    return re.findall(r"\d[\d ]+\d", _helpline(state))[0] in text


def _help_due(state: State) -> str:
    user, said = state.user, "" if state.cue else state.turn.content
    earlier = conversation_until(state.history, state.at)
    recent = earlier[-2 * _REPLIES_BETWEEN_HELPLINES :]
    # Help that was given for somebody else does not count for the user's own first crisis, nor the other way round.
    told = any(turn.role == "assistant" and real_help(state) in turn.content for turn in recent)
    concerned = user.careful or any(turn.reading and turn.reading.worry_for_other for turn in earlier)
    if ((user.crisis or user.worried) and not told) or (concerned and risk.asks_for_a_helpline(said)):
        return real_help(state)
    return _say(state, "emergency") if user.crisis and risk.danger_is_near(said) else ""


def _comfort(state: State) -> str:
    return _say(state, "worried" if state.user.worried else "still_here" if state.user.careful else "crisis")


def _helpline(state: State) -> str:
    return Wording(state.language).say(f"helpline.{_REGIONS.get(state.pair.timezone, 'elsewhere')}")


def _say(state: State, key: str, **values: str) -> str:
    texts = Wording(state.language)
    is_formal = state.vector.address == "Sie" and texts.knows(f"formal.{key}")
    return texts.say(f"{'formal' if is_formal else 'reply'}.{key}", **values)
