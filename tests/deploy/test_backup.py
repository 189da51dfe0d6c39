"""The procedure of docs/operating.md: back up while all runs, lose everything, and restore."""

import gzip
import io
import shutil
import tarfile
from contextlib import closing

import pytest
import redis

from greenroom._server.backup import back_up
from tests.support import scripts
from tests.support.recovery import ended, midway, outcome, run_arguments
from tests.support.zep import Served, add, triple

FACTS = ["Elena Marsh leads Harbor Transit.", "Tom Okafor opposes Harbor Transit."]


def found(zep):
    return {edge.fact for edge in zep.graph.search(graph_id="g", query="Harbor Transit").edges}


def names(backup):
    with tarfile.open(fileobj=io.BytesIO(backup)) as archive:
        return archive.getnames()


@pytest.fixture
def model(server):
    server.script["relations"] = scripts.literal_relations()
    return server


@pytest.mark.parametrize("falkordb", ["embedded", "external"])
def test_search_finds_the_facts_after_home_and_graph_are_lost(tmp_path, model, graph_url, falkordb):
    settings = {"graph_url": graph_url if falkordb == "external" else None}
    with Served(tmp_path, model, **settings) as served:
        served.client().graph.create(graph_id="g")
        add(served.client(), "g", *FACTS)
        backup = served.command.piped("backup")
    assert names(backup) == [
        "workbench/workbench.db",
        "zep/scrubbed",
        "zep/zep.db",
        "greenroom-backup.json",
    ]
    shutil.rmtree(tmp_path / "home")
    with closing(redis.from_url(graph_url)) as external:
        external.flushall()

    served.command.piped("restore", backup)
    assert (tmp_path / "home/zep").stat().st_mode & 0o077 == 0
    with Served(tmp_path, model, **settings) as served:
        model.calls.clear()
        assert found(served.client()) == set(FACTS)
        assert model.calls == []


def test_going_back_leaves_nothing_later_in_a_falkordb_that_was_kept(tmp_path, model, graph_url):
    with Served(tmp_path, model, graph_url=graph_url) as served:
        zep = served.client()
        zep.graph.create(graph_id="g")
        add(zep, "g", FACTS[0])
        backup = served.command.piped("backup")
        add(zep, "g", FACTS[1])
        later = "zep_" + zep.graph.create(graph_id="later").uuid_.replace("-", "")
        add(zep, "later", FACTS[1])
        assert "Stop it first" in served.command.piped("restore", backup, status=2)
        assert found(zep) == set(FACTS)

    served.command.piped("restore", backup)
    with closing(redis.from_url(graph_url)) as external:
        assert not external.exists(later)
    with Served(tmp_path, model, graph_url=graph_url) as served:
        triple(served.client(), "g", "Ana Ruiz", "BACKS", "Harbor Transit")
        assert found(served.client()) == {FACTS[0], "Ana Ruiz backs Harbor Transit."}
    assert len(list(tmp_path.glob("home/replaced-*/zep/zep.db"))) == 1
    assert names(served.command.piped("backup")) == names(backup)


def test_a_study_backed_up_in_the_middle_of_a_round_ends_as_it_would_have(
    greenroom, server, tmp_path
):
    study = tmp_path / "home/studies/fares"
    with midway(greenroom, server, *run_arguments(tmp_path, study)) as (process, release):
        backup = greenroom.piped("backup")
        release()
        ended(process)
    unbroken = outcome(study)
    shutil.rmtree(tmp_path / "home")

    greenroom.piped("restore", backup)
    assert not (study / "actions.jsonl").exists()
    greenroom("resume", study)
    assert outcome(study) == unbroken


def test_what_is_not_a_whole_backup_changes_nothing(greenroom, tmp_path):
    assert "nothing to back up" in greenroom.piped("backup", status=2)
    notes = tmp_path / "home/notes.txt"
    notes.parent.mkdir()
    notes.write_text("before")
    backup = greenroom.piped("backup")
    notes.write_text("after")

    unsealed = gzip.compress(
        gzip.decompress(backup).replace(b"greenroom-backup", b"greenroom-backpu")
    )
    for broken in (b"", b"notes", backup[:-4], unsealed):
        assert "not a whole backup" in greenroom.piped("restore", broken, status=2)
    assert list(notes.parent.iterdir()) == [notes]
    assert notes.read_text() == "after"


def test_a_restore_leaves_no_study_that_its_register_does_not_know(greenroom, tmp_path):
    greenroom("keys", "add", "ada", "--role", "admin")
    backup = greenroom.piped("backup")
    (tmp_path / "home/studies/later").mkdir(parents=True)
    greenroom.piped("restore", backup)
    assert not (tmp_path / "home/studies").exists()
    assert len(list(tmp_path.glob("home/replaced-*/studies/later"))) == 1


def test_what_is_deleted_during_a_backup_is_left_out_and_so_are_letters(tmp_path):
    for name in ("a/study.db", "a/inbox/1.message", "b/study.db", "b/notes", "c/notes"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    class Deleting(io.BytesIO):
        def write(self, data):
            for name in ("b/study.db", "b/notes"):
                (tmp_path / name).unlink(missing_ok=True)
            return super().write(data)

    assert back_up(tmp_path, backup := Deleting(), print) == 2
    assert names(backup.getvalue()) == ["a/study.db", "c/notes", "greenroom-backup.json"]
    assert list((tmp_path / "b").iterdir()) == []
