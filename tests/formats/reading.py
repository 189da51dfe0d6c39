"""What a server's users would find of theirs, through the public interfaces alone."""

import json

from tests.support.web import User


def held(served, key, paths):
    ada, zep, study = User(served, key), served.client(key), paths["finished"]
    facts = zep.graph.edge.get_by_graph_id("ferries")
    found = {
        "studies": [
            {name: each[name] for name in ("id", "title", "owner", "state", "shared_with")}
            for each in ada("GET /studies")["items"]
        ],
        "draft": ada(f"GET {paths['draft']}/draft")["study"],
        "upload": ada(f"GET {paths['draft']}/upload", name="fares.md"),
        "agents": ada(f"GET {study}/agents")["items"],
        "posts": ada(f"GET {study}/posts", platform="forum", variant="strike")["items"],
        "opinion": ada(f"GET {study}/opinion"),
        "questions": [
            ada(f"GET {study}/questions/{kind}")["items"]
            for kind in ("interview", "poll", "analyst")
        ],
        "nodes": zep.graph.node.get_by_graph_id("ferries"),
        "edges": facts,
        "episodes": zep.graph.episode.get_by_graph_id("ferries", lastn=10).episodes,
        "search": sorted(
            edge.fact for edge in zep.graph.search(graph_id="ferries", query="Harbor").edges
        ),
    }
    if "pretest" in paths:
        found |= _since_format_2(ada, zep, paths)
    return json.loads(json.dumps(found, default=lambda model: model.model_dump()))


def _since_format_2(ada, zep, paths):
    def figures(path):
        summary = ada(f"GET {path}/outputs/summary.json")
        return {key: summary[key] for key in ("population", "comparison", "runs")}

    pretest, games = paths["pretest"], [paths["commons"], paths["workshop"]]
    return {
        "pretest": ada(f"GET {pretest}/pretest"),
        "advice": ada(f"GET {pretest}/advice"),
        "figures": [figures(path) for path in (paths["archetypes"], *games)],
        "games": [ada(f"GET {path}/actions", limit=200)["items"] for path in games],
        "user": zep.user.get("elena"),
        "messages": zep.thread.get("fares").messages,
        "user's facts": zep.graph.edge.get_by_user_id("elena"),
        "template": zep.context.get_context_template("facts"),
    }


def within(later, earlier):
    """`later`, less the fields that have been added since `earlier`."""
    if isinstance(later, dict) and isinstance(earlier, dict):
        return {key: within(later[key], earlier[key]) for key in earlier if key in later}
    if isinstance(later, list) and isinstance(earlier, list) and len(later) == len(earlier):
        return list(map(within, later, earlier))
    return later
