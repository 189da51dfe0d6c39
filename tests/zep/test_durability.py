"""Nothing that was acknowledged is lost, repeated or reordered."""

import re
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from unittest import mock

import pytest
import redis
from zep_cloud.core.api_error import ApiError

from tests.support import scripts
from tests.support.command import wait_until
from tests.support.model_server import Http, Raw
from tests.support.zep import Served, add, edges, nodes, person, settled, triple, until_done

pytestmark = pytest.mark.slow

FACTS = [f"{person(n)} supports Harbor Transit." for n in range(40)]


@pytest.fixture(params=["lean", None], ids=["lean", "Graphiti"])
def extraction(request):
    return request.param


@pytest.fixture
def either(extraction, model, request):
    return request.getfixturevalue("served" if extraction else "served_by_default")


def send(zep, graph, texts=FACTS):
    return zep.graph.add_batch(
        graph_id=graph, episodes=[{"data": t, "type": "text"} for t in texts]
    )


def processed(zep, graph):
    return [episode.processed for episode in zep.graph.episode.get_by_graph_id(graph).episodes]


def assert_once_and_in_order(zep, graph, sent):
    assert all(episode.processed for episode in settled(zep, *sent))
    listed = zep.graph.edge.get_by_graph_id(graph, order_by="created_at", direction="asc")
    assert [(e.fact, e.episodes) for e in listed] == [(e.content, [e.uuid_]) for e in sent]
    assert len(zep.graph.node.get_by_graph_id(graph)) == len(sent) + 1
    assert len(zep.graph.search(graph_id=graph, query="zzz", limit=50).edges) == len(sent)


def assert_falkordb_agrees(served, graph):
    assert "41 nodes, 41 typed, 40 edges" in served.command("smoke", "--graph", graph).stdout


def halfway(model):
    """Hold back the second half of the facts until the event is set."""
    release = threading.Event()
    model.delay = lambda call: any(f in call.user for f in FACTS[20:]) and release.wait(60) and 0
    return release


def test_episodes_are_read_side_by_side_and_written_in_order(either, model):
    graph = (zep := either.client()).graph.create(graph_id="side by side").graph_id
    model.delay = lambda call: 0.5 if FACTS[0] in call.user else 0.02
    assert_once_and_in_order(zep, graph, send(zep, graph))
    assert model.most_at_once > 4


def test_killing_the_service_loses_nothing_and_keeps_the_ontology(tmp_path, model, extraction):
    release = halfway(model)
    with Served(tmp_path, model, zep_extraction=extraction) as served:
        zep = served.client()
        zep.graph.create(graph_id="g")
        zep.graph.set_entity_types_internal(
            graph_ids=["g"],
            entity_types=[{"name": n, "description": ""} for n in ("Voter", "Company")],
        )
        sent = send(zep, "g")
        wait_until(lambda: sum(processed(zep, "g")) > 5)
        served.kill()
    release.set()
    with Served(tmp_path, model, zep_extraction=extraction) as served:
        zep = served.client()
        assert_once_and_in_order(zep, "g", sent)
        assert nodes(zep, "g")[person(39)].labels == ["Entity", "Voter"]
        assert_falkordb_agrees(served, "g")


def test_a_killed_falkordb_comes_back_with_a_whole_vector_index(either, model):
    served, zep = either, either.client()
    graph = zep.graph.create(graph_id="killed").graph_id
    release = halfway(model)
    sent = send(zep, graph)
    wait_until(lambda: sum(processed(zep, graph)) > 5)
    killed = served.falkordb()
    killed.kill()
    release.set()
    assert_once_and_in_order(zep, graph, sent)
    assert served.falkordb().pid != killed.pid
    assert_falkordb_agrees(served, graph)
    socket = (served.command.settings["home"] / "zep/graph/address").read_text()
    key = "zep_" + zep.graph.get(graph).uuid_.replace("-", "")
    query = (
        "CALL db.idx.vector.queryRelationships('RELATES_TO', 'fact_embedding', 40, "
        f"vecf32({[0.1] * 64})) YIELD relationship RETURN count(relationship)"
    )
    with closing(redis.Redis(unix_socket_path=socket)) as falkordb:
        [[found]] = falkordb.execute_command("GRAPH.RO_QUERY", key, query)[1]
    assert found >= 38  # The index is approximate.


