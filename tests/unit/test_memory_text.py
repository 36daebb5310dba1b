"""The parts of memory that need only text."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from novaberg_app.domain.reading import Reading
from novaberg_app.domain.text import storable
from novaberg_app.memory.extraction import Said, facts_of
from novaberg_app.memory.gists import is_faithful, say_the_same, with_dates_resolved
from novaberg_app.memory.salience import worth_of
from novaberg_app.memory.statements import assertions_in
from novaberg_app.recall.chunks import chunks_of
from novaberg_app.recall.terms import sought_in, terms_of


def facts(text, *proposed, earlier=()):
    answer = {"facts": [dict(zip(("subject", "attribute", "value"), each, strict=True)) for each in proposed]}
    return [(c.subject, c.attribute, c.value) for c in facts_of(Said([], assertions_in(text), earlier), answer)]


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
    ("text", "reading", "score"),
    [
        ("Good morning!", None, 0.1),
        ("Danke dir, bis später", None, 0.1),
        ("Tell me a story about dragons", None, 0.1),
        ("How far away is the moon?", None, 0.3),
        ("I want to learn pottery next year.", None, 0.5),
        ("Ich finde Jazz anstrengend.", None, 0.5),
        ("My sister is moving to Oslo.", None, 0.7),
        ("I can't take this loneliness", Reading("despair", 0.9), 0.9),
    ],
)
def test_salience_grows_from_greeting_to_distress(text, reading, score):
    assert worth_of(text, reading).score == score


@pytest.mark.parametrize(
    "text",
    [
        "Do I live in Rome?",
        "If I live in Rome, I need a scooter.",
        "I don't live in Rome.",
        "I used to live in Rome.",
        "I want to live in Rome.",
        "Ich wohne nicht in Rome.",
        "Wenn ich in Rome wohne, brauche ich einen Roller.",
        'She wrote: "I live in Rome and I love it here, you must visit."',
        "> I live in Rome\nWhat a bore.",
        "Translate this: I live in Rome",
        "I had pizza in Rome.",
        "I live in Romeoville.",
        "My uncle lives in Rome.",
    ],
)
def test_a_claim_needs_the_speakers_own_plain_statement(text):
    assert ("user", "residence", "Rome") not in facts(text, ("user", "home town", "Rome"))


def test_a_supported_claim_is_kept_in_the_speakers_spelling():
    assert facts("Nice day. I practise Aikido twice a week.", ("I", "Sport", "aikido")) == [("user", "sport", "Aikido")]


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("I loathe okra.", ("user", "favorite food", "okra")),
        ("I have a hamster that bites.", ("user", "hamster", "bites")),
        ("I went sailing last week and loved it.", ("loved", "place", "sailing")),
        ("I repair clocks.", ("user", "club", "clocks")),
    ],
)
def test_a_value_that_was_said_does_not_prove_any_claim_about_it(text, claim):
    assert facts(text, claim) == []


@pytest.mark.parametrize(
    ("earlier", "text", "found"),
    [
        (["I adopted a cat last week."], "Her name is Marzipan.", [("user", "cat", "Marzipan")]),
        ([], "We got a new dog and he's called Bruno.", [("user", "dog", "Bruno")]),
        (["Ich habe jetzt einen Hund."], "Er heißt Fips.", [("user", "dog", "Fips")]),
        (["I saw a dog in the park."], "His name is Rex.", []),
        (["Ich habe heute einen Hund gesehen."], "Er heißt Rex.", []),
        (["My sister has a dog."], "Her name is Luna.", []),
        (["I wish I had a cat."], "Her name is Luna.", []),
    ],
)
def test_a_name_given_afterwards_belongs_to_the_speakers_own_companion(earlier, text, found):
    assert facts(text, earlier=earlier) == found


def test_it_means_the_thing_named_last():
    assert facts("Now it's black", earlier=["My bike is red"]) == [("bike", "color", "black")]
    assert facts("Now it's black", earlier=["My bike is red", "I left the toast in too long"]) == []


@pytest.mark.parametrize(
    ("gist", "faithful"),
    [
        ("The user does not like the 3 new cats.", True),
        ("The user likes the 3 new cats.", False),
        ("The user does not like the 4 new cats.", False),
        ("The user does not like the 3 new dogs.", False),
        ("", False),
    ],
)
def test_a_gist_may_neither_invent_nor_turn_the_meaning(gist, faithful):
    assert is_faithful(gist, "Honestly I do not like the 3 new cats") == faithful


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("I love hiking in the mountains", "I really enjoy hiking in the mountains", True),
        ("My bike is red", "My bike is yellow", False),
        ("My sister is called Ida", "My sister is called Ada", False),
        ("I have a dog", "I have a dog called Rex", False),
        ("Ich mag Katzen", "Ich mag keine Katzen", False),
    ],
)
def test_close_texts_are_one_memory_unless_a_detail_differs(one, other, same):
    assert say_the_same(one, other) == same


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("I repotted the fern yesterday", "I repotted the fern on 2024-02-29"),
        ("I have been ill since yesterday", "I have been ill since 2024-02-29"),
        ("I was in Ulm last week", "I was in Ulm last week (2024-02-19 – 2024-02-25)"),
        ("I swim every Monday", "I swim every Monday"),
        ("My birthday is on 3 May", "My birthday is on 3 May"),
    ],
)
def test_only_relative_dates_are_resolved(text, resolved):
    assert with_dates_resolved(text, datetime(2024, 3, 1, 12, tzinfo=UTC), "UTC") == resolved
