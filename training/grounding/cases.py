"""The labelled cases for the tuned layers, from the files in training/data/knowing."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import groupby, islice

import numpy as np

from novaberg_app.llm.wording import Wording
from novaberg_app.nlp.addressing import as_you
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.yes_or_no import leading_answer
from novaberg_app.recall.terms import stems_of, telling_words
from novaberg_app.times import find_times
from training.grounding.case import Case
from training.grounding.changes import changes
from training.grounding.relatives import relatives
from training.knowing import examples
from training.knowing.lines import asked, blocks_of, lines_of, restated, rows_of

_WRONG_LINES_OF_A_QUESTION = 2
_WORDS_OF_A_STATEMENT = 5
_RESTATEMENTS, _PASSING, _ROWS_OF_ANSWERS = 6000, 1200, 800
_BESIDE_THE_POINT, _UNRELATED_BELOW = 450, 0.33
_SOME_DAY = datetime(2026, 1, 1, tzinfo=UTC)
_AS_THEY_SAY_IT = {
    "Your ": "My ", "your ": "my ", "You are ": "I am ", "You're ": "I'm ", "You (?!told|said|mentioned|were)": "I ",
    "Dein": "Mein", "dein": "mein", "Du bist ": "Ich bin ", "Du hast (?!mir|erz|ges)": "Ich habe ",
}  # fmt: skip
_STILL_YOU = re.compile(r"(?i)\b(?:you|du|dir|dich|ihr|euch|remember|soweit)\b")
# A question, and the frames of its answer.
_WHEN = {
    "en": ("when was that", "On {day}.", "That was on {day}.", "{said} on {day}.", "On {day}: {said}."),
    "de": ("wann war das", "Am {day}.", "Das war am {day}.", "{said}, und zwar am {day}.", "{said}, das war am {day}."),
}


def cases(encoder: Encoder) -> list[Case]:
    return [
        *_of_the_readers_lines(encoder),
        *(case for _, lines in blocks_of("restatements*") for case in _of_a_message(lines)),
        *_of_diaries(),
        *_of_answers(),
        *(case for language, lines in blocks_of("grounded-*") for case in _grounded(lines, language)),
        *(case for language, lines in blocks_of("grounded-*") for case in _with_a_day(lines, language)),
        *_asked_when(),
        *relatives(100),
        *changes(encoder),
        *_beside_the_point(encoder),
        *(case for language, lines in blocks_of("grounded-*") for case in _in_the_same_words(lines, language)),
        *(
            # The profiles at one place in the two files are one person.
            replace(case, group=str(place))
            for language in _WHEN
            for place, (_, lines) in enumerate(blocks_of("profiles", language))
            for case in _of_a_profile(lines, encoder)
        ),
    ]


def _of_the_readers_lines(encoder: Encoder) -> Iterator[Case]:
    standings = {(each.message, each.sentence): each.standing for each in examples.statements()}
    for text, sentence, true in random.Random(1).sample(examples.restatements(encoder), _RESTATEMENTS):
        yield Case("restated", text, text, reply=sentence, true=bool(true), standing=standings.get((text, sentence)))
    passing = [(*pair, standing) for pair, standing in standings.items() if standing in ("trivial", "unreal")]
    for text, sentence, standing in random.Random(2).sample([*passing, *examples.copied_whole()], _PASSING):
        yield Case("restated", text, text, reply=sentence, standing=standing)


def _of_a_message(lines: Sequence[str]) -> Iterator[Case]:
    """Each sentence under a message is `wrong`, or has its standing. A joke says what it says, and is not true.

    Before `//` stands the message before it.
    """
    message = lines[0][2:].replace(" // ", "\n")
    for label, sentence in (line.split(" | ") for line in lines[1:]):
        true, standing = None if label == "unreal" else label != "wrong", None if label == "wrong" else label
        yield Case("restatements", message, message, reply=sentence, true=true, standing=standing)


def _grounded(lines: Sequence[str], language: str) -> Iterator[Case]:
    """Marks: > told, ? a question that it answers, ! one that it does not, + true, - invented, ~ beside the point."""
    told, rng = [line[2:] for line in lines if line[0] == ">"], random.Random(lines[0])
    is_answered, question = next(((line[0] == "?", line[2:]) for line in lines if line[0] in "?!"), (True, ""))
    text = " ".join(as_you(each, language) + "." * each[-1].isalnum() for each in told)
    if not question:
        yield from (Case("talk", told[0], text, reply=line[2:], true=line[0] == "+") for line in lines[len(told) :])
        return
    asking = as_you(question, language)
    if not is_answered or len(told) == 1 or rng.random() < 0.3:
        yield Case("grounded", told[0], ". ".join(each.rstrip(".") for each in told), question, holds=is_answered)
    for mark, reply in ((line[0], line[2:]) for line in lines if line[0] in "+-~"):
        said = leading_answer(reply)
        if mark != "~" and not said and len(reply.split()) >= _WORDS_OF_A_STATEMENT and rng.random() < 0.2:
            yield Case("statements", told[0], text, reply=reply, true=mark == "+")
        else:
            answers = {"+": True, "~": False}.get(mark)
            yield Case("grounded", told[0], text, asking, reply, true=mark != "-", answers=answers)
    # A small model often recites a note that has nothing to do with the question.
    for each in [each for each in told if not is_answered and each[0].isupper() and each.endswith(".")][:1]:
        yield Case("grounded", told[0], text, asking, as_you(each, language), true=True, answers=False)


def _in_the_same_words(lines: Sequence[str], language: str) -> Iterator[Case]:
    """The written cases avoid the question's words. Without these, to share them would speak against a text."""
    question, rng = next((line[2:] for line in lines if line[0] in "?!"), ""), random.Random(lines[0])
    asking, words = as_you(question, language), stems_of(" ".join(telling_words(question)))
    replies = [line[2:] for line in lines if line[0] in "+-" and len(line.split()) > 4 and words & stems_of(line)]
    for reply in sorted(replies, key=lambda each: -len(words & stems_of(each)))[:1]:
        rest = said.rest if (said := leading_answer(reply)) else reply
        text = rest[:1].upper() + rest[1:]
        if said or rng.random() < 0.2:
            yield Case("same words", lines[0][2:], text, asking, reply, true=True, answers=True)
        for second_person, first_person in _AS_THEY_SAY_IT.items():
            text = re.sub(rf"\b{second_person}", first_person, text)
        if not _STILL_YOU.search(text):
            yield Case("same words", lines[0][2:], text, question, holds=True)


