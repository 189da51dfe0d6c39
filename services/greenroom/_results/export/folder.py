"""The files of a study folder."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from greenroom._results.confidential import Parted
from greenroom._results.export.rows import actions
from greenroom._results.export.summary import pretest_summary, summary
from greenroom._results.notes import Notebook
from greenroom._results.population import followers_csv
from greenroom._results.pretest.record import PretestRecord
from greenroom._results.record import StudyRecord
from greenroom._results.report import pretest
from greenroom._results.report.annex import annex, has_annex
from greenroom._results.report.blocks import Block
from greenroom._results.report.method import Bill
from greenroom._results.report.render import chart_files, to_html, to_markdown
from greenroom._results.report.sections import compose
from greenroom._results.translation import speaking
from greenroom._runtime.stored import stored_scene
from greenroom._spec.cast_file import cast_csv, ties_csv
from greenroom._spec.ontology_file import ontology_yaml
from greenroom._spec.plan import Plan
from greenroom_adapters.disk import write_whole
from greenroom_adapters.graph.ontology import Ontology
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.advice.advising import Findings
from greenroom_simulation.brief import Brief
from greenroom_simulation.knowledge import Knowledge

CONFIDENTIAL = "confidential"
"""A folder that a server neither lists nor packs."""
ANNEX = Path(CONFIDENTIAL, "annex.html")
FOLLOWERS = "followers.csv"


def write_cast(store: StudyStore, folder: Path) -> None:
    """A file that the user may have edited for another study is left as it is."""
    scene, ontology = stored_scene(store), store.find("ontology", Ontology)
    contents: dict[str, Callable[[], str]] = {"cast.csv": lambda: cast_csv(scene.agents)}
    if ontology:  # A pretest on its own has no graph.
        contents |= {
            "ties.csv": lambda: ties_csv(scene.ties, scene.agents),
            "ontology.yaml": lambda: ontology_yaml(ontology),
            "graph.json": lambda: as_json(_graph(store.knowledge(), ontology), indent=2),
        }
    if scene.headcount and not (folder / FOLLOWERS).exists() and (population := store.population()):
        contents[FOLLOWERS] = lambda: followers_csv(population, scene.agents)
    if scene.headcount:  # Given back as a cast, these would lose the followers.
        contents["played.csv"] = contents.pop("cast.csv")
        del contents["ties.csv"]
    _write_files(
        folder,
        {
            name: made()
            for name, made in contents.items()
            if name == "graph.json" or not (folder / name).exists()
        },
    )


def write_results(store: StudyStore, folder: Path) -> None:
    """Of a study or of a pretest."""
    if not store.get("plan", Plan).is_pretest:
        write_outputs(StudyRecord.read(store), store, folder)
        return
    record, bill = PretestRecord.read(store), Bill.of(store)
    blocks, summed = pretest.compose(record, bill), as_json(pretest_summary(record, bill), indent=2)
    _write_files(folder, _report(blocks, record.brief) | {"summary.json": summed})
    _write_annex(folder, record.brief, record.advice, None)


def write_outputs(record: StudyRecord, store: StudyStore, folder: Path) -> None:
    bill, parted = Bill.of(store), Parted(record)
    blocks = compose(parted, Notebook(store).sections(), bill)
    _write_files(folder, _report(blocks, record.scene.brief) | _data(parted.shareable, bill))
    if parted.shareable is not record:
        (folder / CONFIDENTIAL).mkdir(mode=0o700, exist_ok=True)
        _write_files(folder / CONFIDENTIAL, _data(record, bill))
    _write_annex(
        folder, record.scene.brief, record.pretest.advice if record.pretest else None, parted
    )


def whole_summary(folder: Path) -> str:
    """For the study's owner."""
    whole = folder / CONFIDENTIAL / "summary.json"
    return (whole if whole.exists() else folder / whole.name).read_text(encoding="utf-8")


def _data(record: StudyRecord, bill: Bill) -> dict[str, str]:
    return {
        "summary.json": as_json(summary(record, bill), indent=2),
        "actions.jsonl": "".join(map(as_json, actions(record))),
    }


def _report(blocks: Sequence[Block], brief: Brief) -> dict[str, str]:
    with speaking(brief):
        pages = {"report.html": to_html(blocks), "report.md": to_markdown(blocks)}
        return pages | chart_files(blocks)


def _write_annex(
    folder: Path, brief: Brief, advice: Findings | None, parted: Parted | None
) -> None:
    if not has_annex(advice, parted):
        (folder / ANNEX).unlink(missing_ok=True)
        return
    (folder / ANNEX).parent.mkdir(mode=0o700, exist_ok=True)
    with speaking(brief):
        write_whole(folder / ANNEX, to_html(list(annex(advice, parted))))


def _write_files(folder: Path, contents: Mapping[str, str]) -> None:
    for name, content in contents.items():
        write_whole(folder / name, content)


def as_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False) + "\n"


def _graph(whole: Knowledge, ontology: Ontology) -> dict[str, Any]:
    if (knowledge := whole.without_private()) is not whole:
        ontology = ontology.used_by(knowledge)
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
                "document": knowledge.passages[fact.passage].document,
                "page": knowledge.passages[fact.passage].page_of(fact.sentence),
                "passage": fact.passage,
            }
            for fact in knowledge.facts
        ],
        "passages": [asdict(passage) for passage in knowledge.passages],
        "ontology": asdict(ontology),
    }
