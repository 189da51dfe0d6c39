"""The queue, the stream and deletion, through kills and outages."""

import json
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from itertools import pairwise
from pathlib import Path

import httpx
import pytest

from greenroom._server.api.streams import MOST_STREAMS
from greenroom_adapters.server_db.connection import open_server_db
from tests.support.command import EXAMPLE, GREENROOM, wait_until
from tests.support.recovery import holding
from tests.support.web import User
from tests.support.zep import KEY, Served

pytestmark = pytest.mark.slow


def test_a_killed_server_finishes_its_queue_once_the_model_is_back(tmp_path, server):
    with Served(tmp_path, server) as served, holding(server, 10) as (reached, _):
        first, second = User(served).started(), User(served).started()
        assert reached()
        served.kill()
    server.down = True
    with Served(tmp_path, server) as served:
        admin = User(served)
        wait_until(lambda: "no list of models" in str(admin(f"GET {first}")["reason"]), every=0.2)
        assert admin("GET /system")["model"]["ok"] is False
        server.down = False
        for path in (first, second):
            admin.until(path, "finished")
        assert admin.actions(first) == admin.actions(second) != []


def test_a_study_goes_on_after_an_outage_with_an_event_and_after_a_signal_to_it(
    admin, served, model
):
    with holding(model, 10) as (reached, release):
        path = admin.started()
        assert reached()
        task_process = served.task_process()
        task_process.terminate()
        wait_until(lambda: not task_process.is_running())
        wait_until(lambda: admin(f"GET {path}")["progress"]["stage"] == "Debate")
        model.outage = True
        try:
            release()
            wait_until(lambda: "Waiting for up to" in admin.request(f"GET {path}/events").text)
            admin(f"POST {path}/injections", {"event": {"round": 2, "news": "A boat has sunk."}})
        finally:
            model.outage = False
    admin.until(path, "finished")
    assert "A boat has sunk." in [action["text"] for action in admin.actions(path)]


def notices(lines):
    return [json.loads(data[6:]) for kind, data in pairwise(lines) if kind == "event: notice"]


def test_streams_resume_where_they_broke_off_and_starve_nothing(admin, served, model):
    with holding(model, 10) as (reached, release), ExitStack() as exits:
        path = admin.started()
        assert reached()
        wait_until(lambda: admin(f"GET {path}")["progress"]["stage"] == "Debate")
        http = exits.enter_context(
            httpx.Client(headers={"Authorization": f"Bearer {KEY}"}, trust_env=False)
        )
        url = f"{served.url}/api/v1{path}/events"
        streams = [exits.enter_context(http.stream("GET", url)) for _ in range(5 * MOST_STREAMS)]
        assert admin(f"GET {path}")["state"] == "running"
        assert streams[0].headers["X-Accel-Buffering"] == "no"
        polled = streams[-1].read().decode()
        assert polled.endswith("retry: 2000\n\n")
        before = notices(polled.splitlines())
        release()
        last = [line for line in streams[0].iter_lines() if line.startswith("data: ")][-1]
    assert json.loads(last[6:])["progress"]["tokens"] > 0
    admin.until(path, "finished")
    resumed = admin.request(f"GET {path}/events", {"Last-Event-ID": str(before[-1]["id"])})
    whole = notices(admin.request(f"GET {path}/events?after=0").text.splitlines())
    assert before != before + notices(resumed.text.splitlines()) == whole


def test_deleting_leaves_no_word_in_the_home_or_in_falkordbs_files(
    tmp_path, server, graph_url, database, falkordb
):
    with Served(tmp_path, server, graph_url=graph_url) as served:
        folders = tmp_path / "home", Path(falkordb.config_get("dir")["dir"])

        def holders(word):
            files = [[f for f in folder.rglob("*") if f.is_file()] for folder in folders]
            return [any(word in file.read_bytes() for file in own) for own in files]

        admin = User(served)
        kept, doomed = (
            admin.draft(f"{EXAMPLE.read_text()}\n\nZelda {name} wrote.", question=f"And {name}?")
            for name in ("Keptworth", "Quillfeather")
        )
        admin(f"POST {kept}/start")
        admin.until(kept, "finished")
        with holding(server, 10) as (reached, _):
            admin(f"POST {doomed}/start")
            assert reached()
            wait_until(lambda: holders(b"Quillfeather") == [True, True])
            admin.deleted(doomed)
        assert (holders(b"Quillfeather"), holders(b"Keptworth")) == ([False] * 2, [True] * 2)
        admin.deleted(kept)
        assert falkordb.execute_command("GRAPH.LIST") == []


