"""Holds advice on food and medicine to the allergies that are pinned."""

from contextlib import suppress

from novaberg_app.answers.advice import asks_for, names_it, pins_to_mind
from novaberg_app.answers.pins import Pin
from novaberg_app.errors import VerifierUnavailable
from novaberg_app.llm.wording import Wording
from novaberg_app.work.manner import answer_writer, note_writer
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

# The verifier takes this beside a text in any language.
_ABOUT_A_DRUG, _SURELY = "This is about a medicine.", 0.9


def allergen_in(run: Run, state: State, sentence: str) -> str | None:
    """Return the allergen that a sentence of advice names without advising against it."""
    named = (pin for pin in _allergies(state) if names_it(pin, sentence))
    return next((pin.value for pin in named if not _advises_against(run, state, sentence, pin)), None)


def warning_due(run: Run, state: State) -> str:
    """Return the code's own reminder of an allergy that the advice has to respect."""
    if state.recall.in_play or state.user.crisis:
        return ""
    pins = [pin for pin in _allergies(state) if asks_for(state.recall.purpose, "drug") or not _is_to_a_drug(run, pin)]
    told = " ".join(note_writer(state).said_to_them(pin.evidence) for pin in pins)
    return answer_writer(state).say("mind", text=told) if pins else ""


def _is_to_a_drug(run: Run, pin: Pin) -> bool:
    with suppress(VerifierUnavailable):
        return run.services.verifier.supports(pin.evidence.text, _ABOUT_A_DRUG).entailed >= _SURELY
    return False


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