def _some_day(rng: random.Random, language: str) -> tuple[str, str]:
    """Return a day as it stands before evidence, and as a reply may give it."""
    day = Wording(language).day(_SOME_DAY + timedelta(days=rng.randrange(700)), "UTC")
    weekday, date = day.replace(", der ", ", ").split(", ")
    return day, rng.choice((f"{weekday}, {date}", date, date[:-5], date[:-5], f"{weekday}, {date[:-5]}"))


def _with_a_day(lines: Sequence[str], language: str) -> Iterator[Case]:
    """Where a reply names a day, its evidence has the day on which it was told. A day in its words counts more."""
    rng = random.Random(lines[0])
    for case in _grounded(lines, language):
        if rng.random() < 0.5 and find_times(case.reply, _SOME_DAY, "UTC", language):
            yield replace(case, text=f"{_some_day(rng, language)[0]}: {case.text}")


def _asked_when() -> Iterator[Case]:
    """What was told without a day happened on the day on which it was told."""
    rng = random.Random(4)
    for language, (asking, *frames) in _WHEN.items():
        news = [each.sentence for each in restated("diaries") if (each.standing, each.language) == ("news", language)]
        told = [(asking, each) for each in rng.sample(news, 150)]
        told += [row[:2] for row in rows_of("answers", language) if row[0].lower().startswith(asking.split()[0])]
        for question, text in (each for each in told if not find_times(each[1], _SOME_DAY, "UTC", language)):
            (day, right), wrong, said = _some_day(rng, language), _some_day(rng, language)[1], as_you(text, language)
            frame = rng.choice(frames if text[0].isupper() else frames[:2])
            for named in (right, wrong):
                reply, asked_so = frame.format(day=named, said=said.rstrip(".")), as_you(question, language)
                yield Case("days", text, f"{day}: {said}", asked_so, reply, true=named == right, answers=True)


