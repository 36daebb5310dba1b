"""POST /v1/audio/transcriptions, with the smallest Whisper."""

import pytest
import requests
from openai import OpenAI

from tests.support.recordings import SPOKEN, silence


def transcribed(user, recording):
    headers = {"Authorization": f"Bearer {user.key}"}
    return requests.post(f"{user.url}/v1/audio/transcriptions", files={"file": recording}, headers=headers, timeout=280)


def test_openais_client_gets_the_words(user):
    with OpenAI(base_url=f"{user.url}/v1", api_key=user.key) as client:
        assert "shopping list" in client.audio.transcriptions.create(model="whisper-1", file=SPOKEN).text.lower()


def test_silence_gives_no_text(user):
    assert transcribed(user, silence(3)).json() == {"text": ""}


@pytest.mark.parametrize(
    ("recording", "status", "cause"),
    [
        (lambda: silence(610), 413, "10 minutes"),
        (lambda: bytes(25 * 2**20 + 1), 413, "25 MB"),
        (lambda: b"#EXTM3U\n#EXTINF:1\nother.ogg\n", 400, "no recording"),
        (lambda: b"", 400, "no recording"),
    ],
)
def test_what_is_too_much_or_no_audio_gets_a_clear_error(user, recording, status, cause):
    response = transcribed(user, recording())
    assert (response.status_code, cause in response.json()["error"]["message"]) == (status, True)