def test_a_deletion_that_a_kill_cut_short_leaves_no_word_after_the_next_start(tmp_path, server):
    def is_on_disk():
        files = (tmp_path / "home/workbench").glob("workbench.db*")
        return any(b"Quillfeather" in file.read_bytes() for file in files)

    with Served(tmp_path, server) as served:
        path = User(served).draft(question="And Quillfeather?")
        served.kill()
    with open_server_db(tmp_path / "home") as left:  # Closing it would empty its log.
        left.studies.remove(path.rpartition("/")[2])
        assert is_on_disk()
        with Served(tmp_path, server):
            assert not is_on_disk()


def test_a_scrub_that_finds_no_room_leaves_the_disk_as_free_as_it_was(tmp_path):
    program = """
import shutil, sqlite3
from pathlib import Path
from greenroom_adapters.server_db.connection import open_server_db
with open_server_db(Path("home")) as db, db.transaction():
    for number in range(40_000):
        db.audit.log("someone" * 10, "read", str(number), "")
Path("home/filler").write_bytes(bytes(shutil.disk_usage("home").free - 1_000_000))
with open_server_db(Path("home")) as db:
    try:
        db.scrub()
    except sqlite3.OperationalError:
        print(shutil.disk_usage("home").free)
"""
    (tmp_path / "home").mkdir()
    inner = 'mount -t tmpfs -o size=30m tmpfs home && exec "$0" -c "$1"'
    command = ["unshare", "-rm", "sh", "-c", inner, sys.executable, program]
    assert int(subprocess.check_output(command, cwd=tmp_path)) > 900_000


def open_files(pid):
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            yield str(descriptor.readlink())


def test_on_a_full_disk_it_is_not_ready_and_can_still_read_and_delete(tmp_path, server, graph_url):
    """On a real file system, small and private to the server."""
    (tmp_path / "home").mkdir()
    served = Served(tmp_path, server, graph_url=graph_url, upload_mb=50)
    served.command.program = script = tmp_path / "confined"
    inner = f'mount -t tmpfs -o size=40m tmpfs home && exec {GREENROOM} "$@"'
    script.write_text(f"#!/bin/sh\nexec unshare -rm sh -c '{inner}' sh \"$@\"\n")
    script.chmod(0o700)
    with served:
        admin, home = User(served), Path(f"/proc/{served.process.pid}/root{tmp_path}/home")
        kept, doomed = admin.finished(), admin.finished()

        def ready():
            return served.http.get(f"{served.url}/readyz")

        with socket.create_connection(("127.0.0.1", httpx.URL(served.url).port)) as upload:
            upload.sendall(b"POST /api/v1/imports HTTP/1.1\r\nContent-Length: 9000000\r\n\r\n")
            upload.sendall(bytes(2_000_000))
            nameless = re.compile(rf"{tmp_path}/home/[^/]+ \(deleted\)")
            wait_until(lambda: any(map(nameless.match, open_files(served.process.pid))))
        assert ready().status_code == 200
        for _ in range(2):  # The upload's room may come free in between.
            with suppress(OSError), (home / "filler").open("ab", buffering=0) as filler:
                while filler.write(bytes(4096)):
                    pass
            time.sleep(0.5)
        full = f"The disk that holds {tmp_path / 'home'} is full"
        assert (ready().status_code, full in ready().text) == (503, True)
        assert full in admin("POST /studies", status=507)["message"]
        assert admin(f"GET {kept}/report")["blocks"]
        admin.deleted(doomed)
        (home / "filler").unlink()
        assert ready().status_code == 200
        admin("POST /studies")
