"""Lets a model that calls tools ask for more to read.

It can only give the number of something that the look-up has found, so no text can dictate an address or a query. It
sees the user's question and those texts alone, so its choice tells a site nothing that is stored.
"""

import json
from dataclasses import replace

from novaberg_app.answers.notes import quoted
from novaberg_app.domain.hit import Hit
from novaberg_app.errors import ModelError
from novaberg_app.llm.model import Message, whole_text
from novaberg_app.llm.templates import prompt
from novaberg_app.recall.passages import best_among
from novaberg_app.tools.reading import within_budget
from novaberg_app.work.run import Run
from novaberg_app.work.state import Findings, State
from novaberg_app.world.pages import Page
from novaberg_app.world.search import hits_in, read_result

_CHARACTERS_SHOWN, _LONGEST_QUESTION, _PASSAGES_OF_A_PAGE = 240, 600, 2
_READ_MORE = {
    "name": "read_more",
    "description": "Read one of the numbered texts in full.",
    "parameters": {"type": "object", "properties": {"number": {"type": "integer"}}, "required": ["number"]},
}


def may_read_further(run: Run, state: State) -> bool:
    """A text that merely seemed to fit the message is not worth it."""
    found, asked = state.findings, state.plan.look_up if state.plan else None
    has_more = found and (found.unread or found.unopened) and asked and not asked.is_a_guess
    return bool(has_more) and run.services.model.abilities().calls_tools


def read_further(run: Run, state: State, found: Findings) -> Findings | None:
    """Return the findings with what the model asks for in the first place, or None if it asks for nothing on offer."""
    assert state.plan is not None and state.plan.look_up is not None
    services, question = run.services, state.plan.look_up.query[-_LONGEST_QUESTION:]
    chosen = _choice(run, question, [*found.unopened, *found.unread])
    if chosen is None:
        return None
    new = [chosen]
    if chosen.url and chosen in found.unopened:
        page = read_result(services.settings, state.language, Page(chosen.url, chosen.title or "", chosen.text))
        new = best_among(services.index.embedder, services.reranker, question, hits_in([page], state.at))
    return replace(
        found,
        passages=within_budget(run, [*new[:_PASSAGES_OF_A_PAGE], *found.passages]),
        unread=[hit for hit in found.unread if hit != chosen],
        unopened=[hit for hit in found.unopened if hit != chosen],
    )


def _choice(run: Run, question: str, offered: list[Hit]) -> Hit | None:
    by_number = {str(number): hit for number, hit in enumerate(offered, 1)}
    texts = (f"{number}. {quoted(f'{hit.title}: {hit.text}'[:_CHARACTERS_SHOWN])}" for number, hit in by_number.items())
    messages = [Message("system", prompt("read_more", texts="\n".join(texts))), Message("user", question)]
    outcome = run.outcome()
    try:
        whole_text(run.services.model, run.call(messages, 60, tool=_READ_MORE), outcome)
        arguments, _ = json.JSONDecoder().raw_decode(outcome.tool_arguments.lstrip())
        return by_number[str(arguments["number"])]
    except (ModelError, ValueError, LookupError, TypeError):
        return None
