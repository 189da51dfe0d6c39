"""Each failure has the contract's exit status, a message with a remedy, and no traceback."""

import signal
import socket
import sqlite3
import threading
from contextlib import closing

import psutil
import pytest

from greenroom._runtime.embedded import launch
from tests.support.command import EXAMPLE, alive, free_port, wait_until
from tests.support.model_server import Http, Raw

RUN = ("run", EXAMPLE, "--agents", 8, "--rounds", 4, "--out", "study")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "study"], "Give documents"),
        (["absent.md", "--out", "study"], "absent.md does not exist"),
        (["empty.md", "--out", "study"], "empty.md is empty"),
        (["--text", " ", "--out", "study"], "--text is empty"),
        ([EXAMPLE], "Give --out"),
        ([EXAMPLE, "--out", "study", "--agents", 0], "--agents"),
    ],
)
def test_bad_input_exits_2_before_any_call(greenroom, server, tmp_path, arguments, message):
    (tmp_path / "empty.md").touch()
    assert message in greenroom("run", *arguments, status=2).stderr
    assert not server.calls
    assert not (tmp_path / "study").exists()


def test_an_existing_out_is_left_as_it_was(greenroom, server, tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/study.db").write_text("mine")
    assert "already exists" in greenroom(*RUN, status=2).stderr
    assert [file.read_text() for file in (tmp_path / "study").iterdir()] == ["mine"]
    assert not server.calls


@pytest.mark.parametrize(
    ("setting", "url"),
    [
        ("llm_url", "http://127.0.0.1:{}/v1"),
        ("embed_url", "http://127.0.0.1:{}/v1"),
        ("graph_url", "redis://:hunter2@127.0.0.1:{}"),
    ],
)
def test_an_unreachable_service_exits_4_and_leaves_no_folder(greenroom, tmp_path, setting, url):
    error = greenroom(*RUN, status=4, **{setting: url.format(free_port())}).stderr
    assert f"GREENROOM_{setting.upper()}" in error
    assert "hunter2" not in error
    assert not (tmp_path / "study").exists()


def test_a_server_that_accepts_and_never_answers_exits_4(greenroom):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert (
            "no answer in 0.2 s" in greenroom(*RUN, status=4, llm_url=url, llm_timeout=0.2).stderr
        )


@pytest.mark.parametrize("setting", [{"llm_timeout": "inf"}, {"llm_api_key": "one\ntwo"}])
def test_an_impossible_setting_exits_2(greenroom, setting):
    assert next(iter(setting)).upper() in greenroom(*RUN, status=2, **setting).stderr


def test_a_retry_is_announced_with_the_servers_reason(greenroom, server):
    server.script["canary"] = lambda call: (
        Http(503, "still loading") if len(server.calls) == 1 else Raw("BANANA")
    )
    assert "again after: HTTP 503 (still loading)" in greenroom(*RUN, status=3).stderr


def test_a_damaged_journal_is_explained(greenroom, tmp_path):
    greenroom(*RUN, "--agents", 2, "--rounds", 1)
    journal = tmp_path / "study/study.db"
    with closing(sqlite3.connect(journal)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'parts'")
    whole = journal.read_bytes()
    journal.write_bytes(whole[: 4096 * (page - 1)] + b"x" * 4096 + whole[4096 * page :])
    assert "Cannot use" in greenroom("report", "study", status=1).stderr
    journal.write_bytes(whole[:4096] + b"x" * (len(whole) - 4096))
    assert "or is damaged" in greenroom("report", "study", status=2).stderr


def test_a_wrong_graph_password_exits_2(greenroom, graph_url):
    wrong = graph_url.replace("hunter2", "hunter3")
    assert "refused the password" in greenroom(*RUN, status=2, graph_url=wrong).stderr


def test_a_server_that_ignores_schemas_exits_3_and_never_sees_the_document(greenroom, server):
    server.script["canary"] = lambda call: Raw("BANANA")
    error = greenroom(*RUN, status=3).stderr
    assert "ignored the JSON schema" in error
    assert "--structured-outputs-config.backend" in error
    assert [call.purpose for call in server.calls] == ["canary"]


@pytest.mark.parametrize(("purpose", "reply"), [("entities", {"entities": []}), ("ontology", {})])
def test_a_model_that_finds_nothing_exits_3_before_any_persona(greenroom, server, purpose, reply):
    server.script[purpose] = lambda call: reply
    error = greenroom(*RUN, status=3).stderr
    assert "The graph is empty" in error
    assert "0 nodes, 0 typed, 0 edges" in error
    assert not server.asked("position", "stakeholder", "segments", "life")


def test_a_persona_that_leaves_no_room_for_a_turn_is_refused_before_any_turn(
    greenroom, server, tmp_path
):
    cast = f"cast: {{stakeholders: {{Harbor Transit: {{bio: {'I have lived. ' * 300}}}}}}}"
    study = f"documents: {EXAMPLE}\nagents: 4\nmind: {{prompt_tokens: 1500}}\n{cast}"
    (tmp_path / "study.yaml").write_text(study)
    said = greenroom("run", "study.yaml", "--out", "study", status=2).stderr
    assert "The persona of Harbor Transit has" in said
    assert "raise `prompt_tokens`" in said
    assert not server.asked("turn", "poll")


def test_a_study_that_stopped_gets_no_report(greenroom, server, tmp_path):
    server.script["turn"] = lambda call: Http(400, "no more")
    assert "HTTP 400" in greenroom(*RUN, status=1).stderr
    assert "rounds still to play" in greenroom("report", "study", status=2).stderr
    assert not (tmp_path / "study/report.md").exists()


@pytest.mark.parametrize("setting", ["llm_url", "embed_url"])
def test_offline_forbids_fetching_a_model(greenroom, tmp_path, monkeypatch, setting):
    for cache in ("HF_HUB_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.setenv(cache, str(tmp_path / "cache"))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    assert "GREENROOM_OFFLINE forbids" in greenroom(*RUN, status=2, **{setting: None}).stderr


def test_a_checkpoint_folder_is_not_taken_for_another_of_its_name(tmp_path, monkeypatch):
    def cached_as(place, weights):
        (tmp_path / place / "model").mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(tmp_path / place)
        if weights:
            (tmp_path / place / "model/model.safetensors").write_text(weights)
        return launch._cache_name("model")

    first, again = cached_as("a", "one"), cached_as("a", None)
    assert len({first, again, cached_as("b", "one"), cached_as("a", "retrained")}) == 3
    assert first == again


def test_a_model_file_that_is_not_gguf_exits_2(greenroom, tmp_path):
    (tmp_path / "model.gguf").write_text("<html>")
    error = greenroom(*RUN, status=2, llm_url=None, llm_model="model.gguf").stderr
    assert "not a GGUF file" in error


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_falkordb_stops_however_the_command_ends(greenroom, server, sent, status):
    release = threading.Event()
    server.delay = lambda call: call.purpose == "turn" and release.wait(60) and 0
    with greenroom.start(*RUN, graph_url=None) as process:
        try:
            wait_until(lambda: server.asked("turn"))
            children = psutil.Process(process.pid).children(recursive=True)
            assert "redis-server" in [child.name() for child in children]
            process.send_signal(sent)
            _, error = process.communicate()
        finally:
            release.set()
            process.kill()
    assert process.returncode == status
    assert "Traceback" not in error
    wait_until(lambda: not any(map(alive, children)), seconds=30 if sent == signal.SIGKILL else 0)
