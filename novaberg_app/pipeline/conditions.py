"""The conditions under which steps run. Their names stand in the diagram of the paths."""

from novaberg_app.store.models.turns import TurnRow
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_MOST_REWRITES = 2


def not_decided_before(run: Run, state: State) -> bool:
    return not state.was_decided


def has_a_plan(run: Run, state: State) -> bool:
    return state.plan is not None and (state.plan.look_up is None or not state.plan.bare)


def has_a_look_up(run: Run, state: State) -> bool:
    return state.plan is not None and state.plan.look_up is not None


def draft_is_refused(run: Run, state: State) -> bool:
    """An objection asks for up to two rewrites; a flaw, and an answer that code can give as well, for one."""
    has_reasons = bool(state.draft.objections or (state.draft.flaws and not state.draft.rewrites))
    return (
        has_reasons
        and not state.draft.rewrite_failed
        and state.draft.rewrites < (1 if state.is_held or state.findings else _MOST_REWRITES)
    )


def was_rewritten(run: Run, state: State) -> bool:
    return not state.draft.rewrite_failed


def still_refused(run: Run, state: State) -> bool:
    return bool(state.draft.objections)


def not_routed_to_chat(run: Run, state: State) -> bool:
    return state.turn.route != "chat"


def spoke_of_acting(run: Run, state: State) -> bool:
    return bool(state.carried.get("spoke_of_acting") or state.carried.get("promised_research"))


def not_forgotten(run: Run, state: State) -> bool:
    return not run.db.get_one(TurnRow, state.turn.id).hidden


def not_read_yet(run: Run, state: State) -> bool:
    """The API process died before it had read the message."""
    return state.turn.reading is None and not_forgotten(run, state)
