"""Settings, from the environment, then `.env`, then `hoplight.yaml`."""

from pathlib import Path
from typing import Any, Literal

import platformdirs
import yaml
from pydantic import AliasChoices, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    YamlConfigSettingsSource,
)

from retrieval.errors import InputError, describe_invalid

LlmProvider = Literal["none", "gemini", "openai"]
EmbedderProvider = Literal["local", "gemini", "openai"]


class Settings(BaseSettings):
    """Each field is also an environment variable with the prefix `HOPLIGHT_`."""

    model_config = SettingsConfigDict(
        env_prefix="HOPLIGHT_",
        env_file=".env",
        # "-sig" because Windows editors save a byte-order mark.
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        yaml_file="hoplight.yaml",
        yaml_file_encoding="utf-8-sig",
        extra="ignore",
        populate_by_name=True,
        frozen=True,
    )

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("hoplight"))
    library: str = "default"

    read_only: bool = False
    # Lets the HTTP API and the MCP server save review tables, and confirm or correct answers.
    accept_judging: bool = False
    # The app needs the first, and the API the second, to listen beyond this machine.
    app_password: SecretStr | None = None
    api_key: SecretStr | None = None

    # A key alone never turns an LLM on: only this field does.
    llm: LlmProvider = "none"
    llm_timeout: float = Field(default=30, gt=0)
    # In tokens, for a prompt and its reply together. Left out, it depends on where the model is served.
    llm_context: int | None = Field(default=None, ge=1_024)
    llm_retries: int = Field(default=2, ge=0)
    llm_concurrency: int = Field(default=4, ge=1)
    gemini_api_key: SecretStr | None = Field(
        default=None, validation_alias=AliasChoices("HOPLIGHT_GEMINI_API_KEY", "GEMINI_API_KEY")
    )
    gemini_model: str = "gemini-3.5-flash-lite"
    gemini_base_url: str | None = None
    openai_api_key: SecretStr | None = Field(
        default=None, validation_alias=AliasChoices("HOPLIGHT_OPENAI_API_KEY", "OPENAI_API_KEY")
    )
    openai_model: str | None = None
    openai_base_url: str | None = None
    openai_api_version: str | None = None

    embedder: EmbedderProvider = "local"
    embedding_model: str | None = None
    embedding_dimension: int | None = Field(default=None, ge=2)
    reranker_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    reader_model: str = "google/flan-t5-large"
    # A spaCy pipeline: a folder, an installed package, or the name that its makers publish it under.
    parser_model: str = "en_core_web_sm"
    # The BERT token classifier that decides whether a name is a person, an organisation or a place.
    name_model: str = "dslim/bert-base-NER"
    extractor: Literal["local", "llm"] = "local"

    milvus_url: str | None = None
    milvus_token: SecretStr | None = None
    falkordb_url: SecretStr | None = None
    vector_index: Literal["flat", "hnsw"] = "flat"
    # Where the embedded FalkorDB cannot run and no URL names a server, the catalog serves the graph anyway.
    graph_store: Literal["falkordb", "catalog"] = "falkordb"
    store_timeout: float = Field(default=10, ge=0.01, le=86_400)

    # Given as a mapping from a name to a SQLAlchemy URL or a path. Held as pairs, since settings are hashed.
    databases: tuple[tuple[str, SecretStr], ...] = ()

    @field_validator("databases", mode="before")
    @classmethod
    def _as_pairs(cls, given: object) -> object:
        return [(str(name), address) for name, address in given.items()] if isinstance(given, dict) else given or ()

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @field_validator("app_password", "api_key")
    @classmethod
    def _blank_is_none(cls, secret: SecretStr | None) -> SecretStr | None:
        return secret if secret and secret.get_secret_value().strip() else None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        from_yaml = YamlConfigSettingsSource(settings_cls)
        known = {name.lower() for name in settings_cls.model_fields}
        if unknown := sorted(str(key) for key in from_yaml.yaml_data if str(key).lower() not in known):
            raise InputError(f"hoplight.yaml has no setting called {', '.join(unknown)}. See docs/settings.md.")
        return init_settings, env_settings, dotenv_settings, from_yaml


def load_settings(**overrides: Any) -> Settings:
    """Read the settings, turning a mistake in them into a one-line error."""
    try:
        return Settings(**overrides)
    except ValidationError as error:
        raise InputError(f"A setting is wrong: {describe_invalid(error)}") from error
    except yaml.MarkedYAMLError as error:
        # The parser's own words can quote the value, which may be a key.
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"hoplight.yaml cannot be read{line}. Put a value that has symbols in quotes.") from None
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise InputError(f"hoplight.yaml and .env must be UTF-8 lines of names and values: {error}") from error
