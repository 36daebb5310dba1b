"""Novaberg: a self-hosted companion that feels, remembers and keeps its promises."""

import os

__version__ = "0.1.0"

# Read by the libraries when they are first imported, so it has to happen here.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["DO_NOT_TRACK"] = "1"
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
