"""Searching one scope, or all of them for a context block."""

from greenroom_adapters.zep import context
from greenroom_adapters.zep.ranking import KINDS, Search, ranked
from greenroom_adapters.zep.replies import Json, shown
from greenroom_adapters.zep.service import Service


async def search(service: Service, asked: Search) -> Json:
    graph, journal = service.graph(**asked.address), service.journal
    reply: Json = {scope: [] for scope in KINDS}
    if asked.scope == "auto":
        block = await context.for_query(service, graph, asked)
        return reply | {"context": block.text} | (block.results if asked.return_raw_results else {})
    reranker, found = await ranked(service, graph, asked)
    reply[asked.scope] = [
        shown(journal, record)
        | {"score": score, "relevance": score if reranker == "cross_encoder" else None}
        for record, score in found
    ]
    return reply | {"reranker": reranker}
