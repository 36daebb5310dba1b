"""Plays scripted dialogues against the whole service, with a scripted model, and checks the stores afterwards.

Usage: python -m benchmarks.dialogues [--part tuning|aside] [--show]
"""

import argparse
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from tests.support.client import Client
from tests.support.servers import running_servers
from tests.support.stack import Stack

SCRIPT = Path(__file__).parent / "data" / "dialogues.txt"
START = datetime.fromisoformat("2026-03-11T10:00+01:00")


@dataclass
class Step:
    message: str
    model_says: str | None = None
    reply_holds: str = ""


@dataclass
class Errand:
    language: str
    steps: list[Step] = field(default_factory=list)
    end_state: list[str] = field(default_factory=list)


@dataclass
class Played:
    transcript: list[str]
    missing: list[str]
    wrong: list[str]
    """Rows that should not be there, or not like this."""


def read_errands(script: str) -> list[Errand]:
    errands: list[Errand] = []
    for line in script.splitlines():
        mark, _, text = line.strip().partition(" ")
        if mark == "==":
            errands.append(Errand(text))
        elif mark == ">":
            errands[-1].steps.append(Step(text.replace("\\n", "\n")))
        elif mark == "<":
            errands[-1].steps[-1].model_says = text
        elif mark == "~":
            errands[-1].steps[-1].reply_holds = text
        elif mark not in ("", "#"):
            errands[-1].end_state.append(line.strip())
    return errands


def play(stack: Stack, errand: Errand, at: datetime = START) -> Played:
    user = stack.new_user(language=errand.language)
    played = Played([], [], [])
    for step in errand.steps:
        stack.model.reset()
        if step.model_says:
            stack.model.say(step.model_says)
        reply = user.chat(step.message, sent_at=at.isoformat())["reply"]
        played.transcript += [f"> {step.message}", reply]
        if step.reply_holds.casefold() not in reply.casefold():
            played.missing.append(f"~ {step.reply_holds}")
    user.settle()
    played.wrong = _stored(user)
    for expected in errand.end_state:
        found = next((row for row in played.wrong if _fits(expected, row)), None)
        if found:
            played.wrong.remove(found)
        else:
            played.missing.append(expected)
    return played


def _stored(user: Client) -> list[str]:
    rows = [f"event {e['title']} @ {e['starts_at'][:16]} {e['rrule'] or ''}".strip() for e in user.items("/events")]
    for note in user.items("/notes"):
        items = ", ".join(f"{'[x] ' if item['done'] else ''}{item['text']}" for item in note["items"])
        rows.append(f"note {note['text']}" if note["text"] else f"note {note['title']}: {items}".strip())
    rows += [f"directive {directive['text']}" for directive in user.items("/directives")]
    return rows + [f"fact {fact['quote']}" for fact in user.items("/facts")]


def _fits(expected: str, row: str) -> bool:
    """Titles, times and items have to be exact, case aside. A text only has to hold the words."""
    (kind, wanted), (row_kind, stored) = (text.casefold().split(" ", 1) for text in (expected, row))
    separator = {"event": " @ ", "note": ":"}.get(kind)
    if not separator or separator not in wanted:
        return kind == row_kind and wanted in stored
    titles, _, rest = wanted.partition(separator)
    return kind == row_kind and stored in (f"{title}{separator}{rest}" for title in titles.split("|"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=("tuning", "aside"))
    parser.add_argument("--show", action="store_true", help="print the errands that failed")
    arguments = parser.parse_args()
    errands = read_errands(SCRIPT.read_text(encoding="utf-8"))
    parts = {"tuning": [each for number, each in enumerate(errands, 1) if number % 3], "aside": errands[2::3]}
    with running_servers() as servers, Stack(servers) as stack:
        for name in [arguments.part] if arguments.part else parts:
            results = []
            for errand in parts[name]:
                stack.set_clock(START)
                results.append(play(stack, errand))
            failed = [result for result in results if result.missing or result.wrong]
            wrong = sum(bool(result.wrong) for result in results)
            print(f"{name}: {len(results) - len(failed)} of {len(results)} right, {wrong} with a wrong or doubled row")
            for result in failed if arguments.show else ():
                print(*result.transcript, f"missing {result.missing}, wrong {result.wrong}\n", sep="\n")


if __name__ == "__main__":
    main()
