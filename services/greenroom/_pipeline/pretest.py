"""Taking the first reactions, in a study or on their own. Each is journalled as it comes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from greenroom._pipeline.executors import ExecutorFor, Executors
from greenroom._pipeline.framing import Framer
from greenroom._runtime.credentials import credentials_of
from greenroom._runtime.settings import Settings
from greenroom._runtime.stored import Aliases, Readership, stored_fit, stored_scene
from greenroom._spec.plan import Plan
from greenroom_adapters.documents.passages import split
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.attendance import attend
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.knowledge import Knowledge, Passage
from greenroom_simulation.pretest.reactions import (
    NO_DRAFT,
    Reaction,
    commenters_among,
    readers_among,
)
from greenroom_simulation.progress import Progress
from greenroom_simulation.rules import Stage
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.swarm.jobs import FirstReading
from greenroom_simulation.world import World


async def stage_alone(framer: Framer) -> Scene:
    """For a pretest on its own or a game, whose public is cast with no graph."""
    store = framer.store
    if store.find("cast", Aliases) is None:
        passages = split(framer.study.documents, framer.router.of(Stage.READING).tier.passage_bytes)
        store.put_all(Passage, passages)
        framer.progress.stage("Reading", 1)
        cast = await framer.cast(await framer.brief(passages), Knowledge(passages, [], []), ())
        store.put_all(Agent, cast.agents)
        store.put("cast", Aliases({}))
    scene = stored_scene(store)
    await framer.check(stored_fit(store, scene.agents))
    return scene


@dataclass(frozen=True)
class FirstReactions:
    plan: Plan
    scene: Scene
    store: StudyStore
    executors: Executors
    settings: Settings
    progress: Progress

    async def take(self) -> None:
        """Only what the journal lacks. A cast with no public has nobody to ask."""
        plan, store, chats = self.plan, self.store, self.executors.models.chats
        tier = self.executors.router.of(Stage.POLLS).tier
        people = plan.people or tier.people
        if not (plan.pretested and (readers := readers_among(self.scene.agents, people))):
            return
        playing = {reader.model or plan.rules.models.get(Stage.POLLS) for reader in readers}
        credentials = [
            await credentials_of(proven, self.settings, self.progress)
            for name, proven in chats.items()
            if name in playing
        ]
        commenters = commenters_among(readers, tier)
        due = [
            (name, FirstReading(reader.id, text, bool(text) and reader.id in commenters))
            for name, text in {NO_DRAFT: NO_DRAFT, **plan.pretested}.items()
            for reader in _yet_to_read(readers, store, name)
        ]
        if due:
            self.progress.stage("First reactions", len(due))
            await self.executors.lend(self.scene, {}, partial(self._read, due, len(readers)))
        store.put("readership", Readership(people, credentials))

    async def _read(
        self, due: Sequence[tuple[str, FirstReading]], readers: int, executor_for: ExecutorFor
    ) -> None:
        """Drafts with the same text are read once."""
        names, agents = defaultdict[FirstReading, list[str]](list), self.scene.agents
        for name, job in due:
            names[job].append(name)
        with executor_for(World(Run("pretest", 1, self.plan.seed), self.scene)) as executor:

            async def read(job: FirstReading) -> None:
                reaction = await executor.perform(job)
                assert isinstance(reaction, Reaction)
                for name in names[job]:
                    self.store.put_reaction(name, job.agent, reaction)
                    if reaction.comment:
                        reader = agents[job.agent].name
                        self.progress.action(f"[{name}] {reader}", reaction.comment.text)
                    self.progress.step()

            at_once = self.executors.at_once
            found = await attend(list(names), read, at_once, "first reaction", among=readers)
        for job, failure in zip(names, found, strict=True):
            if failure:
                self.progress.say(f"{agents[job.agent].name} is left out. {failure}")
                self.progress.more(-len(names[job]))


def _yet_to_read(readers: Sequence[Agent], store: StudyStore, draft: str) -> list[Agent]:
    done = store.reactions_to(draft)
    return [reader for reader in readers if reader.id not in done]
