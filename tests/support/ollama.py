"""A real Ollama, as a user would run it beside Novaberg."""

import os
import subprocess
from contextlib import contextmanager

from novaberg_app import packages
from novaberg_app.embedded.process import Program, answers_http, free_port, running

_CHATML = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"


@contextmanager
def real_ollama(cache, folder, weights, threads=2):
    """Yield its URL. It serves the weights under the name `small`."""
    ollama = packages.install("ollama", ["ollama >=0.24,<0.25 cpu*"], cache) / "bin" / "ollama"
    url = f"http://127.0.0.1:{free_port()}"
    variables = {"PATH": os.defpath, "HOME": str(folder), "OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1"}
    lines = [f"FROM {weights}", f'TEMPLATE """{_CHATML}"""', "PARAMETER stop <|im_end|>"]
    (folder / "Modelfile").write_text("\n".join([*lines, f"PARAMETER num_thread {threads}"]))
    program = Program("ollama", [ollama, "serve"], folder / "log", folder, variables, lambda: answers_http(url))
    with running(program):
        subprocess.run([ollama, "create", "small"], cwd=folder, env=variables, capture_output=True, check=True)
        yield url
