"""Low-rank changes that teach a model one task. `training.restating` makes one.

A task is known by the title of its answer's JSON schema, so a request is the same for every server.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Adapter = dict[str, NDArray[np.float32]]
"""The values of the graph's optional inputs."""

_FOLDER = Path(__file__).parent


def adapter_file(model: str, task: str) -> Path:
    return _FOLDER / f"{model}.{task}.npz"


def adapters_of(model: str) -> dict[str, Adapter]:
    """Return the model's adapters by task."""
    found = {}
    for file in _FOLDER.glob(f"{model}.*.npz"):
        with np.load(file) as stored:
            found[file.stem.removeprefix(f"{model}.")] = {name: stored[name].astype(np.float32) for name in stored}
    return found
