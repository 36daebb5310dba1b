"""Nothing leaves the machine, and no foreign tool runs, before the user has agreed."""

from dataclasses import replace

from sqlalchemy import update

from novaberg_app.agents.context import Question
from novaberg_app.agents.pending import answered
from novaberg_app.agents.plan import Plan
from novaberg_app.domain.look_up import LookUp
from novaberg_app.language.requests import MessageContext, Request
from novaberg_app.store.models.people import UserRow
from novaberg_app.tools.catalogue import TOOLS
from novaberg_app.tools.forget_document import FORGET_DOCUMENT
from novaberg_app.tools.others import question_before
from novaberg_app.tools.tool import words_for
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_LONGEST_TOWN_WORDS = 5


def plan_for(run: Run, state: State, asked: LookUp) -> Plan:
    """Return the plan that runs the tool, or asks first, or says that the web is switched off."""
    words, sends = words_for(state), TOOLS[asked.tool].sends
    if asked.call and (text := question_before(run, state, asked.call)):
        return _asking(asked, text)
    if asked.tool == FORGET_DOCUMENT.name:
        return _asking(asked, words.say("document.forget", title=asked.query))
    user = run.db.get_one(UserRow, state.pair.user_id)
    if sends is None or user.web:
        return Plan(look_up=asked)
    cannot = words.say("consent.no_links" if asked.urls else "consent.no_look_up")
    if user.web_decided:
        return Plan(lines=[f"{cannot} {words.say('consent.switch_on')}"])
    return _asking(asked, f"{cannot} {sends(run, state, asked)} {words.say('consent.ask')}")


def plan_after(run: Run, state: State, question: Question) -> Plan | None:
    """Return what the message comes to as an answer to a tool's question, or None if it is none."""
    asked, words = LookUp(**question.request.target or {}), words_for(state)
    answer = answered(question, state.turn.content, MessageContext(state.at, state.pair.timezone, state.language))
    if answer is None:
        return None
    if isinstance(answer, Request) and question.asks == "text":
        town = run.services.tool_readers.place_in(answer.text) if " " in answer.text else ""
        is_a_town = answer.text and len(answer.text.split()) <= _LONGEST_TOWN_WORDS
        town = town or (answer.text.strip(".!") if is_a_town else "")
        return plan_for(run, state, replace(asked, place=town)) if town else None
    if TOOLS[asked.tool].sends and question.asks == "yes_or_no":
        decided = update(UserRow).where(UserRow.id == state.pair.user_id).values(web=bool(answer), web_decided=True)
        run.on_commit(lambda db: db.execute(decided))
    return Plan(look_up=asked) if answer else Plan(lines=[words.say("general.declined")])


def _asking(asked: LookUp, text: str) -> Plan:
    tool = TOOLS[asked.tool]
    request = Request("change" if tool.writes else "read", tool.name, target=vars(asked))
    return Plan(question=Question("yes_or_no", request, text))
