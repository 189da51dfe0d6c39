import os

import pytest

from greenroom._runtime.settings import load_settings, revealed
from greenroom_simulation.errors import BadInput

LINES = [
    "GREENROOM_LLM_URL=http://gpu:8000/",
    "# Für the other program",
    "SOMETHING_ELSE",
    "export GREENROOM_LLM_API_KEY = 'a#b'",
    "",
    "greenroom_llm_concurrency=8  # for now",
    "GREENROOM_OFFLINE=yes",
]


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("GREENROOM_")]:
        monkeypatch.delenv(name)

    def load(text, encoding="utf-8"):
        (tmp_path / ".env").write_bytes(text.encode(encoding))
        return load_settings()

    return load


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_it_reads_the_same_however_it_was_saved(loaded, encoding, newline):
    settings = loaded(newline.join(LINES) + newline, encoding)
    assert (settings.llm_url, revealed(settings.llm_api_key)) == ("http://gpu:8000/v1", "a#b")
    assert (settings.llm_concurrency, settings.offline) == (8, True)


def test_it_names_what_it_sets_and_the_environment_wins(loaded, monkeypatch, capsys):
    monkeypatch.setenv("GREENROOM_LLM_URL", "")
    monkeypatch.setenv("GREENROOM_LLM_CONCURRENCY", "3")
    settings = loaded("\n".join(LINES))
    assert (settings.llm_url, settings.llm_concurrency) == (None, 3)
    assert capsys.readouterr().err.endswith(".env: GREENROOM_LLM_API_KEY, GREENROOM_OFFLINE\n")


def test_a_near_miss_in_the_environment_is_told_but_not_what_kubernetes_sets(
    loaded, monkeypatch, capsys
):
    for name in ("LLM_ULR", "PORT", "SERVICE_HOST", "EMBED_PORT", "RAY_SERVICE_PORT"):
        monkeypatch.setenv(f"GREENROOM_{name}", "http://gpu")
    assert loaded("").llm_url is None
    [said] = capsys.readouterr().err.splitlines()
    assert said.endswith("_ULR is no setting, and is ignored. Did you mean GREENROOM_LLM_URL?")


def test_a_file_from_windows_that_a_shell_has_sourced_works_too(loaded, monkeypatch):
    for name, value in {"LLM_URL": "http://gpu", "LLM_MODEL": "m", "OFFLINE": "1"}.items():
        monkeypatch.setenv(f"GREENROOM_{name}", f"{value}\r")
    settings = loaded("")
    assert (settings.llm_url, settings.llm_model, settings.offline) == ("http://gpu/v1", "m", True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\r\n\r\nGREENROOM_LLM_ULR=x", "line 3: .*Did you mean GREENROOM_LLM_URL"),
        ("A=1\nGREENROOM_LLM_URL: http://gpu", "line 2: write this as NAME=value"),
        ("GREENROOM_API_KEY='hunter2", "line 1: write this as NAME=value"),
        ("GREENROOM_ALLOW_HOSTS=elsewhere", "may not set GREENROOM_ALLOW_HOSTS"),
        ("GREENROOM_ALLOW_PUBLIC=1", "may not set GREENROOM_ALLOW_PUBLIC"),
        ("GREENROOM_LLM_URL=hunter2", "GREENROOM_LLM_URL: must be one URL"),
    ],
)
def test_a_mistake_is_explained_without_its_value(loaded, text, message):
    with pytest.raises(BadInput, match=message) as refusal:
        loaded(text)
    assert "hunter2" not in str(refusal.value)
