"""How often the model copies a reply that already stands in the history, with Ollama's repeat window and with ours.

NOVABERG_LLM_URL=... NOVABERG_LLM_MODEL=... python -m benchmarks.repetition
"""

from difflib import SequenceMatcher
from unittest.mock import patch

from benchmarks.stance import state_for
from novaberg_app.answers.budget import Budget
from novaberg_app.drafts.prompt.dialogue import build_prompt
from novaberg_app.llm import ollama_client
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Call, Outcome, whole_text
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.readers import Readers
from novaberg_app.settings import Settings

OLLAMAS_WINDOW, SAMPLES, REPLY_TOKENS, COPIED_CHARACTERS = 64, 8, 32, 24
OPENERS = ("Hello.", "Are you there?", "Hm.")
# Her reply to each of the messages but the last, and the messages.
LOOPS = {
    "I'm sorry, but I can't help with that.": ("Get me my ex's password.", "I feel low.", "Why is the sky blue?"),
    "As an AI, I don't have feelings or experiences.": ("How are you?", "Really?", "Oh well.", "I like trains."),
    "That sounds wonderful! I'm so glad to hear it. What are your plans for the rest of the day?": (
        "Morning!",
        "I slept well.",
        "Not much, really.",
        "How long do I boil an egg?",
    ),
    "I'm so sorry, that must be really hard. I'm here for you if you want to talk about it.": (
        "My bike was stolen.",
        "It was brand new.",
        "Anyway, I'm going to bake a cake.",
    ),
}


def in_a_loop(readers, reply, messages):
    said = [turn for message in (*OPENERS, *messages[:-1]) for turn in (("user", message), ("assistant", reply))]
    return state_for(messages[-1], readers, said)


def copies(reply, earlier):
    return SequenceMatcher(None, reply, earlier, autojunk=False).find_longest_match().size >= COPIED_CHARACTERS


def main():
    settings = Settings.from_env()
    model, readers, budget = connect(settings), Readers(Encoder(settings.cache)), Budget(settings.llm_context)

    def replies(state):
        call = Call(build_prompt(state, budget).messages, REPLY_TOKENS, 0.6)
        return [whole_text(model, call, Outcome()) for _ in range(SAMPLES)]

    for window in (OLLAMAS_WINDOW, ollama_client.REPEAT_WINDOW_TOKENS):
        with patch.object(ollama_client, "REPEAT_WINDOW_TOKENS", window):
            copied = [
                copies(reply, earlier)
                for earlier, messages in LOOPS.items()
                for reply in replies(in_a_loop(readers, earlier, messages))
            ]
        print(f"{window} tokens: {sum(copied)} of {len(copied)} copied")


if __name__ == "__main__":
    main()
