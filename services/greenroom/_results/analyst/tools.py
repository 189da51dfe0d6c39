"""What the analyst can look up in a study. Each tool returns evidence, the best first."""

import asyncio
from functools import cached_property
from itertools import chain

from greenroom._results.analyst.evidence import of_blocks, of_post
from greenroom._results.analyst.sources import FOUND, Releases, tool_schema, typical
from greenroom._results.notes import Evidence
from greenroom._results.record import StudyRecord
from greenroom._results.report.blocks import Block
from greenroom._results.report.quotations import quote
from greenroom._results.report.topics import ANSWER, Topic, topics
from greenroom._results.translation import _
from greenroom_simulation.analysis import facts
from greenroom_simulation.analysis.history import History
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Event
from greenroom_simulation.model import Embedder, Reply
from greenroom_simulation.progress import Progress
from greenroom_simulation.queries.interviews import Interviewee
from greenroom_simulation.queries.snapshot import Snapshot
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage
from greenroom_simulation.schemas import Schema
from greenroom_simulation.search import Index

_STAKEHOLDERS = 6


class Tools:
    menu = (
        "search_posts finds what agents wrote. search_graph finds facts, current and superseded. "
        "metrics gives a section's figures. interview puts a question to an agent of one variant, "
        "who must learn nothing of any other."
    )

    def __init__(
        self, study: StudyRecord, router: ModelRouter, embedder: Embedder, progress: Progress
    ) -> None:
        self.study, self.plan, self.brief = study, study.plan, study.scene.brief
        self.releases: Releases = {
            history.run.variant: [
                post.text for post in history.posts.values() if post.origin.is_release and post.text
            ]
            for history in study.featured
        }
        self.topics = {topic.name: topic for topic in topics(study.plan)}
        self._router = router
        self._embedder = embedder
        self._progress = progress
        self._runs = {history.run.variant: history for history in study.featured}
        self._snapshots: dict[str, Snapshot] = {}
        self._interviewing = asyncio.Lock()
        self._blocks: dict[str, list[Block]] = {}

    def schema(self, *, may_write: bool) -> Schema:
        searches = ["search_posts", "search_graph"]
        return tool_schema(
            searches, self.topics, self._interviewees, self._runs, may_write=may_write
        )

    def start(self, question: str) -> list[Evidence]:
        return [*self.shown(self.topics[ANSWER])[:2], *self.search_posts(question)[:3]]

    async def use(self, call: Reply) -> list[Evidence]:
        match call["tool"]:
            case "search_posts":
                return self.search_posts(call["words"])
            case "search_graph":
                return self._facts.search(call["words"], FOUND)
            case "metrics":
                return [e for e in self.shown(self.topics[call["of"]]) if e.kind == "metric"]
            case _:
                async with self._interviewing:  # Two sections would each pay for the same one.
                    return [await self._interview(call["agent"], call["variant"], call["question"])]

    def shown(self, topic: Topic) -> list[Evidence]:
        """What code puts in that section of the report."""
        if topic.name not in self._blocks:
            self._blocks[topic.name] = list(topic.blocks(self.study))
        return list(of_blocks(self.study, _(topic.title), self._blocks[topic.name]))

    def search_posts(self, words: str) -> list[Evidence]:
        return [of_post(self.study, quote(*found)) for found in self._posts.search(words, FOUND)]

    @cached_property
    def _posts(self) -> Index[tuple[History, Event]]:
        """Variants share their early rounds, so a post counts once."""
        posts: dict[object, tuple[History, Event]] = {}
        for history in sorted(self.study.histories, key=lambda history: history.run.replicate):
            for post in history.by_response(history.posts.values()):
                posts.setdefault((post.agent, post.text), (history, post))
        return Index(
            posts.values(), lambda f: f"{f[0].scene.name(f[1], unmasked=True)} {f[1].text}"
        )

    @cached_property
    def _facts(self) -> Index[Evidence]:
        def evidence(fact: facts.Dated, where: str) -> Evidence:
            state = f"superseded in {fact.until}" if fact.until else "current"
            return Evidence("fact", where, f"{fact.sentence} (From {fact.since}; {state}.)")

        study = self.study
        read = (evidence(fact, "The documents") for fact in facts.of_documents(study.knowledge))
        played = (
            evidence(fact, f"The simulated run {study.name_of(history.run)}")
            for history in study.featured
            for fact in facts.of_run(history)
        )
        return Index(chain(read, played), lambda found: found.text)

    @cached_property
    def _interviewees(self) -> dict[str, Agent]:
        """The leading stakeholders, and one member for each segment and side."""
        named = self.study.scene.stakeholders
        dead = {id for run in self.study.featured for id in run.absent(self.plan.rounds)}
        chosen = typical(a for a in self.study.scene.agents[len(named) :] if a.id not in dead)
        # What an insider says in an interview could reach the report.
        outsiders, public = (
            [agent for agent in some if not self.study.is_insider(agent)]
            for some in (named, chosen)
        )
        return {agent.name: agent for agent in (*outsiders[:_STAKEHOLDERS], *public)}

    async def _interview(self, name: str, variant: str, question: str) -> Evidence:
        study, agent, history = self.study, self._interviewees[name], self._runs[variant]
        if variant not in self._snapshots:
            self._snapshots[variant] = await Snapshot.of(
                history,
                study.plan.rounds,
                list(self._interviewees.values()),
                study.knowledge.passages,
                self._embedder,
            )
        interviewee = Interviewee(
            self._router.of(Stage.TURNS, agent), self._snapshots[variant], agent, self._progress
        )
        source = _("An interview with {} (simulated)", name) + study.within(history.run)
        said = await interviewee.answer(question)
        return Evidence("interview", source, said.answer, variant, 1, question=question)
