"""Planner: reads what is asked for. On Nova's path, what she offered or promised."""

from dataclasses import replace

from sqlalchemy import select

from novaberg_app.agents.desk import Question
from novaberg_app.agents.pending import answered, open_question
from novaberg_app.chain.acting import desk_of, users_words
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.language.acts import find_acts
from novaberg_app.language.answers import leading_answer
from novaberg_app.language.requests import Request, Setting, understand
from novaberg_app.language.requests.message import completed
from novaberg_app.store.models.turns import TurnRow


def planner(run: Run, state: State) -> None:
    if state.turn.role == "user":
        _plan_for_user(run, state)
    elif not state.cue and any(act.kind != "claim" for act in find_acts(state.turn.content)):
        # After a request, all that she says about acting is the code's own confirmation or question.
        confirms = run.db.scalar(select(TurnRow.acted).where(TurnRow.id == state.turn.reply_to))
        state.carried["spoke_of_acting"] = int(not confirms)


def _plan_for_user(run: Run, state: State) -> None:
    setting, text = desk_of(run, state).setting, state.turn.content
    understood = understand(text, setting, state.turn.route or "chat")
    requests, talk = understood.requests, understood.talk
    question = open_question(run.db, state.pair.id, state.turn.seq)
    is_a_new_order = any(request.sure and not request.confirm for request in requests)
    answer = answered(question, text, setting) if question and not is_a_new_order else None
    if isinstance(answer, Request):
        said = leading_answer(text)
        requests, talk = [answer], said.rest if said and answer.agreed and not setting.times(said.rest) else ""
    elif question and answer is False:
        state.plan = {"declined": question.to_json()}
        return
    if requests:
        earlier = next(iter(users_words(state)), "")
        filled = [_filled(request, question, earlier, setting) for request in requests]
        state.plan = {"requests": [request.to_json() for request in filled], "bare": not talk}


def _filled(request: Request, question: Question | None, earlier: str, setting: Setting) -> Request:
    """ "Put that in my calendar" takes what it lacks from the open question, or from the user's last message."""
    if request.verb == "remember" and not request.text:
        return replace(request, text=earlier)
    if request.verb != "create" or request.store != "timeline" or (request.title and request.when):
        return request
    if question and question.request.store == "timeline" and not request.title:
        return replace(request, title=question.request.title, when=request.when or question.request.when)
    return completed(request, earlier, setting)
