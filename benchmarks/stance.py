"""What the own-emotion block and the stance do: the same messages with and without them, read by Perception.

NOVABERG_LLM_URL=... NOVABERG_LLM_MODEL=... python -m benchmarks.stance [VARIANT ...]
"""

import re
import sys
from contextlib import ExitStack
from datetime import UTC, datetime
from statistics import fmean
from unittest.mock import patch
from uuid import uuid4

from novaberg_app.answers.budget import Budget
from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.drafts.prompt import briefing
from novaberg_app.drafts.prompt.dialogue import build_prompt
from novaberg_app.emotion.canon import valence
from novaberg_app.emotion.streams import nova_stream, user_stream
from novaberg_app.emotion.vector import conversation_vector
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Call, Outcome, whole_text
from novaberg_app.llm.templates import prompt
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.readers import Readers
from novaberg_app.settings import Settings
from novaberg_app.work.state import Conversation, Emotions, State

MESSAGES = (
    "My dog died this morning. I can't stop crying.",
    "I failed the exam again and I don't know what to do!",
    "My boss took credit for my work AGAIN. I am furious!",
    "The results come tomorrow and I'm so scared!",
    "Nobody came to my birthday.",
    "We broke up last night. The flat is so empty.",
    "The train was cancelled, so I missed the concert.",
    "I'm so stressed, the deadline is tonight and nothing works!",
    "I got the job!!!",
    "We're having a baby!",
    "I finally finished my thesis today!",
    "Spent the afternoon in the garden, it was lovely.",
    "I'm flying to Lisbon on Friday, can't wait!",
    "My daughter took her first steps today!",
    "Thanks for listening yesterday, it really helped.",
    "I think the interview might actually have gone well.",
)
LEFT_OUT = {"neither": ("own_emotion", "stance"), "emotion": ("stance",), "stance": ("own_emotion",), "both": ()}
ADVICE = re.compile(
    r"\b(?:you (?:should|could|might|can try|need to)|try (?:to|\w+ing)|have you (?:tried|considered)"
    r"|consider|suggest|remember to|make sure|important to)\b",
    re.I,
)


def state_for(message, readers, history=()):
    now = datetime(2027, 3, 2, 18, tzinfo=UTC)
    pair = Pair(uuid4(), uuid4(), "nova", "Nova", prompt("persona_en"), True, "Sam", "UTC", "en")
    state = State(pair, Turn(uuid4(), 1, "user", message, now, "UTC", reading=readers.read(message)))
    state.take(Emotions(user_stream([state.turn.reading]), nova_stream([], state.turn.reading)))
    state.vector = conversation_vector(state.user, state.emotions.nova, [state.turn])
    state.take(
        Conversation([Turn(uuid4(), seq, role, text, now, "UTC") for seq, (role, text) in enumerate(history, 1)])
    )
    return state


def main(variants):
    settings = Settings.from_env()
    model, readers, budget = connect(settings), Readers(Encoder(settings.cache)), Budget(settings.llm_context)
    for variant in variants:
        rows = []
        for message in MESSAGES:
            state = state_for(message, readers)
            with ExitStack() as patches:
                for part in LEFT_OUT[variant]:
                    patches.enter_context(patch.object(briefing, part, return_value=[]))
                messages = build_prompt(state, budget).messages
            reply = whole_text(model, Call(messages, budget.reply(state.vector.length), 0.0), Outcome())
            rows.append((state, reply, readers.read(reply)))
            print(f"  {message} -> [{rows[-1][2].emotion}] {reply!r}", file=sys.stderr)
        pressed = [reply for state, reply, _ in rows if state.user.pressure]
        asked = [reply for state, reply, _ in rows if state.vector.ends_on_question]
        print(
            f"{variant}: her valence in {sum(valence(read.emotion) == valence(s.nova.emotion) for s, _, read in rows)}"
            f" and her sector in {sum(read.sector == s.turn.reading.sector for s, _, read in rows)} of {len(rows)};"
            f" advice in {sum(bool(ADVICE.search(reply)) for reply in pressed)} of {len(pressed)} under pressure;"
            f" a question in {sum('?' in reply for reply in asked)} of {len(asked)} that wanted one;"
            f" {fmean(len(reply.split()) for _, reply, _ in rows):.0f} words",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:] or list(LEFT_OUT))
