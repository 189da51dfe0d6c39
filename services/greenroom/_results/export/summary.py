"""`summary.json`."""

from dataclasses import asdict
from typing import Any

from greenroom._results.population import population_summary
from greenroom._results.pretest.record import PretestRecord
from greenroom._results.pretest.result import as_dict
from greenroom._results.record import StudyRecord
from greenroom._results.report.method import Bill
from greenroom._results.upheld import sequel
from greenroom._results.wording import SIMULATED, rounded
from greenroom_simulation.analysis.cascades import Cascade, cascades
from greenroom_simulation.analysis.coalitions import coalitions
from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.language import language, loops
from greenroom_simulation.analysis.measures import cross_camp_exposure, measure
from greenroom_simulation.analysis.scores import played
from greenroom_simulation.cast.leaning import Lean
from greenroom_simulation.polls import panel


def summary(record: StudyRecord, bill: Bill) -> dict[str, Any]:
    provenance, plan, brief = record.provenance, record.plan, record.scene.brief
    comparisons = {lean: rounded(asdict(found)) for lean, found in record.comparisons.items()}
    return {
        "note": SIMULATED,
        "question": plan.question,
        "proposition": brief.proposition,
        "author": brief.author,
        "support_is_disagreement": brief.is_reversed,
        "population": rounded(population_summary(record.histories)),
        "pretest": _pretest(record),
        "comparison": comparisons.pop(Lean.ASSUMED, None),
        "sensitivity": comparisons or None,
        "world_facts": brief.facts,
        "version": provenance.version,
        "model": provenance.models[0],
        "models": provenance.distinct_models,
        "tier": provenance.tiers[0].name if provenance.tiers else None,
        "embedding_model": provenance.embedding_model,
        "seed": plan.seed,
        "rounds": plan.rounds,
        "platforms": list(dict.fromkeys(plan.rules.platforms)),
        "graph": {"id": provenance.graph, **asdict(record.counts)},
        "usage": asdict(bill.spending),
        "failures": bill.failures,
        "injected": [
            {"variant": i.variant, "round": i.event.round, "origin": i.event.origin}
            | {"text": i.event.text, "branch_of": i.parent}
            for i in record.injections
        ],
        "agents": [
            {
                "name": agent.name,
                "stakeholder": agent.stakeholder,
                "segment": agent.segment,
                "stance": agent.stance,
                "voice": agent.voice,
            }
            for agent in record.scene.agents
        ],
        "runs": [rounded(_run(history, plan.rounds)) for history in record.histories],
    }


def pretest_summary(record: PretestRecord, bill: Bill) -> dict[str, Any]:
    provenance = record.provenance
    return as_dict(record) | {
        "version": provenance.version,
        "tier": provenance.tiers[0].name,
        "seed": record.study.plan.seed,
        "usage": asdict(bill.spending),
        "failures": bill.failures,
    }


def _pretest(record: StudyRecord) -> dict[str, Any] | None:
    if record.pretest is None:
        return None
    return as_dict(record.pretest) | {"upheld": sequel(record, record.pretest.verdict).upheld}


def _run(history: History, rounds: int) -> dict[str, Any]:
    game = played(history) if history.scene.rules.game else None
    groups = {"public": history.public, "stakeholders": history.scene.stakeholders}
    means = {m: {n: history.means(some, m) for n, some in groups.items()} for m in history.levels}
    return {
        "variant": history.run.variant,
        "replicate": history.run.replicate,
        "turns": history.actions().total(),
        "actions": dict(history.actions()),
        "withheld": sum(event.withheld for event in history.events),
        "polls": [
            {"round": n, "polled": len(poll)}
            | {m: {g: s.get(n) for g, s in by.items()} for m, by in means.items()}
            for n, poll in history.polls.items()
        ],
        "coalitions": {c.camp: [agent.name for agent in c.members] for c in coalitions(history)},
        "measures": None if game else _measures(history, rounds),
    } | (
        {"scores": {s.name: s.value for s in game.scores()}, "series": dict(game.series())}
        if game
        else {}
    )


def _measures(history: History, rounds: int) -> dict[str, Any]:
    agents, clock, ending = history.agents, history.scene.rules.clock, history.ending
    by_round = []
    for measured in measure(history, rounds):
        time = clock.time(measured.round).isoformat()
        segments = {name: asdict(theirs) for name, theirs in measured.segments.items()}
        by_round.append(
            {"round": measured.round, "time": time, **asdict(measured.everyone)}
            | {"segments": segments}
        )
    last, wording = measured.structure, language(history.events)
    assert last is not None, "the network is always measured in the last round"
    return {
        "rounds": by_round,
        "panel": {
            agents[id].name: {n: poll[id] for n, poll in history.polls.items() if id in poll}
            for id in history.camps
        },
        "cascades": [_cascade(history, cascade) for cascade in cascades(history)],
        "communities": [[agents[id].name for id in ids] for ids in last.communities],
        "pagerank": {
            agents[id].name: rank
            for id, rank in sorted(last.pagerank.items(), key=lambda entry: (-entry[1], entry[0]))
        },
        "cross_camp_exposure": cross_camp_exposure(history, history.events),
        "language": wording and asdict(wording),
        "reply_loops": asdict(loops(history)),
        "tempers": {
            agent.name: {"mood": t.mood, "reputation": t.reputation, "goal": t.goal}
            | asdict(t.traits)
            for agent in panel(history.scene)
            for t in [ending.tempers.of(agent.id, rounds)]
        },
        "stakeholder_ties": [
            asdict(tie) | {"source": agent.name, "target": agents[tie.target].name}
            for agent in history.scene.stakeholders
            for tie in ending.network.ties_of(agent.id).values()
            if agents[tie.target].stakeholder
        ],
    }


def _cascade(history: History, cascade: Cascade) -> dict[str, Any]:
    root, hours = cascade.root, history.scene.rules.clock.hours(cascade.rounds)
    return {
        "post": root.post,
        "origin": root.origin,
        "platform": root.platform,
        "round": root.round,
        "reach": cascade.reach.total,
        "spreaders": cascade.reach.spreaders,
        "depth": cascade.depth,
        "reach_per_hour": cascade.reach.total / hours,
        "reach_by_round": cascade.reach_by_round(),
        "reach_by_segment": cascade.reach.by_segment,
    }
