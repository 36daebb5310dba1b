"""Thinker: checks the draft against the stores: claims of having acted, promises, dates, and statements."""

from novaberg_app import packs
from novaberg_app.domain.route import reaches_a_store
from novaberg_app.domain.sentences import sentences_of
from novaberg_app.drafts.checks.confirmations import evidence_of, false_confirmations, will_be_booked
from novaberg_app.drafts.checks.draft import mended, objections_to
from novaberg_app.drafts.checks.grounding import hold_to_evidence
from novaberg_app.drafts.checks.passages import hold_to_passages
from novaberg_app.drafts.checks.stores import with_right_dates
from novaberg_app.nlp.acts import find_acts, topic_of
from novaberg_app.nlp.claims import Message, confirmations_in, is_assent
from novaberg_app.nlp.patterns import CALENDAR, has
from novaberg_app.planning.reports import agent_context, offer_for_missed
from novaberg_app.work.run import Run
from novaberg_app.work.state import Report, State

_THANKS = packs.words("thinker.thanks")
_NO_REQUEST = 0.15


def thinker(run: Run, state: State) -> None:
    # The space after what was sent belongs to the first sentence, which may be dropped.
    space = state.draft.text.removesuffix(state.draft.text.lstrip())
    _check(run, state)
    if state.draft.released and state.draft.text[:1].strip():
        state.draft.text = space + state.draft.text


def _check(run: Run, state: State) -> None:
    state.draft.unfounded = []
    if state.findings and not state.draft.worded_by_code:
        hold_to_passages(run, state)
    elif state.report and not state.draft.worded_by_code:
        hold_to_evidence(run, state)
        _hold_to_report(run, state, state.report)
    elif not state.draft.worded_by_code:
        _hold_to_stores(run, state)
        # What the Tribunal will refuse is written anew, and must not be shortened until it passes.
        if not (state.draft.worded_by_code or objections_to(state, mended(state, state.draft.text))):
            ending = state.draft.ending if state.draft.text.endswith(state.draft.ending) else ""
            state.draft.text, state.draft.ending = mended(state, state.draft.text.removesuffix(ending)), ending
            hold_to_evidence(run, state)
            state.draft.text += "" if state.draft.worded_by_code else ending
            state.draft.unfounded = [] if ending else state.draft.unfounded


def _hold_to_stores(run: Run, state: State) -> None:
    sentences = sentences_of(state.draft.text)
    false = false_confirmations(run, state, sentences)
    if state.is_held:
        # Each sentence of an answer is held to the evidence, and "it's 815 now" only sounds like a write.
        false = {at for at in false if any(act.kind != "claim" for act in find_acts(sentences[at]))}
    context = agent_context(run, state)
    kept = [with_right_dates(context, each, state.turn.content) for at, each in enumerate(sentences) if at not in false]
    if not false:
        state.draft.text = "".join(kept)
    elif any(will_be_booked(run, state, sentence) for sentence in [*sentences_of(state.draft.released), *kept]):
        _end_with(state, kept, "")
    elif _thanks_for_a_write(run, state):
        is_answered = state.draft.released or not all(map(is_assent, kept))
        _end_with(state, kept, "" if is_answered else context.words.say("general.welcome"))
    elif state.draft.released and _is_far_from_any_store(run, state, [sentences[at] for at in false]):
        state.draft.text = "".join(kept).rstrip()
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
    message_context, kept = agent_context(run, state).message, []
    said = {phrase.value for phrase in message_context.times(state.turn.content)}
    sentences = sentences_of(state.draft.text.replace(report.text, ""))
    confirming = confirmations_in(run.services.claims, sentences, Message(wants_write=1.0))
    for at, sentence in enumerate(sentences):
        other_time = any(
            phrase.value not in said or "weekday" in phrase.open for phrase in message_context.times(sentence)
        )
        second_question = report.awaiting and sentence.rstrip().endswith("?")
        repeats = sentence.strip() in report.text or sentence.lstrip().startswith("- ")
        if not (at in confirming or find_acts(sentence) or other_time or second_question or repeats):
            kept.append(sentence)
    _end_with(state, kept, report.text)


def _end_with(state: State, sentences: list[str], ending: str) -> None:
    if state.draft.cut and sentences and not sentences[-1].rstrip().endswith((".", "!", "?")):
        sentences = sentences[:-1]
    kept = "".join(sentence for sentence in sentences if not is_assent(sentence)).rstrip()
    state.draft.cut = False
    if kept.strip():
        state.draft.ending = f"\n\n{ending}".rstrip()
        state.draft.text = kept + state.draft.ending
    elif state.user.crisis or state.cue:
        state.draft.text = state.draft.ending = f" {ending}" if state.draft.released else ending
    else:
        state.draft.replace(ending)


def _honest_ending(run: Run, state: State) -> str:
    context = agent_context(run, state)
    if state.cue:
        return ""
    if not state.pair.shares_data:
        return context.words.say("general.no_access")
    return offer_for_missed(run, state) or context.words.say("general.not_stored")
