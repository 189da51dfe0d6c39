"""Summaries of threads, documents and users. Each is written when it is asked for, and is never
stored, so none can outlast the text that it came from.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from greenroom_adapters.graph.records import Episode, Node
from greenroom_adapters.llm.guided import NoLog
from greenroom_adapters.zep.episodes import passages, text_of
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.settings import SUMMARY_INSTRUCTIONS
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.speakers import speaker, user_node
from greenroom_simulation.model import Prompt, Question
from greenroom_simulation.schemas import record, string
from greenroom_simulation.text import bullets, tagged, whole_sentences
from greenroom_simulation.tokens import packed


async def summarised_user(service: Service, graph: Graph) -> Node:
    """With no instructions, its summary is that of any node."""
    journal = service.journal
    node = user_node(journal, graph)
    instructions = journal.settings.get(SUMMARY_INSTRUCTIONS, graph)
    facts = [edge.fact for edge in journal.records.edges_at(node.uuid) if not edge.expired_at]
    if not (instructions and facts):
        return node
    task = f"Summarise what is known of {node.name}, as far as the text answers these:\n"
    summary = await _folded(service, task + bullets(instructions.values()), facts)
    return replace(node, description=summary, notes=())


async def summary_of(service: Service, graph: Graph, episodes: Sequence[Episode]) -> str:
    tier = (await service.store.backends.model(NoLog(), 0)).tier
    texts = (text_of(episode, speaker(graph, episode)) for episode in episodes)
    parts = [passage.text for text in texts for passage in passages(text, tier)]
    return await _folded(service, "Summarise the text: what was said, asked and settled.", parts)


async def _folded(service: Service, task: str, pieces: Sequence[str]) -> str:
    """Part by part, so that a text that has grown costs only its end."""
    model, summary = await service.store.backends.model(NoLog(), 0), ""
    longest = model.tier.answer
    system = f"{task}\nUse only what is given, and write in its language. Answer in JSON."
    for part in await packed(model, pieces, model.tier.part):
        user = tagged("TEXT", "\n".join(part))
        if summary:
            so_far = tagged("SUMMARY", summary)
            user = f"{so_far}\n{user}\nExtend the summary with this further text."
        prompt = Prompt("summary", "", system, user, urgent=True)
        question = Question(
            prompt,
            record(summary=string(longest)),
            longest,
            lambda reply: whole_sentences(reply["summary"], longest),
        )
        summary = await service.memo.once(service.project, prompt, partial(model.ask, question))
    return summary
