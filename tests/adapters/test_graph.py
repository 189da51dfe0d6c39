from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import psutil
import pytest
from graphiti_core.edges import EntityEdge
from graphiti_core.nodes import EpisodicNode

from greenroom_adapters import loop
from greenroom_adapters.documents.passages import split
from greenroom_adapters.graph.database import connect
from greenroom_adapters.graph.documents import DocumentGraph
from greenroom_adapters.graph.gate import Counts, count, pass_gate
from greenroom_adapters.graph.ingest import TRIAL_PASSAGES, Ingest, try_out
from greenroom_adapters.graph.ontology import design_ontology
from greenroom_adapters.graph.records import Node
from greenroom_adapters.graph.runs import FalkorRunGraph
from greenroom_adapters.graph.server import embedded_falkordb
from greenroom_adapters.graph.writer import write
from greenroom_simulation.clock import Clock
from greenroom_simulation.errors import BadInput, GateFailed, GraphLost, Unreachable
from greenroom_simulation.knowledge import Document, Role
from greenroom_simulation.mind.memory import RunFact
from greenroom_simulation.tier import tier_for
from tests.support.command import alive, wait_until
from tests.support.parts import Quiet, agent, with_client
from tests.support.scripts import SCRIPT, literal_relations
from tests.support.society import scene
from tests.support.zep import person

STRIKE = "The Ferry Workers Union has threatened Harbor Transit."
FILLER = "\n\n" + "nothing of note happened that day. " * 16 + "\n\n"


@pytest.fixture
def ingest(server, database):
    def run(*documents, tier="compact"):
        size = tier_for("", server.context, tier).passage_bytes
        passages = split(
            (Document("note", d) if isinstance(d, str) else d for d in documents), size
        )

        async def job(client):
            await try_out(client.model, passages)
            ontology = await design_ontology(client.model, passages, Quiet())
            graph = DocumentGraph(database, "test", client.embedder)
            await Ingest(client.model, ontology, database, graph, Quiet()).run(passages)
            return await graph.read(passages)

        return with_client(server, job, tier=tier)

    return run


def listing(server, **kinds):
    """Have the model list these names, for every passage."""
    found = [{"name": name, "type": kind} for kind, names in kinds.items() for name in names]

    def reply(call):
        held = [e for e in found if e["name"].lower() in call.user.lower()] or found
        return {"entities": held[: call.fields["entities"]["maxItems"]]}

    server.script["entities"] = reply


def test_many_nodes_cost_no_more_queries_than_a_few_and_keep_their_own_labels(database):
    async def queries(graph, size):
        nodes = [
            Node(f"n{n}", f"Name {n}", datetime.now(UTC), (("Person", "Union")[n % 2],))
            for n in range(size)
        ]
        await database.driver(graph)
        before = await database.info("commandstats")
        await write(database, graph, [(node, np.full(4, n)) for n, node in enumerate(nodes)])
        after = await database.info("commandstats")
        return after["cmdstat_graph.QUERY"]["calls"] - before["cmdstat_graph.QUERY"]["calls"]

    assert loop.run(queries("few", 2)) == loop.run(queries("many", 40)) > 0
    held = loop.run(database.read("many", "MATCH (n:Union) RETURN n.name, n.name_embedding"))
    assert dict(held) == {f"Name {n}": [n] * 4 for n in range(1, 40, 2)}


def test_a_graph_that_loses_part_of_what_was_written_does_not_pass(ingest, database, monkeypatch):
    add = DocumentGraph.add

    async def forgetfully(graph, *written):
        await add(graph, *written)
        await database.write("test", "MATCH (n:Entity) WITH n LIMIT 1 DETACH DELETE n")

    monkeypatch.setattr(DocumentGraph, "add", forgetfully)
    with pytest.raises(GraphLost, match="lost entities"):
        ingest(STRIKE)


def names(knowledge):
    return [entity.name for entity in knowledge.entities]


def test_the_last_word_of_a_bodys_name_is_not_another_body(ingest, server):
    listing(server, organization=["Pier Council", "Council"])
    assert names(ingest("The Pier Council met. Then the Council voted.")) == ["Pier Council"]


def test_entities_are_typed_and_each_fact_points_to_its_passage(ingest, database):
    knowledge = ingest(f"Nobody was there.{FILLER}{STRIKE}")
    union, operator = knowledge.entities
    [fact] = knowledge.facts
    assert (union.name, union.type, union.speaks) == ("Ferry Workers Union", "union", True)
    assert (fact.source, fact.relation, fact.target) == (union.id, "supports", operator.id)
    assert fact.sentence == STRIKE
    assert loop.run(count(database, "test")) == Counts(2, 2, 1)

    driver = loop.run(database.driver("test"))
    [edge] = loop.run(EntityEdge.get_by_group_ids(driver, ["test"]))
    [episode] = loop.run(EpisodicNode.get_by_uuids(driver, edge.episodes))
    assert episode.content == knowledge.passages[fact.passage].text
    assert STRIKE in episode.content


