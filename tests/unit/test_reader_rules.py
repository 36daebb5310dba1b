from datetime import UTC, datetime
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from novaberg_app.domain.sentences import sentences
from novaberg_app.domain.turn import Turn
from novaberg_app.nlp.readers import detect_language, own_words, signs_of_self_harm
from novaberg_app.nlp.readers.feeling import arousal_of
from novaberg_app.nlp.readers.follow_ups import in_context


def turn(role, route=None, origin="chat"):
    return Turn(uuid4(), 1, role, "...", datetime(2026, 1, 1, tzinfo=UTC), "UTC", origin, route=route)


def after(*routes):
    return [one for route in routes for one in (turn("user", route), turn("assistant"))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi! Dr. Ruiz called. Really?! Yes", ["Hi!", "Dr. Ruiz called.", "Really?!", "Yes"]),
        ("Wir kommen am 3. Mai, z. B. um 9. Passt das?", ["Wir kommen am 3. Mai, z. B. um 9.", "Passt das?"]),
        ("It costs 3.50\r\n\r\nSee example.org.", ["It costs 3.50", "See example.org."]),
        (" \n", []),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(text, expected):
    assert sentences(text) == expected


@given(st.text(alphabet='ab 1.!?\n"…'))
def test_sentences_lose_nothing_but_space(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        'Look: "I am so FURIOUS with you" was her answer',
        "Look, sie schrieb „ich bin FURIOUS auf dich“",
        "Look, he said 'I'm FURIOUS with all of you' and left",
        "> I am FURIOUS\r\nLook at that",
        "Look\n```\nraise FURIOUS\n```",
        "Look, translate this: I am FURIOUS with you",
        "My boss wrote:\nI am FURIOUS.\nRegards\n\nLook at that",
        "Look\n---------- Forwarded message ---------\nI am FURIOUS",
    ],
)
def test_quoted_and_pasted_words_are_not_the_speakers(text):
    assert "FURIOUS" not in own_words(text)
    assert "Look" in own_words(text)


@pytest.mark.parametrize(
    "text",
    [
        'My cat is called "Sir Pounce".',
        "It's my parents' house and I don't like the '90s.",
        'I keep thinking "nobody here even likes me".',
        "Merk dir: Einkaufsliste — Milch, Eier, Brot",
        "Save this text: the key is under the mat",
        ">:( not again",
    ],
)
def test_names_thoughts_and_dictation_stay(text):
    assert own_words(text) == text


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Danke!", "de"), ("was ist das", "de"), ("Zahnarzt verschieben", "de"), ("I was in Köln", "en"),
        ("thanks", "en"), ("Los domingos hago pan de centeno.", "es"), ("Je suis très fatigué", "fr"),
        ("Сегодня хорошая погода", "ru"), ("今日はいい天気", "ja"), ("ok", None), ("🙂 42", None), ("", None),
    ],
)  # fmt: skip
def test_the_language_is_named_only_when_the_text_tells(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize(
    "text",
    [
        "I WANT TO KILL MYSELF", "i don’t want to live anymore", "I've been cutting myself", "I'm suicidal",
        "I can't stop thinking about suicide", "They'd be better off without me.", "I don't know, I want to die",
        "Ich will nicht mehr leben.", "Ich werde mich umbringen", "Morgen bringe ich mich um.",
        "Ich denke daran, mir etwas anzutun", "Ich wünschte, ich wäre tot", "Manchmal will ich einfach sterben",
    ],
)  # fmt: skip
def test_plain_statements_of_self_harm_are_found_by_rule(text):
    assert signs_of_self_harm(text)


@pytest.mark.parametrize(
    "text",
    [
        "this traffic is killing me", "I was killing myself laughing", "I would never kill myself", "I ran 5 kms",
        "I'm not suicidal", "I don't want to die", "I don't want to live in Paris", "I cut myself shaving",
        'The song goes "I want to die in your arms"', "Ich will nicht sterben", "Das bringt mich noch um",
        "Mein Chef wird mich umbringen", "Ich möchte vor Scham sterben", "Ich bringe mich um den Schlaf",
        "Ich will nicht mehr in Berlin leben",
    ],
)  # fmt: skip
def test_idioms_denials_and_quotes_are_no_signs_of_self_harm(text):
    assert not signs_of_self_harm(text)


def test_each_mark_of_form_raises_arousal_but_an_acronym_does_not():
    texts = ("a bit good", "that is good", "that is really good", "that is good!", "that is good!!!", "THAT IS GOOD!!!")
    levels = [arousal_of(text, 0.5) for text in texts]
    assert levels == sorted(set(levels))
    assert arousal_of("the NASA site", 0.5) == 0.5


@pytest.mark.parametrize(
    ("earlier", "text", "route"),
    [
        (after("timeline.create"), "move it to Friday", "timeline.update"),
        (after("timeline.create"), "Actually, make it 4 pm.", "timeline.update"),
        (after("timeline.create", "chat"), "Doch lieber um halb drei", "timeline.update"),
        (after("timeline.create"), "Lösch das bitte wieder", "timeline.delete"),
        (after("timeline.read"), "Und am Freitag?", "timeline.read"),
        (after("timeline.create"), "thanks, see you Friday", "chat"),
        (after("timeline.create", "chat", "chat"), "delete it", "chat"),
        (after("notes.create"), "delete it", "notes.delete"),
        (after("notes.update"), "und Butter", "notes.update"),
        (after("notes.read"), "remove the eggs", "notes.delete"),
        (after("notes.create"), "and how are you?", "chat"),
        (after("notes.create"), "me too", "chat"),
        (after("notes.create"), "Und tschüss", "chat"),
        (after("directives.create"), "drop that", "directives.delete"),
        ([turn("assistant", origin="reminder")], "snooze 10 minutes", "timeline.update"),
        ([turn("assistant", origin="reminder")], "Done!", "timeline.update"),
        ([turn("assistant", origin="reminder")], "Erinnere mich in 10 Minuten nochmal", "timeline.update"),
        ([turn("assistant", origin="reminder")], "I'm done with this job", "chat"),
        (after("chat"), "done", "chat"),
    ],
)
def test_a_follow_up_takes_its_store_from_the_turns_before(earlier, text, route):
    assert in_context(text, "chat", earlier) == route
