"""One model on several servers."""

import math
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import TypeVar

from greenroom_adapters.addresses import redacted
from greenroom_adapters.llm.canary import prove_guided
from greenroom_adapters.llm.chat import Chat
from greenroom_adapters.llm.replies import Examined
from greenroom_adapters.llm.spells import completed
from greenroom_adapters.llm.throttle import Throttle
from greenroom_adapters.llm.wire import Request
from greenroom_simulation.chance import seed_for
from greenroom_simulation.errors import GreenroomError, Unreachable

T = TypeVar("T")

REST_SECONDS = 60
"""How long a server that failed is passed over, before it is tested again."""
PROOF_SECONDS = 10


class Pool:
    def __init__(
        self, chats: Sequence[Chat], throttle: Throttle | None, say: Callable[[str], None]
    ) -> None:
        """A worker has no `throttle`: its work was admitted by the study's."""
        self.chats = chats
        self.model = chats[0].model
        self.context = min(chat.context for chat in chats)
        self._throttle = throttle
        self._last_answered: tuple[str, str] | None = None
        self._say = say
        self._resting: dict[Chat, float] = {}
        """Those that have failed, and when each is next tested."""

    async def complete(self, request: Request, control: Request) -> Examined:
        """`control` tests a server that answers it wrongly."""
        prompt, job = request.prompt, partial(completed, request=request, control=control)
        key = (prompt.purpose, prompt.subject) if prompt.agent is None else prompt.agent
        if self._throttle is None:
            return await self._anywhere(key, job)
        follows = self._last_answered == (asked := (prompt.subject, prompt.system))
        async with self._throttle.slot(urgent=prompt.urgent, follows=follows) as slot:
            found = await self._anywhere(key, job)
            slot.did(*found.completion.counted(request))
            self._last_answered = asked
            return found

    async def count(self, text: str) -> int:
        return await self._anywhere("count", lambda chat: chat.count(text))

    async def _anywhere(self, key: object, job: Callable[[Chat], Awaitable[T]]) -> T:
        if len(self.chats) == 1:
            return await job(self.chats[0])
        await self._readmit()
        # Rendezvous hashing: when a server fails, only its own agents move, and they spread evenly.
        *others, last = sorted(self.chats, key=lambda c: (c in self._resting, seed_for(key, c.url)))
        for chat in others:
            try:
                return await job(chat)
            except Unreachable:
                if chat not in self._resting:
                    self._say(f"{redacted(chat.url)} has failed. Its agents move to other servers.")
                self._resting[chat] = monotonic() + REST_SECONDS
        return await job(last)

    async def _readmit(self) -> None:
        """One request waits for the test. Sent back untested, all would wait on a hung server."""
        for chat in list(self._resting):
            if self._resting.get(chat, math.inf) < monotonic():
                self._resting[chat] = monotonic() + REST_SECONDS
                with suppress(GreenroomError):
                    await prove_guided(chat, PROOF_SECONDS)
                    self._resting.pop(chat, None)
                    self._say(f"{redacted(chat.url)} answers again. Its agents move back.")