def test_a_name_that_is_not_in_the_text_is_dropped(ingest, server):
    found = [{"name": n, "type": "organization"} for n in ("harbor transit", "Acme", "Harbor Tran")]
    server.script["entities"] = lambda call: {"entities": found}
    assert names(ingest("Today Harbor Transit met Elena in March.")) == ["Harbor Transit"]


def test_common_nouns_and_parts_of_names_are_not_entities(ingest, server):
    found = ["group Port Council", "Port", "Greenpeace", "fares", "Oxfam", "Unicef"]
    listing(server, organization=found)
    text = "Breakdowns hurt fares. Greenpeace met the group Port Council with Oxfam and Unicef."
    assert names(ingest(text)) == ["Port Council", "Greenpeace", "Oxfam", "Unicef"]


@pytest.mark.parametrize("tier", ["full", "compact"])
def test_a_text_with_no_proper_name_has_its_groups_bodies_and_things_as_entities(
    ingest, server, tier
):
    listing(server, person=["drivers"], organization=["the council"], product=["the charge"])
    knowledge = ingest("Drivers will pay the charge from spring, the council says.", tier=tier)
    assert names(knowledge) == ["Drivers", "council", "charge"]


@pytest.mark.parametrize(("tier", "passages"), [("full", 1), ("compact", 5)])
def test_no_name_and_no_pair_is_left_out_for_being_one_too_many(ingest, server, tier, passages):
    server.script["relations"] = literal_relations()
    said = [f"{person(n)} opposes {person(n + 100)}." for n in range(45)]
    knowledge = ingest(" ".join(said).replace("Ann ", "Annabelle "), tier=tier)
    assert (len(knowledge.entities), len(knowledge.passages)) == (90, passages)
    facts = [(fact.relation, fact.sentence.replace("Annabelle", "Ann")) for fact in knowledge.facts]
    assert facts == [("opposes", sentence) for sentence in said]


def test_a_name_that_the_model_overlooked_is_put_to_it(ingest, server):
    listing(server, organization=["Harbor Transit"])
    assert names(ingest(STRIKE)) == ["Harbor Transit", "Ferry Workers Union"]


def test_places_do_not_speak(ingest, server):
    listing(server, place=["Gull Island"])
    assert [e.speaks for e in ingest("We sail to Gull Island.").entities] == [False]


def test_one_person_under_several_names_is_one_node_and_namesakes_stay_two(ingest, server):
    listing(server, person=["Mayor Marsh", "Elena Marsh", "Tom Reed", "Ana Reed"])
    parts = ("We met Mayor Marsh.", "We met Elena Marsh.", "We met Tom Reed.", "We met Ana Reed.")
    assert names(ingest(FILLER.join(parts))) == ["Elena Marsh", "Tom Reed", "Ana Reed"]


def test_a_private_passage_does_not_lengthen_a_public_name(ingest, server):
    listing(server, person=["Mayor Marsh", "Elena Marsh"])
    memo = Document("memo", "We met Elena Marsh.", Role.PRIVATE, ("Marsh",))
    [marsh] = ingest(memo, "We met Mayor Marsh.").entities
    assert (marsh.name, marsh.aliases) == ("Marsh", ("Marsh", "Elena Marsh"))


def test_any_script_and_any_type_name_can_be_stored(ingest, server, database):
    ontology = SCRIPT["ontology"](None) | {"organisation_types": ["工会", "Episodic", "a`b) x"]}
    server.script["ontology"] = lambda call: ontology
    listing(server, organization=["渡轮工会", "港口公司"])
    server.script["relations"] = lambda call: {
        "links": {pair: s["enum"][0] for pair, s in call.fields["links"]["properties"].items()},
        "types": {"渡轮工会": "工会", "港口公司": "episodic"},
    }
    knowledge = ingest('渡轮工会反对港口公司\\"}) detach delete n //。')
    assert [entity.type for entity in knowledge.entities] == ["工会", "episodic"]
    assert knowledge.facts[0].sentence.endswith("detach delete n //。")
    assert loop.run(database.read("test", "MATCH (n:Episodic) RETURN count(n)")) == [[1]]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"entities": []}, "found nobody and nothing"),
        ({"entities": [{"name": "Acme Corp", "type": "person"}]}, "none of them is in the text"),
    ],
)
def test_a_long_document_fails_the_gate_after_a_few_passages(ingest, server, reply, cause):
    server.script["entities"] = lambda call: reply
    with pytest.raises(GateFailed, match=rf"(?s)6 of \d+.*0 nodes, 0 typed, 0 edges.*{cause}"):
        ingest(FILLER.join(f"{STRIKE} {n}" for n in range(40)))
    assert (
        len({call.user.partition("\n(Your")[0] for call in server.asked("entities")})
        <= TRIAL_PASSAGES
    )


