"""Speaks ten everyday errands in each language to the service: word error rate, time, and whether the write is right.

python -m benchmarks.speech --en COMMAND --de COMMAND [--model NAME]

A command reads a text on its standard input and writes speech to the WAV file `{}`, as in
"espeak-ng -v de -w {}" or "piper -m en_US-ljspeech-medium.onnx -f {}".
"""

import argparse
import re
import shlex
import subprocess
import tempfile
import time
import wave
from datetime import datetime
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median

import requests

from novaberg_app.settings import Settings
from tests.support.client import Client
from tests.support.errands import ERRANDS, judge, read_errands, send
from tests.support.servers import running_servers
from tests.support.stack import STEADY, Stack


def chosen_errands(language: str) -> list[dict]:
    """Return ten errands of one message each, spread evenly over the set."""
    listed = read_errands(ERRANDS.read_text("utf-8"))
    single = [each for each in listed if each["language"] == language and len(each["messages"]) == 1]
    real = [each for each in single if each["events"] or each["items"]]
    return [real[number * len(real) // 10] for number in range(10)]


def word_errors(said: str, heard: str) -> tuple[int, int]:
    """Return the wrong and the spoken words. "8" for "eight" counts as wrong."""
    spoken, written = (re.findall(r"\w+", text.lower().replace("'", "")) for text in (said, heard))
    edits = SequenceMatcher(None, spoken, written, autojunk=False).get_opcodes()
    return sum(max(b - a, d - c) for kind, a, b, c, d in edits if kind != "equal"), len(spoken)


def transcribe(user: Client, recording: Path) -> str:
    headers, files = {"Authorization": f"Bearer {user.key}"}, {"file": recording.read_bytes()}
    return requests.post(f"{user.url}/v1/audio/transcriptions", files=files, headers=headers, timeout=900).json()[
        "text"
    ]


def measure(stack: Stack, language: str, command: str, recording: Path) -> None:
    wrong, words, right, lengths, times = 0, 0, 0, [], []
    for errand in chosen_errands(language):
        said = errand["messages"][0]
        speak = [part.format(recording) for part in shlex.split(command)]
        subprocess.run(speak, input=said.encode(), check=True, capture_output=True)
        with wave.open(str(recording)) as file:
            lengths.append(file.getnframes() / file.getframerate())
        stack.set_clock(datetime.fromisoformat(errand["sent_at"]))
        user = stack.new_user(language=language)
        if not times:
            transcribe(user, recording)  # The first call loads the model.
        started = time.perf_counter()
        heard = transcribe(user, recording)
        times.append(time.perf_counter() - started)
        sent = send(user, errand | {"messages": [heard or "..."]})
        user.settle()
        is_right, (errors, count) = judge(user, errand, *sent).is_right, word_errors(said, heard)
        wrong, words, right = wrong + errors, words + count, right + is_right
        print(f"{'right' if is_right else 'WRONG'} {lengths[-1]:.1f} s in {times[-1]:.1f} s: {said!r} as {heard!r}")
    print(f"{language}: word error rate {wrong / words:.2f}, {right} of 10 right")
    print(f"{median(lengths):.1f} s of speech in {median(times):.1f} s (medians), at worst {max(times):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--en", required=True)
    parser.add_argument("--de", required=True)
    parser.add_argument("--model", default=Settings.from_env().speech_model)
    options = parser.parse_args()
    with (
        running_servers() as servers,
        Stack(servers, STEADY, speech_model=options.model) as stack,
        tempfile.TemporaryDirectory() as folder,
    ):
        for language in ("en", "de"):
            measure(stack, language, getattr(options, language), Path(folder) / "errand.wav")


if __name__ == "__main__":
    main()
