"""The contract of an LLM, and the one that the settings choose."""

import json
import re
from collections.abc import Mapping
from typing import Protocol

from pydantic import BaseModel, ValidationError

from retrieval.errors import ProviderError, describe_invalid
from retrieval.providers.gemini import GeminiService
from retrieval.providers.openai_compatible import OpenAiService
from retrieval.providers.remote import sendable
from retrieval.settings import Settings

# Small local models think aloud first, or fence their JSON, whatever they are told.
_WRAPPING = re.compile(r"\A(?:<think>.*?</think>)?\s*(?:```(?:json)?)?|```\Z", re.DOTALL)


class Llm(Protocol):
    @property
    def name(self) -> str:
        """Provider and model, for notices and cache keys."""

    @property
    def destination(self) -> str:
        """The host that text goes to."""

    def ask[T: BaseModel](self, instructions: str, data: Mapping[str, object], schema: type[T]) -> T:
        """One reply, or a ProviderError. Users' text belongs in `data`, which is sent as JSON and so stays text."""


class RemoteLlm:
    def __init__(self, service: GeminiService | OpenAiService, model: str | None) -> None:
        self._service = service
        self._model = model
        self.name = f"{service.provider}/{model}" if model else service.provider
        self.destination = service.destination

    def ask[T: BaseModel](self, instructions: str, data: Mapping[str, object], schema: type[T]) -> T:
        if not self._model:
            raise ProviderError(f"An LLM is chosen but no model is named. Set {self._service.setting('model')}.")
        message = sendable(json.dumps(dict(data), ensure_ascii=False))
        text = self._service.generate(self._model, instructions, message, schema).strip()
        if not text:
            raise self._service.unusable("gave an empty reply")
        try:
            return schema.model_validate_json(_WRAPPING.sub("", text))
        except ValidationError as error:
            raise self._service.unusable(f"gave a malformed reply ({describe_invalid(error)[:200]})") from None


def make_llm(settings: Settings) -> Llm | None:
    """The chosen LLM, if any. A missing key or model shows when it is asked, where a local step can take over."""
    if settings.llm == "gemini":
        return RemoteLlm(GeminiService(settings), settings.gemini_model)
    if settings.llm == "openai":
        return RemoteLlm(OpenAiService(settings), settings.openai_model)
    return None
