"""The parts of memory that need only text."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from novaberg_app.domain.text import storable
from novaberg_app.nlp.addressing import as_you
from novaberg_app.recall.chunks import chunks_of
from novaberg_app.recall.terms import sought_in, terms_of
from novaberg_app.times.days_beside import with_dates_beside


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("Hund", "Das Hundefutter ist alle"),
        ("Wo ist das Hundefutter?", "Das Futter ist im Keller"),
        ("Wohin wollte ich gehen?", "Ich ging nach Hause"),
        ("Was wollte ich kaufen?", "Ich habe Brot gekauft"),
        ("Häuser", "das Haus"),
        ("What did she buy?", "I bought the lamps"),
        ("cafe", "im Café"),
        ("東京", "私は東京に住んでいます"),
        ("猫", "我有一只猫"),
        ("กาแฟ", "ฉันชอบดื่มกาแฟ"),
    ],
)
def test_forms_of_a_word_meet(question, text):
    assert {term for word in sought_in(question) for term in (*word.stems, *word.relatives)} & set(terms_of(text))


@given(st.text(max_size=3000).map(storable) | st.text("ab .\n語", min_size=400, max_size=3000))
def test_chunks_are_short_and_lose_nothing(text):
    chunks = chunks_of(text)
    assert "".join("".join(chunks).split()) == "".join(text.split())
    assert all(0 < len(chunk.encode()) <= 480 for chunk in chunks)


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("I repotted the fern yesterday", "I repotted the fern yesterday (2024-02-29)"),
        ("I have been ill since yesterday", "I have been ill since yesterday (2024-02-29)"),
        ("I was in Ulm last week", "I was in Ulm last week (2024-02-19 – 2024-02-25)"),
        ("We moved here six years ago", "We moved here six years ago"),
        ("I swim every Monday", "I swim every Monday"),
        ("My birthday is on 3 May", "My birthday is on 3 May"),
    ],
)
def test_only_relative_dates_get_their_day(text, resolved):
    assert with_dates_beside(text, datetime(2024, 3, 1, 12, tzinfo=UTC), "UTC") == resolved


@pytest.mark.parametrize(
    ("said", "address", "to_them"),
    [
        ("I am allergic to kiwi, and my son is too.", "du", "You are allergic to kiwi, and your son is too."),
        (
            "Ida is my sister. I've known her since I was two.",
            "du",
            "Ida is your sister. You've known her since you were two.",
        ),
        ("Ich nehme Ramipril und arbeite im Depot.", "du", "Du nimmst Ramipril und arbeitest im Depot."),
        (
            "Seit Mai wohne ich bei meiner Oma, weil ich spare.",
            "du",
            "Seit Mai wohnst du bei deiner Oma, weil du sparst.",
        ),
        ("Wir haben einen Hund, und ich heiße Kim.", "du", "Ihr habt einen Hund, und du heißt Kim."),
        ("Ich bin mit meinem Mann in Kiel.", "Sie", "Sie sind mit Ihrem Mann in Kiel."),
    ],
)
def test_what_they_say_of_themselves_is_said_to_them(said, address, to_them):
    assert as_you(said, "en", address) == to_them
