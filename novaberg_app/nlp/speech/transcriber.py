"""Transcribes recordings, one at a time. The model is fetched on first use, and leaves memory when it is idle."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from novaberg_app.errors import InvalidInput, TooManyRequests
from novaberg_app.nlp.speech.audio import RATE, Samples, samples_of, spectrum_of, spoken_windows
from novaberg_app.nlp.speech.model_files import MEL_FILTERS, TOKENIZER, fetch_whisper

SPOKEN_LANGUAGES = ("en", "de")
_IDLE_SECONDS = 600
_MOST_WAITING = 6
_TOKENS_A_SECOND = 12


@dataclass(frozen=True)
class Transcript:
    text: str
    language: str | None
    seconds: float


class Transcriber:
    """Cheap to create, and safe to share between threads."""

    def __init__(self, cache: Path, name: str) -> None:
        self._cache, self._name = cache, name
        self._places = threading.BoundedSemaphore(_MOST_WAITING)
        self._lock = threading.Lock()
        self._model: _Whisper | None = None
        self._unloading: threading.Timer | None = None

    def transcribe(self, recording: IO[bytes], language: str | None = None) -> Transcript:
        """Without a `language`, it is the likelier of German and English."""
        if not self._places.acquire(blocking=False):
            raise TooManyRequests("Too many recordings are waiting to be transcribed.", retry_after=10)
        try:
            samples, texts = samples_of(recording), []
            for window in spoken_windows(samples):
                # One window at a time, so that a long recording lets a short one through.
                with self._lock:
                    text, language = self._loaded().read(window, language)
                texts.append(text)
        finally:
            self._places.release()
        return Transcript(" ".join(filter(None, texts)), language, len(samples) / RATE)

    def _loaded(self) -> "_Whisper":
        self._model = self._model or _Whisper(fetch_whisper(self._cache, self._name))
        if self._unloading:
            self._unloading.cancel()
        self._unloading = threading.Timer(_IDLE_SECONDS, setattr, (self, "_model", None))
        self._unloading.daemon = True
        self._unloading.start()
        return self._model


class _Whisper:
    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        self._view = ctranslate2.StorageView.from_array
        self._model = ctranslate2.models.Whisper(str(folder), compute_type="int8")
        self._mel_filters = np.load(folder / MEL_FILTERS)
        self._tokenizer: Any = Tokenizer.from_file(folder / TOKENIZER).compile()

    def read(self, window: Samples, language: str | None) -> tuple[str, str]:
        heard = self._model.encode(self._view(spectrum_of(window, self._mel_filters)[None]))
        chances = {token.strip("<|>"): chance for token, chance in self._model.detect_language(heard)[0]}
        language = language or max(SPOKEN_LANGUAGES, key=chances.__getitem__)
        if language not in chances:
            raise InvalidInput("Use a code such as de or en.", field="language")
        start = ["<|startoftranscript|>", f"<|{language}|>", "<|transcribe|>", "<|notimestamps|>"]
        # The bound ends a loop, into which Whisper can fall.
        most = min(448, 2 * (16 + _TOKENS_A_SECOND * len(window) // RATE))
        (result,) = self._model.generate(heard, [start], beam_size=1, max_length=most)
        return self._tokenizer.decode(result.sequences_ids[0]).strip(), language
