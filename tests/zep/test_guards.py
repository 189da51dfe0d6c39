"""Keys, addresses and bad requests."""

import socket
from urllib.parse import urlsplit

import httpx
import pytest

from tests.support.command import Command
from tests.support.zep import Served, settings


@pytest.mark.parametrize("header", [None, "Api-Key wrong", "sesame", "Api-Key sésame".encode()])
def test_a_missing_or_wrong_key_gets_401(served, header):
    headers = {"Authorization": header} if header else {}
    for path in ("graph/list-all", "users"):
        response = httpx.get(f"{served.url}/api/v2/{path}", headers=headers, trust_env=False)
        assert (response.status_code, "key" in response.json()["message"]) == (401, True)


def test_health_checks_need_no_key(served):
    assert [
        httpx.get(f"{served.url}/{path}", trust_env=False).status_code
        for path in ("healthz", "readyz")
    ] == [200, 200]


def test_binding_beyond_loopback_with_no_key_is_refused(tmp_path, model):
    greenroom = Command(tmp_path, **settings(model) | {"api_key": None})
    assert "GREENROOM_API_KEY" in greenroom("serve", "--host", "0.0.0.0", status=2).stderr
    assert not (tmp_path / "home").exists()


def test_a_second_server_on_one_home_is_refused(served):
    assert "Another Greenroom process" in served.command("serve", "--port", 0, status=2).stderr


def test_with_no_key_web_pages_are_refused_and_with_no_model_episodes_are_accepted(tmp_path, model):
    model.down = True
    with Served(tmp_path, model, api_key=None) as served:
        for header in ({"Origin": "http://page.example"}, {"Host": "rebound.example"}):
            assert served.http.get("graph/list-all", headers=header).status_code == 403
        zep = served.client("any")
        zep.graph.create(graph_id="g")
        assert (
            zep.graph.add(graph_id="g", type="text", data="Elena Marsh spoke.").processed is False
        )


def episode(**changes):
    return {"graph_id": "g", "type": "text", "data": "Hello."} | changes


def search(**changes):
    return {"graph_id": "g", "query": "x"} | changes


@pytest.mark.parametrize(
    ("path", "body", "reason"),
    [
        ("graph", b"{", "not JSON"),
        ("graph", b"[" * 100_000, "not JSON"),
        ("graph", b'{"data": "\\ud83d"}', "not JSON"),
        ("graph", b"[]", "JSON object"),
        (
            "graph",
            b'{"graph_id": "g", "type": "text", "data": "x", "metadata": {"a": 1e999}}',
            "metadata",
        ),
        ("graph", episode(data="x" * 50_001), "data: "),
        ("graph", episode(data=" "), "blank"),
        ("graph", episode(type="json"), "the data is not"),
        ("graph", episode(type="video"), "type: "),
        ("graph", episode(created_at="yesterday"), "created_at: "),
        ("graph", episode(created_at="0001-01-01T00:00:00+10:00"), "out of range"),
        ("graph", episode(colour="red"), "colour: no such argument"),
        (
            "graph-batch",
            {"graph_id": "g", "episodes": [{"type": "text", "data": "x"}] * 501},
            "episodes: ",
        ),
        ("graph/search", search(limit=0), "limit: "),
        ("graph/search", search(reranker="node_distance"), "needs a center_node_uuid"),
        ("graph/search", search(reranker="rrf", center_node_uuid="x"), "goes with the reranker"),
        (
            "graph/search",
            search(search_filters={"valid_at": [[{"comparison_operator": ">"}]]}),
            "needs a date",
        ),
        ("graph/create", {"graph_id": "g?2"}, "misread in a URL"),
        ("graph/node/graph/g", {"limit": 10**30}, "limit: "),
        (
            "graph/add-fact-triple",
            {"graph_id": "g", "fact": "x", "fact_name": "X", "fact_uuid": "1"},
            "fact_uuid: ",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_request_gets_400_and_the_reason(served, path, body, reason):
    response = served.http.post(path, **{"content" if isinstance(body, bytes) else "json": body})
    assert (response.status_code, reason in response.json()["message"]) == (400, True), (
        response.text
    )


def test_a_forged_cursor_gets_400(served, graph):
    assert served.http.post(f"graph/node/graph/{graph}", json={"cursor": "é!"}).status_code == 400


def test_an_oversized_request_is_refused_before_its_body_is_sent(served):
    with socket.create_connection(("127.0.0.1", urlsplit(served.url).port)) as connection:
        connection.sendall(
            b"POST /api/v2/graph HTTP/1.1\r\nHost: x\r\nContent-Length: 999000000\r\n\r\n"
        )
        assert b" 413 " in connection.recv(100)


def test_the_hosted_services_largest_requests_are_accepted(zep, graph):
    batch = zep.batch.create(metadata={f"k{n}": n for n in range(10)}).batch_id
    item = {"type": "graph_episode", "graph_id": graph, "data": "字" * 10_000}
    assert len(zep.batch.add(batch, items=[item] * 350)) == 350
    zep.batch.delete(batch)
