"""llama.cpp's server, for a GGUF file of the user's own and for a GPU. Run as a module, this is its process."""

import os
import re
import signal
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

from novaberg_app import packages
from novaberg_app.embedded.chat_models import LEAST_SHARE_OF_BEST_TOKEN
from novaberg_app.embedded.process import LOOPBACK
from novaberg_app.errors import SetupError

# About 14,000 tokens: a few conversations, and the prompts of the background work beside them.
_PROMPT_CACHE_MEGABYTES = 1024
# The server notices a dropped call only between two batches, and a person may be waiting behind it.
_BATCH_TOKENS = 32
_LOG_WARNINGS_ONLY = 2


def prepare(weights: Path, cache: Path, *, is_known: bool) -> dict[str, str]:
    """Check the file, fetch libgomp where a slim Linux lacks it, and return the variables for the process."""
    if not is_known:
        _require_chat_template(weights)
    if sys.platform != "linux" or find_library("gomp"):
        return {}
    return {"LD_LIBRARY_PATH": str(packages.install("openmp", ["libgomp"], cache) / "lib")}


def processors_used() -> str:
    """Name the devices, and the instructions that this build of llama.cpp has."""
    said = _ask("*(each['description'] for each in x.get_device_info()), x.get_system_info()")
    return re.sub(r" = 1| \|\s*$", "", said).replace(" |", ",") or "unknown"


def finds_a_gpu() -> bool:
    return "GPU" in _ask("*(each['type'].name for each in x.get_device_info())")


def _ask(expression: str) -> str:
    """It is asked in a process of its own, since the library takes much memory and cannot be unloaded."""
    command = [sys.executable, "-c", f"import xllamacpp as x; print({expression})"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def _require_chat_template(weights: Path) -> None:
    """Refuse a file without one: the server would guess, and the model could not tell who is speaking."""
    import gguf

    try:
        fields = gguf.GGUFReader(weights).fields
    except (ValueError, IndexError) as error:
        raise SetupError(f"{weights} is not a whole GGUF file. Download it again.") from error
    if gguf.Keys.Tokenizer.CHAT_TEMPLATE not in fields:
        raise SetupError(f"{weights} has no chat template. Take the model's chat or instruct version.")


def _serve(weights: str, name: str, context: str, port: str, threads: str) -> None:
    """Serve until a signal ends the process.

    There is one slot, so a message always follows the call that warmed its cache instead of starting cold beside it.
    When another prompt takes the slot, the server sets the earlier one's cache aside in memory.
    """
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path, params.model_alias = weights, {name}
    params.hostnames, params.port, params.api_keys = [LOOPBACK], int(port), [os.environ["MODEL_KEY"]]
    params.offline, params.ui, params.endpoint_slots = True, False, False
    params.verbosity = _LOG_WARNINGS_ONLY
    params.n_ctx, params.n_parallel, params.cache_ram_mib = int(context), 1, _PROMPT_CACHE_MEGABYTES
    params.n_batch = params.n_ubatch = _BATCH_TOKENS
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = int(threads)
    params.sampling.min_p = LEAST_SHARE_OF_BEST_TOKEN
    params.enable_reasoning, params.default_template_kwargs = 0, {"enable_thinking": "false"}
    server = xllamacpp.Server(params)
    print(f"Serving {name} at {server.listening_address}", flush=True)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pause()


if __name__ == "__main__":
    _serve(*sys.argv[1:])