def test_a_book_that_opens_with_scenery_passes_the_gate(ingest):
    assert len(ingest("It rained." + FILLER * 70 + STRIKE + FILLER * 9).entities) == 2


def test_a_long_document_is_read_to_its_end(ingest):
    knowledge = ingest(STRIKE + FILLER * 80 + "We met Elena Marsh.")
    assert names(knowledge)[-1] == "Elena Marsh"


def test_the_gate_counts_in_falkordb_and_refuses_a_graph_with_no_types(database):
    loop.run(database.write("bare", "CREATE (:Entity)-[:RELATES_TO]->(:Entity:Node), (:Episodic)"))
    with pytest.raises(GateFailed, match="2 nodes, 0 typed, 1 edges"):
        loop.run(pass_gate(database, "bare", "a test", ""))


def test_counting_a_graph_does_not_create_it(database):
    assert loop.run(count(database, "absent")) == Counts(0, 0, 0)
    assert "absent" not in loop.run(database.graphs())


def test_a_runs_facts_are_counted_and_graphiti_can_read_them(database):
    graph = loop.run(FalkorRunGraph.create(database, "run", scene([agent(0), agent(1)])))
    vector = np.array([0.6, 0.8], dtype=np.float32)
    reply = RunFact(1, 2, "reply", 'A said: "\\ 好"', 0.8, vector, 0, 1, 7, (3, 4), (1,))
    facts = [
        RunFact(0, 0, "read", "Fares rise.", 0.5, vector),
        reply,
        replace(reply, id=2, seen=()),
    ]
    loop.run(graph.add(facts))
    loop.run(graph.check(3))
    with pytest.raises(GraphLost, match="some of its facts"):
        loop.run(graph.check(4))

    edges = loop.run(EntityEdge.get_by_group_ids(loop.run(database.driver("run")), ["run"]))
    assert {(e.name, e.fact, e.valid_at) for e in edges} == {
        ("READ", "Fares rise.", Clock().time(0)),
        ("REPLY", reply.sentence, Clock().time(2)),
    }


def test_a_write_to_a_run_graph_that_was_lost_is_an_error(database):
    graph = loop.run(FalkorRunGraph.create(database, "run", scene([agent(0)])))
    loop.run(database.delete("run"))
    with pytest.raises(GraphLost, match="lost its agents"):
        loop.run(graph.add([RunFact(0, 1, "post", "x", 1, np.ones(2, np.float32), 0)]))


def test_the_embedded_falkordb_keeps_its_writes_through_a_kill(tmp_path):
    folder = tmp_path / ("a long name " * 12)

    async def crash():
        before = set(psutil.Process().children(recursive=True))
        async with embedded_falkordb(folder) as url, connect(url) as database:
            await database.write("g", "UNWIND range(1, 200) AS n CREATE (:Entity:Person {n: n})")
            started = set(psutil.Process().children(recursive=True)) - before
            [redis] = [process for process in started if process.name() == "redis-server"]
            redis.kill()
            wait_until(lambda: not alive(redis))
            with pytest.raises(Unreachable):
                await database.graphs()

    async def reopen():
        async with embedded_falkordb(folder) as url, connect(url) as database:
            return await count(database, "g")

    loop.run(crash())
    assert loop.run(reopen()).nodes == 200


def test_two_embedded_servers_cannot_share_a_folder(tmp_path):
    async def twice():
        async with AsyncExitStack() as exits:
            for _ in range(2):
                await exits.enter_async_context(embedded_falkordb(tmp_path))

    with pytest.raises(BadInput, match="Another Greenroom process"):
        loop.run(twice())


def test_a_missing_system_library_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("greenroom_adapters.graph.server._LIBRARIES", {"libabsent.so": "absent1"})
    with pytest.raises(Unreachable, match=r"libabsent\.so.*apt-get install absent1"):
        loop.run(embedded_falkordb(tmp_path).__aenter__())


@pytest.mark.parametrize("tier", ["full", "compact"])
def test_a_name_that_only_opens_sentences_is_kept(ingest, server, tier):
    listing(server, person=["Marsh", "Okafor"])
    knowledge = ingest("Marsh praised Okafor on Monday. Marsh sued Okafor on Friday.", tier=tier)
    assert names(knowledge) == ["Marsh", "Okafor"]
