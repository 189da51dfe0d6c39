"""Advice on a finished study or pretest. Each reply is journalled, so none is paid for twice."""

from dataclasses import dataclass, replace
from pathlib import Path

from greenroom._pipeline.executors import Executors
from greenroom._pipeline.pausing import outlasting, within_budget
from greenroom._pipeline.pretest import FirstReactions
from greenroom._results.confidential import Parted
from greenroom._results.export.folder import write_results
from greenroom._results.pretest.record import PretestRecord
from greenroom._results.record import StudyRecord
from greenroom._runtime.identity import same_models
from greenroom._runtime.models import Models
from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import open_stack, with_model_of
from greenroom._runtime.stored import (
    FINISHED,
    Provenance,
    State,
    branch_of,
    known_variant,
    set_budget,
    stored_plan,
    stored_scene,
    stored_study,
)
from greenroom._spec.plan import Injection, PlannedEvent
from greenroom_adapters.documents.passages import split
from greenroom_adapters.store.opening import open_study
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.advice.advising import Adviser, Findings
from greenroom_simulation.advice.conflicts import sources_in
from greenroom_simulation.advice.editor import Work
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import BadInput, GreenroomError
from greenroom_simulation.events import Origin
from greenroom_simulation.progress import Progress
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage

_POSTS = 20


@dataclass(frozen=True)
class _Tries:
    count: int


async def advise(
    folder: Path,
    settings: Settings,
    progress: Progress,
    draft: str | None = None,
    budget: int | None = None,
) -> None:
    """`draft` is the one to rewrite. By default it is that of the last advice, or the leader."""
    with open_study(folder) as store:
        check_advisable(store, draft)
        made_by, study = store.get("provenance", Provenance), stored_study(store)
        settings = with_model_of(settings, made_by.models[0])
        progress.stage("Starting", 1)
        async with open_stack(settings, progress, lasting=True) as stack:
            models = Models(await stack.chats(polls=True, named=study.models), None)
            models = same_models(models, replace(made_by, embedding_model=""), "")
            progress.step()
            if budget is not None:
                set_budget(store, budget)
            plan = stored_plan(store)
            stack.throttle.check = lambda: within_budget(store, plan.token_budget)

            async def work() -> None:
                router = ModelRouter(models.guided(store.calls, plan.seed), plan.rules.models)
                executors = Executors(stack, models, router, store.calls, plan.seed, 0, progress)
                if PretestRecord.find(store) is None:  # As in a study of format 1.
                    scene = stored_scene(store)
                    await FirstReactions(plan, scene, store, executors, settings, progress).take()
                store.put("advice", await _findings(store, executors, draft))

            try:
                await outlasting(
                    work, models.prove_again, settings.outage_seconds, store, folder, progress
                )
            except GreenroomError as error:
                error.add_note("The advice so far is saved. To go on, run greenroom advise again.")
                raise
        write_results(store, folder)


def check_advisable(store: StudyStore, draft: str | None) -> None:
    plan = stored_plan(store)
    if not plan.pretested:
        raise BadInput("This study has no draft to advise on. Run a pretest or a study with one.")
    if store.get("state", State) != FINISHED:
        raise BadInput("Advice is for a study or a pretest that has finished. Resume it first.")
    if sum(not agent.stakeholder for agent in store.all(Agent)) < 2 or plan.people == 1:
        raise BadInput("Advice needs two readers or more: one to choose a change, one to test it.")
    if draft is not None:
        known_variant(replace(plan, variants={name: [] for name in plan.pretested}), draft)


def leak_of(store: StudyStore) -> list[Injection]:
    """A branch in which the private passages against the advised draft are news, a round after it.
    It is empty if the study has that branch already.
    """
    plan, advice = stored_plan(store), store.get("advice", Findings)
    if (leak := advice.annex.leaks.get(advice.draft)) is None:
        raise BadInput(f"No private passage conflicts with {advice.draft}, so none can leak.")
    released = min(event.round for event in plan.variants[advice.draft] if event.is_draft)
    event = PlannedEvent(min(released + 1, plan.rounds), Origin.NEWS, leak.news)
    if (name := f"{advice.draft}, leaked") in plan.variants:
        return []
    return branch_of(store, [event], advice.draft, name)


async def _findings(store: StudyStore, executors: Executors, draft: str | None) -> Findings:
    record, router = PretestRecord.read(store), executors.router
    tries = (store.find("tries at advice", _Tries) or _Tries(1)).count
    passages = split(record.study.documents, router.of(Stage.REPORT).tier.passage_bytes)
    adviser = Adviser(
        router=router,
        work=Work(executors.at_once, executors.progress, tries),
        brief=record.brief,
        drafts={name: record.drafts[name] for name in record.verdict.ranking},
        readers=record.readers,
        sources=sources_in(passages),
        criticism={} if record.study.plan.is_pretest else _criticism(store),
        error=record.error if record.passed_gate else None,
    )
    usual = record.advice.draft if record.advice else record.verdict.ranking[0]
    findings = await adviser.advise(draft or usual)
    store.put("tries at advice", _Tries(tries + bool(findings.failures)))
    return findings


def _criticism(store: StudyStore) -> dict[str, list[str]]:
    """By variant, the critical posts that drew most responses, less any that rest on a secret."""
    return {
        history.run.variant: [
            post.text for post in history.by_response(history.criticism.values()) if post.text
        ][:_POSTS]
        for history in Parted(StudyRecord.read(store)).shareable.featured
    }
