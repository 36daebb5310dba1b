"""Holds a reply to the passages that she has read. A sentence that none of them bears out is not sent."""

import re
from collections.abc import Sequence
from contextlib import suppress

from novaberg_app.domain.hit import Hit
from novaberg_app.domain.sentences import sentences, sentences_of
from novaberg_app.domain.text import LINK
from novaberg_app.drafts.checks.draft import mended
from novaberg_app.errors import VerifierUnavailable
from novaberg_app.nlp.acts import find_acts
from novaberg_app.nlp.life_readers.features import shortened
from novaberg_app.nlp.verifier import ENTAILED_FROM, Verifier
from novaberg_app.recall.terms import stems_of, telling_words
from novaberg_app.tools.reading import closest_sentence
from novaberg_app.tools.tool import words_for
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

# In the reranker's logits. From here on, the closest sentence is worth showing where the model gave no answer.
_WORTH_QUOTING_FROM = 0.0
_FRAGMENT_WORDS = 4
_SURELY, _BESIDE_THE_POINT_BELOW = 0.85, 0.05
_DRAWN_FROM_IT = 0.6
_PASSAGES_TRIED = 2
_SENTENCES_OF_AN_OPENING = 3


def rests_on(verifier: Verifier, passage: str, sentence: str, question: str = "") -> bool:
    """Return whether the passage says what the sentence does. "In 1871." says something only with its question."""
    known = f"{passage} {question}"
    if any(link not in passage for link in LINK.findall(sentence)) or _figures(sentence) - _figures(known):
        return False
    # To the verifier, any text entails "I see". A reply in another language may still share no word with its passage.
    own = stems_of(" ".join(telling_words(sentence))) | set(re.findall(r"\d+", sentence))
    there = stems_of(passage) | set(re.findall(r"\d+", passage))
    if len(sentence.split()) <= _FRAGMENT_WORDS and own and own <= there:
        return verifier.supports(passage, f"{question} {sentence}").verdict != "contradicted"
    if len(sentence.split()) <= _FRAGMENT_WORDS and not own & there:
        return False
    # An answer that is not there, a small model makes up of what is, so an answer has to be surer than a summary.
    least = _SURELY if question or not own & there else ENTAILED_FROM
    # The verifier is quicker and surer on a short premise.
    parts, at = sentences(passage), _drawn_from(sentences(passage), sentence, question)[0]
    premises = dict.fromkeys((" ".join(parts[max(at - 1, 0) : at + 1]), " ".join(parts)))
    return any(verifier.supports(premise, sentence).entailed >= least for premise in premises)


def _drawn_from(parts: Sequence[str], sentence: str, question: str) -> tuple[int, float]:
    """Return which part has most of what the sentence adds to the question, and its share of that."""
    words, added = stems_of(sentence), stems_of(sentence) - stems_of(question)
    shared = [(len(added & each), len(words & each)) for each in map(stems_of, parts)]
    return shared.index(max(shared)), max(shared)[0] / max(len(added), 1)


def sources_for(run: Run, state: State, sentence: str) -> list[Hit]:
    """Return the passages that bear the sentence out, and note them as the reply's sources."""
    draft, sentence = state.draft, sentence.strip(" \n*-•")
    if sentence not in draft.borne_out:
        draft.borne_out[sentence] = []
        with suppress(VerifierUnavailable):
            draft.borne_out[sentence] = _bearing_out(run, state, sentence)
    draft.sources = [*draft.sources, *(hit for hit in draft.borne_out[sentence] if hit not in draft.sources)]
    return draft.borne_out[sentence]


def says_it_is_not_there(run: Run, sentence: str) -> bool:
    return run.services.life.what_it_does(sentence)["unknown"] > 0.5


def is_beside_the_point(run: Run, state: State, sentence: str) -> bool:
    """Return whether it cannot open an answer. Where the text has none, a small model says something else of it."""
    found, look_up = state.findings, state.plan.look_up if state.plan else None
    if not (found and look_up) or found.is_summary or found.pictures or len(sentence.split()) <= _FRAGMENT_WORDS:
        return False
    with suppress(VerifierUnavailable):
        return run.services.verifier.judge(sentence.strip(), shortened(look_up.query)).holds < _BESIDE_THE_POINT_BELOW
    return False


