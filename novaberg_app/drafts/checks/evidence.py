"""Looks up the evidence for each sentence of a draft."""

from functools import partial

from novaberg_app.answers.candidates import counts_as_evidence, with_who_they_are
from novaberg_app.answers.check import Check
from novaberg_app.answers.notes import evidence_of
from novaberg_app.domain.evidence import Evidence
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.sentences import sentences as sentences_in
from novaberg_app.drafts.checks.stores import events_named_in
from novaberg_app.facts.people import people_in
from novaberg_app.facts.wording import sentence_for
from novaberg_app.planning.reports import agent_context
from novaberg_app.recall.excerpts import excerpts_of
from novaberg_app.recall.hits import as_amended, lines_of_memories
from novaberg_app.recall.search import search
from novaberg_app.recall.terms import stems_of
from novaberg_app.recall.traits import Mark
from novaberg_app.store.models.facts import USER
from novaberg_app.store.turns import conversation_until
from novaberg_app.work.manner import note_writer
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_LOOKED_UP, _TURNS_JUST_BEFORE = 8, 4
_LONGEST_MESSAGE = 1200
_POINTS_FOR_A_WORD = 0.08


def check_of(run: Run, state: State) -> Check:
    if state.draft.check is None:
        question = state.turn.content if state.is_held else ""
        state.draft.check = Check(
            run.services.life,
            note_writer(state),
            state.pair.user_name,
            partial(_look_up, run, state),
            question,
            partial(_introduced, run, state),
            lambda text: bool(people_in(run.db, state.pair, text)),
            [
                evidence_of(hit)
                for hit in (state.recall.inquiry.cited if state.recall.inquiry else ())
                if hit.kind == "fact"
            ],
        )
    return state.draft.check


def _introduced(run: Run, state: State, text: str) -> str:
    return with_who_they_are(text, people_in(run.db, state.pair, text)[:2], state.language)


def _look_up(run: Run, state: State, sentence: str) -> list[Evidence]:
    """Return what she was shown, what was just said and what recall finds for the sentence, the closest first."""
    turn, told = state.turn, _told(run, state, sentence)
    state.draft.looked_up += told
    pasted = sorted(sentences_in(state.client_instructions), key=lambda each: -len(stems_of(each) & stems_of(sentence)))
    given = [sentence_for(USER, "name", state.pair.user_name, state.language), *pasted[:_LOOKED_UP]]
    evidence = [
        *map(evidence_of, told),
        *events_named_in(agent_context(run, state), sentence),
        *(Evidence(text, "fact", str(turn.id), turn.at) for text in given),
    ]
    if state.is_held:
        return _closest_first(run, evidence, f"{turn.content[:_LONGEST_MESSAGE]} {sentence}")
    message = [] if state.cue else [Evidence(turn.content[-_LONGEST_MESSAGE:], "turn", str(turn.id), turn.at)]
    return [*message, *_closest_first(run, evidence, sentence)]


def _told(run: Run, state: State, sentence: str) -> list[Hit]:
    shown = [*(state.recall.inquiry.hits if state.recall.inquiry else ()), *state.recalled]
    hits = [*shown, *_recalled_for(run, state, sentence), *([] if state.is_held else _just_said(state))]
    # The first word on whether something is outdated counts, and the inquiry knows best.
    by_text = {hit.text: hit for hit in reversed(hits)}
    theirs = [hit for hit in by_text.values() if hit.role != "assistant" or hit.speaker]
    # Where something that holds answers the question, what was so before does not.
    if state.is_held and state.recall.inquiry and any(not hit.outdated for hit in state.recall.inquiry.cited):
        theirs = [hit for hit in theirs if not hit.outdated]
    return [hit for hit in theirs if counts_as_evidence(run.services.life, hit)]


def _recalled_for(run: Run, state: State, sentence: str) -> list[Hit]:
    found = search(run.db, run.services.index, state.pair, sentence, state.turn.at)
    if not found:
        return []
    earlier = found.scan.marked(Mark.BY_USER) & (found.scan.chunks["seq"] != state.turn.seq)
    hits = as_amended(run.db, found.best(run.db, earlier, _LOOKED_UP))
    memories = [hit for hit in hits if hit.kind in ("kzg", "lzg")]
    hits = [*(hit for hit in hits if hit not in memories), *lines_of_memories(run.db, memories)]
    return excerpts_of(hits, found.question, run.services.life.encoder)


def _just_said(state: State) -> list[Hit]:
    return [
        Hit("turn", each.id, each.content[:_LONGEST_MESSAGE], each.at, 0.0, [each.id], role="user")
        for each in conversation_until(state.history[-_TURNS_JUST_BEFORE:], state.at)
        if each.role == "user"
    ]


def _closest_first(run: Run, evidence: list[Evidence], text: str) -> list[Evidence]:
    vectors, wanted = run.services.life.encoder.embed([text, *(each.text for each in evidence)]), stems_of(text)
    closeness = {
        each: cosine + _POINTS_FOR_A_WORD * len(wanted & stems_of(each.text))
        for cosine, each in zip(vectors[1:] @ vectors[0], evidence, strict=True)
    }
    return sorted(closeness, key=closeness.__getitem__, reverse=True)
