import pytest

from retrieval.errors import InputError
from retrieval.settings import load_settings


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_environment_beats_dotenv_which_beats_yaml(tmp_path, monkeypatch):
    (tmp_path / "hoplight.yaml").write_text("library: yaml\nllm_retries: 7\nllm: openai\n", encoding="utf-8-sig")
    (tmp_path / ".env").write_text("HOPLIGHT_LIBRARY=dotenv\r\nHOPLIGHT_LLM_RETRIES=5\r\nOTHER=1\r\n", "utf-8-sig")
    monkeypatch.setenv("HOPLIGHT_LLM_RETRIES", "1")
    settings = load_settings()
    assert (settings.llm, settings.library, settings.llm_retries) == ("openai", "dotenv", 1)


def test_a_key_is_read_but_chooses_nothing_and_is_never_shown(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "not-a-real-key")
    settings = load_settings()
    assert (settings.llm, settings.gemini_api_key.get_secret_value()) == ("none", "not-a-real-key")
    assert "not-a-real-key" not in repr(settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lmm: gemini", "no setting called lmm"),
        ("llm: claude", "llm: Input should be"),
        ("a: [", "hoplight.yaml"),
        ("- a", "hoplight.yaml"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / "hoplight.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_settings()


@pytest.mark.parametrize("password", ["*open-sesame", "!open-sesame x"])
def test_a_password_that_yaml_cannot_read_is_not_quoted_back(tmp_path, password):
    (tmp_path / "hoplight.yaml").write_text(f"library: deals\napp_password: {password}\n")
    with pytest.raises(InputError, match="line 2") as refusal:
        load_settings()
    assert "sesame" not in str(refusal.value)
