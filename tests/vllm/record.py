"""Runs the product against the scripted server, and keeps what it sent. It runs in `.venv`, apart
from the tests beside it, which run in vLLM's environment.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import get_args

import zep_cloud
from pydantic import create_model
from zep_cloud.external_clients import ontology

from greenroom._ops.planner.choices import Backend
from greenroom._ops.planner.formats import ENVIRONMENT, vllm_arguments
from greenroom._ops.planner.profiles import PROFILES
from tests.support import advice
from tests.support.command import EXAMPLE, ROOT, scripted
from tests.support.graphiti_scripts import GRAPHITI, Script
from tests.support.model_server import ModelServer
from tests.support.scripts import SCRIPT, literal_relations
from tests.support.zep import Served, add

EVERY_ARENA = f"""
documents: {EXAMPLE}
platforms: [microblog, forum, square, backchannel]
agents: 14
rounds: 8
clock: {{minutes_per_round: 240}}
mind: {{reflect_every: 2, impulses: {{search: 0.3, withdraw: 0.3}}}}
events: [{{round: 2, rumour: The boats are sold., to: best connected, count: 2}}]
cast: {{stakeholders: {{Harbor Transit: {{secrets: We are broke.}}}}}}
"""
AUDIENCE = "age,town,What do you make of the rise?\n" + "".join(
    f"{20 + n},Town {n % 2},{('Dreadful', 'Splendid')[n % 2]}\n" for n in range(8)
)
LONG = "\n\n".join(f"Pier {n} of Harbor Transit was built long ago." for n in range(300))
# Asked only on rare inputs, or by stock Graphiti in a benchmark.
UNRECORDED = {
    *("opinion_side", "author_side", "spellings", "name_parts", "segment_polls", "summary"),
    *(
        "analyst_length",
        "answer_labels",
        "SummarizedEntities",
        "ExtractedEntities",
        "ExtractedEdges",
    ),
}
EPISODES = (
    "Elena Marsh leads Harbor Transit.",
    "Elena Marsh now opposes Harbor Transit.",
    "Elena Marsh leads Harbor Transit and Tom Reed leads Pier Union.",
    "Elena Marsh now opposes Harbor Transit. Tom Reed now opposes Pier Union.",
    "Tom Reed leads Harbor Transit Riders Union.",  # A name near another, for Graphiti to resolve.
)
# Names become keys and enums, and these hold what JSON or a regular expression must escape.
AWKWARD_NAMES = (
    "Acme",
    "Zoë O’Neill",
    "Smith & Sons (UK)",
    'Sea "Blue" Line',
    "港口运输",
    "C++ Guild",
)


class Recorder(ModelServer):
    def __init__(self):
        super().__init__()
        self.script = Script(SCRIPT | GRAPHITI)
        self.exchanges = []

    def answer(self, path, body):
        answer = super().answer(path, body)
        if body is not None:
            reply = answer["choices"][0]["message"]["content"] if "choices" in answer else None
            self.exchanges.append({"path": path, "body": body, "reply": reply})
        return answer


def run_studies(folder, server):
    greenroom = scripted(folder, server)
    (folder / "study.yaml").write_text(EVERY_ARENA)
    greenroom("run", "study.yaml", "--out", "arenas")
    greenroom("run", ROOT / "examples/the-bell.yaml", "--rounds", 2, "--out", "open")
    greenroom("run", ROOT / "examples/apology.yaml", "--agents", 12, "--rounds", 6, "--out", "both")
    greenroom("interview", "both", "Larkfield Water", "the delay", "--by", "Owen Brandt")
    greenroom("poll", "both", "Why?", "--open", "--sample", 2)
    greenroom("poll", "both", "Which?", "--option", "Pay up", "--option", "Pay less", "--sample", 1)
    (folder / "survey.csv").write_text(
        "Boats are good," * 5 + "Fares are fair\n" + "yes,no,yes,no,no,yes\n" * 4
    )
    greenroom("backtest", "survey.csv", "--people", 1)


def advise(folder, server):
    """In both tiers, and in a language whose headings have to be translated."""
    advice.write_files(folder, **{"people.csv": AUDIENCE, "long.md": LONG})
    usual, server.script = server.script, Script(server.script | advice.SCRIPT)
    for tier in ("full", "compact"):
        greenroom = scripted(folder, server, llm_tier=tier)
        greenroom(*advice.PRETEST[:-1], tier, "--audience", "people.csv", "--background", "long.md")
        greenroom("advise", tier)
    server.script = usual
    (folder / "german.yaml").write_text(
        "documents: facts.md\nlanguage: German\nagents: 3\nrounds: 1"
    )
    scripted(folder, server)("run", "german.yaml", "--out", "german")


def declare_types(zep):
    def typed(name, base, **fields):
        described = {n: (kind, ontology.Field(None, description=n)) for n, kind in fields.items()}
        return create_model(name, __base__=base, __doc__=f"A {name}.", **described)

    every_kind = {"role": ontology.EntityText, "age": ontology.EntityInt}
    every_kind |= {"share": ontology.EntityFloat, "elected": ontology.EntityBoolean}
    ends = [zep_cloud.EntityEdgeSourceTarget(source="Official", target="Company")]
    zep.graph.set_ontology(
        entities={
            "Official": typed("Official", ontology.EntityModel, **every_kind),
            "Company": typed("Company", ontology.EntityModel),
        },
        edges={
            "LEADS": (typed("Leads", ontology.EdgeModel, since=ontology.EntityText), ends),
            "OPPOSES": typed("Opposes", ontology.EdgeModel),
        },
    )


def use_zep(folder, server, extraction):
    with Served(folder, server, home=folder / extraction, zep_extraction=extraction) as served:
        zep = served.client()
        zep.graph.create(graph_id="g")
        declare_types(zep)
        for year, text in enumerate(EPISODES, 2020):
            add(zep, "g", text, created_at=f"{year}-01-01T00:00:00Z")
        zep.graph.search(graph_id="g", query="who leads", reranker="cross_encoder")
        if extraction == "lean":
            named = [{"name": name, "type": "organization"} for name in AWKWARD_NAMES]
            server.script["entities"] = lambda call: {"entities": named}
            add(zep, "g", f"{AWKWARD_NAMES[0]} wrote to {', '.join(AWKWARD_NAMES[1:])} today.")


def launches():
    """Each profile with each backend, as `greenroom llm serve` starts it in the models' folder."""
    return {
        f"{name} {backend}": vllm_arguments(
            serving, Path(serving.checkpoint.name), backend, "127.0.0.1", 8000
        )
        for name, serving in PROFILES.items()
        for backend in get_args(Backend)
    }


def main(out):
    with tempfile.TemporaryDirectory() as scratch, Recorder() as server:
        folder = Path(scratch)
        run_studies(folder, server)
        advise(folder, server)
        server.script["relations"] = literal_relations()
        use_zep(folder, server, "graphiti")
        use_zep(folder, server, "lean")
    # Every question that the product can ask has a script, or its own tests could not run.
    missed = {*SCRIPT, *GRAPHITI} - UNRECORDED - {call.purpose for call in server.calls}
    assert not missed, f"Nothing here makes the product ask these: {missed}"
    recording = {"exchanges": server.exchanges, "launches": launches(), "environment": ENVIRONMENT}
    out.write_text(json.dumps(recording))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
