"""Runs the network on some more tokens of a sequence."""

import mmap
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from novaberg_app.embedded.runtime.adapters import Adapter
from novaberg_app.embedded.runtime.files import GRAPH
from novaberg_app.embedded.runtime.graphs import Description
from novaberg_app.nlp.onnx_graph import open_session

Floats = NDArray[np.float32]

# With fewer, the time goes into fetching the weights, and the quick reader's are larger.
_QUICKER_FROM_TOKENS = 9
# A step that is broken off is lost, so one should take a second or two.
_BATCH_TOKENS, _QUICK_BATCH_TOKENS = 64, 128


@dataclass(eq=False)
class Cache:
    """What the network has read. The axes of `states`: layer, keys or values, head, position, number."""

    states: Floats
    conversation: str
    tokens: list[int] = field(default_factory=list)
    users: int = 0
    longest: int = 0
    is_whole: bool = False
    """Its prompt was read to the end."""
    adapter: Adapter = field(default_factory=dict)
    """All its tokens are read with this."""


class Network:
    """Not safe to share between threads, except for `interrupt`."""

    def __init__(self, folder: Path, context: int, threads: int, quick_reader: Path | None = None) -> None:
        self.description, self.context, self._name = Description.read(folder), context, folder.name
        opened = partial(open_session, threads=threads, runs_all_the_time=True)
        self._session = opened(folder / GRAPH)
        self._reader = opened(quick_reader / GRAPH) if quick_reader else self._session
        self.batch = _QUICK_BATCH_TOKENS if quick_reader else _BATCH_TOKENS
        size = self.description.head_size
        self._speeds = self.description.rope_base ** (-np.arange(0, size, 2) / size)
        angles = np.outer(np.arange(context), self._speeds)
        self._angles = {"cos": np.cos(angles, dtype=np.float32), "sin": np.sin(angles, dtype=np.float32)}
        self._options: Any = None

    def new_cache(self, conversation: str) -> Cache:
        model = self.description
        shape = (len(model.rotates), 2, model.key_heads, self.context, model.head_size)
        # Only the pages that are written take memory. numpy would ask for huge ones, which are all written.
        pages = mmap.mmap(-1, 4 * int(np.prod(shape)), flags=mmap.MAP_PRIVATE)
        return Cache(np.frombuffer(pages, np.float32).reshape(shape), conversation)

    def read(self, cache: Cache, tokens: Sequence[int]) -> Floats | None:
        """Add the tokens, and return the logits after the last. If it was interrupted, nothing is added."""
        import onnxruntime

        self._options = options = onnxruntime.RunOptions()
        session = self._reader if len(tokens) >= _QUICKER_FROM_TOKENS else self._session
        binding = self._bound(session, cache, tokens)
        try:
            session.run_with_iobinding(binding, options)
        except RuntimeError:
            if options.terminate:
                return None
            raise
        cache.tokens += tokens
        logits: Floats = binding.get_outputs()[0].numpy().ravel().copy()
        return logits

    def interrupt(self) -> None:
        if self._options:
            self._options.terminate = True

    def take_over(self, cache: Cache, source: Cache, start: int, count: int) -> None:
        """Add a stretch of another cache without reading it. Its keys are turned to their new positions."""
        end = len(cache.tokens)
        cache.states[..., end : end + count, :] = source.states[..., start : start + count, :]
        turn = np.exp(1j * (end - start) * self._speeds).astype(np.complex64)
        for layer in np.flatnonzero(self.description.rotates) if end != start else ():
            cache.states[layer, 0, :, end : end + count].view(np.complex64)[:] *= turn
        cache.tokens += source.tokens[start : start + count]

    def save(self, cache: Cache, file: Path) -> None:
        tokens = cache.tokens[:]
        states = cache.states[..., : len(tokens), :].astype(np.float16)
        file.touch(mode=0o600)
        np.savez(file, model=self._name, conversation=cache.conversation, tokens=tokens, states=states)

    def restored(self, file: Path) -> Cache | None:
        """Return None if the file is missing, was cut short, or is of another model or a larger context."""
        with suppress(OSError, EOFError, ValueError, BadZipFile), file.open("rb") as opened, np.load(opened) as saved:
            if saved["model"] == self._name:
                cache = self.new_cache(str(saved["conversation"]))
                cache.tokens, cache.longest = saved["tokens"].tolist(), len(saved["tokens"])
                cache.states[..., : cache.longest, :] = saved["states"]
                return cache
        return None

    def _bound(self, session: Any, cache: Cache, tokens: Sequence[int]) -> Any:
        binding, length = session.io_binding(), len(cache.tokens) + len(tokens)
        inputs: dict[str, NDArray[Any]] = {
            "tokens": np.array([tokens], np.int64),
            "last": np.array([length - 1], np.int32),
            "length": np.array([length], np.int32),
        }
        for name, array in (inputs | self._angles).items():
            binding.bind_cpu_input(name, array)
        for name, array in cache.adapter.items():
            binding.bind_input(name, *_place_of(array))
        binding.bind_output("logits")
        for layer, both in enumerate(cache.states):
            for part, array in zip(("keys", "values"), both, strict=True):
                place = _place_of(array[None])
                binding.bind_input(f"{part}{layer}", *place)
                binding.bind_output(f"new_{part}{layer}", *place)
        return binding


def _place_of(array: Floats) -> tuple[Any, ...]:
    """Describe its memory to the runtime, which then neither copies it nor keeps it alive."""
    return "cpu", 0, np.float32, array.shape, array.ctypes.data
