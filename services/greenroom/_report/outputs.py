"""The files of a study folder."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from greenroom._files.cast import cast_csv, ties_csv
from greenroom._files.ontology import ontology_yaml
from greenroom._report.record import StudyRecord
from greenroom._report.render import chart_files, to_html, to_markdown
from greenroom._report.sections import compose
from greenroom._report.summary import summary
from greenroom._stored import stored_scene
from greenroom_adapters.graph.ontology import Ontology
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.analysis.history import History
from greenroom_simulation.events import Action, Event
from greenroom_simulation.knowledge import Knowledge

_ON_AGENTS = (Action.FOLLOW, Action.UNFOLLOW, Action.MUTE, Action.MEET)


def write_cast(store: StudyStore, folder: Path) -> None:
    """A file that is there already is left as it is, since the user may have edited it."""
    scene, ontology = stored_scene(store), store.get("ontology", Ontology)
    contents: dict[str, Callable[[], str]] = {
        "cast.csv": lambda: cast_csv(scene.agents),
        "ties.csv": lambda: ties_csv(scene.ties, scene.agents),
        "ontology.yaml": lambda: ontology_yaml(ontology),
        "graph.json": lambda: _json(_graph(store.knowledge(), ontology), indent=2),
    }
    _write(
        folder, {name: made() for name, made in contents.items() if not (folder / name).exists()}
    )


def write_outputs(store: StudyStore, folder: Path) -> None:
    record = StudyRecord.read(store)
    blocks = compose(record)
    actions = (_json(action) for history in record.histories for action in _actions(history))
    _write(
        folder,
        {
            "report.html": to_html(blocks),
            "report.md": to_markdown(blocks),
            **chart_files(blocks),
            "summary.json": _json(summary(record), indent=2),
            "actions.jsonl": "".join(actions),
        },
    )


def _write(folder: Path, contents: Mapping[str, str]) -> None:
    for name, content in contents.items():
        partial = folder / f".{name}.partial"
        partial.write_text(content, encoding="utf-8", newline="\n")
        partial.replace(folder / name)


def _json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False) + "\n"


def _actions(history: History) -> Iterator[dict[str, Any]]:
    def name(agent: int | None) -> str | None:
        return None if agent is None else history.agents[agent].name

    def action(event: Event) -> dict[str, Any]:
        masked = event.pseudonymous and event.agent is not None
        return {
            "variant": history.run.variant,
            "replicate": history.run.replicate,
            "round": event.round,
            "agent": name(event.agent),
            "platform": event.platform,
            "action": event.meeting.intent if event.meeting else event.action,
            "target": name(event.addressee) if event.action in _ON_AGENTS else event.target,
            "text": None if event.withheld else event.text or None,
            "post": event.post,
            "origin": event.origin,
            "handle": history.scene.name(event) if masked else None,
            "withheld": event.withheld,
        }

    return (action(event) for event in history.events if event.platform is not None)


def _graph(knowledge: Knowledge, ontology: Ontology) -> dict[str, Any]:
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
        "ontology": asdict(ontology),
    }
