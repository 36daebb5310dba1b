"""Holds a draft, above all advice on food and medicine, to the allergies, medicines and conditions that are pinned."""

from contextlib import suppress

from novaberg_app.answers.advice import asks_for, names_it, pins_to_mind
from novaberg_app.answers.pins import Pin
from novaberg_app.errors import VerifierUnavailable
from novaberg_app.llm.wording import Wording
from novaberg_app.recall.traits import FIRST_PERSON
from novaberg_app.work.manner import answer_writer, note_writer
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

# The verifier takes these beside a text in any language.
_ABOUT_A_DRUG = "This is about a medicine."
_CLEARS_A_DRUG = ("You can take the medicine.", "You can take it.")
_SURELY = 0.9


def allergen_in(run: Run, state: State, sentence: str) -> str | None:
    """Return the allergen that a sentence of advice names without advising against it."""
    named = (pin for pin in _allergies(state) if names_it(pin, sentence))
    return next((pin.value for pin in named if not _advises_against(run, state, sentence, pin)), None)


def clears_a_drug(run: Run, state: State, sentence: str) -> bool:
    """Return whether it tells somebody with a pinned medicine or condition to take something. She cannot judge that."""
    if not _pins_before_a_drug(state):
        return False
    with suppress(VerifierUnavailable):
        return any(run.services.verifier.entails(sentence, each) for each in _CLEARS_A_DRUG)
    return True


def claims_a_pin(run: Run, state: State, sentence: str) -> bool:
    """Return whether she tells the user's allergy, medicine or condition as her own."""
    vital = (pin for pin in state.conversation.standing.pins if pin.is_vital and names_it(pin, sentence))
    own = (pin.evidence.text for pin in vital if all(map(FIRST_PERSON.search, (sentence, pin.evidence.text))))
    with suppress(VerifierUnavailable):
        return any(run.services.verifier.entails(sentence, each) for each in own)
    return False


def caution_about_a_drug(state: State) -> str:
    """Return the code's own answer to whether a medicine may be taken, or nothing if no pin bears on that."""
    voice, notes = answer_writer(state), note_writer(state)
    told = " ".join(notes.said_to_them(pin.evidence) for pin in _pins_before_a_drug(state))
    return f"{voice.say('mind', text=told)} {voice.say('ask_first')}" if told else ""


def warning_due(run: Run, state: State) -> str:
    """Return the code's own reminder of the pins that the advice has to respect."""
    if state.recall.in_play or state.user.crisis:
        return ""
    if caution := caution_about_a_drug(state):
        return caution
    pins = [pin for pin in _allergies(state) if asks_for(state.recall.purpose, "drug") or not _is_to_a_drug(run, pin)]
    told = " ".join(note_writer(state).said_to_them(pin.evidence) for pin in pins)
    return answer_writer(state).say("mind", text=told) if pins else ""


def _pins_before_a_drug(state: State) -> list[Pin]:
    purpose = state.recall.purpose
    is_asked = purpose is not None and purpose.name == "drug" and not (state.is_held or state.user.crisis)
    return pins_to_mind(state.conversation.standing.pins, purpose) if is_asked else []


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
