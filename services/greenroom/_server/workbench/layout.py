"""Where the nodes of a small graph go on a page."""

from collections.abc import Iterable, Mapping

import networkx

_PULL_OF_A_GROUP, _PULL_OF_THE_MIDDLE = 0.6, 0.25


def layout(
    groups: Mapping[int, int], links: Iterable[tuple[int, int]]
) -> dict[int, tuple[float, float]]:
    """From -1 to 1. Unseen hubs keep each group together, and unlinked nodes from flying off."""
    graph: networkx.Graph[object] = networkx.Graph()
    graph.add_edges_from(links, weight=1.0 if len(set(groups.values())) == 1 else 0.3)
    for node, group in groups.items():
        graph.add_edge(node, ("group", group), weight=_PULL_OF_A_GROUP)
        graph.add_edge(node, "middle", weight=_PULL_OF_THE_MIDDLE)
    places = networkx.spring_layout(graph, k=2 / max(len(graph), 1) ** 0.5, iterations=80, seed=1)
    spread = networkx.rescale_layout_dict({node: places[node] for node in groups})
    return {node: (round(float(x), 3), round(float(y), 3)) for node, (x, y) in spread.items()}
