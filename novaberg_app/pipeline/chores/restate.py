"""Restates what the user asked her to remember, so that it is filed and pinned like any other fact."""

from dataclasses import replace
from functools import partial
from uuid import UUID, uuid4

from novaberg_app.domain.turn import Turn
from novaberg_app.facts import kinds
from novaberg_app.facts.new_facts import fact_writes, is_lasting, parts_of, with_payload
from novaberg_app.facts.verification import Told
from novaberg_app.pipeline.learning import await_verifier, comparison_for, read
from novaberg_app.recall.search import search
from novaberg_app.store.dispatcher import propose
from novaberg_app.store.models.facts import FactRow, FactSourceRow
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_SAYS_ALL_OF_IT = 0.8


def restate(run: Run) -> None:
    """A sentence that says all of it takes its place. Any other stands beside the words, and is withdrawn with them."""
    assert run.job is not None
    pair, source = run.pair_of_job(), run.db.get(FactSourceRow, UUID(run.job.state["statement"]))
    fact = run.db.get(FactRow, source.fact_id) if source else None
    if source is None or fact is None or fact.kind != kinds.REMEMBERED:
        return
    words, turn_id, services = fact.text, source.turn_id, run.services
    turn = Turn(
        turn_id or uuid4(), source.seq, "user", words, source.at, pair.timezone, reading=services.readers.read(words)
    )
    state, beside, instead = State(pair, turn), {"part_of": source.id}, {"restates": fact.id}
    await_verifier(run)
    told = [_as_lasting(each) for each in read(run, state, words) if each.is_proven]
    for each in told:
        says_all = len(told) == 1 and services.verifier.supports(each.text, words).entailed >= _SAYS_ALL_OF_IT
        parts = parts_of(each, pair, told)
        found = comparison_for(
            run, state, each, parts, search(run.db, services.index, pair, each.text, turn.at), fact.id
        )
        if says_all or parts["kind"] != kinds.OTHER or found.replaces:
            for write in fact_writes(each, parts, found, turn, state.language):
                # It is part of what was asked for, so the explicit request must not suppress it.
                owed = replace(with_payload(write, **(instead if says_all else beside)), source="commitment")
                run.on_commit(partial(propose, write=owed, user_id=pair.user_id, character_id=pair.id, turn_id=turn_id))


def apply_restated(run: Run) -> None:
    run.services.dispatcher.dispatch(run.pair_of_job().user_id)


def _as_lasting(told: Told) -> Told:
    """That it lasts, the user has said."""
    return told if is_lasting(told) else replace(told, statement=replace(told.statement, standing={"lasting": 1.0}))
