"""`greenroom zep exec`. The proxy here is a local trap, so a broken guard reaches nothing."""

import shutil
import socketserver
import subprocess
import sys
import sysconfig
import threading

import pytest

from tests.support.command import Command, environment
from tests.support.zep import CLIENTS, settings

pytestmark = pytest.mark.slow

HOSTED = """
import os
from zep_cloud.client import Zep
assert "ZEP_API_URL" not in os.environ
zep = Zep(api_key="for-the-cloud", base_url="https://api.getzep.com/api/v2")
print(zep.graph.create(graph_id=str(os.getpid())).graph_id)
"""


@pytest.fixture(autouse=True)
def trap(monkeypatch):
    """The user's own proxy, which notes what it is asked for."""
    asked = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            asked.append(self.rfile.readline().decode().split()[1])
            self.wfile.write(b"HTTP/1.1 418 Trapped\r\nContent-Length: 0\r\n\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        for name in ("https_proxy", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.server_address[1]}")
        yield asked
        proxy.shutdown()


def run(command, *program, status=0):
    return command.apart("zep", "exec", "--", *program, status=status)


def test_a_program_with_the_hosted_address_reaches_greenroom_from_its_own_environment(
    tmp_path, model, trap
):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "own"], check=True)
    [packages] = (tmp_path / "own").glob("lib/*/site-packages")
    (packages / "client.pth").write_text(f"{CLIENTS['3.13']}\n{sysconfig.get_path('purelib')}\n")
    (packages / "sitecustomize.py").write_text("print('its own')")
    (tmp_path / "main.py").write_text(
        f"{HOSTED}import subprocess, sys\nsubprocess.run([sys.executable, '-c', {HOSTED!r}], "
        "check=True)\n"
        "print(zep.graph.list_all().total_count); sys.exit(7)"
    )
    greenroom = Command(tmp_path, **settings(model) | {"api_key": None})
    printed = run(greenroom, tmp_path / "own/bin/python", "main.py", status=7).stdout.splitlines()
    assert (printed.count("its own"), printed[-1], trap) == (2, "2", [])


def test_it_uses_the_server_that_holds_the_home(served, zep):
    assert zep.graph.get(run(served.command, sys.executable, "-c", HOSTED).stdout.strip())


def test_a_client_that_escapes_the_redirect_fails_and_other_traffic_passes(served, trap):
    other = (
        "import httpx\ntry: httpx.get('https://127.0.0.2:9')\nexcept httpx.ProxyError as e: "
        "print(e)\n"
    )
    code = (
        f"{other}from zep_cloud.client import Zep\ntry: Zep().graph.list_all()\nexcept "
        "httpx.ProxyError as e: print(e)"
    )
    result = run(served.command, "env", "no_proxy=", "NO_PROXY=", sys.executable, "-I", "-c", code)
    assert result.stdout.splitlines() == [
        "418 Trapped",
        "403 Greenroom refused a connection to the hosted service",
    ]
    assert "escaped the redirect" in result.stderr
    assert trap == ["127.0.0.2:9"]


def test_a_program_that_ignores_proxies_cannot_look_up_the_hosted_service(served, monkeypatch):
    monkeypatch.setenv("no_proxy", "*,.getzep.com,::1,intranet")
    code = (
        "import os, socket; print(os.environ['NO_PROXY'])\n"
        "try: socket.getaddrinfo('API.getzep.com.', 443, flags=socket.AI_NUMERICHOST)\n"
        "except PermissionError as error: print(error)"
    )
    exempt, refusal = run(served.command, sys.executable, "-c", code).stdout.splitlines()
    assert exempt == "::1,intranet,127.0.0.1"
    assert "refused a connection to the hosted service" in refusal


def test_a_missing_program_or_a_wrong_key_exits_2(served):
    assert "no such program" in run(served.command, "main.py", status=2).stderr
    assert (
        "key"
        in served.command("zep", "exec", "--", sys.executable, status=2, api_key="wrong").stderr
    )


def test_client_4_is_redirected_around_a_program_and_in_process(served, tmp_path, model, trap):
    with_4 = f"import sys; sys.path.insert(0, {str(CLIENTS['4.0'])!r})\n"
    code = "from {} import Zep\nprint(Zep(api_key='for-the-cloud').graph.create(name='four').name)"
    around = run(served.command, sys.executable, "-c", with_4 + code.format("zep_cloud.client"))
    within = subprocess.run(
        [sys.executable, "-c", with_4 + code.format("greenroom.zep")],
        env=environment(home=tmp_path, **settings(model)),
        capture_output=True,
        text=True,
    )
    assert (around.stdout, within.stdout, trap) == ("four\n", "four\n", [])


def test_a_client_that_cannot_be_redirected_stops_the_program(served, tmp_path, trap):
    later = shutil.copytree(CLIENTS["4.0"], tmp_path / "later") / "zep_cloud/environment.py"
    later.write_text(later.read_text().replace("/api/v4", "/api/v5"))
    code = f"import sys; sys.path.insert(0, {str(later.parents[1])!r}); import zep_cloud.client"
    refused = run(served.command, sys.executable, "-c", code, status=1)
    assert "cannot redirect this version of zep-cloud" in refused.stderr
