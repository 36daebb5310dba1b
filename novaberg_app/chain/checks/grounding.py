"""Holds a draft to the evidence, with the check of `answers.checking`."""

from novaberg_app.answers.advice import with_blanks
from novaberg_app.answers.notes import quoted
from novaberg_app.chain.checks.advice import allergen_in
from novaberg_app.chain.checks.confirmations import evidence_of
from novaberg_app.chain.checks.evidence import check_of
from novaberg_app.chain.checks.pretence import admission_for
from novaberg_app.chain.inquiring import voice_of
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.domain.hit import Hit
from novaberg_app.language.acts import find_acts, sentence_spans
from novaberg_app.llm.wording import Wording
from novaberg_app.recall.terms import is_filler, stems_of, telling_words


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
    if allergen_in(run, state, sentence):
        return ""
    # A promise, or a claim to have acted, has been held to the stores.
    if acts := find_acts(sentence):
        return (
            ""
            if state.user.pressure and acts[0].kind == "offer" and not evidence_of(run, state).is_request
            else sentence
        )
    if (admission := admission_for(run, state, sentence)) is not None:
        state.admission = state.admission or admission
        return ""
    verdict = check_of(run, state).verdict_on(sentence)
    if verdict == "unknown" and state.inquiry:
        return sentence.replace(sentence.strip(), voice_of(state).say("not_found"))
    return "" if verdict == "invented" else sentence


def hold_to_evidence(run: Run, state: State) -> None:
    """Drop the sentences that nothing supports. An answer about their life that loses its point is objected to."""
    sentences = [state.draft[start:end] for start, end in sentence_spans(state.draft)]
    if state.is_held:
        _hold_answer(run, state, sentences)
    else:
        if allergen := next(filter(None, (allergen_in(run, state, each) for each in sentences)), None):
            state.flaws.append(Wording(state.language).say("objection.allergen", value=quoted(allergen)))
        state.admission = ""
        state.draft = "".join(grounded(run, state, each) for each in sentences).rstrip()
        _admit(state)
        if sentences and not state.reply.strip() and not state.report:
            state.unfounded = [Wording(state.language).say("objection.invented")]
    if state.released and state.draft[:1].strip() and sentences:
        # The space after what was sent belongs to the first sentence, which may have been dropped.
        state.draft = sentences[0].removesuffix(sentences[0].lstrip()) + state.draft
    if state.check and not state.worded_by_code:
        used = {each.locator for each in state.check.sources}
        state.sources = list({hit.id: hit for hit in state.looked_up if str(hit.id) in used}.values())
        state.recalled = [
            *state.recalled,
            *(hit for hit in state.sources if all(hit.id != each.id for each in state.recalled)),
        ]


def _admit(state: State) -> None:
    if not state.admission or state.ending or state.cue or state.user.crisis or state.user.worried:
        return
    if state.reply.strip() or state.report:
        state.ending = f"\n\n{state.admission}"
        state.draft += state.ending
    else:
        state.replace_draft(state.admission)


def sources_of(state: State) -> list[Hit]:
    """Return the hits that the reply rests on, or in talk took words from."""
    if state.sources or state.worded_by_code or state.is_held:
        return list(state.sources)
    own = {stem for stem in stems_of(" ".join(telling_words(state.reply))) if not is_filler(stem)}
    own -= stems_of(f"{state.turn.content} {state.pair.user_name}")
    return [hit for hit in state.recalled if own & stems_of(hit.text)]


def _hold_answer(run: Run, state: State, sentences: list[str]) -> None:
    assert state.inquiry is not None
    check, kept, faults, is_answered = check_of(run, state), [], [], bool(state.released)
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
        state.draft = voice_of(state).with_days_in_words(text if state.released else text.lstrip())
    elif faults and "unknown" not in faults and state.inquiry.known:
        state.unfounded = [Wording(state.language).say(f"objection.{faults[0]}")]
    else:
        # A small model overlooks what its notes say, and "you never told me" is a claim too.
        answer_by_code(state)
