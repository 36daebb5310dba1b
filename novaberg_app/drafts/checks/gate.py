"""Releases a streamed draft sentence by sentence, until one fails a check. From there on, all is held."""

from novaberg_app.domain.sentences import first_whole_sentence, sentence_ends
from novaberg_app.drafts.checks import risk
from novaberg_app.drafts.checks.directives import rules_of
from novaberg_app.drafts.checks.draft import flaws_of, is_risky, mended, objections_to
from novaberg_app.drafts.checks.evidence import check_of
from novaberg_app.drafts.checks.passages import is_beside_the_point, says_it_is_not_there, sources_for
from novaberg_app.drafts.checks.sentences import as_part_of_an_answer, checked_sentence
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_SENTENCES_OF_AN_ANSWER, _SENTENCES_OF_A_SUMMARY = 2, 5


class Gate:
    def __init__(self, run: Run, state: State) -> None:
        self._run = run
        self._state = state
        self.held = ""
        self.has_failed = False
        """An answer about their life has gone wrong before it answered, so the rest is not worth waiting for."""
        self._lead_in = 0
        self._open = (
            run.listener.streams
            and state.report is None
            and not any(rule.whole for rule in rules_of(state.conversation.directives))
            and not is_risky(run, state)
        )

    @property
    def has_enough(self) -> bool:
        """Of an answer from a text, only the start is worth waiting for. What follows it, the model tends to add."""
        found, draft = self._state.findings, self._state.draft
        if found is None:
            return False
        whole = len([*sentence_ends(draft.released + self.held)])
        return whole >= (_SENTENCES_OF_A_SUMMARY if found.is_summary or found.pictures else _SENTENCES_OF_AN_ANSWER)

    def feed(self, piece: str) -> None:
        self.held += piece
        while self._open and (end := first_whole_sentence(self.held, self._lead_in)):
            sentence = self.held[:end]
            if self._state.is_held and not self._state.draft.released and not self._answers(sentence[self._lead_in :]):
                self._lead_in = end
                continue
            checked = self._checked(sentence)
            if checked is None:
                self._open = False
                return
            self.held, self._lead_in = self.held[end:], 0
            self._state.draft.released += checked
            self._run.listener.delta(checked)

    def start_over(self) -> None:
        """Drop all so far, which has turned out to be the model's thought. The stored reply starts here."""
        self.held = self._state.draft.released = ""
        self._lead_in = 0

    def _answers(self, sentence: str) -> bool:
        """Nothing goes out before the sentence that answers, since code may have to answer instead."""
        verdict = check_of(self._run, self._state).verdict_on(mended(self._state, sentence), answers=True)
        self.has_failed = verdict in ("invented", "person", "unknown")
        self._open = verdict in ("answers", "no_statement")
        return verdict == "answers"

    def _checked(self, sentence: str) -> str | None:
        state = self._state
        text = mended(state, sentence)
        # What loses more than a label or an emoji may be the start of something that only the whole draft shows.
        lost_words = len(sentence.split()) - len(text.split()) > 2
        if lost_words or not text.strip() or objections_to(state, text) or risk.touches_harm(text):
            return None
        if flaws_of(state, text) or (state.user.careful and risk.gives_a_phone_number(text)):
            return None
        if state.findings:
            is_no_opening = not state.draft.released and (
                says_it_is_not_there(self._run, text) or is_beside_the_point(self._run, state, text)
            )
            return None if is_no_opening or not sources_for(self._run, state, text) else text
        if state.is_held:
            return as_part_of_an_answer(self._run, state, text)
        return text if checked_sentence(self._run, state, text) == text else None
