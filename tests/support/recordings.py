"""Recordings for the tests of speech."""

import io
import wave
from pathlib import Path

# "Put milk and bread on my shopping list", synthesised with Piper's voice en_US-ljspeech (public domain).
SPOKEN = Path(__file__).with_name("shopping_list.ogg")
SMALLEST_WHISPER = "openai/whisper-tiny"


def silence(seconds, rate=8000):
    recording = io.BytesIO()
    with wave.open(recording, "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(bytes(2 * rate * seconds))
    return recording.getvalue()