def was_a_wrong_guess(run: Run, state: State) -> bool:
    """Return whether the text merely seemed to fit the message, and the model found no answer in it."""
    is_a_guess = state.plan and state.plan.look_up and state.plan.look_up.is_a_guess and not state.report
    return bool(is_a_guess) and not has_answered(run, state)


def has_answered(run: Run, state: State) -> bool:
    return not state.draft.worded_by_code and bool(state.draft.released or _borne_out(run, state))


def _borne_out(run: Run, state: State) -> list[str]:
    draft, kept = state.draft, list[str]()
    parts = sentences_of(mended(state, draft.text))
    if draft.cut and parts and not parts[-1].rstrip().endswith((".", "!", "?")):
        parts.pop()
    for part in parts:
        if not (kept or draft.released) and says_it_is_not_there(run, part):
            break
        if (kept or draft.released or not is_beside_the_point(run, state, part)) and sources_for(run, state, part):
            kept.append(part)
    return kept


def hold_to_passages(run: Run, state: State) -> None:
    """Keep the sentences that rest on a passage. Without any, code answers."""
    assert state.findings is not None
    draft, kept = state.draft, _borne_out(run, state)
    draft.cut, text = False, "".join(kept).rstrip()
    if not (kept or draft.released):
        answer_without_the_model(run, state)
        return
    draft.ending = f"\n\n{state.findings.footer}".rstrip()
    draft.text = (f" {text}" if draft.released and text[:1].strip() else text) + draft.ending


def answer_without_the_model(run: Run, state: State) -> None:
    """Say that the text gives no answer, and quote what comes closest. Of a summary, quote the opening."""
    found, words = state.findings, words_for(state)
    assert found is not None and state.plan is not None and state.plan.look_up is not None
    said, quoted = "" if state.draft.released else found.said, list[Hit]()
    if said and found.passages and found.is_summary:
        quoted = [found.passages[0]]
        opening = " ".join(sentences(quoted[0].text)[:_SENTENCES_OF_AN_OPENING])
        said += " " + words.say("reading.opening", quote=words.say("reading.quote", text=opening))
    elif said and found.passages and (near := _closest(run, state, state.plan.look_up.query, found.passages)):
        quoted, closest = [near[0]], near[1]
        said += " " + words.say("reading.closest", quote=words.say("reading.quote", text=closest))
    if said:
        state.draft.sources = quoted
    state.draft.replace("\n\n".join(filter(None, (said, found.footer))))


def _closest(run: Run, state: State, question: str, passages: Sequence[Hit]) -> tuple[Hit, str] | None:
    """Return the sentence that the model took its refused answer from, or else the best of a passage that fits well."""
    parts = [(hit, part) for hit in passages for part in sentences(hit.text)]
    for refused in sentences(state.draft.text)[:1]:
        at, share = _drawn_from([part for _, part in parts], refused, question)
        if share >= _DRAWN_FROM_IT:
            return parts[at]
    best = passages[0]
    return (best, closest_sentence(run, question, best.text)) if best.score >= _WORTH_QUOTING_FROM else None


def _bearing_out(run: Run, state: State, sentence: str) -> list[Hit]:
    assert state.findings is not None and state.plan is not None and state.plan.look_up is not None
    # She has done nothing and promises nothing, whatever a page has put into her mouth.
    if not re.search(r"\w", sentence) or sentence.endswith("?") or find_acts(sentence):
        return []
    question = "" if state.findings.is_summary else state.plan.look_up.query
    added = stems_of(sentence) - stems_of(question)
    closest = sorted(state.findings.passages, key=lambda hit: -len(added & stems_of(hit.text)))[:_PASSAGES_TRIED]
    # A summary's sentence may join two passages. In an answer, that is how one thing gets another's figure.
    for together in [*([hit] for hit in closest), *([closest] if len(closest) > 1 and not question else [])]:
        if rests_on(run.services.verifier, " ".join(hit.text for hit in together), sentence, question):
            return together
    # No check can look at a picture, so there the model's word has to do. It must not pass on a link.
    return [] if LINK.search(sentence) else [*state.findings.pictures]


def _figures(text: str) -> set[str]:
    """Return the numbers without their marks, which differ by language. Small ones may have been spelled out."""
    found = {re.sub(r"\D", "", each).lstrip("0") for each in re.findall(r"\d+(?:[.,\s]\d{3})*", text)}
    return {each for each in found if len(each) > 2 or (each and int(each) > 12)}
