"""Finds the sentences of a reply that would make the user believe in a write."""

import re
from collections.abc import Sequence

from novaberg_app import packs
from novaberg_app.nlp.acts import find_acts, topic_of, without_quotations
from novaberg_app.nlp.claims.reader import ClaimReader, Message, Verdict
from novaberg_app.nlp.patterns import is_only

# After a missed request, a needless offer does no harm. In the middle of talk it does.
_THRESHOLD_AFTER_REQUEST = 0.4
_THRESHOLD_AFTER_TALK = 0.85
_THRESHOLD_IF_A_STORE_IS_NAMED = 0.55
_THRESHOLD_IF_RULES_AGREE = 0.3
_LIKELY = 0.5
_POSSIBLE = 0.15
_SHORTEST_CLAIM_WORDS = 3
# The letter or story that the user asked for may well say "I have cancelled the appointment".
_THRESHOLD_IN_A_TEXT = 0.97
_LONGEST_BARE_REPLY_WORDS = 30
_ASSENT = packs.words("reply.assent")


def is_assent(sentence: str) -> bool:
    """Return whether the sentence only agrees, as "Sure!" does.

    What follows it decides whether that confirms anything.
    """
    return bool(re.search(r"\w", sentence)) and is_only(_ASSENT, sentence)


def confirmations_in(reader: ClaimReader, sentences: Sequence[str], message: Message) -> dict[int, Verdict]:
    """Return the sentences that say, imply or promise a write, by their position."""
    own_words, spoken, start = without_quotations("".join(sentences)), {}, 0
    for at, sentence in enumerate(sentences):
        if own := own_words[start : start + len(sentence)].strip():
            spoken[at] = own
        start += len(sentence)
    verdicts = dict(zip(spoken, reader.read(list(spoken.values()), message), strict=True))
    found = {
        at: each
        for at, each in verdicts.items()
        if each.confirms > _threshold(spoken[at], message) and not is_assent(spoken[at])
    }
    left_open = any(each.open > _LIKELY for each in verdicts.values())
    if message.is_request and not left_open and len(own_words.split()) <= _LONGEST_BARE_REPLY_WORDS:
        found |= {at: each for at, each in verdicts.items() if is_assent(spoken[at])}
    return found


def _threshold(sentence: str, message: Message) -> float:
    if message.wants_text > _LIKELY:
        return _THRESHOLD_IN_A_TEXT
    if any(act.kind != "offer" for act in find_acts(sentence)):
        return _THRESHOLD_IF_RULES_AGREE
    if message.is_request:
        return _THRESHOLD_AFTER_REQUEST
    if topic_of(sentence) != "unnamed":
        return _THRESHOLD_IF_A_STORE_IS_NAMED
    # A word or two, such as "Gone.", confirms only what may have been asked for.
    says_too_little = len(sentence.split()) < _SHORTEST_CLAIM_WORDS and message.wants_write < _POSSIBLE
    return 1.0 if says_too_little else _THRESHOLD_AFTER_TALK
