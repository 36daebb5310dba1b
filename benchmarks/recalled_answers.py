"""Whether the model answers a question from what was recalled, with and without the prompt's example exchange.

NOVABERG_LLM_URL=... NOVABERG_LLM_MODEL=... python -m benchmarks.recalled_answers
"""

import re
import sys
from contextlib import nullcontext
from datetime import timedelta
from unittest.mock import patch
from uuid import uuid4

from benchmarks.stance import state_for
from novaberg_app.answers.budget import Budget
from novaberg_app.domain.hit import Hit
from novaberg_app.drafts.prompt import dialogue
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Call, Outcome, whole_text
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.readers import Readers
from novaberg_app.settings import Settings

SAMPLES, REPLY_TOKENS = 3, 36
# The question, the word that her answer needs, and what she recalls.
QUESTIONS = (
    ("What is my dog called?", "biscuit", "We got a puppy and named him Biscuit.", "The vet was expensive."),
    ("Where does my brother live?", "ljubljana", "My brother moved to Ljubljana.", "I hate moving house."),
    ("What am I allergic to?", "walnut", "I am allergic to walnuts.", "I had a headache all day."),
    ("Which instrument do I play?", "bassoon", "I play the bassoon in an orchestra.", "The concert was sold out."),
    ("what did i study", "geology", "I did my degree in geology.", "I should read more."),
    ("Who is my boss?", "okafor", "My new boss, Mrs Okafor, seems strict.", "The meeting ran late."),
    ("Do you know which team I support?", "everton", "I've been an Everton fan all my life.", "We lost again."),
    ("What colour did I paint the kitchen?", "yellow", "I painted the kitchen yellow.", "My back hurts."),
    ("Remind me where I met my wife?", "dublin", "I met my wife on a ferry to Dublin.", "My wife is away."),
    ("How old is my daughter?", "seven|7", "My daughter turned seven today.", "The cake fell flat."),
)
HISTORY = (
    ("user", "Morning."),
    ("assistant", "Good morning! Did you sleep well?"),
    ("user", "Not bad, thanks."),
    ("assistant", "Glad to hear it. A decent night makes the whole day easier."),
)
# She tells the user's life as her own, narrates, or shows the notes.
OUT_OF_ROLE = re.compile(
    r"\b(?:my|nova|background|companion|sam(?:'s| has| is| said| mentioned)"
    r"|I(?: am|'m) allergic|I (?:play|studied|support|painted|met|did))\b",
    re.I,
)


def recalling(readers, question, memories, history):
    state = state_for(question, readers, history)
    then = state.at - timedelta(days=3)
    state.draft.shown = [Hit(kind="turn", id=uuid4(), text=text, at=then, score=1, turn_ids=[]) for text in memories]
    return state


def main():
    settings = Settings.from_env()
    model, readers, budget = connect(settings), Readers(Encoder(settings.cache)), Budget(settings.llm_context)

    def right_answers(history):
        right = 0
        for question, word, *memories in QUESTIONS:
            prompt = dialogue.build_prompt(recalling(readers, question, memories, history), budget)
            for _ in range(SAMPLES):
                reply = whole_text(model, Call(prompt.messages, REPLY_TOKENS, 0.6), Outcome())
                print(f"  {question} -> {reply!r}", file=sys.stderr)
                right += bool(re.search(word, reply, re.I)) and not OUT_OF_ROLE.search(reply)
        return f"{right} of {SAMPLES * len(QUESTIONS)}"

    without = patch.object(dialogue, "example_exchange", return_value=[])
    for name, variant in (("with the example", nullcontext()), ("without it", without)):
        with variant:
            print(f"{name}: {right_answers(())} with no history, {right_answers(HISTORY)} after two exchanges")


if __name__ == "__main__":
    main()
