"""Guided, then checked: a bad reply is asked for again, and is never replaced by a default."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from greenroom_adapters.llm.canary import simplest
from greenroom_adapters.llm.pool import Pool
from greenroom_adapters.llm.replies import Examined, examine
from greenroom_adapters.llm.spells import RequestFailed
from greenroom_adapters.llm.wire import Completion, Request
from greenroom_simulation.chance import seed_for
from greenroom_simulation.errors import GreenroomError, NoUsableReply, Paused
from greenroom_simulation.model import Prompt, Question, Rejected
from greenroom_simulation.schemas import Schema, one_of, record
from greenroom_simulation.tasks import together
from greenroom_simulation.tier import Tier

T = TypeVar("T")

ATTEMPTS = 3
_TOLERATED_FAILURES = 8
_TOLERATED_SHARE = 0.2
_RETRY_TEMPERATURE = 0.6
_ANSWER_TOKENS = 24


class ReplyLog(Protocol):
    def logged_reply(self, request: Request) -> Completion | None: ...

    def log_reply(self, request: Request, completion: Completion) -> None: ...

    def log_failure(self, request: Request, reason: str) -> None: ...


class NoLog:
    """For work that is never repeated, and whose owner reports its failures."""

    def logged_reply(self, request: Request) -> Completion | None:
        return None

    def log_reply(self, request: Request, completion: Completion) -> None:
        pass

    def log_failure(self, request: Request, reason: str) -> None:
        pass


class PassingLog(NoLog):
    """Keeps replies for as long as one piece of work lasts."""

    def __init__(self) -> None:
        self._replies: dict[str, Completion] = {}

    def logged_reply(self, request: Request) -> Completion | None:
        return self._replies.get(request.fingerprint)

    def log_reply(self, request: Request, completion: Completion) -> None:
        self._replies[request.fingerprint] = completion


@dataclass
class _Attempts:
    """How a question has gone so far."""

    reason: str = ""
    replayed: bool = False
    garbled: bool = False


class _GivenUp(Exception):
    """No attempt gave a usable reply."""


class GuidedModel:
    """The simulation's `Model`. A request whose reply is in the log is not sent again, unless that
    reply was garbled, or the log has no usable reply to the whole question.
    """

    def __init__(
        self,
        pool: Pool,
        tier: Tier,
        log: ReplyLog,
        seed: int,
        reasoning_tokens: int = 0,
        samples: int = 0,
    ) -> None:
        """With `samples`, options are weighed by asking so many times, not by probabilities."""
        self.tier = tier
        self._samples = samples
        self._pool = pool
        self._log = log
        self._seed = seed
        self._reasoning_tokens = reasoning_tokens
        # By purpose, or many polls that work would hide turns that never do.
        self._answered: Counter[str] = Counter()
        self._failed: defaultdict[str, set[str]] = defaultdict(set)
        self._controls: dict[str, Request] = {}
        """The last request that got a sound reply."""

    async def count(self, text: str) -> int:
        return await self._pool.count(text)

    async def ask(self, question: Question[T]) -> T:
        return (await self.ask_verbatim(question))[0]

    async def ask_verbatim(self, question: Question[T]) -> tuple[T, str]:
        return await self._insist(
            question.prompt,
            question.schema,
            question.reply_tokens,
            lambda found: (question.read(found.reply), found.completion.text),
        )

    async def weigh(self, prompt: Prompt, options: Sequence[str]) -> dict[str, float]:
        schema = record(answer=one_of(options))
        if not self._samples:
            return await self._insist(
                prompt, schema, _ANSWER_TOKENS, lambda found: found.shares, logprobs=True
            )
        hot = replace(prompt, temperature=1)

        async def draw(number: int) -> str:
            return await self._insist(
                hot, schema, _ANSWER_TOKENS, lambda found: str(found.reply["answer"]), sample=number
            )

        drawn = Counter(await together(map(draw, range(self._samples))))
        return {option: drawn[option] / self._samples for option in options}

    async def _insist(
        self,
        prompt: Prompt,
        schema: Schema,
        reply_tokens: int,
        read: Callable[[Examined], T],
        logprobs: bool = False,
        sample: int = 0,
    ) -> T:
        seed = seed_for(self._seed, prompt.purpose, prompt.subject, ATTEMPTS * sample)
        max_tokens, attempts = reply_tokens + self._reasoning_tokens, _Attempts()
        first = Request(prompt, schema, max_tokens, seed, logprobs, self._pool.model)
        with suppress(_GivenUp):
            return await self._attempt(first, read, sample, attempts, afresh=False)
        if attempts.replayed:
            with suppress(_GivenUp):
                return await self._attempt(first, read, sample, attempts, afresh=True)
        raise self._failure(first, attempts)

    async def _attempt(
        self,
        first: Request,
        read: Callable[[Examined], T],
        sample: int,
        attempts: _Attempts,
        afresh: bool,
    ) -> T:
        """`afresh`, it begins as before, in case the server was at fault, and then goes further."""
        request, prompt = first, first.prompt
        for number in range(1, 1 + ATTEMPTS * (2 if afresh else 1)):
            max_tokens = request.max_tokens
            try:
                found = None if afresh else self._logged(request)
                if found and found.is_garbled:
                    if attempts.replayed:  # The server may have spoilt those replies too.
                        break
                    found = None
                attempts.replayed |= found is not None
                found = found or await self._sent(request)
                attempts.garbled = found.is_garbled
                if found.completion.truncated and number < ATTEMPTS:
                    max_tokens *= 3
                if found.fault:
                    raise Rejected(found.fault)
                self._controls[prompt.purpose] = request
                answer = read(found)
            except RequestFailed:
                attempts.reason = "the server failed on it with HTTP 500, and not on others"
                break
            except Rejected as rejection:
                attempts.reason = str(rejection)
            else:
                self._answered[prompt.purpose] += 1
                self._failed[prompt.purpose].discard(first.fingerprint)
                return answer
            # At temperature 0 the same prompt would get the same reply.
            again = replace(
                prompt,
                user=f"{prompt.user}\n(Your last reply was not used, because {attempts.reason}.)",
                temperature=max(prompt.temperature, _RETRY_TEMPERATURE),
            )
            seed = seed_for(self._seed, prompt.purpose, prompt.subject, ATTEMPTS * sample + number)
            request = replace(request, prompt=again, max_tokens=max_tokens, seed=seed)
        raise _GivenUp

    def _logged(self, request: Request) -> Examined | None:
        completion = self._log.logged_reply(request)
        return None if completion is None else examine(completion, request)

    async def _sent(self, request: Request) -> Examined:
        control = self._controls.get(request.prompt.purpose)
        control = control or simplest(self._reasoning_tokens, logprobs=request.logprobs)
        found = await self._pool.complete(request, control)
        for completion in filter(None, [found.replaces, found.completion]):
            self._log.log_reply(request, completion)
        return found

    def _failure(self, first: Request, attempts: _Attempts) -> GreenroomError:
        purpose, reason = first.prompt.purpose, attempts.reason
        self._log.log_failure(first, reason)
        self._failed[purpose].add(first.fingerprint)
        failed = len(self._failed[purpose])
        asked = failed + self._answered[purpose]
        remedy = (
            "Check the model server's log, and test it with `greenroom smoke`."
            if attempts.garbled
            else "Check the model with `greenroom smoke`, or use a larger one."
        )
        is_a_spell = attempts.garbled and failed == asked > 1
        if is_a_spell or failed > max(_TOLERATED_FAILURES, _TOLERATED_SHARE * asked):
            return Paused(
                f"Stopping: the model gave no usable reply to {failed} of {asked} {purpose} "
                f"questions (the last because {reason}). {remedy}"
            )
        return NoUsableReply(
            f"The model gave no usable {purpose} (the last attempt failed because {reason}). "
            f"{remedy}"
        )
