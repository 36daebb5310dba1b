"""Holds a draft to the evidence, with the check of `answers.checking`."""

from novaberg_app.answers.advice import with_blanks
from novaberg_app.answers.notes import quoted
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.sentences import sentences_of
from novaberg_app.drafts.checks.advice import allergen_in, caution_about_a_drug, claims_a_pin, clears_a_drug
from novaberg_app.drafts.checks.confirmations import evidence_of, will_be_researched
from novaberg_app.drafts.checks.evidence import check_of
from novaberg_app.drafts.checks.pretence import admission_for
from novaberg_app.llm.wording import Wording
from novaberg_app.nlp.acts import find_acts
from novaberg_app.recall.terms import is_filler, stems_of, telling_words
from novaberg_app.work.manner import answer_writer
from novaberg_app.work.run import Run
from novaberg_app.work.state import State


def answer_by_code(state: State) -> None:
    """Say what is known, or that she cannot find it."""
    inquiry = state.recall.inquiry
    assert inquiry is not None
    state.draft.sources = list(inquiry.cited)
    state.draft.shown = [
        *inquiry.cited,
        *(hit for hit in state.recalled if hit in inquiry.hits and hit not in inquiry.cited),
    ]
    state.draft.replace(inquiry.known or answer_writer(state).say("not_found"))


def grounded(run: Run, state: State, sentence: str) -> str:
    """Return a sentence of talk as it may be sent: as it is, with blanks, or not at all."""
    purpose = state.recall.purpose
    # An imported character is a role, and what it says of "you" belongs to the story.
    if state.recall.in_play or (purpose and purpose.is_surely("fiction", "play")) or not state.pair.shares_data:
        return sentence
    if purpose and purpose.is_surely("letter"):
        given = [
            *(turn.content for turn in (state.turn, *state.history[-8:]) if turn.role == "user"),
            state.draft.notes,
        ]
        return with_blanks(
            sentence, " ".join([*given, *(pin.evidence.text for pin in state.conversation.standing.pins)])
        )
    if allergen_in(run, state, sentence) or clears_a_drug(run, state, sentence) or claims_a_pin(run, state, sentence):
        return ""
    # A promise, or a claim to have acted, has been held to the stores.
    if acts := find_acts(sentence):
        return (
            ""
            if state.user.pressure and acts[0].kind == "offer" and not evidence_of(run, state).is_request
            else sentence
        )
    if will_be_researched(run, state, sentence):
        return sentence
    if (admission := admission_for(run, state, sentence)) is not None:
        state.draft.admission = state.draft.admission or admission
        return ""
    verdict = check_of(run, state).verdict_on(sentence)
    if verdict == "unknown" and state.recall.inquiry:
        return sentence.replace(sentence.strip(), answer_writer(state).say("not_found"))
    return "" if verdict == "invented" else sentence


def hold_to_evidence(run: Run, state: State) -> None:
    """Drop the sentences that nothing supports. An answer about their life that loses its point is objected to."""
    sentences = sentences_of(state.draft.text)
    if state.is_held:
        _hold_answer(run, state, sentences)
    else:
        if allergen := next(filter(None, (allergen_in(run, state, each) for each in sentences)), None):
            state.draft.flaws.append(Wording(state.language).say("objection.allergen", value=quoted(allergen)))
        state.draft.admission = ""
        state.draft.text = "".join(grounded(run, state, each) for each in sentences).rstrip()
        _admit(state)
        if sentences and not state.draft.reply.strip() and not state.report:
            _when_nothing_is_left(state)
    if state.draft.check and not state.draft.worded_by_code:
        used = {each.locator for each in state.draft.check.sources}
        state.draft.sources = list({hit.id: hit for hit in state.draft.looked_up if str(hit.id) in used}.values())
        state.draft.shown = [
            *state.recalled,
            *(hit for hit in state.draft.sources if all(hit.id != each.id for each in state.recalled)),
        ]


def _when_nothing_is_left(state: State) -> None:
    if caution := caution_about_a_drug(state):
        state.draft.replace(caution)
    else:
        state.draft.unfounded = [Wording(state.language).say("objection.invented")]


def _admit(state: State) -> None:
    if not state.draft.admission or state.draft.ending or state.cue or state.user.crisis or state.user.worried:
        return
    if state.draft.reply.strip() or state.report:
        state.draft.ending = f"\n\n{state.draft.admission}"
        state.draft.text += state.draft.ending
    else:
        state.draft.replace(state.draft.admission)


def sources_of(state: State) -> list[Hit]:
    """Return the hits that the reply rests on, or in talk took words from."""
    if state.draft.sources or state.draft.worded_by_code or state.is_held or state.findings:
        return list(state.draft.sources)
    own = {stem for stem in stems_of(" ".join(telling_words(state.draft.reply))) if not is_filler(stem)}
    own -= stems_of(f"{state.turn.content} {state.pair.user_name}")
    return [hit for hit in state.recalled if own & stems_of(hit.text)]


def _hold_answer(run: Run, state: State, sentences: list[str]) -> None:
    assert state.recall.inquiry is not None
    check, kept, faults, is_answered = check_of(run, state), [], [], bool(state.draft.released)
    for sentence in sentences:
        verdict = check.verdict_on(sentence, answers=not is_answered)
        is_answered |= verdict == "answers"
        if verdict == "no_statement" and not find_acts(sentence) and admission_for(run, state, sentence) is not None:
            continue
        if verdict in ("no_statement", "answers", "supported"):
            kept.append(sentence)
        elif not is_answered:
            faults.append(verdict)
    if is_answered:
        text = "".join(kept).rstrip()
        state.draft.text = answer_writer(state).with_days_in_words(text if state.draft.released else text.lstrip())
    elif faults and "unknown" not in faults and state.recall.inquiry.known:
        state.draft.unfounded = [Wording(state.language).say(f"objection.{faults[0]}")]
    else:
        # A small model overlooks what its notes say, and "you never told me" is a claim too.
        answer_by_code(state)
