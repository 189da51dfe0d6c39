from tests.support.graphiti_scripts import STOCK, Script
from tests.support.zep import Served, add, edges, nodes
from tests.zep.test_conformance import LEADS, set_ontology


def test_graphitis_own_extraction_types_joins_and_supersedes(tmp_path, model, sdk):
    model.script = Script(model.script | STOCK)
    later = "Elena Marsh now opposes Harbor Transit."
    with Served(tmp_path, model, zep_extraction="graphiti") as served:
        zep = served.client()
        zep.graph.create(graph_id="g")
        set_ontology(zep, sdk, "g")
        [first] = add(zep, "g", LEADS, created_at="2020-01-01T00:00:00Z")
        add(zep, "g", later, created_at="2024-01-01T00:00:00Z")
        found = {name: (node.labels, node.attributes) for name, node in nodes(zep, "g").items()}
        assert found == {
            "Elena Marsh": (["Entity", "Official"], {"role": "chair"}),
            "Harbor Transit": (["Entity", "Company"], {}),
        }
        old = edges(zep, "g")[LEADS]
        assert (old.name, old.invalid_at[:4], old.episodes) == ("LEADS", "2024", [first.uuid_])
        assert zep.graph.search(graph_id="g", query="opposes").edges[0].fact == later
    assert model.asked("ExtractedEntities")
    assert not model.asked("entities")
