"""How often goals are activated: on LoCoMo turns, and on model-labelled lines on and off their topic.

python -m benchmarks.goals DATA_FOLDER
"""

import json
import sys
from pathlib import Path

import numpy as np

from novaberg_app.emotion.drive import ACTIVATION_THRESHOLD
from novaberg_app.inner_life.topics import topics_of
from novaberg_app.llm.templates import phrases
from novaberg_app.llm.wording import Wording
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.settings import Settings

LINES = json.loads((Path(__file__).parent / "data" / "goal_lines.json").read_text(encoding="utf-8"))
FORMED_MOTIVATION = 0.8
TUNING_CONVERSATIONS = 3


def typical_goals(language):
    """Nova's first goals, and two such as she forms later, as (text, motivation)."""
    first = [(goal[language], goal["motivation"]) for goal in phrases("first_goals")["goal"]]
    words = Wording(language)
    return first + [(words.say("goal.formed", topic=topic), FORMED_MOTIVATION) for topic in LINES[language]["topics"]]


def strengths(encoder, goals, texts):
    """One row for each text, one column for each goal."""
    wanted = topics_of(encoder, [text for text, _ in goals])
    return topics_of(encoder, texts) @ wanted.T * np.array([motivation for _, motivation in goals])


def main(data):
    encoder = Encoder(Settings.from_env().cache)
    strongest = []
    for sample in json.loads((data / "locomo" / "locomo10.json").read_text(encoding="utf-8")):
        sessions = (value for value in sample["conversation"].values() if isinstance(value, list))
        texts = [turn["text"] for session in sessions for turn in session]
        strongest.append(strengths(encoder, typical_goals("en"), texts).max(axis=1))
    tuning, every = np.concatenate(strongest[:TUNING_CONVERSATIONS]), np.concatenate(strongest)
    for threshold in (0.17, 0.19, 0.21, 0.23, 0.25, 0.30):
        print(
            f"threshold {threshold:.2f}: {np.mean(tuning >= threshold):.1%} of turns in the first three conversations"
        )
    print(f"in use, {ACTIVATION_THRESHOLD}: {np.mean(every >= ACTIVATION_THRESHOLD):.1%} of all {len(every)} turns")
    for language, lines in LINES.items():
        goals = typical_goals(language)
        on = np.concatenate([strengths(encoder, goals, group)[:, i] for i, group in enumerate(lines["on_topic"])])
        off = strengths(encoder, goals, lines["off_topic"]).max(axis=1)
        print(
            f"{language}: {np.mean(on >= ACTIVATION_THRESHOLD):.0%} of {len(on)} on-topic lines activate their goal, "
            f"{np.mean(off >= ACTIVATION_THRESHOLD):.0%} of {len(off)} off-topic lines activate any"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