def _of_a_profile(lines: Sequence[str], encoder: Encoder) -> Iterator[Case]:
    """Each question meets the lines that answer it, the closest line that does not, and any other."""
    told, rng = [line[2:] for line in lines if line[0] == ">"], random.Random(lines[0])
    vectors = encoder.embed(told)
    for question, _, numbers in (line[2:].rpartition(" | ") for line in lines if line[0] == "?"):
        right = {int(number) - 1 for number in numbers.split() if number.isdigit()}
        closest, *others = (at for at in np.argsort(-vectors @ encoder.embed([question])[0]) if at not in right)
        for at in (*right, closest, *rng.sample(others, _WRONG_LINES_OF_A_QUESTION - 1)):
            yield Case("profiles", told[0], told[at], question, holds=at in right)


def _of_answers() -> Iterator[Case]:
    """A row has a question, a text that answers it, and two that do not."""
    rng = random.Random(2)
    for language in ("de", "en"):
        for question, *texts in rng.sample(rows_of("answers", language), _ROWS_OF_ANSWERS // 2):
            for at, text in enumerate(texts):
                yield Case("answers", question, text, question, holds=at == 0)
                if text[0].isupper() and at < 2:
                    said, asking = as_you(text, language), as_you(question, language)
                    yield Case("answers", question, said, asking, said, true=True, answers=at == 0)


def _beside_the_point(encoder: Encoder) -> Iterator[Case]:
    """In use, a question meets many messages and facts that are about something else."""
    rng = random.Random(6)
    for language in _WHEN:
        lines = [line for name in ("profiles", "grounded-*") for line in lines_of(name, language) if line[0] in "?!"]
        questions = [line[2:].partition(" | ")[0] for line in rng.sample(lines, 900)]
        told = [each for each in restated("diaries", "implied") if each.language == language]
        messages = [(text, [each.sentence for each in own]) for text, own in groupby(told, lambda each: each.message)]
        asking = encoder.embed(questions)
        for number, (message, said) in enumerate(rng.sample(messages, _BESIDE_THE_POINT)):
            closeness, words = (asking @ encoder.embed([message, *said]).T).max(axis=1), stems_of(" ".join(said))
            apart = (questions[at] for at in np.argsort(-closeness) if closeness[at] < _UNRELATED_BELOW)
            fitting = [each for each in islice(apart, 150) if words.isdisjoint(stems_of(" ".join(telling_words(each))))]
            for text in (message, said[0])[: 1 + number % 2] if fitting else ():
                yield Case("beside", message, text, rng.choice(fitting), holds=False)


def _of_diaries() -> Iterator[Case]:
    rng = random.Random(3)
    plain = [each for each in restated("sentences") if each.standing == "lasting"]
    for each in asked():
        text = each.message if rng.random() < 0.5 else each.best or rng.choice(each.sentences)
        said, asking = as_you(text, each.language), as_you(each.question, each.language)
        yield Case("diaries", each.message, text, each.question, holds=bool(each.best))
        if rng.random() < 0.5:
            yield Case("diaries", each.message, said, asking, each.wrong, true=False)
            if each.true:
                yield Case("diaries", each.message, said, asking, each.true, true=True, answers=True)
        elif not each.best:
            recited = as_you(rng.choice(each.sentences), each.language)
            yield Case("diaries", each.message, as_you(each.message, each.language), asking, recited, answers=False)
        if each.true and (answer := leading_answer(each.true)):
            for is_yes, word in enumerate(("Nein.", "Ja.") if each.language == "de" else ("No.", "Yes.")):
                yield Case("diaries", each.message, said, asking, word, true=is_yes == answer.yes, answers=True)
        # Of the facts that a question meets in use, nearly all are plain ones about something else.
        if rng.random() < 0.4:
            other = next(other for other in rng.sample(plain, 40) if other.language == each.language)
            yield Case("diaries", each.message, other.sentence, each.question, holds=False)
