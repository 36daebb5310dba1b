"""Thinker: checks the draft against the stores: claims of having acted, promises, dates, and statements."""

from novaberg_app import packs
from novaberg_app.agents.fact_check import with_right_dates
from novaberg_app.chain.acting import desk_of, offer_for_missed
from novaberg_app.chain.checks.confirmations import evidence_of, false_confirmations, will_be_booked
from novaberg_app.chain.checks.draft import mended, objections_to
from novaberg_app.chain.checks.grounding import hold_to_evidence
from novaberg_app.chain.checks.sentences import sentences_of
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import Report, State
from novaberg_app.domain.route import reaches_a_store
from novaberg_app.language.acts import find_acts, topic_of
from novaberg_app.language.claims import Message, confirmations_in, is_assent
from novaberg_app.language.requests.words import CALENDAR, has

_THANKS = packs.words("thinker.thanks")
_NO_REQUEST = 0.15


def thinker(run: Run, state: State) -> None:
    state.unfounded = []
    if state.report and not state.worded_by_code:
        hold_to_evidence(run, state)
        _hold_to_report(run, state, state.report)
    elif not state.worded_by_code:
        _hold_to_stores(run, state)
        # What the Tribunal will refuse is written anew, and must not be shortened until it passes.
        if not (state.worded_by_code or objections_to(state, mended(state, state.draft))):
            ending = state.ending if state.draft.endswith(state.ending) else ""
            state.draft, state.ending = mended(state, state.draft.removesuffix(ending)), ending
            hold_to_evidence(run, state)
            state.draft += "" if state.worded_by_code else ending
            state.unfounded = [] if ending else state.unfounded


def _hold_to_stores(run: Run, state: State) -> None:
    sentences = sentences_of(state.draft)
    false = false_confirmations(run, state, sentences)
    if state.is_held:
        # Each sentence of an answer is held to the evidence, and "it's 815 now" only sounds like a write.
        false = {at for at in false if any(act.kind != "claim" for act in find_acts(sentences[at]))}
    desk = desk_of(run, state)
    kept = [with_right_dates(desk, each, state.turn.content) for at, each in enumerate(sentences) if at not in false]
    if not false:
        state.draft = "".join(kept)
    elif any(will_be_booked(run, state, sentence) for sentence in [*sentences_of(state.released), *kept]):
        _end_with(state, kept, "")
    elif _thanks_for_a_write(run, state):
        is_answered = state.released or not all(map(is_assent, kept))
        _end_with(state, kept, "" if is_answered else desk.words.say("general.welcome"))
    elif state.released and _is_far_from_any_store(run, state, [sentences[at] for at in false]):
        state.draft = "".join(kept).rstrip()
    else:
        _end_with(state, kept, _honest_ending(run, state))


def _is_far_from_any_store(run: Run, state: State, dropped: list[str]) -> bool:
    """Then the reader has probably erred, and a remark that nothing was stored would only puzzle."""
    speaks_of_one = any(find_acts(each) or topic_of(each) != "unnamed" or has(CALENDAR, each) for each in dropped)
    return not speaks_of_one and evidence_of(run, state).wants_write < _NO_REQUEST


def _thanks_for_a_write(run: Run, state: State) -> bool:
    """After a write and a "thanks", it would mislead to say that nothing was stored."""
    before = [turn.route for turn in state.history[-2:] if turn.role == "user"]
    acted = any(map(reaches_a_store, before))
    return acted and has(_THANKS, state.turn.content[:200]) and not evidence_of(run, state).is_request


def _hold_to_report(run: Run, state: State, report: Report) -> None:
    """The model's feeling and talk stay. What was done, and for when, is said in the code's words alone."""
    setting, kept = desk_of(run, state).setting, []
    said = {phrase.value for phrase in setting.times(state.turn.content)}
    sentences = sentences_of(state.draft.replace(report.text, ""))
    confirming = confirmations_in(run.services.claims, sentences, Message(wants_write=1.0))
    for at, sentence in enumerate(sentences):
        other_time = any(phrase.value not in said or "weekday" in phrase.open for phrase in setting.times(sentence))
        second_question = report.awaiting and sentence.rstrip().endswith("?")
        repeats = sentence.strip() in report.text or sentence.lstrip().startswith("- ")
        if not (at in confirming or find_acts(sentence) or other_time or second_question or repeats):
            kept.append(sentence)
    _end_with(state, kept, report.text)


def _end_with(state: State, sentences: list[str], ending: str) -> None:
    if state.cut and sentences and not sentences[-1].rstrip().endswith((".", "!", "?")):
        sentences = sentences[:-1]
    kept = "".join(sentence for sentence in sentences if not is_assent(sentence)).rstrip()
    state.cut = False
    if kept.strip():
        state.ending = f"\n\n{ending}".rstrip()
        state.draft = kept + state.ending
    elif state.user.crisis or state.cue:
        state.draft = state.ending = f" {ending}" if state.released else ending
    else:
        state.replace_draft(ending)


def _honest_ending(run: Run, state: State) -> str:
    desk = desk_of(run, state)
    if state.cue:
        return ""
    if not state.pair.shares_data:
        return desk.words.say("general.no_access")
    return offer_for_missed(run, state) or desk.words.say("general.not_stored")
