"""The contract of an LLM, and the one that the settings choose."""

import json
import re
from collections.abc import Generator, Mapping
from contextlib import closing
from typing import Protocol

from pydantic import BaseModel, ValidationError

from retrieval.errors import ProviderError, describe_invalid
from retrieval.providers.gemini import GeminiService
from retrieval.providers.openai_compatible import OpenAiService
from retrieval.providers.remote import PromptTooLongError, prompt_tokens, sendable
from retrieval.settings import Settings

# Small local models think aloud first, or fence their JSON, whatever they are told.
_WRAPPING = re.compile(r"\A(?:<think>.*?</think>)?\s*(?:```(?:json)?)?|```\Z", re.DOTALL)
_LONGEST_REPLY = 8_192
# For the chat template, and the sentence that introduces a schema.
_FRAMING_TOKENS = 64


class Llm(Protocol):
    @property
    def name(self) -> str:
        """Provider and model, for notices and cache keys."""

    @property
    def destination(self) -> str:
        """The host that text goes to."""

    def room(self, instructions: str, data: Mapping[str, object], schema: type[BaseModel] | None = None) -> int:
        """How many more tokens, by `data_tokens`, the prompt can take. A prompt with less than none is refused."""

    def ask[T: BaseModel](self, instructions: str, data: Mapping[str, object], schema: type[T]) -> T:
        """One reply, or a ProviderError. Users' text belongs in `data`, which is sent as JSON and so stays text."""

    def write(self, instructions: str, data: Mapping[str, object]) -> Generator[str]:
        """Prose, piece by piece. A ProviderError may follow the first pieces. Closing it ends the request."""


class RemoteLlm:
    def __init__(self, service: GeminiService | OpenAiService, model: str | None) -> None:
        self._service = service
        self._model = model
        self.name = f"{service.provider}/{model}" if model else service.provider
        self.destination = service.destination

    def room(self, instructions: str, data: Mapping[str, object], schema: type[BaseModel] | None = None) -> int:
        shape = json.dumps(schema.model_json_schema()) if schema else ""
        used = _FRAMING_TOKENS + prompt_tokens(f"{instructions} {shape} {message(data)}")
        return self._service.context - min(self._service.context // 4, _LONGEST_REPLY) - used

    def ask[T: BaseModel](self, instructions: str, data: Mapping[str, object], schema: type[T]) -> T:
        self._refuse_if_over(self.room(instructions, data, schema))
        text = self._service.generate(self._named_model(), instructions, message(data), schema).strip()
        if not text:
            raise self._service.unusable("gave an empty reply")
        try:
            return schema.model_validate_json(_WRAPPING.sub("", text))
        except ValidationError as error:
            raise self._service.unusable(f"gave a malformed reply ({describe_invalid(error)[:200]})") from None

    def write(self, instructions: str, data: Mapping[str, object]) -> Generator[str]:
        self._refuse_if_over(self.room(instructions, data))
        with closing(self._service.stream(self._named_model(), instructions, message(data))) as pieces:
            opening = ""
            for piece in pieces:
                opening += piece
                if text := _after_thinking(opening):
                    yield text
                    yield from pieces
                    return
        raise self._service.unusable("gave an empty reply")

    def _refuse_if_over(self, room: int) -> None:
        if room < 0:
            raise PromptTooLongError(
                f"The prompt is about {-room:,} tokens too long for a context of {self._service.context:,}. "
                "If the model is served with a larger one, set HOPLIGHT_LLM_CONTEXT to it."
            )

    def _named_model(self) -> str:
        if not self._model:
            raise ProviderError(f"An LLM is chosen but no model is named. Set {self._service.setting('model')}.")
        return self._model


def message(data: Mapping[str, object]) -> str:
    """What is sent beside the instructions."""
    return sendable(json.dumps(dict(data), ensure_ascii=False))


def data_tokens(value: object) -> int:
    """What one more item costs in the data of a prompt."""
    return prompt_tokens(json.dumps(value, ensure_ascii=False)) + 1


def _after_thinking(opening: str) -> str:
    """Empty for as long as the model may be thinking aloud."""
    text = opening.lstrip()
    return text.partition("</think>")[2].lstrip() if "<think>".startswith(text[: len("<think>")]) else text


def make_llm(settings: Settings) -> Llm | None:
    """The chosen LLM, if any. A missing key or model shows when it is asked, where a local step can take over."""
    if settings.llm == "gemini":
        return RemoteLlm(GeminiService(settings), settings.gemini_model)
    if settings.llm == "openai":
        return RemoteLlm(OpenAiService(settings), settings.openai_model)
    return None
