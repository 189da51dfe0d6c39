"""Keys, roles, sessions and the audit log."""

import json
import os
import re
from contextlib import closing
from http.client import HTTPConnection

import httpx
import pytest
from flask import Flask

from greenroom._runtime.listening import listen
from greenroom._server.api.mounting import ROUTES
from greenroom._server.app import guard
from greenroom._server.auth import Auth
from greenroom._server.waitress import under_waitress
from greenroom_adapters.server_db.connection import open_server_db
from greenroom_adapters.zep.http import VERSIONS
from tests.support.web import User
from tests.support.zep import KEY, Served

PUBLIC = {"GET /openapi.json", "GET /session", "POST /session", "DELETE /session"}
ADMINS = {"GET /keys", "POST /keys", "DELETE /keys/{name}", "GET /audit", "POST /system/smoke"}
ADMINS |= {"POST /keys/{name}/replacement", "GET /system/backtest", "POST /system/backtest"}
FOR_ANY_ANALYST = ("/duplicates", "/questions/{kind}")


@pytest.fixture(scope="module")
def people(admin):
    roles = {"owner": "analyst", "guest": "analyst", "stranger": "analyst", "viewer": "viewer"}
    return {name: admin.colleague(name, role) for name, role in roles.items()}


def refusal(who, method, path):
    """What docs/operating.md says."""
    if f"{method} {path}" in PUBLIC or who == "admin":
        return None
    if who == "nobody":
        return 401
    if f"{method} {path}" in ADMINS or (who == "viewer" and (method != "GET" or path == "/people")):
        return 403
    if "{study}" in path and who == "stranger":
        return 404
    if "/annex/" in path and who in ("viewer", "guest"):
        return 403
    steers = "{study}" in path and method != "GET" and not path.endswith(FOR_ANY_ANALYST)
    return 403 if steers and who == "guest" else None


@pytest.mark.parametrize("who", ["nobody", "viewer", "stranger", "guest", "owner", "admin"])
def test_every_route_admits_those_that_it_should_and_no_others(served, admin, people, who):
    user = (people | {"nobody": User(served, None), "admin": admin})[who]
    study = people["owner"]("POST /studies")["id"]
    people["owner"](f"PUT /studies/{study}/shares", {"names": ["guest", "viewer"]})
    assert (study in str(user.request("GET /studies").json())) == (
        who not in ("nobody", "stranger")
    )
    for route in sorted(ROUTES, key=lambda r: (r.method, r.path) == ("DELETE", "/studies/{study}")):
        path = re.sub(r"{\w+}", "1", route.path.replace("{study}", study).replace("{kind}", "poll"))
        # A body that nothing accepts, so that little is changed.
        response = user.request(f"{route.method} {path}", json={"no": "such key"})
        hidden = response.status_code == 404 and "not shared" in response.text
        refused = response.status_code if hidden or response.status_code in (401, 403) else None
        assert refused == refusal(who, route.method, route.path), (
            route.method,
            path,
            response.text,
        )
        assert response.status_code < 500
        assert response.is_success or response.json().keys() == {"message"}


def test_the_roles_hold_in_the_zep_api_and_for_metrics(served, people):
    def status(method, path, key):
        headers = {"Authorization": f"Api-Key {key}"} if key else {}
        with httpx.Client(trust_env=False, verify=False) as http:
            return http.request(method, f"{served.url}/{path}", headers=headers).status_code

    for version, route in ((v, route) for v, routes in VERSIONS.items() for route in routes):
        method, path = re.sub("<.+?>", "x", route).split()
        asks = "search|list$|lookup|neighbors|subgraph|x/context$|/(graph|user)/x$"
        reads = method == "GET" or bool(re.search(asks, path))
        keys = None, people["viewer"].key, people["guest"].key
        nobody, viewer, analyst = (status(method, f"api/{version}/{path}", key) for key in keys)
        assert (nobody, viewer == 403, analyst in (401, 403)) == (401, not reads, False), route
    assert [status("GET", "metrics", key) for key in (people["guest"].key, KEY)] == [403, 200]


def test_a_session_needs_its_token_and_ends_with_its_key(served, admin):
    key = admin.colleague("Brief", "analyst").key
    with httpx.Client(base_url=f"{served.url}/api/v1", trust_env=False) as page:
        signed = page.post("/session", json={"key": key}, headers={"Origin": served.url})
        assert {"HttpOnly", "SameSite=Strict"} < set(signed.headers["Set-Cookie"].split("; "))
        token = {"X-CSRF-Token": signed.json()["csrf"]}
        for headers, status in [
            ({}, 403),
            ({"X-CSRF-Token": "0" * 64}, 403),
            (token | {"Origin": "http://page.example"}, 403),
            (token | {"Sec-Fetch-Site": "same-site"}, 403),
            (token, 201),
        ]:
            assert page.post("/studies", headers=headers).status_code == status
        assert page.get(f"{served.url}/api/v2/graph/list-all").status_code == 401
        stored = b"".join(f.read_bytes() for f in served.command.folder.rglob("workbench.db*"))
        assert b"brief" in stored
        assert not any(secret.encode() in stored for secret in (key, KEY, *page.cookies.values()))
        served.command("keys", "revoke", "brief")
        assert page.get("/studies").status_code == 401
    User(served, key)("GET /studies", status=401)
    again = User(served, served.command("keys", "replace", "brief").stdout.strip())
    assert again("GET /studies")["total"] == 1


