"""Gemini, through google-genai."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pydantic import BaseModel

from retrieval.errors import ProviderError
from retrieval.providers.remote import HttpFailure, Service, retry_after
from retrieval.settings import Settings

if TYPE_CHECKING:
    import httpx2
    from google.genai import Client
    from google.genai.types import GenerateContentResponse

_BASE_URL = "https://generativelanguage.googleapis.com/"
_RETRY_DELAY = re.compile(r"retryDelay\W+([\d.]+)s")
# The SDK's default, v1, lacks the newer models and the "-latest" names.
_API_VERSION = "v1beta"
_SHORTEST_SERVER_SECONDS = 10
_CUT_SHORT = ("MAX_TOKENS", "CONTINUATION")
_FAULTS = ("OTHER", "MALFORMED_RESPONSE", "MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL")
# Later models take their task from the start of the text.
_MODELS_WITH_TASK_TYPE = ("embedding-001", "embedding-exp", "text-embedding")


class GeminiService(Service["Client"]):
    provider = "gemini"
    label = "Gemini"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, settings.gemini_base_url or _BASE_URL, settings.gemini_api_key)

    def generate(self, model: str, instructions: str, message: str, schema: type[BaseModel]) -> str:
        from google.genai import types

        config = types.GenerateContentConfig(
            system_instruction=instructions,
            response_mime_type="application/json",
            response_schema=schema,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        reply = self._request(
            lambda client: client.models.generate_content(model=model, contents=message, config=config)
        )
        self._has_ended(reply)
        return reply.text or ""

    def embed(self, model: str, texts: Sequence[str], dimension: int | None, *, queries: bool) -> list[list[float]]:
        from google.genai import types

        config = types.EmbedContentConfig(output_dimensionality=dimension)
        prefix = ""
        if any(name in model for name in _MODELS_WITH_TASK_TYPE):
            config.task_type = "RETRIEVAL_QUERY" if queries else "RETRIEVAL_DOCUMENT"
        else:
            prefix = "task: search result | query: " if queries else "title: none | text: "
        # One Content a text: some models merge a list of strings into one input.
        contents: list[types.ContentUnion] = [types.Content(parts=[types.Part(text=prefix + text)]) for text in texts]
        reply = self._request(lambda client: client.models.embed_content(model=model, contents=contents, config=config))
        return [embedding.values or [] for embedding in reply.embeddings or []]

    def _pieces(self, client: "Client", model: str, instructions: str, message: str) -> Iterator[str]:
        from google.genai import types

        config = types.GenerateContentConfig(
            system_instruction=instructions,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        ended = False
        for reply in client.models.generate_content_stream(model=model, contents=message, config=config):
            yield reply.text or ""
            ended |= self._has_ended(reply)
        if not ended:
            raise self._broke_off()

    def _has_ended(self, reply: "GenerateContentResponse") -> bool:
        """Raises if it ended badly, which the SDK does not."""
        from google.genai import types

        if reply.prompt_feedback and reply.prompt_feedback.block_reason:
            raise self.unusable(f"blocked the request ({reply.prompt_feedback.block_reason.name})")
        finish = reply.candidates[0].finish_reason if reply.candidates else None
        if finish in _CUT_SHORT:
            raise self.unusable("gave a truncated reply: it reached the model's output limit")
        if finish and finish in _FAULTS:
            raise self.unusable(f"broke off its reply ({finish.name})")
        if finish not in (None, types.FinishReason.STOP, types.FinishReason.FINISH_REASON_UNSPECIFIED):
            raise self.unusable(f"blocked its reply ({finish.name})")
        return finish is not None

    def _connect(self, http: "httpx2.Client") -> "Client":
        from google.genai import Client, client, types

        if not self._key:
            raise ProviderError("Gemini is chosen but has no API key. Set GEMINI_API_KEY.")
        # Everything is spelled out, because the SDK fills each gap from the environment.
        options = types.HttpOptions(
            base_url=self._base_url,
            api_version=_API_VERSION,
            timeout=round(self._timeout * 1000),
            # Gemini refuses a request that gives it less time. This client still waits only for its own timeout.
            headers={"X-Server-Timeout": str(max(math.ceil(self._timeout), _SHORTEST_SERVER_SECONDS))},
            httpx_client=http,
        )
        return Client(
            vertexai=False, api_key=self._key, http_options=options, debug_config=client.DebugConfig(client_mode=None)
        )

    def _http_failure(self, error: Exception) -> HttpFailure | None:
        from google.genai.errors import APIError

        if not isinstance(error, APIError):
            return None
        wait = retry_after(getattr(error.response, "headers", {}).get("retry-after"))
        # Gemini itself puts the wait in the body.
        if wait is None and (delay := _RETRY_DELAY.search(str(error.details))):
            wait = retry_after(delay[1])
        return HttpFailure(error.code, str(error.message or ""), wait)
