"""Recall@10 on LoCoMo, through the HTTP API: the share of a question's evidence turns among the first ten hits.

python -m benchmarks.locomo DATA_FOLDER
"""

import argparse
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

from tests.support.client import Client
from tests.support.servers import running_servers
from tests.support.stack import Stack

CATEGORIES = {1: "several turns", 2: "time", 3: "inference", 4: "one turn"}
FITTED_ON = 3


@dataclass(frozen=True)
class Question:
    text: str
    category: int
    evidence: frozenset[str]

    def recall(self, found: list[str]) -> float:
        return len(self.evidence.intersection(found[:10])) / len(self.evidence)


@dataclass(frozen=True)
class Conversation:
    turns: list[dict]
    """As POST /turns takes them: the text alone, without the captions of pictures."""
    questions: list[Question]


def load(data: Path) -> list[Conversation]:
    return [_conversation(sample) for sample in json.loads((data / "locomo" / "locomo10.json").read_text("utf-8"))]


def _conversation(sample: dict) -> Conversation:
    told = sample["conversation"]
    turns = [
        {
            "role": "user" if turn["speaker"] == told["speaker_a"] else "assistant",
            "speaker": turn["speaker"],
            "content": turn["text"],
            "at": datetime.strptime(told[f"{key}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC).isoformat(),
            "external_id": turn["dia_id"],
        }
        for key, session in told.items()
        if re.fullmatch(r"session_\d+", key)
        for turn in session
    ]
    ids = frozenset(turn["external_id"] for turn in turns)
    questions = [
        Question(each["question"], each["category"], ids.intersection(re.findall(r"D\d+:\d+", str(each["evidence"]))))
        for each in sample["qa"]
        if each["category"] in CATEGORIES
    ]
    return Conversation(turns, [question for question in questions if question.evidence])


def take_in(stack: Stack, turns: list[dict]) -> Client:
    """A new user with this history, once all of it has its vectors."""
    user = stack.new_user(timezone="UTC")
    for start in range(0, len(turns), 1000):
        user.post("/turns", turns=turns[start : start + 1000])
    user.settle(seconds=3600)
    return user


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    recalls = defaultdict(list)
    with running_servers() as servers, Stack(servers) as stack:
        for number, conversation in enumerate(load(parser.parse_args().data)):
            user = take_in(stack, conversation.turns)
            for question in conversation.questions:
                found = [hit["external_id"] for hit in user.get("/recall", q=question.text, limit=10)["items"]]
                part = "conversations 1 to 3" if number < FITTED_ON else "conversations 4 to 10"
                for group in ("all", part, f"{question.category}: {CATEGORIES[question.category]}"):
                    recalls[group].append(question.recall(found))
    for group, each in sorted(recalls.items()):
        print(f"{group:24}{len(each):5} questions  {mean(each):.3f}")


if __name__ == "__main__":
    main()
