"""The metrics. A label holds a study's folder name or a fixed word, and never a document's text."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from greenroom._runtime.stored import StateName
from greenroom._server.metrics.studies import Standing, Survey
from greenroom_adapters import loop
from greenroom_adapters.zep.journal.connection import Journal
from greenroom_adapters.zep.journal.jobs import State

_STATES = (*get_args(StateName), "unreadable")
_OF_A_STUDY: dict[str, tuple[str, Callable[[Standing], float | None]]] = {
    "last_write_timestamp_seconds": ("When its journal was last written.", lambda s: s.written),
    "empty_graph": ("1 if it stopped at the gate.", lambda s: s.empty_graph),
    "graph_nodes": ("Of its documents' graph.", lambda s: s.counts.nodes if s.counts else None),
    "graph_edges": ("Of its documents' graph.", lambda s: s.counts.edges if s.counts else None),
    "rounds_played": ("Over all its runs.", lambda s: s.rounds_played),
    "rounds_planned": ("Over all its runs.", lambda s: s.rounds_planned),
    "replies_total": ("Model replies, refused ones included.", lambda s: s.spending.calls),
    "failures_total": ("Questions with no usable reply in any attempt.", lambda s: s.failures),
    "prompt_tokens_total": ("Cached ones included.", lambda s: s.spending.prompt_tokens),
    "cached_tokens_total": ("Served by the prefix cache.", lambda s: s.spending.cached_tokens),
    "reply_tokens_total": ("Written by the model.", lambda s: s.spending.reply_tokens),
}


class Metrics(Collector):
    def __init__(self, studies: Path, journal: Journal) -> None:
        self._survey = Survey(studies)
        self._journal = journal

    def collect(self) -> Iterator[Metric]:
        yield from _of_studies(self._survey.studies())
        yield from loop.run(_of_zep(self._journal))


def _of_studies(studies: Mapping[str, Standing | None]) -> Iterator[Metric]:
    states = {name: s.state.name if s else "unreadable" for name, s in studies.items()}
    counted = Counter(states.values())
    yield _by_state("greenroom_studies", "Studies in each state.", {s: counted[s] for s in _STATES})
    current = GaugeMetricFamily(
        "greenroom_study_state", "1, for the state that it is in.", labels=["study", "state"]
    )
    for name, state in states.items():
        current.add_metric([name, state], 1)
    yield current
    for suffix, (meaning, read) in _OF_A_STUDY.items():
        kind = CounterMetricFamily if suffix.endswith("_total") else GaugeMetricFamily
        family = kind(f"greenroom_study_{suffix}", meaning, labels=["study"])
        for name, standing in studies.items():
            if standing and (value := read(standing)) is not None:
                family.add_metric([name], value)
        yield family


async def _of_zep(journal: Journal) -> list[Metric]:
    """On the loop, which owns the journal. A graph's id is a caller's text, so it is no label."""
    graphs = journal.jobs.states_by_graph().values()
    episodes = {state.value: sum(states[state] for states in graphs) for state in State}
    empty = sum(1 for states in graphs if states[State.FAILED] and not states[State.SUCCEEDED])
    return [
        GaugeMetricFamily("greenroom_zep_graphs", "Graphs.", len(journal.graphs.all())),
        GaugeMetricFamily(
            "greenroom_zep_empty_graphs", "Graphs whose episodes failed, with no success.", empty
        ),
        _by_state("greenroom_zep_episodes", "Episodes in each state.", episodes),
    ]


def _by_state(name: str, meaning: str, counts: Mapping[str, int]) -> Metric:
    family = GaugeMetricFamily(name, meaning, labels=["state"])
    for state, count in counts.items():
        family.add_metric([state], count)
    return family
