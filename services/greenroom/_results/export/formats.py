"""`greenroom export`: a study in forms that other programs read."""

import io
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count, islice
from pathlib import Path

import networkx

from greenroom._results.briefing.content import Briefing
from greenroom._results.confidential import Parted
from greenroom._results.export import rows
from greenroom._results.export.folder import as_json
from greenroom._results.population import played_in_words
from greenroom._results.pretest import result
from greenroom._results.pretest.record import PretestRecord
from greenroom._results.record import StudyRecord
from greenroom._results.wording import SIMULATED
from greenroom_adapters.disk import write_whole
from greenroom_adapters.documents.tables import to_csv
from greenroom_simulation.analysis.structure import links
from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import one_line

_LISTING = ".greenroom-export"

_Files = Iterator[tuple[str, str | bytes]]
_Tables = Mapping[str, Iterable[rows.Row]]


def export(briefing: Briefing, folder: Path, formats: Iterable[str], *, whole: bool) -> list[Path]:
    """With no formats, all that it has for other programs."""
    record = briefing.record
    if isinstance(record, StudyRecord) and not whole:
        record = Parted(record).shareable
    writers: dict[str, Callable[[], _Files]] = {
        "csv": lambda: _csv(_tables(record)),
        "jsonl": lambda: _jsonl(_tables(record)),
    }
    if isinstance(record, StudyRecord):
        writers |= {
            "graphml": partial(_graphml, record),
            "transcript": partial(_transcript, record),
        }
    chosen = list(dict.fromkeys(name.strip().casefold() for name in formats)) or list(writers)
    writers |= {name: partial(_briefing, briefing, name, whole) for name in ("docx", "pdf")}
    for name in chosen:
        if name not in writers:
            scope = "" if isinstance(record, StudyRecord) else " for a pretest"
            raise BadInput(f"There is no format {name}{scope}. Choose from: {', '.join(writers)}.")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=folder) as aside:
            made = []
            for file, content in (each for name in chosen for each in writers[name]()):
                write_whole(Path(aside, file), content)
                made.append(file)
            _claim(folder, made)
            return [Path(aside, file).replace(folder / file) for file in made]
    except OSError as error:
        raise BadInput(
            f"Cannot write to {folder}: {error.strerror}. Give another --out."
        ) from error


def _claim(folder: Path, files: Sequence[str]) -> None:
    """Only a file that an export wrote may be written over."""
    listing = folder / _LISTING
    ours = set(listing.read_text(errors="replace").split()) if listing.exists() else set()
    if taken := [file for file in files if file not in ours and (folder / file).exists()]:
        raise BadInput(
            f"{folder / taken[0]} is not from an export. Move it, or give another --out."
        )
    write_whole(listing, "".join(f"{file}\n" for file in sorted({*ours, *files})))


def _briefing(briefing: Briefing, format: str, whole: bool) -> _Files:
    from greenroom._results.briefing.files import briefing_files  # Slow to import.

    return islice(briefing_files(briefing, format), None if whole else 1)


def _tables(record: StudyRecord | PretestRecord) -> _Tables:
    if isinstance(record, PretestRecord):
        return {
            "agents": rows.agents(record.readers),
            "first_reactions": result.reaction_rows(record),
            "comments": result.comment_rows(record),
            "effects": result.effect_rows(record),
        }
    count = record.scene.headcount
    sizes = {"agents_played": count.played, "agents_in_all": count.everyone} if count else {}
    tables = {
        **(_tables(record.pretest) if record.pretest else {}),
        "actions": rows.actions(record),
        "agents": rows.agents(record.scene.agents),
        "newcomers": rows.newcomers(record),
        "polls": rows.polls(record),
        "comparison": rows.differences(record),
        "scores": rows.scores(record),
        "population": rows.population(record),
    }
    return {name: (row | sizes for row in table) for name, table in tables.items()}


def _csv(tables: _Tables) -> _Files:
    for name, table in tables.items():
        if found := list(table):
            yield f"{name}.csv", to_csv(list(found[0]), (list(row.values()) for row in found))


def _jsonl(tables: _Tables) -> _Files:
    for name, table in tables.items():
        if content := "".join(map(as_json, table)):
            yield f"{name}.jsonl", content


def _note(record: StudyRecord) -> str:
    count = record.scene.headcount
    return f"{SIMULATED} {played_in_words(count)}" if count else SIMULATED


def _graphml(record: StudyRecord) -> _Files:
    network: networkx.MultiDiGraph[int] = networkx.MultiDiGraph(note=_note(record))
    for agent in record.scene.agents:
        traits = {"segment": agent.segment, "stance": str(agent.stance)}
        network.add_node(agent.id, label=agent.name, stakeholder=agent.stakeholder, **traits)
    keys = count()
    for history in record.histories:
        run, every = history.run, links(history.events)
        warm = links(history.events, answers=False)
        nodes = {agent.id: agent.id for agent in record.scene.agents}
        for newcomer in history.agents[len(nodes) :]:  # Each run has its own.
            network.add_node(nodes.setdefault(newcomer.id, len(network)), label=newcomer.name)
        for pair, weight in sorted(every.items()):
            counts = {"weight": weight, "endorsements": warm[pair], "replicate": run.replicate}
            # The key becomes the edge's id, and some readers drop edges whose ids repeat.
            network.add_edge(
                nodes[pair[0]], nodes[pair[1]], next(keys), variant=one_line(run.variant), **counts
            )
    yield "network.graphml", _xml(network)

    knowledge = record.knowledge
    graph: networkx.MultiDiGraph[int] = networkx.MultiDiGraph()
    for entity in (entity for entity in knowledge.entities if entity.public):
        graph.add_node(entity.id, label=entity.name, type=entity.type)
    for key, fact in enumerate(knowledge.public_facts()):  # An export is passed around.
        passage = knowledge.passages[fact.passage]
        page = {"page": passage.page_of(fact.sentence)} if passage.page else {}
        origin = {"document": one_line(passage.document), **page}
        graph.add_edge(
            fact.source, fact.target, key, label=fact.relation, fact=fact.sentence, **origin
        )
    yield "knowledge.graphml", _xml(graph)


def _xml(graph: "networkx.MultiDiGraph[int]") -> str:
    out = io.BytesIO()
    networkx.write_graphml_xml(graph, out)
    return out.getvalue().decode()


def _transcript(record: StudyRecord) -> _Files:
    lines = [_note(record)]
    for history in record.histories:
        lines += ["", f"=== {record.name_of(history.run)} ==="]
        for round, events in history.by_round.items():
            lines += ["", f"Round {round}, {history.scene.rules.clock.time(round):%A %H:%M}"]
            for event in (event for event in events if event.platform is not None):
                origin = f"your {event.origin}" if event.scheduled else "simulated"
                said = (
                    "(withheld)" if event.withheld or event.confidential else one_line(event.text)
                )
                number = "" if event.post is None else f"[{event.post}] "
                about = "" if event.target is None else f" [{event.target}]"
                line = f"  {number}{history.headline(event)}{about} ({origin})"
                lines.append(f"{line}: {said}" if said else line)
    yield "transcript.txt", "\n".join(lines) + "\n"
