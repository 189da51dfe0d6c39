"""Telling a server that has begun to answer wrongly from one request that cannot be answered.

After a reply that cannot be read, or an HTTP 500, the same server gets a control: a request that
it should answer. If that fails too, the server is in a bad spell, which is treated as an outage.
"""

from dataclasses import replace

from greenroom_adapters.addresses import redacted
from greenroom_adapters.endpoint import ServerError
from greenroom_adapters.llm.chat import Chat
from greenroom_adapters.llm.replies import Examined, examine
from greenroom_adapters.llm.wire import Request
from greenroom_simulation.errors import Unreachable


class RequestFailed(Exception):
    """The server fails on this request alone, as vLLM does on a grammar that it cannot compile."""


async def completed(chat: Chat, request: Request, control: Request) -> Examined:
    """If the control passes, the same request goes again, since a spell may just have ended."""
    garbled = None
    try:
        if not (first := await _examined(chat, request)).fault:
            return first
        garbled = first.completion
    except ServerError:
        pass
    if (found := await _examined(chat, control)).fault:
        raise Unreachable(
            f"{redacted(chat.url)} has begun to give bad replies, even to a test ({found.fault}).\n"
            "Check its log, and that of any proxy in between."
        )
    try:
        return replace(await _examined(chat, request), replaces=garbled)
    except ServerError:
        raise RequestFailed from None


async def _examined(chat: Chat, request: Request) -> Examined:
    return examine(await chat.complete(request), request)
