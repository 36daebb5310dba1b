"""Other ways to write an example that keep its labels."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from training.examples import Example

_QUESTION = re.compile(
    r"(what|when|where|who|how|which|do|is|are|can|could|will|would|was|wann|wo|wer|wie|welche\w*|habe|ist|sind|gibt"
    r"|kannst|könntest)\b"
)
_OPENINGS = {
    "en": ("Hey Nova, ", "So, ", "Oh, ", "Okay, ", "By the way, ", "Hm, ", "Well, "),
    "de": ("Hey Nova, ", "Also, ", "Ach, ", "Okay, ", "Übrigens, ", "Du, ", "Hm, "),
}
# People often name the feeling or leave a gap for it. Neither frame may tell the network anything.
_FRAMES = ("I felt ... when {}", "I felt ... because {}", "I was ... when {}", "A while ago, {}", "Last year {}")
_FRAME = re.compile(r"^I (?:felt|feel) (?:\.\.\.|…) (?:when|because|that|as) ")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


def punctuated(example: Example) -> Example:
    """The command corpora are all lower case, and that must not be how a command is known."""
    text = re.sub(r"\bi\b", "I", example.text)
    return replace(example, text=text[:1].upper() + text[1:] + ("?" if _QUESTION.match(text) else "."))


def unframed(example: Example) -> Example:
    """The event alone, as one would tell it in a chat."""
    text = _FRAME.sub("", example.text)
    return replace(example, text=text[:1].upper() + text[1:])


def retold(example: Example, rng: random.Random) -> Example:
    text, choice = example.text, rng.random()
    is_event = example.language == "en" and example.labels.get("intent") == ("personal",) and len(text.split()) > 6
    if is_event and choice < 0.45 and re.match(r"(I|My|We|A|The|Someone|Our)\b(?!'m| am)", text):
        text = rng.choice(_FRAMES).format(_continuing(text))
    elif choice < 0.7:
        text = re.sub(r"[.,']+(?= |$)|'", "", text.lower())
    elif choice < 0.85:
        text = rng.choice(_OPENINGS[example.language]) + _continuing(text)
    else:
        text = mistyped(text, rng) if rng.random() < 0.8 else text.translate(_UMLAUTS)
    return replace(example, text=text)


def joined(example: Example, talk: Sequence[Example], rng: random.Random) -> Example:
    """The example before or after other talk: its route holds, and so does a feeling if only one part has one."""
    other = rng.choice(talk)
    while other.language != example.language:
        other = rng.choice(talk)
    labels = {head: example.labels[head] for head in ("route", "self_harm") if head in example.labels}
    felt = [part for part in (example, other) if part.labels.get("emotion") != ("neutral",)] or [example]
    arousal = None
    if len(felt) == 1 and "emotion" in felt[0].labels:
        labels["emotion"], arousal = felt[0].labels["emotion"], felt[0].arousal
    parts = (other, example) if rng.random() < 0.65 else (example, other)
    text = " ".join(part.text + ("." if part.text[-1].isalnum() else "") for part in parts)
    return Example(text, labels, arousal, example.language)


def _continuing(text: str) -> str:
    return text if re.match(r"I\b", text) else text[0].lower() + text[1:]


def mistyped(text: str, rng: random.Random) -> str:
    inside_words = [found.start() for found in re.finditer(r"(?<=\w\w)\w(?=\w\w)", text)]
    if not inside_words:
        return text
    at = rng.choice(inside_words)
    first, second = text[at : at + 2]
    return text[:at] + rng.choice((second, first + first + second, second + first)) + text[at + 2 :]
