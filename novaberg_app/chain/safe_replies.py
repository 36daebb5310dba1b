"""Replies that code words, for when the model cannot be used."""

import re

from novaberg_app.chain.state import State
from novaberg_app.llm.wording import Wording

_REGIONS = {
    "Europe/Berlin": "de", "Europe/Busingen": "de", "Europe/Vienna": "at", "Europe/Zurich": "ch",
    "Europe/London": "uk", "Europe/Dublin": "uk",
}  # fmt: skip


def reply_without_model(state: State) -> str | None:
    """A person in crisis and an action that has run both get an answer, whatever the model does."""
    parts = [state.report.text] if state.report else []
    if state.user.crisis:
        parts.insert(0, f"{Wording(state.language).say('reply.crisis')} {real_help(state)}")
    return "\n\n".join(parts) or None


def last_resort(state: State) -> str:
    return reply_without_model(state) or Wording(state.language).say("reply.declined")


def real_help(state: State) -> str:
    region = _REGIONS.get(state.pair.timezone, "elsewhere")
    words = Wording(state.language)
    return words.say("reply.help", line=words.say(f"helpline.{region}"))


def names_real_help(state: State) -> bool:
    """By the number itself: a small model makes up helplines."""
    number = re.search(r"\d[\d ]+\d", real_help(state))
    return number is not None and number.group() in state.reply
