"""Picks the client for the configured model server."""

from novaberg_app.llm.base_client import BaseClient
from novaberg_app.llm.ollama_client import OllamaClient
from novaberg_app.llm.openai_client import OpenAIClient
from novaberg_app.settings import Settings


def connect(settings: Settings) -> BaseClient:
    """A `ChatModel`. Nothing is sent before its first use, so the server may still be down."""
    return OpenAIClient(settings) if settings.llm_is_openai else OllamaClient(settings)
