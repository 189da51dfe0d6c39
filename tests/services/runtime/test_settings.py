import os
import subprocess
import sys

import pytest

from greenroom._runtime.settings import Hosted, Settings, load_settings
from greenroom._runtime.stack import open_stack
from greenroom_adapters import loop
from greenroom_adapters.addresses import require_private
from greenroom_adapters.child import Child
from greenroom_simulation.errors import BadInput
from tests.support.command import environment
from tests.support.parts import Quiet


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("GREENROOM_")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize("base", ["http://gpu:8000", "https://gateway/llm", "http://v1"])
@pytest.mark.parametrize("end", ["", "/", "/v1", "/v1/ ", "//v1", "/v1/chat/completions"])
def test_a_model_url_works_with_or_without_v1(base, end):
    settings = Settings(llm_url=base + end, embed_url=base + end)
    assert settings.llm_url == settings.embed_url == f"{base}/v1"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LLM_URL", "gpu:8000"),
        ("LLM_URL", "http://a/v1 http://b/v1"),
        ("LLM_URL", "http://me:hunter2@gpu"),
        ("GRAPH_URL", "redis://:hunter2@db:port"),
        ("LLM_CONCURRENCY", "0"),
        ("OFFLINE", "perhaps"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not_shown(monkeypatch, name, value):
    monkeypatch.setenv(f"GREENROOM_{name}", value)
    with pytest.raises(BadInput, match=f"GREENROOM_{name}") as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value)


def test_only_a_public_address_is_refused():
    # The check does arithmetic on a literal address. It opens no connection.
    for private in ("http://127.0.0.1", "redis://10.1.2.3", "http://[::1]:80", "unix:///a.sock"):
        require_private(private, "SETTING")
    for public in ("http://11.0.0.1/v1", "redis://[2a00::1]:6379"):
        with pytest.raises(BadInput, match="GREENROOM_ALLOW_HOSTS"):
            require_private(public, "SETTING")


def test_every_endpoint_is_checked_unless_public_ones_are_allowed(monkeypatch, server, graph_url):
    checked = []
    monkeypatch.setattr(
        "greenroom._runtime.settings.require_private", lambda url, setting: checked.append(setting)
    )

    async def start(**settings):
        urls = {"llm_url": server.url, "embed_url": server.url, "graph_url": graph_url}
        async with open_stack(Settings(**urls, **settings), Quiet()) as stack:
            await stack.models(polls=False)

    loop.run(start(allow_public=True))
    assert checked == []
    loop.run(start())
    assert set(checked) == {f"GREENROOM_{name}_URL" for name in ("LLM", "EMBED", "GRAPH")}


@pytest.mark.slow
def test_the_model_names_and_the_context_reach_the_checks(greenroom, server):
    server.models = ["small", "large"]
    printed = greenroom.apart("smoke", llm_model="large", llm_context=3000, embed_model="e5").stdout
    assert "model: large answers" in printed
    assert "context: 3000 tokens" in printed
    assert "e5 gives 64 dimensions" in printed


def test_a_model_that_is_served_by_its_path_is_recorded_by_its_file(server):
    async def names():
        settings = Settings(llm_url=server.url, embed_url=server.url)
        async with open_stack(settings, Quiet()) as stack:
            return (await stack.models(polls=False)).names

    for served, recorded in (("/srv/models/small.gguf", "small.gguf"), ("org/large", "org/large")):
        server.models = [served]
        assert loop.run(names()) == [recorded]


def test_a_servers_work_shares_its_embedded_model_and_cannot_load_another(server, tmp_path):
    async def model(name):
        child = Child("The embedded model server", tmp_path / "log")
        hosted = Hosted(embedded_url=server.url, embedded_key="unused", embedded_child=child)
        async with open_stack(hosted, Quiet()) as stack:
            return (await stack.pool(name)).model

    assert loop.run(model(None)) == "scripted"
    with pytest.raises(BadInput, match="may not name any"):
        loop.run(model("/models/other.gguf"))


def test_graphitis_telemetry_is_off_even_if_the_environment_turns_it_on():
    # In a process of its own, because Graphiti never reports under pytest.
    code = (
        "import greenroom_adapters.graph.database;"
        "from graphiti_core.telemetry import is_telemetry_enabled as on; print(on())"
    )
    env = environment() | {"GRAPHITI_TELEMETRY_ENABLED": "true"}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True) == "False\n"


def test_an_allowed_host_may_be_public_and_no_other_may():
    # Literal addresses, so nothing is looked up or connected to.
    settings = Settings(allow_hosts="34.118.224.9, [2A00::1]")
    for url in ("http://34.118.224.9:8000/v1", "redis://[2a00::1]:6379"):
        settings.require_own(url, "SETTING")
    with pytest.raises(BadInput, match=r"add 34\.118\.224\.10 to"):
        settings.require_own("http://34.118.224.10", "SETTING")
