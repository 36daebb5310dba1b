"""Holds a draft to the evidence, with the check of `answers.checking`."""

from contextlib import suppress
from functools import partial

from novaberg_app.agents.fact_check import events_named_in
from novaberg_app.answers.advice import names_it, pins_to_mind, with_blanks
from novaberg_app.answers.checking import Check
from novaberg_app.answers.gathering import is_testimony, with_who_they_are
from novaberg_app.answers.notes import evidence_of, quoted
from novaberg_app.chain.acting import desk_of
from novaberg_app.chain.inquiring import voice_of
from novaberg_app.chain.prompt.habits import note_writer
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.domain.evidence import Evidence
from novaberg_app.domain.hit import Hit
from novaberg_app.errors import VerifierUnavailable
from novaberg_app.facts.people import people_in
from novaberg_app.facts.wording import sentence_for
from novaberg_app.language.acts import find_acts, sentence_spans
from novaberg_app.language.readers import sentences as sentences_in
from novaberg_app.llm.wording import Wording
from novaberg_app.recall.excerpts import excerpts_of
from novaberg_app.recall.hits import as_amended, lines_of_memories
from novaberg_app.recall.search import search
from novaberg_app.recall.terms import is_filler, stems_of, telling_words
from novaberg_app.recall.traits import Mark
from novaberg_app.store.models.facts import USER
from novaberg_app.store.turns import conversation_until

_LOOKED_UP, _TURNS_JUST_BEFORE = 8, 4
_LONGEST_MESSAGE = 1200
_POINTS_FOR_A_WORD = 0.08


def is_held(state: State) -> bool:
    return bool(state.inquiry and state.inquiry.held and not state.report and not state.user.crisis)


def answer_by_code(state: State) -> None:
    """Say what is known, or that she cannot find it."""
    inquiry = state.inquiry
    assert inquiry is not None
    state.sources = list(inquiry.cited)
    state.recalled = [
        *inquiry.cited,
        *(hit for hit in state.recalled if hit in inquiry.hits and hit not in inquiry.cited),
    ]
    state.replace_draft(inquiry.known or voice_of(state).say("not_found"))


def grounded(run: Run, state: State, sentence: str) -> str:
    """Return a sentence of talk as it may be sent: as it is, with blanks, or not at all."""
    purpose = state.purpose.name if state.purpose else "talk"
    # An imported character is a role, and what it says of "you" belongs to the story.
    if state.in_play or purpose in ("fiction", "play") or not state.pair.shares_data:
        return sentence
    if purpose == "letter":
        given = [*(turn.content for turn in (state.turn, *state.history[-8:]) if turn.role == "user"), state.notes]
        return with_blanks(sentence, " ".join([*given, *(pin.evidence.text for pin in state.standing.pins)]))
    if _allergen_in(run, state, sentence):
        return ""
    # A promise, or a claim to have acted, has been held to the stores.
    if find_acts(sentence):
        return sentence
    verdict = _check(run, state).verdict_on(sentence)
    if verdict == "unknown" and state.inquiry:
        return sentence.replace(sentence.strip(), voice_of(state).say("not_found"))
    return "" if verdict == "invented" else sentence


def hold_to_evidence(run: Run, state: State) -> None:
    """Drop the sentences that nothing supports. An answer about their life that loses its point is objected to."""
    sentences = [state.draft[start:end] for start, end in sentence_spans(state.draft)]
    if is_held(state):
        _hold_answer(run, state, sentences)
    else:
        if allergen := next(filter(None, (_allergen_in(run, state, each) for each in sentences)), None):
            state.flaws.append(Wording(state.language).say("objection.allergen", value=quoted(allergen)))
        state.draft = "".join(grounded(run, state, each) for each in sentences).rstrip()
        if sentences and not state.reply.strip() and not state.report:
            state.unfounded = [Wording(state.language).say("objection.invented")]
    if state.check and not state.worded_by_code:
        used = {each.locator for each in state.check.sources}
        state.sources = list({hit.id: hit for hit in state.looked_up if str(hit.id) in used}.values())
        state.recalled = [
            *state.recalled,
            *(hit for hit in state.sources if all(hit.id != each.id for each in state.recalled)),
        ]


