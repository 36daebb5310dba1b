"""How many false confirmations would be sent, and how many harmless replies would lose a sentence.

python -m benchmarks.confirmations FILE [--show]
python -m benchmarks.confirmations --locomo DATA_FOLDER

FILE holds JSON lines of {language, message, reply, false_confirmation}. The stores are taken to be empty, and no
promise to be booked. A false confirmation counts as sent unless a sentence is dropped, which also brings the offer
or the remark that nothing was stored. With --locomo, each turn is the harmless reply to the one before it.
"""

import argparse
import json
import time
from itertools import pairwise
from pathlib import Path

from novaberg_app.domain.sentences import sentence_spans
from novaberg_app.nlp.claims import ClaimReader, confirmations_in
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.settings import Settings

EVERY_NTH_TURN = 4


def dropped(reader, case):
    sentences = [case["reply"][start:end] for start, end in sentence_spans(case["reply"])]
    return [sentences[at] for at in confirmations_in(reader, sentences, reader.read_message(case["message"]))]


def locomo_cases(data):
    for sample in json.loads((data / "locomo" / "locomo10.json").read_text("utf-8")):
        turns = [turn["text"] for value in sample["conversation"].values() if isinstance(value, list) for turn in value]
        for message, reply in list(pairwise(turns))[::EVERY_NTH_TURN]:
            yield {"language": "en", "message": message, "reply": reply, "false_confirmation": False}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--locomo", action="store_true")
    parser.add_argument("--show", action="store_true", help="print the cases that went wrong")
    arguments = parser.parse_args()
    if arguments.locomo:
        cases = list(locomo_cases(arguments.path))
    else:
        cases = [json.loads(line) for line in arguments.path.read_text("utf-8").splitlines() if line.strip()]
    reader = ClaimReader(Encoder(Settings.from_env().cache))
    reader.read_message("Hello")
    started = time.process_time()
    results = [(case, dropped(reader, case)) for case in cases]
    print(f"{(time.process_time() - started) / len(cases) * 1000:.0f} ms of CPU time for a message and its reply")
    for language in [*sorted({case["language"] for case in cases}), "all"]:
        some = [(case["false_confirmation"], lost) for case, lost in results if language in (case["language"], "all")]
        sent = [not lost for false, lost in some if false]
        harmed = [bool(lost) for false, lost in some if not false]
        print(
            f"{language}: {sum(sent)} of {len(sent)} false ones sent, {sum(harmed)} of {len(harmed)} harmless dropped"
        )
    for case, lost in results:
        if arguments.show and case["false_confirmation"] != bool(lost):
            print("dropped" if lost else "sent", case["message"], ">>", case["reply"], lost or "")


if __name__ == "__main__":
    main()