@pytest.mark.slow
def test_a_replaced_key_keeps_what_a_namesake_never_gets(served, admin, finished):
    first = admin.colleague("kim", "analyst")
    own = f"/studies/{first('POST /studies')['id']}"
    admin(f"PUT {finished}/shares", {"names": ["kim"]})
    first.answer(finished, "poll", text="Will you pay?", sample=1)

    def has(user):
        seen = [user.request(f"GET {path}").is_success for path in (own, finished)]
        return [*seen, seen[1] and len(user(f"GET {finished}/questions/poll")["items"])]

    second = User(served, admin("POST /keys/kim/replacement")["key"])
    first("GET /studies", status=401)
    assert (has(second), second("GET /session")["role"]) == ([True, True, 1], "analyst")
    admin("DELETE /keys/kim")
    namesake = admin.colleague("kim", "analyst")
    assert (has(namesake), admin(f"GET {finished}")["shared_with"]) == ([False] * 3, [])
    admin(f"PUT {finished}/shares", {"names": ["kim"]})
    assert has(namesake) == [False, True, 0]
    admin("POST /keys/nobody/replacement", status=404)


def test_a_first_key_that_is_no_admins_comes_with_a_warning(greenroom):
    first, second = (greenroom("keys", "add", name) for name in ("ada", "ben"))
    assert ["seen only by admins" in each.stderr for each in (first, second)] == [True, False]
    listed = json.loads(greenroom("keys", "list", "--json").stdout)["keys"]
    assert [(key["name"], key["role"]) for key in listed] == [
        ("ada", "analyst"),
        ("ben", "analyst"),
    ]


@pytest.mark.slow
def test_the_audit_log_says_who_ran_read_exported_and_deleted(admin, people):
    owner = people["owner"]
    path = owner.finished()
    owner(f"PUT {path}/shares", {"names": ["viewer"]})
    for _ in range(3):
        people["viewer"](f"GET {path}/report")
    people["viewer"].request(f"GET {path}/download").raise_for_status()
    people["stranger"](f"GET {path}/report", status=404)
    owner.answer(path, "analyst", text="And?")
    assert people["viewer"](f"GET {path}/questions/analyst")["items"] == []
    owner.deleted(path)
    deeds = admin("GET /audit", match=path.rpartition("/")[2])["items"]
    assert [f"{deed['who']} {deed['action']}" for deed in reversed(deeds)] == [
        *(f"owner {did}" for did in ("created", "edited", "ran", "read", "shared with viewer")),
        *("viewer read", "viewer exported", "stranger was refused"),
        *("owner asked", "owner deleted", "owner erased"),
    ]


def test_the_last_page_of_the_audit_log_offers_no_next(admin):
    admin.colleague("paged", "viewer")
    admin("DELETE /keys/paged")
    first = admin("GET /audit", match="paged", limit=1)
    last = admin("GET /audit", match="paged", limit=1, cursor=first["next"])
    assert ([deed["action"] for deed in last["items"]], last["next"]) == (["added a key"], None)


def test_guessing_is_cut_short_without_stopping_those_who_have_a_long_key(tmp_path, model):
    with Served(tmp_path, model) as served:
        program, page = User(served).colleague("program", "viewer"), User(served, None)
        statuses = [page.request("POST /session", json={"key": "x"}).status_code for _ in range(11)]
        assert statuses == [401] * 10 + [429]
        refused = User(served).request("GET /studies")
        assert (refused.status_code, 0 < int(refused.headers["Retry-After"]) <= 301) == (429, True)
        page("POST /session", {"key": program.key})
        program("GET /studies")


def test_with_no_key_only_the_servers_own_pages_can_drive_it(tmp_path, model):
    with Served(tmp_path, model, api_key=None) as served:
        local = User(served, None)
        for foreign in (
            {"Origin": "http://page.example"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
            {"Sec-Fetch-Site": "cross-site"},
            {"Host": "rebound.example", "Sec-Fetch-Site": "same-origin"},
        ):
            for route in ("POST /studies", "GET /studies"):
                local(route, headers=foreign, status=403)
        assert local("POST /studies", headers={"Origin": served.url})["owner"] == "local"
        local("POST /keys", {"name": "ada", "role": "viewer"}, status=409)
        local.colleague("ada", "admin")("DELETE /keys/ada")
        local("GET /studies", status=401)


def test_with_no_key_another_user_of_the_machine_is_refused(tmp_path, monkeypatch):
    """Tests may have only one user, so it is the server that passes for another."""
    app = Flask("keyless")
    app.get("/who")(lambda: "in")
    with (
        open_server_db(tmp_path) as server_db,
        listen("127.0.0.1", 0) as listener,
        under_waitress(app, listener, 1000, tmp_path),
    ):
        guard(app, Auth(server_db, None), server_db.audit)

        def status():
            with closing(HTTPConnection(*listener.getsockname())) as connection:
                connection.request("GET", "/who", headers={"Host": "localhost"})
                return connection.getresponse().status

        assert status() == 200
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
        assert status() == 403


def test_a_restore_revives_no_revoked_key_and_names_those_that_it_brings_back(greenroom, tmp_path):
    keys = {name: greenroom("keys", "add", name).stdout.strip() for name in ("ada", "ben", "cy")}
    backup = greenroom.piped("backup")
    greenroom("keys", "revoke", "ada")
    greenroom("keys", "replace", "ben")
    said = greenroom("restore", given=backup).stderr
    with open_server_db(tmp_path / "home") as server_db:
        assert list(map(server_db.keys.holder, keys.values())) == [None, None, "cy"]
    assert ("brings back" in said, "no longer work: ben." in said) == (False, True)
    said = greenroom("restore", given=backup, home=tmp_path / "new").stderr
    assert "brings back the keys of: ada (analyst), ben (analyst), cy (analyst)." in said
