"""The graph of ten model-labelled paragraphs, on the model that the settings give.

A name must match exactly, and a relation in its source, type and target. An edge with no type says
only that a sentence names both ends, so it is counted apart, and also as if it were wrong.
"""

from benchmarks.verdict import verdict
from benchmarks.zep.rig import data, ingest, running
from greenroom._runtime.settings import load_settings
from greenroom_adapters.graph.details import UNTYPED


def plain(source: str, name: str, target: str) -> tuple[str, ...]:
    return (name, *(sorted((source, target)) if name == "PARTNERS_WITH" else (source, target)))


if __name__ == "__main__":
    paragraphs = data("paragraphs")
    settings = load_settings()
    given = {name: getattr(settings, name) for name in settings.model_fields_set - {"home"}}
    with running(**given) as (zep, _):
        ingest(zep, [paragraph["text"] for paragraph in paragraphs])
        names = {node.uuid_: node.name for node in zep.graph.node.get_by_graph_id("g")}
        edges = [
            plain(names[e.source_node_uuid], e.name, names[e.target_node_uuid])
            for e in zep.graph.edge.get_by_graph_id("g")
        ]
    true_names = {name for paragraph in paragraphs for name in paragraph["entities"]}
    true_edges = {
        plain(*r.split(" | ")) for paragraph in paragraphs for r in paragraph["relations"]
    }
    typed = [edge for edge in edges if edge[0] != UNTYPED]
    right_names, right_edges = len(true_names & set(names.values())), len(true_edges & set(typed))
    scores = {
        "entity precision": (right_names, len(names), 0.9),
        "entity recall": (right_names, len(true_names), 0.75),
        "relation precision": (right_edges, len(typed), 0.6),
        "relation recall": (right_edges, len(true_edges), 0.4),
    }
    print(
        f"{len(edges) - len(typed)} edges have no type; with them, relation precision is "
        f"{right_edges / max(len(edges), 1):.2f}."
    )
    verdict(
        {
            f"{name} of {target}: {right}/{total} = {right / max(total, 1):.2f}": right
            >= target * max(total, 1)
            for name, (right, total, target) in scores.items()
        }
    )
