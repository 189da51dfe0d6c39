"""Servers behind TLS, with certificates from a private authority.

The FalkorDB of `falkordb-bin` is built without TLS, so a relay gives it that. The HTTP client reads
SSL_CERT_FILE once, on import, so a test that sets it starts a process.
"""

from contextlib import ExitStack

import pytest

from tests.support.authority import Authority
from tests.support.command import EXAMPLE

SETTINGS = ("llm_url", "embed_url", "graph_url")


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture
def secured(authority, server, graph_url, monkeypatch):
    """For each setting, a URL and the handshakes that have been begun there."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    plain = dict(zip(SETTINGS, (server.url, server.url, graph_url), strict=True))
    with ExitStack() as exits:
        yield {name: exits.enter_context(authority.fronting(url)) for name, url in plain.items()}


def test_a_graph_is_built_with_every_server_behind_a_private_authority(
    greenroom, secured, authority, monkeypatch
):
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    built = greenroom.apart("ingest", EXAMPLE, **{name: url for name, (url, _) in secured.items()})
    assert "Graph ingest_" in built.stdout
    assert all(handshakes for _, handshakes in secured.values())


@pytest.mark.parametrize("setting", SETTINGS)
def test_an_unknown_authority_is_bad_input_and_is_not_tried_again(greenroom, secured, setting):
    url, handshakes = secured[setting]
    said = greenroom("run", EXAMPLE, "--out", "study", status=2, **{setting: url}).stderr
    assert "is not trusted" in said
    assert "SSL_CERT_FILE names (it is not set)" in said
    assert "hunter2" not in said
    assert len(handshakes) == 1


@pytest.mark.parametrize("setting", ["llm_url", "graph_url"])
def test_a_certificate_for_another_name_is_refused(
    greenroom, secured, authority, setting, monkeypatch
):
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    url = secured[setting][0].replace("127.0.0.1", "localhost")
    said = greenroom.apart("run", EXAMPLE, "--out", "study", status=2, **{setting: url}).stderr
    assert "not valid for 'localhost'" in said


@pytest.mark.parametrize(
    ("setting", "file", "cause"),
    [
        ("llm_url", "absent.pem", "No such file"),
        ("graph_url", "absent.pem", "No such file"),
        ("llm_url", EXAMPLE, "holds no certificate"),
    ],
)
def test_an_unusable_file_of_authorities_is_named(
    greenroom, secured, setting, file, cause, monkeypatch
):
    monkeypatch.setenv("SSL_CERT_FILE", str(file))
    url, handshakes = secured[setting]
    said = greenroom("run", EXAMPLE, "--out", "study", status=2, **{setting: url}).stderr
    assert "SSL_CERT_FILE: " in said
    assert str(file) in said
    assert cause in said
    assert not handshakes


def test_https_to_a_plain_server_is_not_taken_for_an_outage(greenroom, server):
    url = server.url.replace("http", "https")
    said = greenroom("run", EXAMPLE, "--out", "study", status=2, llm_url=url).stderr
    assert "does not speak TLS" in said
