"""The files of a study folder."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from greenroom._report.record import StudyRecord
from greenroom._report.render import chart_files, to_html, to_markdown
from greenroom._report.sections import compose
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.analysis.coalitions import coalitions
from greenroom_simulation.analysis.history import History
from greenroom_simulation.events import Action


def write_outputs(store: StudyStore, folder: Path) -> None:
    record = StudyRecord.read(store)
    blocks = compose(record)
    contents = {
        "report.html": to_html(blocks),
        "report.md": to_markdown(blocks),
        **chart_files(blocks),
        "graph.json": _json(_graph(record), indent=2),
        "summary.json": _json(_summary(record), indent=2),
        "actions.jsonl": "".join(
            _json(a) for history in record.histories for a in _actions(history)
        ),
    }
    for name, content in contents.items():
        partial = folder / f".{name}.partial"
        partial.write_text(content, encoding="utf-8", newline="\n")
        partial.replace(folder / name)


def _json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False) + "\n"


def _actions(history: History) -> Iterator[dict[str, Any]]:
    for event in history.events:
        followed = event.addressee if event.action is Action.FOLLOW else None
        yield {
            "variant": history.run.variant,
            "replicate": history.run.replicate,
            "round": event.round,
            "agent": history.agents[event.agent].name,
            "platform": event.platform,
            "action": event.action,
            "target": event.target if followed is None else history.agents[followed].name,
            "text": event.text or None,
            "post": event.post,
            "scheduled": event.scheduled,
        }


def _graph(record: StudyRecord) -> dict[str, Any]:
    knowledge = record.knowledge
    names = {entity.id: entity.name for entity in knowledge.entities}
    return {
        "nodes": [
            {
                "name": entity.name,
                "type": entity.type,
                "speaks": entity.speaks,
                "aliases": entity.aliases,
                "passages": entity.passages,
            }
            for entity in knowledge.entities
        ],
        "edges": [
            {
                "source": names[fact.source],
                "relation": fact.relation,
                "target": names[fact.target],
                "fact": fact.sentence,
                "passage": fact.passage,
            }
            for fact in knowledge.facts
        ],
        "passages": [asdict(passage) for passage in knowledge.passages],
        "ontology": asdict(record.ontology),
    }


def _summary(record: StudyRecord) -> dict[str, Any]:
    provenance, plan = record.provenance, record.plan
    return {
        "note": "Simulated: no real person or body said or thought any of this.",
        "question": plan.question,
        "proposition": record.brief.proposition,
        "world_facts": record.brief.facts,
        "version": provenance.version,
        "model": provenance.model,
        "embedding_model": provenance.embedding_model,
        "seed": plan.seed,
        "rounds": plan.rounds,
        "graph": {"id": provenance.graph, **asdict(record.counts)},
        "usage": asdict(record.spending),
        "failures": record.failures,
        "agents": [
            {
                "name": agent.name,
                "stakeholder": agent.stakeholder,
                "segment": agent.segment,
                "stance": agent.stance,
                "voice": agent.voice,
            }
            for agent in record.agents
        ],
        "runs": [_run_summary(history) for history in record.histories],
    }


def _run_summary(history: History) -> dict[str, Any]:
    groups = {"public": history.public, "stakeholders": history.stakeholders}
    support = {name: history.support(agents) for name, agents in groups.items()}
    return {
        "variant": history.run.variant,
        "replicate": history.run.replicate,
        "turns": history.actions().total(),
        "actions": dict(history.actions()),
        "polls": [
            {"round": n, "polled": len(poll), "support": {g: s.get(n) for g, s in support.items()}}
            for n, poll in history.polls.items()
        ],
        "coalitions": {c.camp: [agent.name for agent in c.members] for c in coalitions(history)},
    }