def test_an_external_falkordb_that_forgets_everything_is_filled_again(
    tmp_path, model, graph_url, database
):
    with (
        Served(tmp_path, model, graph_url=graph_url) as served,
        closing(redis.from_url(graph_url)) as falkordb,
    ):
        zep = served.client()
        zep.graph.create(graph_id="g")
        sent = send(zep, "g")
        assert_once_and_in_order(zep, "g", sent)
        falkordb.flushall()
        assert_once_and_in_order(zep, "g", sent)
        assert_falkordb_agrees(served, "g")

        falkordb.execute_command("GRAPH.QUERY", "study_1", "CREATE (:Entity {uuid: 'secret'})")
        assert [graph.graph_id for graph in zep.graph.list_all().graphs] == ["g"]
        for path in ("graph/study_1", "graph/node/secret"):
            assert served.http.get(path).status_code == 404
        zep.graph.create(graph_id="study_1")
        assert nodes(zep, "study_1") == {}
        for id in ("g", "study_1"):
            zep.graph.delete(id)
        assert falkordb.execute_command("GRAPH.LIST") == [b"study_1"]


def test_episodes_wait_out_a_model_outage_and_say_why(either, model):
    graph = (zep := either.client()).graph.create(graph_id="outage").graph_id
    model.down = True
    sent = send(zep, graph)
    wait_until(lambda: zep.graph.episode.get(sent[0].uuid_).error)
    assert "GREENROOM_LLM_URL" in zep.task.get(sent[0].task_id).progress.message
    assert not any(processed(zep, graph))
    model.down = False
    assert_once_and_in_order(zep, graph, sent)


@pytest.mark.parametrize(
    ("reply", "reason"), [(Raw("no"), "not JSON"), (Http(400, FACTS[0]), "HTTP 400")]
)
def test_a_failed_episode_says_why_holds_up_no_other_and_can_be_retried(
    served, zep, model, graph, reply, reason
):
    model.script["entities"] = lambda call: (
        reply if FACTS[0] in call.user else scripts.entities(call)
    )
    bad, good = settled(zep, *send(zep, graph, FACTS[:2]))
    assert (bad.processed, good.processed) == (False, True)
    assert reason in bad.error
    assert FACTS[0] not in bad.error + "".join(served.log)
    assert reason in zep.task.get(bad.task_id).error.message
    assert served.http.post(f"graph/episodes/{good.uuid_}/retry").status_code == 409
    model.script["entities"] = scripts.entities
    assert "Retried 1, of which 0 failed" in served.command("zep", "retry", graph).stdout
    assert (len(edges(zep, graph)), zep.task.get(bad.task_id).status) == (2, "succeeded")


def test_an_episode_or_a_graph_deleted_while_it_is_read_stays_deleted(zep, model, graph):
    release = halfway(model)
    doomed, kept = send(zep, graph, FACTS[20:22])
    other = zep.graph.clone(source_graph_id=graph).graph_id
    wait_until(lambda: len(model.asked("entities")) == 4)
    zep.graph.episode.delete(doomed.uuid_)
    zep.graph.episode.update(kept.uuid_, metadata={"late": True})
    zep.graph.delete(other)
    zep.graph.create(graph_id=other)
    release.set()
    assert settled(zep, kept)[0].metadata == {"late": True}
    assert (list(edges(zep, graph)), edges(zep, other)) == ([FACTS[21]], {})


def test_another_embedding_model_is_refused_and_a_clone_is_the_remedy(tmp_path, model):
    with Served(tmp_path, model, embed_model="first") as served:
        served.client().graph.create(graph_id="g")
        triple(served.client(), "g", "Ada", "LIKES", "tea")
    with Served(tmp_path, model, embed_model="second") as served:
        zep = served.client()
        for use in (
            lambda: zep.graph.search(graph_id="g", query="tea"),
            lambda: add(zep, "g", FACTS[0]),
            lambda: nodes(zep, "g"),
        ):
            with pytest.raises(ApiError, match=r"409.*embedded with first.*graph\.clone"):
                use()
        model.embedded.clear()
        zep.graph.clone(source_graph_id="g", target_graph_id="h")
        assert "Ada likes tea." in model.embedded
        assert len(zep.graph.search(graph_id="h", query="tea").edges) == 1


def test_32_threads_on_8_graphs_give_no_error_duplicate_or_leak(served, zep):
    graphs = [zep.graph.create(graph_id=f"busy-{n}").graph_id for n in range(8)]
    hubs = {graph: f"{person(900 + n)} Transit" for n, graph in enumerate(graphs)}

    def work(thread):
        graph, sent = graphs[thread % 8], []
        for n in range(5):
            sent.append(
                zep.graph.add(
                    graph_id=graph,
                    type="text",
                    data=f"{person(thread * 5 + n)} supports {hubs[graph]}.",
                )
            )
            seen = (
                zep.graph.edge.get_by_graph_id(graph)
                + zep.graph.search(graph_id=graph, query="supports").edges
            )
            assert all(hubs[graph] in edge.fact for edge in seen)
        return settled(zep, *sent)

    with ThreadPoolExecutor(32) as pool:
        assert all(episode.processed for sent in pool.map(work, range(32)) for episode in sent)
    for graph in graphs:
        assert (
            len(zep.graph.node.get_by_graph_id(graph)),
            len(zep.graph.edge.get_by_graph_id(graph)),
        ) == (21, 20)


