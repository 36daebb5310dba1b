"""The model Planner only proposes, and only words of the message."""

import pytest

from novaberg_app.language.understanding.intents import BY_LABEL, AddItems, Remind
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Outcome
from novaberg_app.llm.planner import plan
from novaberg_app.settings import Settings
from tests.support.scripted_model import ScriptedModel

MESSAGE = "Oliven und Feta fehlen, stups mich um fünf"


@pytest.fixture
def planned():
    with ScriptedModel() as server:

        def answering(answer):
            server.respond = lambda _: answer
            return plan(
                connect(Settings(llm_url=server.url, llm_model="scripted")), MESSAGE, BY_LABEL.values(), Outcome()
            )

        yield answering


def test_copied_words_become_an_intent(planned):
    assert planned({"intent": "list_add", "items": ["Oliven", "feta"]}) == AddItems(MESSAGE, ("Oliven", "feta"))
    assert planned({"intent": "remind", "when": "um fünf"}) == Remind(MESSAGE, when="um fünf")


@pytest.mark.parametrize(
    "answer",
    [
        {"intent": "none"},
        {"intent": "list_add", "items": ["olives", "Feta"]},
        {"intent": "remind", "title": "Oliven", "when": "2093-03-11T17:00"},
    ],
)
def test_talk_a_translation_and_a_date_of_the_models_own_give_nothing(planned, answer):
    assert planned(answer) is None
