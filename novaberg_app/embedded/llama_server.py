"""The embedded llama.cpp server. Run as a module, this is its process."""

import os
import re
import signal
import subprocess
import sys
from ctypes.util import find_library
from dataclasses import dataclass
from pathlib import Path

import psutil

from novaberg_app.embedded import packages
from novaberg_app.embedded.process import LOOPBACK, Program, answers_http
from novaberg_app.errors import SetupError

_CODE = Path(__file__).parents[2]
_KEY_VARIABLE = "LLAMA_API_KEY"
# About 14,000 tokens: a few conversations, and the prompts of the background work beside them.
_PROMPT_CACHE_MEGABYTES = 1024
# The server notices a dropped call only between two batches, and a person may be waiting behind it.
_BATCH_TOKENS = 32
# A small model's unlikely words are mostly wrong endings and made-up words, in German above all.
_LEAST_SHARE_OF_BEST_TOKEN = 0.15
_LOG_WARNINGS_ONLY = 2


@dataclass(frozen=True)
class LlamaServer:
    weights: Path
    name: str
    context: int
    port: int
    key: str
    libraries: Path | None = None

    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/v1"

    def prepare(self, log: Path) -> Program:
        arguments = (self.weights, self.name, self.context, self.port)
        command = [sys.executable, "-m", __name__, *map(str, arguments)]
        variables = {"PATH": os.defpath, _KEY_VARIABLE: self.key}
        variables |= {"LD_LIBRARY_PATH": str(self.libraries)} if self.libraries else {}
        return Program("model", command, log, _CODE, variables, self.is_ready)

    def is_ready(self) -> bool:
        return answers_http(f"http://{LOOPBACK}:{self.port}/health")


def openmp_folder(cache: Path) -> Path | None:
    """Fetch libgomp, which the server needs and a slim Linux lacks. Return None where the system has it."""
    if sys.platform != "linux" or find_library("gomp"):
        return None
    return packages.install("openmp", ["libgomp"], cache) / "lib"


def processors_used() -> str:
    """Name the devices, and the instructions that this build of llama.cpp has. It asks in a process of its own."""
    asking = "import xllamacpp as x; print(*(d['description'] for d in x.get_device_info()), x.get_system_info())"
    said = subprocess.run([sys.executable, "-c", asking], capture_output=True, text=True, check=False).stdout
    return re.sub(r" = 1| \|\s*$", "", said.strip()).replace(" |", ",") or "unknown"


def require_chat_template(weights: Path) -> None:
    """Refuse a file without one: the server would guess, and the model could not tell who is speaking."""
    import gguf

    try:
        fields = gguf.GGUFReader(weights).fields
    except (ValueError, IndexError) as error:
        raise SetupError(f"{weights} is not a whole GGUF file. Download it again.") from error
    if gguf.Keys.Tokenizer.CHAT_TEMPLATE not in fields:
        raise SetupError(f"{weights} has no chat template. Take the model's chat or instruct version.")


def _serve(weights: str, name: str, context: str, port: str) -> None:
    """Serve until a signal ends the process.

    There is one slot, so a message always follows the call that warmed its cache instead of starting cold beside it.
    When another prompt takes the slot, the server sets the earlier one's cache aside in memory.
    """
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path, params.model_alias = weights, {name}
    params.hostnames, params.port, params.api_keys = [LOOPBACK], int(port), [os.environ[_KEY_VARIABLE]]
    params.offline, params.ui, params.endpoint_slots = True, False, False
    params.verbosity = _LOG_WARNINGS_ONLY
    params.n_ctx, params.n_parallel, params.cache_ram_mib = int(context), 1, _PROMPT_CACHE_MEGABYTES
    params.n_batch = params.n_ubatch = _BATCH_TOKENS
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    params.sampling.min_p = _LEAST_SHARE_OF_BEST_TOKEN
    params.enable_reasoning, params.default_template_kwargs = 0, {"enable_thinking": "false"}
    server = xllamacpp.Server(params)
    print(f"Serving {name} at {server.listening_address}", flush=True)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pause()


def _threads() -> int:
    """One for each core. On a machine with one or two, a core's second thread is worth having too."""
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(allowed, max(psutil.cpu_count(logical=False) or 1, 4))


if __name__ == "__main__":
    _serve(*sys.argv[1:])