@pytest.mark.parametrize("external", [False, True])
def test_what_is_deleted_is_in_no_file_also_after_a_restart(
    tmp_path, model, graph_url, falkordb, external
):
    folders, url = [tmp_path / "home"], graph_url if external else None
    if external:
        folders.append(Path(falkordb.config_get("dir")["dir"]))

    def holders(word):
        found = []
        for file in (file for folder in folders for file in folder.rglob("*.*") if file.is_file()):
            with suppress(FileNotFoundError):
                found += [file.name] if word in file.read_bytes().lower() else []
        return found

    def is_in_the_append_only_file(word):
        return any(name.endswith(".aof") for name in holders(word))

    with Served(tmp_path, model, graph_url=url) as served:
        zep = served.client()
        for graph in ("kept", "doomed"):
            zep.graph.create(graph_id=graph)
        _, episode = add(zep, "kept", FACTS[0], "Zelda Quillmarsh supports Harbor Transit.")
        add(zep, "doomed", "Zelda Grabthorpe supports Harbor Transit.")
        zep.user.add(user_id="zelda@brandwick.example", first_name="Zelda", last_name="Brandwick")
        zep.thread.create(thread_id="brandwick-1", user_id="zelda@brandwick.example")
        said = [{"role": "user", "content": "I live at Brandwick Hall."}]
        until_done(zep, zep.thread.add_messages("brandwick-1", messages=said).task_id)
        zep.thread.get_user_context("brandwick-1")
        edge = triple(
            zep, "kept", "Harbor Transit", "OWES", person(0), "It owes Yoxcombe money."
        ).edge
        for graph in ("kept", "doomed"):
            zep.graph.search(graph_id=graph, query="Zelda")
        words = b"quillmarsh", b"grabthorpe", b"yoxcombe", b"brandwick"
        wait_until(lambda: all(map(is_in_the_append_only_file, words)), 20)
        zep.graph.episode.delete(episode.uuid_)
        zep.graph.delete("doomed")
        zep.user.delete("zelda@brandwick.example")
        wait_until(lambda: not holders(words[0]) + holders(words[1]), 20)
        [given] = zep.graph.edge.get(edge.uuid_).episodes
        zep.graph.episode.delete(given)
        served.kill()
    with Served(tmp_path, model, graph_url=url) as served:
        assert list(edges(served.client(), "kept")) == FACTS[:1]
        wait_until(lambda: not any(map(holders, words)), 20)
        assert not re.search("(?i)quillmarsh|grabthorpe|yoxcombe", "".join(served.log))


def test_a_deleted_graph_that_a_power_cut_brings_back_is_deleted_again(
    tmp_path, model, graph_url, database, falkordb
):
    with Served(tmp_path, model, graph_url=graph_url) as served:
        (zep := served.client()).graph.create(graph_id="doomed")
        add(zep, "doomed", FACTS[0])
        [key] = falkordb.execute_command("GRAPH.LIST")
        zep.graph.delete("doomed")
    falkordb.execute_command("GRAPH.QUERY", key, "CREATE (:Entity)")
    (mark := tmp_path / f"home/zep/unscrubbed.{key}.0").touch()
    with Served(tmp_path, model, graph_url=graph_url):
        wait_until(lambda: not mark.exists())
    assert falkordb.execute_command("GRAPH.LIST") == []


def test_a_vector_of_the_wrong_width_is_refused_and_one_that_was_stored_is_healed(tmp_path, model):
    with Served(tmp_path, model) as served:
        (zep := served.client()).graph.create(graph_id="g")
        add(zep, "g", *FACTS[:2])
        with mock.patch.object(model, "vector", return_value=[0.5] * 32):
            [sent] = send(zep, "g", FACTS[2:3])
            wait_until(lambda: zep.graph.episode.get(sent.uuid_).error)
            assert not zep.graph.episode.get(sent.uuid_).processed
        assert settled(zep, sent)[0].processed
    with closing(sqlite3.connect(tmp_path / "home/zep/zep.db")) as journal, journal:
        journal.execute("UPDATE records SET vector = substr(vector, 1, 128) WHERE kind = 'Edge'")
    shutil.rmtree(next((tmp_path / "home").rglob("appendonlydir")).parent)
    with Served(tmp_path, model) as served:
        assert len(served.client().graph.search(graph_id="g", query="supports").edges) == 3
