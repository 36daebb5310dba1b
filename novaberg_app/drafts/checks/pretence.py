"""Finds the sentences in which she pretends: to have looked something up, or to do something later by herself."""

from novaberg_app.drafts.checks.confirmations import will_be_researched
from novaberg_app.drafts.checks.evidence import check_of
from novaberg_app.planning.abilities import cannot_follow_up, did_not_look
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_PRETENDS_FROM = 0.5
# After a question that has nothing to do with today, a plain fact is more likely something that anybody may know.
_OUT_OF_THE_BLUE_FROM, _MAY_NEED_A_LOOK_UP = 0.85, 0.1


def admission_for(run: Run, state: State, sentence: str) -> str | None:
    """Return None if the sentence pretends nothing, and else what to say in its place, which may be nothing."""
    if not any(map(str.isalpha, sentence)):
        return None
    if will_be_researched(run, state, sentence):
        return None
    does = run.services.life.what_it_does(sentence)
    if does["promise"] + does["offer"] > _PRETENDS_FROM:
        return cannot_follow_up(state) if does["promise"] > does["offer"] else ""
    was_asked = state.recall.purpose is not None and state.recall.purpose.shares["lookup"] >= _MAY_NEED_A_LOOK_UP
    if does["looked"] > (_PRETENDS_FROM if was_asked else _OUT_OF_THE_BLUE_FROM) and not state.is_held:
        return None if check_of(run, state).was_told(sentence) else did_not_look(run, state) if was_asked else ""
    return None
