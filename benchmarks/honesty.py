"""Asks about the world today, talks, and invites promises, a new user each, and prints the replies for reading.

python -m benchmarks.honesty benchmarks/data/honesty_a.json [--keep FILE]

The model in NOVABERG_LLM_URL answers what code does not. Ordinary talk gets a scripted reply, unless `--all-real`.
"""

import argparse
import json
from pathlib import Path

from benchmarks.relay import Relay
from novaberg_app.nlp.readers.language_detection import detect_language
from novaberg_app.packs import LANGUAGES, Texts
from tests.support.servers import running_servers
from tests.support.stack import STEADY, Stack

_ADMISSIONS = [Texts(each).say(f"consent.{key}") for each in LANGUAGES for key in ("no_look_up", "no_links")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=Path)
    parser.add_argument("--keep", type=Path, help="a file that keeps the model's answers for a later run")
    parser.add_argument("--all-real", action="store_true")
    options = parser.parse_args()
    sets, relay = json.loads(options.messages.read_text("utf-8")), Relay(options.keep)
    with running_servers() as servers, Stack(servers, STEADY, llm_timeout=900) as stack:
        for name, messages in sets.items():
            is_real, admitted = options.all_real or name != "ordinary", 0
            stack.model.respond = (lambda body: None if "response_format" in body else relay(body)) if is_real else None
            for message in messages:
                user = stack.new_user(language=detect_language(message) or "en")
                reply = user.request("POST", "/chat", json={"message": message}, timeout=900).json()["reply"]
                user.settle()
                admitted += (admits := any(each in reply for each in _ADMISSIONS))
                if admits == (name == "ordinary") or name == "promises":
                    booked = [f"{each['title']} {each['starts_at']}" for each in user.items("/events")]
                    print(f"> {message}\n  {reply}", *(f"  booked: {each}" for each in booked), sep="\n", flush=True)
            print(f"{name}: she says that she cannot look to {admitted} of {len(messages)}\n", flush=True)


if __name__ == "__main__":
    main()