def _allergen_in(run: Run, state: State, sentence: str) -> str | None:
    """Return the allergen that a sentence of advice names without advising against it."""
    words, verifier = Wording(state.language), run.services.verifier
    for pin in pins_to_mind(state.standing.pins, state.purpose):
        if pin.kind == "allergy" and names_it(pin, sentence):
            with suppress(VerifierUnavailable):
                warns = verifier.entails(sentence, words.say("notes.avoid", value=pin.value)) or verifier.entails(
                    sentence, note_writer(state).said_to_them(pin.evidence)
                )
                if (
                    warns
                    or verifier.supports(sentence, words.say("notes.use", value=pin.value)).verdict == "contradicted"
                ):
                    continue
            return pin.value
    return None


def warning_due(state: State) -> str:
    """Return the code's own reminder of an allergy that the advice has to respect."""
    pins = [pin for pin in pins_to_mind(state.standing.pins, state.purpose) if pin.kind == "allergy"]
    if not pins or state.in_play or state.user.crisis:
        return ""
    notes = note_writer(state)
    return voice_of(state).say("mind", text=" ".join(notes.said_to_them(pin.evidence) for pin in pins))


def sources_of(state: State) -> list[Hit]:
    """Return the hits that the reply rests on, or in talk took words from."""
    if state.sources or state.worded_by_code or is_held(state):
        return list(state.sources)
    own = {stem for stem in stems_of(" ".join(telling_words(state.reply))) if not is_filler(stem)}
    own -= stems_of(f"{state.turn.content} {state.pair.user_name}")
    return [hit for hit in state.recalled if own & stems_of(hit.text)]


def _hold_answer(run: Run, state: State, sentences: list[str]) -> None:
    assert state.inquiry is not None
    check, kept, faults, is_answered = _check(run, state), [], [], False
    for sentence in sentences:
        verdict = check.verdict_on(sentence, answers=not is_answered)
        is_answered |= verdict == "answers"
        if verdict in ("no_statement", "answers", "supported"):
            kept.append(sentence)
        elif not is_answered:
            faults.append(verdict)
    if is_answered:
        state.draft = voice_of(state).with_days_in_words("".join(kept).strip())
    elif faults and "unknown" not in faults and state.inquiry.known:
        state.unfounded = [Wording(state.language).say(f"objection.{faults[0]}")]
    else:
        # A small model overlooks what its notes say, and "you never told me" is a claim too.
        answer_by_code(state)


def _check(run: Run, state: State) -> Check:
    if state.check is None:
        question = state.turn.content if is_held(state) else ""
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
    by_text = {hit.text: hit for hit in reversed([*shown, *hits, *([] if is_held(state) else just_before)])}
    theirs = [
        hit for hit in by_text.values() if (hit.role != "assistant" or hit.speaker) and is_testimony(services.life, hit)
    ]
    # Where something that holds answers the question, what was so before does not.
    if is_held(state) and state.inquiry and any(not hit.outdated for hit in state.inquiry.cited):
        theirs = [hit for hit in theirs if not hit.outdated]
    state.looked_up += theirs
    evidence = [*map(evidence_of, theirs), *events_named_in(desk_of(run, state), sentence)]
    given = [
        sentence_for(USER, "name", pair.user_name, state.language),
        *sentences_in(state.client_instructions)[:_LOOKED_UP],
    ]
    evidence += [Evidence(text, "fact", str(turn.id), turn.at) for text in given]
    sentence = f"{turn.content[:_LONGEST_MESSAGE]} {sentence}" if is_held(state) else sentence
    vectors, wanted = services.life.encoder.embed([sentence, *(each.text for each in evidence)]), stems_of(sentence)
    closeness = [
        cosine + _POINTS_FOR_A_WORD * len(wanted & stems_of(each.text))
        for cosine, each in zip(vectors[1:] @ vectors[0], evidence, strict=True)
    ]
    closest = [each for _, each in sorted(zip(closeness, evidence, strict=True), key=lambda pair: -pair[0])]
    if state.cue or is_held(state):
        return closest
    return [Evidence(turn.content[-_LONGEST_MESSAGE:], "turn", str(turn.id), turn.at), *closest]
