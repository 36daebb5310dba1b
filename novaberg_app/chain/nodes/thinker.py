"""Thinker: checks the draft against the stores: claims of having acted, promises, dates and weekdays."""

from novaberg_app.agents.fact_check import is_backed, with_right_dates
from novaberg_app.agents.timeline.unasked import commitment_of
from novaberg_app.chain.acting import desk_of, offer_for_missed, users_words
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import Report, State
from novaberg_app.language.acts import find_acts, sentence_spans
from novaberg_app.language.requests.words import is_only

# What would still sound like a confirmation once the claim behind it is gone.
_ASSENT = (
    r"done|noted|all set|got it|sure|ok(?:ay)?|of course|no problem|"
    r"great|perfect|erledigt|notiert|alles klar|klar|gerne?"
)


def thinker(run: Run, state: State) -> None:
    if state.worded_by_code:
        return
    if state.report:
        _hold_to_report(run, state, state.report)
        return
    sentences = [state.draft[start:end] for start, end in sentence_spans(state.draft)]
    checked = [thought_over(run, state, sentence) for sentence in sentences]
    if None not in checked:
        state.draft = "".join(sentence or "" for sentence in checked)
        return
    _end_with(state, [sentence for sentence in checked if sentence], _honest_ending(run, state))


def thought_over(run: Run, state: State, sentence: str) -> str | None:
    """The sentence with its dates put right, or None if it claims or promises what is not so."""
    desk = desk_of(run, state)
    said = [state.turn.content, *users_words(state)][:2]
    for act in find_acts(sentence):
        if act.kind == "claim" and not is_backed(desk_of(run, state, with_focus=True), act, state.turn.content):
            return None
        if act.kind == "promise" and commitment_of(desk, act, said) is None:
            return None
        if act.kind == "offer" and not state.pair.shares_data:
            return None
    return with_right_dates(desk, sentence, state.turn.content)


def _hold_to_report(run: Run, state: State, report: Report) -> None:
    """The model's feeling and talk stay. What was done, and for when, is said in the code's words alone."""
    setting, kept = desk_of(run, state).setting, []
    said = {phrase.value for phrase in setting.times(state.turn.content)}
    draft = state.draft.replace(report.text, "")
    for start, end in sentence_spans(draft):
        sentence = draft[start:end]
        other_time = any(phrase.value not in said or "weekday" in phrase.open for phrase in setting.times(sentence))
        second_question = report.awaiting and sentence.rstrip().endswith("?")
        repeats = sentence.strip() in report.text or sentence.lstrip().startswith("- ")
        if not (find_acts(sentence) or other_time or second_question or repeats):
            kept.append(sentence)
    _end_with(state, kept, report.text)


def _end_with(state: State, sentences: list[str], ending: str) -> None:
    if state.cut and sentences and not sentences[-1].rstrip().endswith((".", "!", "?")):
        sentences = sentences[:-1]
    kept = "".join(sentence for sentence in sentences if not is_only(_ASSENT, sentence)).rstrip()
    state.cut = False
    if kept.strip():
        state.draft = f"{kept}\n\n{ending}".rstrip()
    elif state.user.crisis or state.cue:
        state.draft = f" {ending}" if state.released else ending
    else:
        state.replace_draft(ending)


def _honest_ending(run: Run, state: State) -> str:
    desk = desk_of(run, state)
    if state.cue:
        return ""
    if not state.pair.shares_data:
        return desk.words.say("general.no_access")
    return offer_for_missed(run, state) or desk.words.say("general.not_stored")
