"""Looks up the evidence for each sentence of a draft."""

from functools import partial

from novaberg_app.agents.fact_check import events_named_in
from novaberg_app.answers.checking import Check
from novaberg_app.answers.gathering import is_testimony, with_who_they_are
from novaberg_app.answers.notes import evidence_of
from novaberg_app.chain.acting import desk_of
from novaberg_app.chain.prompt.habits import note_writer
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.domain.evidence import Evidence
from novaberg_app.domain.hit import Hit
from novaberg_app.facts.people import people_in
from novaberg_app.facts.wording import sentence_for
from novaberg_app.language.readers import sentences as sentences_in
from novaberg_app.recall.excerpts import excerpts_of
from novaberg_app.recall.hits import as_amended, lines_of_memories
from novaberg_app.recall.search import search
from novaberg_app.recall.terms import stems_of
from novaberg_app.recall.traits import Mark
from novaberg_app.store.models.facts import USER
from novaberg_app.store.turns import conversation_until

_LOOKED_UP, _TURNS_JUST_BEFORE = 8, 4
_LONGEST_MESSAGE = 1200
_POINTS_FOR_A_WORD = 0.08


def check_of(run: Run, state: State) -> Check:
    if state.check is None:
        question = state.turn.content if state.is_held else ""
        state.check = Check(
            run.services.life,
            note_writer(state),
            state.pair.user_name,
            partial(_look_up, run, state),
            question,
            partial(_introduced, run, state),
            lambda text: bool(people_in(run.db, state.pair, text)),
        )
    return state.check


def _introduced(run: Run, state: State, text: str) -> str:
    return with_who_they_are(text, people_in(run.db, state.pair, text)[:2], state.language)


def _look_up(run: Run, state: State, sentence: str) -> list[Evidence]:
    """Return what she was shown, what was just said and what recall finds for the sentence, the closest first."""
    services, pair, turn = run.services, state.pair, state.turn
    found = search(run.db, services.index, pair, sentence, turn.at)
    hits = (
        as_amended(
            run.db,
            found.best(run.db, found.scan.marked(Mark.BY_USER) & (found.scan.chunks["seq"] != turn.seq), _LOOKED_UP),
        )
        if found
        else []
    )
    memories = [hit for hit in hits if hit.kind in ("kzg", "lzg")]
    hits = [*(hit for hit in hits if hit not in memories), *lines_of_memories(run.db, memories)]
    hits = excerpts_of(hits, found.question, services.life.encoder) if found else []
    shown = [*(state.inquiry.hits if state.inquiry else ()), *state.recalled]
    said = [each for each in conversation_until(state.history[-_TURNS_JUST_BEFORE:], turn.at) if each.role == "user"]
    just_before = [
        Hit("turn", each.id, each.content[:_LONGEST_MESSAGE], each.at, 0.0, [each.id], role="user") for each in said
    ]
    # The first word on whether something is outdated counts, and the inquiry knows best.
    by_text = {hit.text: hit for hit in reversed([*shown, *hits, *([] if state.is_held else just_before)])}
    theirs = [
        hit for hit in by_text.values() if (hit.role != "assistant" or hit.speaker) and is_testimony(services.life, hit)
    ]
    # Where something that holds answers the question, what was so before does not.
    if state.is_held and state.inquiry and any(not hit.outdated for hit in state.inquiry.cited):
        theirs = [hit for hit in theirs if not hit.outdated]
    state.looked_up += theirs
    evidence = [*map(evidence_of, theirs), *events_named_in(desk_of(run, state), sentence)]
    given = [
        sentence_for(USER, "name", pair.user_name, state.language),
        *sentences_in(state.client_instructions)[:_LOOKED_UP],
    ]
    evidence += [Evidence(text, "fact", str(turn.id), turn.at) for text in given]
    sentence = f"{turn.content[:_LONGEST_MESSAGE]} {sentence}" if state.is_held else sentence
    vectors, wanted = services.life.encoder.embed([sentence, *(each.text for each in evidence)]), stems_of(sentence)
    closeness = [
        cosine + _POINTS_FOR_A_WORD * len(wanted & stems_of(each.text))
        for cosine, each in zip(vectors[1:] @ vectors[0], evidence, strict=True)
    ]
    closest = [each for _, each in sorted(zip(closeness, evidence, strict=True), key=lambda pair: -pair[0])]
    if state.cue or state.is_held:
        return closest
    return [Evidence(turn.content[-_LONGEST_MESSAGE:], "turn", str(turn.id), turn.at), *closest]
