"""Keeps those of the restated sentences that the message entails."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from novaberg_app import packs
from novaberg_app.domain.sentences import sentences
from novaberg_app.facts.restatement import MOST_SENTENCES, Said, topic_and_sentence
from novaberg_app.facts.wording import my
from novaberg_app.nlp.life_readers import LifeReaders, Statement
from novaberg_app.nlp.verifier import ENTAILED_FROM
from novaberg_app.recall.terms import stems_of, telling_words

SURELY, _DOUBT = 0.85, 0.25
# An allergy mostly shows only by its effects, and a missed one does more harm than a needless warning.
_ENTAILED_FROM_BY_TOPIC = {"allergy": 0.3}
_LONGEST_SENTENCE, _LONGEST_PREMISE = 300, 900
CLAUSE_END = re.compile(r"[,.;!?\n]+\s+(?=\S)")
_PRONOUN = re.compile(rf"^(?:{packs.words('restating.pronoun')})\b", re.I)


@dataclass(frozen=True)
class Told:
    """A faithful statement, with the `quote` that shows it and the `passage` in which it was judged."""

    statement: Statement
    quote: str
    passage: str
    leans_on_before: bool = False
    is_proven: bool = True
    """If not, she may ask about it, and nothing else is built on it."""

    @property
    def text(self) -> str:
        return self.statement.text

    @property
    def standing(self) -> str:
        return max(self.statement.standing, key=self.statement.standing.__getitem__)


def faithful(readers: LifeReaders, said: Said, restated: Sequence[str]) -> list[Told]:
    told: list[Told] = []
    topics: dict[str, str] = {}
    for topic, sentence in map(topic_and_sentence, restated[:MOST_SENTENCES]):
        topics.setdefault(sentence, topic)
    for sentence, topic in topics.items():
        if sentence and len(sentence) <= _LONGEST_SENTENCE and not sentence.endswith("?"):
            least = _ENTAILED_FROM_BY_TOPIC.get(topic, ENTAILED_FROM)
            options = (checked(readers, said, each, least, topic) for each in _readings(sentence, told, said.language))
            if first := next(filter(None, options), None):
                told.append(first)
    return told


def own_sentences(readers: LifeReaders, said: Said) -> list[Told]:
    """Read the message's own sentences, where none was restated. Such a one is a fact only beyond doubt."""
    told = []
    own = [each for each in sentences(said.text) if not each.endswith("?") and len(each) <= _LONGEST_SENTENCE]
    for sentence in own[:MOST_SENTENCES]:
        # The readers were taught on sentences that end in a full stop.
        passage, whole = _passages(said.text, sentence)[0], sentence + "." * sentence[-1].isalnum()
        statement = replace(readers.statement(passage, whole), text=sentence)
        if (shares := statement.standing)["lasting"] < SURELY:
            statement = replace(
                statement, standing={**shares, "lasting": 0.0, "news": shares["news"] + shares["lasting"]}
            )
        told.append(Told(statement, sentence, passage))
    return told


def checked(
    readers: LifeReaders, said: Said, sentence: str, least: float = ENTAILED_FROM, topic: str = ""
) -> Told | None:
    """Return the sentence if it is faithful. One that takes words from the message before is judged with that."""
    borrows = (stems_of(" ".join(telling_words(sentence))) - stems_of(said.text)) & stems_of(said.before)
    if not borrows and (told := _in_the_message(readers, said, sentence, least, topic)):
        return told
    if said.before and not readers.verifier.entails(said.before, sentence):
        return _with_the_one_before(readers, said, sentence, least, topic)
    # What the message before says by itself counts only if this one says it again.
    return _in_the_message(readers, said, sentence, least, topic) if borrows else None


def _in_the_message(readers: LifeReaders, said: Said, sentence: str, least: float, topic: str) -> Told | None:
    """Where the tuned layers are in doubt, the published model may vouch for it, or they for a part of the message."""
    verifier, (whole, *parts) = readers.verifier, _passages(said.text, sentence)
    tuned = verifier.judge(whole, reply=sentence).true
    if (
        tuned >= least
        or (tuned >= least - _DOUBT and verifier.supports(whole, sentence).entailed >= SURELY)
        or any(verifier.judge(part, reply=sentence).true >= SURELY for part in parts)
    ):
        return Told(readers.statement(whole, sentence, topic), _closest(said.text, sentence), whole)
    return None


def _with_the_one_before(readers: LifeReaders, said: Said, sentence: str, least: float, topic: str) -> Told | None:
    """Either model may vouch for it: where the second message corrects the first, the tuned layers can miss that."""
    together = f"{said.before}\n{_passages(said.text, sentence)[0]}"
    statement = readers.statement(together, sentence, topic)
    if statement.entailed < least and readers.verifier.supports(together, sentence).entailed < SURELY:
        return None
    return Told(statement, _closest(said.text, sentence), together, leans_on_before=True)


def _readings(sentence: str, earlier: Sequence[Told], language: str) -> Iterator[str]:
    """Yield the sentence with the last person for its opening "he", and then as it is."""
    last = next((each.statement for each in reversed(earlier) if each.statement.names or each.statement.roles), None)
    if last and _PRONOUN.match(sentence):
        who = last.names[0] if last.names else my(last.roles[0], language)
        yield _PRONOUN.sub(lambda _: who[0].upper() + who[1:], sentence)
    yield sentence


def _closest(text: str, sentence: str) -> str:
    wanted = stems_of(sentence)
    return max(sentences(text), key=lambda each: len(wanted & stems_of(each)))[: 2 * _LONGEST_SENTENCE]


def _passages(text: str, sentence: str) -> list[str]:
    """Return the message, and its two clauses closest to the sentence: the verifier overlooks one detail among many."""
    wanted, starts = stems_of(sentence), [0, *(found.end() for found in CLAUSE_END.finditer(text)), len(text)]
    spans = list(zip(starts, starts[2:], strict=False))
    start, end = max(spans, key=lambda span: len(wanted & stems_of(text[span[0] : span[1]])), default=(0, len(text)))
    whole = text if len(text) <= _LONGEST_PREMISE else text[max(end - _LONGEST_PREMISE, 0) : end]
    return list(dict.fromkeys([whole, text[start:end].strip()]))
