"""The proxy here is a local trap, which notes whatever reaches it."""

import os
import socketserver
import threading

import httpx
import pytest

from greenroom_adapters.addresses import is_proxied
from tests.support.command import EXAMPLE, actions

pytestmark = pytest.mark.slow

VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "grpc_proxy")


@pytest.fixture
def trapped(monkeypatch):
    caught = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            caught.append(self.rfile.readline())
            self.wfile.write(b"HTTP/1.1 502 Trapped\r\nContent-Length: 0\r\n\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        for name in (*VARIABLES, *map(str.upper, VARIABLES)):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.server_address[1]}")
        yield caught
        proxy.shutdown()


def test_no_part_of_a_study_goes_through_a_proxy(greenroom, server, graph_url, trapped, tmp_path):
    size = "--agents", 6, "--rounds", 2, "--workers", 1
    greenroom.apart("run", EXAMPLE, *size, "--out", "study", graph_url=graph_url)
    assert actions(tmp_path / "study")
    assert trapped == []
    assert httpx.get(f"{server.url}/models").status_code == 502, "the trap catches other clients"


def test_the_server_warns_that_its_clients_would_use_the_proxy(greenroom, trapped, monkeypatch):
    with greenroom.start("serve", "--port", 0) as process:
        try:
            first = process.stderr.readline()
        finally:
            process.terminate()
    assert "Add 127.0.0.1 to no_proxy" in first
    monkeypatch.setenv("no_proxy", "intranet,127.0.0.1")
    assert not is_proxied("http://127.0.0.1:8700")
