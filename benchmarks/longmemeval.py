"""LongMemEval through the HTTP API: whether search names a right session, and whether the prompt gets all evidence.

python -m benchmarks.longmemeval DATA_FOLDER

The model is scripted: only what reaches it is measured.
"""

import argparse
import gzip
import json
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

from benchmarks.locomo import take_in
from novaberg_app.domain.turn import MAX_MESSAGE_CHARACTERS
from tests.support.client import Client
from tests.support.servers import running_servers
from tests.support.stack import Stack

TUNED_ON = 20


@dataclass(frozen=True)
class Case:
    question: str
    kind: str
    at: str
    turns: list[dict]
    """As POST /turns takes them. An `external_id` is the session's id, a slash and the turn's place."""
    evidence: frozenset[str]
    sessions: frozenset[str]


def load(data: Path) -> list[Case]:
    with gzip.open(data / "longmemeval" / "s_sample.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [_case(json.loads(line)) for line in lines]


def _case(row: dict) -> Case:
    turns, evidence = [], set()
    for name, day, session in zip(
        row["haystack_session_ids"], row["haystack_dates"], row["haystack_sessions"], strict=True
    ):
        for place, turn in enumerate(session):
            if content := turn["content"].strip()[:MAX_MESSAGE_CHARACTERS]:
                id = f"{name}/{place}"
                turns.append({"role": turn["role"], "content": content, "at": _moment(day), "external_id": id})
                evidence |= {id} if turn.get("has_answer") else set()
    sessions = frozenset(row["answer_session_ids"])
    return Case(
        row["question"], row["question_type"], _moment(row["question_date"]), turns, frozenset(evidence), sessions
    )


def _moment(written: str) -> str:
    return datetime.strptime(written, "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC).isoformat()


def measure(stack: Stack, user: Client, case: Case) -> dict[str, float]:
    hits = user.get("/recall", q=case.question, at=case.at, limit=50)["items"]
    sessions = list(dict.fromkeys(hit["external_id"].rpartition("/")[0] for hit in hits if hit["external_id"]))
    stack.model.reset()
    answer = user.chat(case.question, sent_at=case.at)
    user.delete(f"/turns/{answer['turn_id']}")
    asked = [call["messages"][-1]["content"] for call in stack.model.plain_calls]
    return {
        "right session in five": not case.sessions.isdisjoint(sessions[:5]),
        "all evidence": case.evidence <= {hit["external_id"] for hit in answer["recalled"]},
        "characters of notes": len(asked[0]) - len(case.question) if asked else 0,
    }


def report(cases: list[Case], results: list[dict[str, float]], every: int) -> None:
    groups = defaultdict(list)
    for number, (case, result) in enumerate(zip(cases, results, strict=True)):
        for group in ("all", case.kind, "the first 20" if number * every < TUNED_ON else "the others"):
            groups[group].append(result)
    for group, each in sorted(groups.items()):
        figures = ", ".join(f"{name} {mean(result[name] for result in each):.2f}" for name in each[0])
        print(f"{group:26}{len(each):3} questions: {figures}")
    print(f"The longest notes have {max(result['characters of notes'] for result in results)} characters.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--kinds", nargs="+", help="only questions of these types")
    parser.add_argument("--every", type=int, default=1, help="takes only every Nth question")
    options = parser.parse_args()
    cases = [case for case in load(options.data) if case.kind in (options.kinds or [case.kind])][:: options.every]
    with running_servers() as servers, Stack(servers) as stack:
        report(cases, [measure(stack, take_in(stack, case.turns), case) for case in cases], options.every)


if __name__ == "__main__":
    main()
