"""Plays everyday errands against the whole service, a new user each, and checks the stores afterwards.

Usage: python -m benchmarks.errands [FILE] [--show] [--planner-url URL --model NAME]

A scripted model makes the small talk. With `--planner-url`, a real model behind that OpenAI-compatible URL plans.
"""

import argparse
from datetime import datetime
from pathlib import Path

import requests

from novaberg_app.settings import Settings
from tests.support.errands import ERRANDS, judge, read_errands, send
from tests.support.scripted_model import schema_of
from tests.support.servers import running_servers
from tests.support.stack import STEADY, Stack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", default=ERRANDS)
    parser.add_argument("--show", action="store_true", help="print the errands that failed")
    parser.add_argument("--planner-url")
    parser.add_argument("--model", default="")
    arguments = parser.parse_args()
    errands = read_errands(arguments.file.read_text("utf-8"))
    headers = {"Authorization": f"Bearer {Settings.from_env().llm_key}"}

    def plan(body: dict) -> str | None:
        if "intent" not in (schema_of(body) or {}).get("properties", {}):
            return None
        asked = {name: value for name, value in body.items() if not name.startswith("stream")}
        answer = requests.post(
            f"{arguments.planner_url}/chat/completions",
            json=asked | {"model": arguments.model},
            headers=headers,
            timeout=300,
        )
        answer.raise_for_status()
        return answer.json()["choices"][0]["message"]["content"]

    planner = "model" if arguments.planner_url else "off"
    with running_servers() as servers, Stack(servers, STEADY, planner=planner) as stack:
        stack.model.respond = plan if arguments.planner_url else None
        results = []
        for errand in errands:
            stack.set_clock(datetime.fromisoformat(errand["sent_at"]))
            user = stack.new_user(language=errand["language"])
            sent = send(user, errand)
            user.settle()
            results.append((errand, played := judge(user, errand, *sent)))
            if arguments.show and (not played.is_right or (errand["nothing"] and played.asked)):
                print(errand["id"], *played.transcript, f"missing {played.missing}, wrong {played.wrong}\n", sep="\n")
    real = [played for errand, played in results if not errand["nothing"]]
    talk = [played for errand, played in results if errand["nothing"]]
    print(
        f"Done: {sum(p.is_right for p in real)} of {len(real)}, {sum(p.is_right and p.asked for p in real)} after a yes"
    )
    print(f"Talk left alone: {sum(p.is_right for p in talk)} of {len(talk)}; asked about: {sum(p.asked for p in talk)}")
    print(f"With a wrong write: {sum(bool(played.wrong) for _, played in results)} of {len(results)}")
    print(f"Reached the model Planner: {sum(played.planned for _, played in results)}")


if __name__ == "__main__":
    main()
