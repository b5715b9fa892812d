"""OpenAI, Azure OpenAI and servers that speak the same protocol, through the openai SDK."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pydantic import BaseModel

from retrieval.errors import ProviderError
from retrieval.providers.remote import HttpFailure, Service, prompt_tokens, retry_after
from retrieval.settings import Settings

if TYPE_CHECKING:
    import httpx2
    from openai import Omit, OpenAI
    from openai.types.chat import ChatCompletion
    from openai.types.chat.completion_create_params import ResponseFormat

_BASE_URL = "https://api.openai.com/v1"


class OpenAiService(Service["OpenAI"]):
    provider = "openai"
    label = "The OpenAI-compatible service"

    def __init__(self, settings: Settings) -> None:
        self._api_version = settings.openai_api_version
        # Azure has no default address, and its key must not go to OpenAI's.
        default_url = "" if self._api_version else _BASE_URL
        super().__init__(settings, settings.openai_base_url or default_url, settings.openai_api_key)
        self._takes_schemas = True

    def generate(self, model: str, instructions: str, message: str, schema: type[BaseModel]) -> str:
        return self._request(lambda client: self._text(self._complete(client, model, instructions, message, schema)))

    def embed(self, model: str, texts: Sequence[str], dimension: int | None, *, queries: bool) -> list[list[float]]:
        from openai import BadRequestError, omit

        def send(client: "OpenAI", size: int | None) -> list[list[float]]:
            try:
                # The SDK's default is base64, which some servers do not offer.
                reply = client.embeddings.create(
                    model=model, input=list(texts), dimensions=size or omit, encoding_format="float"
                )
            except BadRequestError as error:
                # A model of one fixed size may refuse to be told it. The caller checks what comes back.
                if size is None or not any(word in error.message.lower() for word in ("dimension", "matryoshka")):
                    raise
                return send(client, None)
            return [row.embedding for row in sorted(reply.data, key=lambda row: row.index or 0)]

        return self._request(lambda client: send(client, dimension))

    def _complete(
        self, client: "OpenAI", model: str, instructions: str, message: str, schema: type[BaseModel]
    ) -> "ChatCompletion":
        from openai import BadRequestError, pydantic_function_tool

        strict_schema = pydantic_function_tool(schema)["function"]["parameters"]
        # Local servers enforce a schema without showing it to the model.
        system = f"{instructions}\n\nReply with one JSON object of this schema: {json.dumps(strict_schema)}"

        def create(response_format: "ResponseFormat") -> "ChatCompletion":
            return client.chat.completions.create(
                model=model,
                messages=[{"role": "system", "content": system}, {"role": "user", "content": message}],
                response_format=response_format,
                max_tokens=self._reply_limit(system, message),
            )

        if self._takes_schemas:
            try:
                return create(
                    {"type": "json_schema", "json_schema": {"name": "reply", "schema": strict_schema, "strict": True}}
                )
            except BadRequestError as error:
                if error.code == "content_filter":
                    raise self.unusable("blocked the request (content filter)") from None
                if "response_format" not in error.message and "json_schema" not in error.message:
                    raise
                self._takes_schemas = False
        return create({"type": "json_object"})

    def _text(self, reply: "ChatCompletion") -> str:
        if not reply.choices:
            return ""
        choice = reply.choices[0]
        self._check_ending(choice.finish_reason, choice.message.refusal)
        return (choice.message.content or "").strip()

    def _pieces(self, client: "OpenAI", model: str, instructions: str, message: str) -> Iterator[str]:
        chunks = client.chat.completions.create(
            model=model,
            messages=[{"role": "system", "content": instructions}, {"role": "user", "content": message}],
            stream=True,
            max_tokens=self._reply_limit(instructions, message),
        )
        ended = False
        # Azure sends its filter's verdicts as chunks with no choice, or with no delta.
        for choice in (choice for chunk in chunks for choice in chunk.choices or ()):
            yield (choice.delta and choice.delta.content) or ""
            self._check_ending(choice.finish_reason, choice.delta and choice.delta.refusal)
            ended |= bool(choice.finish_reason)
        if not ended:
            raise self._broke_off()

    def _reply_limit(self, *prompt: str) -> "int | Omit":
        """Ollama would let a model that never stops write on, and make room by forgetting the prompt."""
        from openai import omit

        return max(self.context - prompt_tokens(" ".join(prompt)), 1) if self._is_self_hosted else omit

    def _check_ending(self, reason: str | None, refusal: object) -> None:
        if reason == "length":
            raise self.unusable("gave a truncated reply: it reached the model's output limit")
        if reason == "content_filter" or refusal:
            raise self.unusable("blocked its reply (content filter or refusal)")

    def _connect(self, http: "httpx2.Client") -> "OpenAI":
        from openai import AzureOpenAI, OpenAI

        if not self._key and (self._api_version or self._base_url == _BASE_URL):
            raise ProviderError(
                "OpenAI is chosen but has no API key. Set OPENAI_API_KEY, or HOPLIGHT_OPENAI_BASE_URL for a server "
                "that needs none."
            )
        if self._api_version:
            return AzureOpenAI(
                azure_endpoint=self._base_url.rstrip("/").removesuffix("/openai"),
                api_version=self._api_version,
                api_key=self._key,
                timeout=self._timeout,
                max_retries=0,
                http_client=http,
            )
        # The SDK insists on a key, which Ollama and llama.cpp ignore.
        key = self._key or "none"
        return OpenAI(base_url=self._base_url, api_key=key, timeout=self._timeout, max_retries=0, http_client=http)

    def _http_failure(self, error: Exception) -> HttpFailure | None:
        from openai import APIStatusError

        if not isinstance(error, APIStatusError):
            return None
        detail = error.body.get("message") if isinstance(error.body, dict) else error.body
        return HttpFailure(error.status_code, str(detail or ""), retry_after(error.response.headers.get("retry-after")))
