"""The test's own volume is counted as a network one."""

import shutil
import sqlite3
from contextlib import closing

import psutil
import pytest

from greenroom_adapters.server_db.connection import open_server_db
from greenroom_adapters.store import journal_mode
from greenroom_adapters.store.opening import open_study
from tests.support.command import EXAMPLE, actions


@pytest.fixture
def move_to_nfs(monkeypatch):
    types = tuple({mount.fstype for mount in psutil.disk_partitions(all=True)})
    return lambda: monkeypatch.setattr(journal_mode, "NETWORK_TYPES", types)


def modes(folder):
    """A database's 19th byte is 2 under a write-ahead log."""
    return {path.name: path.read_bytes()[18] for path in folder.rglob("*.db")}


def run(greenroom, out):
    greenroom("run", EXAMPLE, "--agents", 4, "--rounds", 1, "--seed", 1, "--out", out)


def test_the_nearest_mount_decides(monkeypatch, tmp_path):
    [mount, *_] = psutil.disk_partitions(all=True)
    table = [("/", "ext4"), ("/srv/a", "ext4"), ("/srv/a", "nfs4"), ("/srv/a/local", "xfs")]
    mounts = [mount._replace(mountpoint=place, fstype=type) for place, type in table]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    (tmp_path / "link").symlink_to("/srv/a")
    places = ("link/study", "link/local/study", "/srv/ab")
    assert [journal_mode.is_on_network(tmp_path / place) for place in places] == [
        True,
        False,
        False,
    ]


def test_a_study_there_has_no_write_ahead_log_and_the_same_result(greenroom, tmp_path, move_to_nfs):
    run(greenroom, "local")
    move_to_nfs()
    run(greenroom, "remote")
    assert (modes(tmp_path / "local"), modes(tmp_path / "remote")) == (
        {"study.db": 2},
        {"study.db": 1},
    )
    assert actions(tmp_path / "remote") == actions(tmp_path / "local")


def test_a_log_that_is_already_there_is_kept_and_backs_up(greenroom, tmp_path, move_to_nfs):
    run(greenroom, "first")
    home = tmp_path / "home"
    with closing(sqlite3.connect(tmp_path / "first/study.db")) as db:
        db.executescript("CREATE TABLE late (n); INSERT INTO late VALUES (7);")
        shutil.copytree(tmp_path / "first", home / "studies/killed")
    assert (home / "studies/killed/study.db-wal").stat().st_size
    with open_server_db(home):
        pass
    move_to_nfs()
    before = greenroom.piped("backup")
    with open_study(home / "studies/killed"), open_server_db(home):
        after = greenroom.piped("backup")
    assert modes(home) == {"study.db": 1, "workbench.db": 1}
    for backup in (before, after):
        shutil.rmtree(home)
        greenroom.piped("restore", backup)
        with closing(sqlite3.connect(home / "studies/killed/study.db")) as db:
            assert db.execute("SELECT n FROM late").fetchall() == [(7,)]


def test_a_reader_does_not_hold_up_a_running_study(greenroom, tmp_path, move_to_nfs):
    move_to_nfs()
    run(greenroom, "study")
    with (
        open_study(tmp_path / "study"),
        open_study(tmp_path / "study", reading=True),
        closing(sqlite3.connect(tmp_path / "study/study.db", timeout=0)) as writer,
    ):
        writer.execute("BEGIN EXCLUSIVE")
        assert writer.in_transaction
