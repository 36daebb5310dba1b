"""Holds advice on food and medicine to the allergies that are pinned."""

from contextlib import suppress

from novaberg_app.answers.advice import names_it, pins_to_mind
from novaberg_app.answers.pins import Pin
from novaberg_app.errors import VerifierUnavailable
from novaberg_app.llm.wording import Wording
from novaberg_app.work.manner import answer_writer, note_writer
from novaberg_app.work.run import Run
from novaberg_app.work.state import State


def allergen_in(run: Run, state: State, sentence: str) -> str | None:
    """Return the allergen that a sentence of advice names without advising against it."""
    named = (pin for pin in _allergies(state) if names_it(pin, sentence))
    return next((pin.value for pin in named if not _advises_against(run, state, sentence, pin)), None)


def warning_due(state: State) -> str:
    """Return the code's own reminder of an allergy that the advice has to respect."""
    if state.recall.in_play or state.user.crisis or not (pins := _allergies(state)):
        return ""
    notes = note_writer(state)
    return answer_writer(state).say("mind", text=" ".join(notes.said_to_them(pin.evidence) for pin in pins))


def _allergies(state: State) -> list[Pin]:
    return [
        pin for pin in pins_to_mind(state.conversation.standing.pins, state.recall.purpose) if pin.kind == "allergy"
    ]


def _advises_against(run: Run, state: State, sentence: str, pin: Pin) -> bool:
    words, verifier = Wording(state.language), run.services.verifier
    warnings = (words.say("notes.avoid", value=pin.value), note_writer(state).said_to_them(pin.evidence))
    with suppress(VerifierUnavailable):
        using = verifier.supports(sentence, words.say("notes.use", value=pin.value))
        return using.verdict == "contradicted" or any(verifier.entails(sentence, each) for each in warnings)
    return False
