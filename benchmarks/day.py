"""A real day through `novaberg up`, with where each reply's time went. Needs an idle machine.

python -m benchmarks.day [--language de] [--messages 40] [--pause-scale 1] [--drafts] [--bare-every 4]

The user has two months of history and 15 pins. A second user writes now and then, and all background work is on.
"""

import argparse
import json
import random
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.conversation import DATA, new_user, through_novaberg
from novaberg_app.embedded.home import Home
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Call, Message, Outcome, whole_text
from novaberg_app.settings import Settings
from tests.support.launched import Installation

_PAUSES = (5, 5, 10, 10, 20, 30, 60, 180)
_OTHER_USER_EVERY = 12
_PINS = {
    "en": "jazz, sudoku, Lisbon, rye bread, gardening, crime novels, cycling, green tea, knitting, the sea, chess, "
    "pottery, birds, baking, old films",
    "de": "Jazz, Sudoku, Lissabon, Roggenbrot, Gartenarbeit, Krimis, Radfahren, Grüntee, Stricken, das Meer, Schach, "
    "Töpfern, Vögel, Backen, alte Filme",
}


def give_a_past(user, language):
    """Remarks that tell nothing which the day's messages could contradict."""
    remarks = (DATA / ("conversation.de.txt" if language == "de" else "conversation.txt")).read_text("utf-8")
    lines, now = remarks.splitlines(), datetime.now(UTC)
    turns = [
        {"role": "user", "content": lines[n % len(lines)], "at": (now - timedelta(hours=4 * n + 24)).isoformat()}
        for n in range(360)
    ]
    user.post("/turns", turns=turns)
    for value in _PINS[language].split(", "):
        user.post("/facts", attribute="likes", value=value, pinned=True)
    user.settle(seconds=600)


def where_the_time_went(trace):
    def total(field, *nodes):
        return sum(step[field] for step in trace if not nodes or step["node"] in nodes)

    checks, second_tries = total("ms", "thinker", "tribunal") / 1000, total("ms", "corrector") / 1000
    before = (total("ms") - total("ms", "responder")) / 1000 - checks - second_tries
    return (
        f"before the model {before:.1f} s, waiting {total('waited_ms') / 1000:.1f} s, "
        f"{total('tokens_read')} tokens read anew, {total('tokens_written')} written, "
        f"checks {checks:.1f} s, second tries {second_tries:.1f} s"
    )


def bare_first_texts(model, exchanges, chosen):
    """The same history is in the server's cache before each timed call."""
    for at in chosen:
        history = [
            Message(role, text)
            for each in exchanges[:at]
            for role, text in (("user", each["message"]), ("assistant", each["answer"]["reply"]))
        ]
        whole_text(model, Call([*history, Message("user", "[")], 1, warms_only=True), Outcome())
        started = time.perf_counter()
        next(model.stream(Call([*history, Message("user", exchanges[at]["message"])], 20), Outcome()))
        yield time.perf_counter() - started


def main(options):
    messages = (DATA / f"day.{options.language}.txt").read_text("utf-8").splitlines()[: options.messages]
    rng, exchanges = random.Random(1), []
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(Path(folder) / "home", admin_key="benchmark") as novaberg,
    ):
        novaberg.up()
        other, user = (new_user(novaberg, options.language) for _ in range(2))
        give_a_past(user, options.language)
        user.request("POST", "/chat/draft", json={"message": ""})
        time.sleep(30)
        for number, message in enumerate(messages, 1):
            pause = rng.choice(_PAUSES) * options.pause_scale
            exchanges += through_novaberg(user, [message], pause, with_draft=options.drafts)
            print(f"  ({where_the_time_went(exchanges[-1]['answer']['trace'])})", flush=True)
            if number % _OTHER_USER_EVERY == 0:
                other.chat(messages[-1 - number // _OTHER_USER_EVERY])
        started = time.perf_counter()
        user.settle(seconds=1800)
        print(f"Background work was done {time.perf_counter() - started:.0f} s after the last message.")
        print("Facts:", json.dumps([fact["text"] for fact in user.items("/facts")][:-15], ensure_ascii=False))
        asked = [at for at, each in enumerate(exchanges) if any(step["llm_calls"] for step in each["answer"]["trace"])]
        for name, firsts in (("All", exchanges), ("The model's", [exchanges[at] for at in asked])):
            middle, slow = np.percentile([each["first"] for each in firsts], (50, 95))
            print(f"{name} {len(firsts)} replies: first text after {middle:.1f} s (median), 95% within {slow:.1f} s")
        busy, idle = (
            [exchanges[at]["first"] for at in asked if bool(exchanges[at]["owed"]) == each] for each in (1, 0)
        )
        if busy and idle:
            print(f"With background work owed: {median(busy):.1f} s ({len(busy)}); with none: {median(idle):.1f} s")
        if options.bare_every:
            settings = replace(Settings.from_env(Home(novaberg.home).read_record().variables), llm_timeout=600)
            bare = median(bare_first_texts(connect(settings), exchanges, asked[:: options.bare_every]))
            print(f"Bare: {bare:.1f} s (median). Against it: {middle / bare:.1f}, {slow / bare:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", choices=_PINS, default="en")
    parser.add_argument("--messages", type=int, default=40)
    parser.add_argument("--pause-scale", type=float, default=1, help="Pauses take 5 s to 3 minutes, times this.")
    parser.add_argument("--drafts", action="store_true", help="Send each message as a draft first, as the page does.")
    parser.add_argument("--bare-every", type=int, default=4, help="Repeat every Nth call bare; 0 for none.")
    main(parser.parse_args())
