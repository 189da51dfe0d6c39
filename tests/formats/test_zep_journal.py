"""A `zep.db` of format 1, with more in it than the release's backup has."""

import json
import sqlite3
from contextlib import closing

import pytest

from greenroom_adapters.zep.journal.connection import FORMAT
from tests.support.scripts import literal_relations
from tests.support.zep import Served, add, edges, nodes

pytestmark = pytest.mark.slow

OLD, NEW = "Tom Hale works for Harbor Transit.", "Tom Hale now works for Larkfield Water."
LATER = {"superseded_by", "stated_end", "told", "dropped_names", "document", "thread", "role"}
LATER |= {"sender", "is_ignored", "restated"}


def as_format_1(path):
    """Its rows, less what format 1 did not have, in that format's tables."""
    with closing(sqlite3.connect(older := path.with_name("older.db"))) as db:
        FORMAT.create(db, 1)
        db.create_function(
            "older",
            1,
            lambda body: (
                body
                and json.dumps(
                    {name: value for name, value in json.loads(body).items() if name not in LATER}
                )
            ),
        )
        db.execute("ATTACH ? AS new", (str(path),))
        db.executescript("""
            INSERT INTO project SELECT 1, body FROM new.settings WHERE graph IS NULL;
            INSERT INTO graphs SELECT id, graph_id, uuid, name, description, created_at,
                (SELECT body FROM new.settings WHERE graph = id), embedding_model, probe, revision
                FROM new.graphs;
            INSERT INTO records SELECT uuid, graph, kind, revision, created_at, name, source,
                target, older(body), vector FROM new.records;
            INSERT INTO mentions SELECT * FROM new.mentions;
            INSERT INTO tasks SELECT id, uuid, type, created_at, started_at, body FROM new.tasks;
            INSERT INTO jobs SELECT * FROM new.jobs;
        """)
    older.replace(path)


def test_it_opens_whole_stays_lean_and_can_undo_an_ending(tmp_path, server):
    def held(zep):
        types = [zep.graph.list_entity_types(**owner) for owner in ({}, {"graph_id": "own"})]
        return nodes(zep, "g"), edges(zep, "g"), types, zep.batch.list().batches

    with Served(tmp_path, server) as served:
        zep = served.client()
        for graph in ("g", "own"):
            zep.graph.create(graph_id=graph)
        server.script["relations"] = literal_relations()
        add(zep, "g", OLD, created_at="2020-01-01T00:00:00Z")
        [doomed] = add(zep, "g", NEW, created_at="2024-01-01T00:00:00Z")
        for name, graphs in (("Person", []), ("Cat", ["own"])):
            types = [{"name": name, "description": ""}]
            zep.graph.set_entity_types_internal(graph_ids=graphs, entity_types=types)
        zep.batch.create(metadata={"a": 1})
        before = held(zep)
    as_format_1(tmp_path / "home/zep/zep.db")
    with Served(tmp_path, server, zep_extraction=None) as served:
        zep = served.client()
        assert held(zep) == before
        assert edges(zep, "g")[OLD].invalid_at
        zep.graph.episode.delete(doomed.uuid_)
        assert (edges(zep, "g")[OLD].invalid_at, nodes(zep, "g")["Tom Hale"].summary) == (None, OLD)
        add(zep, "g", NEW)
        assert not server.asked("CombinedExtraction")
        assert zep.graph.create(graph_id="new").id == 3
        add(zep, "new", NEW)
        assert server.asked("CombinedExtraction")
        zep.graph.delete("g")
    with closing(sqlite3.connect(tmp_path / "home/zep/zep.db")) as db:
        assert db.execute("SELECT DISTINCT graph FROM records").fetchall() == [(3,)]
