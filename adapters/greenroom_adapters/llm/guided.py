"""Guided, then checked: a bad reply is asked for again, and is never replaced by a default."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol, TypeVar

from greenroom_adapters.llm.chat import Chat
from greenroom_adapters.llm.pool import Pool
from greenroom_adapters.llm.replies import parse, probabilities
from greenroom_adapters.llm.wire import Completion, Request
from greenroom_simulation.chance import seed_for
from greenroom_simulation.errors import GreenroomError, NoUsableReply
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
_REMEDY = "Check it with `greenroom smoke`, or use a larger one."


class ReplyLog(Protocol):
    def logged_reply(self, request: Request) -> Completion | None: ...

    def log_reply(self, request: Request, completion: Completion) -> None: ...

    def log_failure(self, prompt: Prompt, reason: str) -> None: ...


class NoLog:
    """For work that is never repeated, and whose owner reports its failures."""

    def logged_reply(self, request: Request) -> Completion | None:
        return None

    def log_reply(self, request: Request, completion: Completion) -> None:
        pass

    def log_failure(self, prompt: Prompt, reason: str) -> None:
        pass


class PassingLog(NoLog):
    """Keeps replies for as long as one piece of work lasts."""

    def __init__(self) -> None:
        self._replies: dict[str, Completion] = {}

    def logged_reply(self, request: Request) -> Completion | None:
        return self._replies.get(request.fingerprint)

    def log_reply(self, request: Request, completion: Completion) -> None:
        self._replies[request.fingerprint] = completion


class GuidedModel:
    """The simulation's `Model`. A request whose reply is in the log is not sent again."""

    def __init__(
        self,
        chat: Chat | Pool,
        tier: Tier,
        log: ReplyLog,
        seed: int,
        reasoning_tokens: int = 0,
        samples: int = 0,
    ) -> None:
        """With `samples`, options are weighed by asking so many times, not by probabilities."""
        self.tier = tier
        self._samples = samples
        self._chat = chat
        self._log = log
        self._seed = seed
        self._reasoning_tokens = reasoning_tokens
        # By purpose, or many polls that work would hide turns that never do.
        self._asked: Counter[str] = Counter()
        self._failed: Counter[str] = Counter()

    async def count(self, text: str) -> int:
        return await self._chat.count(text)

    async def ask(self, question: Question[T]) -> T:
        return (await self.ask_verbatim(question))[0]

    async def ask_verbatim(self, question: Question[T]) -> tuple[T, str]:
        return await self._insist(
            question.prompt,
            question.schema,
            question.reply_tokens,
            lambda completion: (question.read(parse(completion, question.schema)), completion.text),
        )

    async def weigh(self, prompt: Prompt, options: Sequence[str]) -> dict[str, float]:
        schema = record(answer=one_of(options))

        def read(completion: Completion) -> dict[str, float]:
            parse(completion, schema)
            return probabilities(completion, options)

        def answer(completion: Completion) -> str:
            return str(parse(completion, schema)["answer"])

        async def draw(number: int) -> str:
            hot = replace(prompt, temperature=1)
            return await self._insist(hot, schema, _ANSWER_TOKENS, answer, sample=number)

        if not self._samples:
            return await self._insist(prompt, schema, _ANSWER_TOKENS, read, logprobs=True)
        drawn = Counter(await together(map(draw, range(self._samples))))
        return {option: drawn[option] / self._samples for option in options}

    async def _insist(
        self,
        prompt: Prompt,
        schema: Schema,
        reply_tokens: int,
        read: Callable[[Completion], T],
        logprobs: bool = False,
        sample: int = 0,
    ) -> T:
        asked, max_tokens = prompt, reply_tokens + self._reasoning_tokens
        for attempt in range(ATTEMPTS):
            seed = seed_for(self._seed, prompt.purpose, prompt.subject, ATTEMPTS * sample + attempt)
            try:
                completion = await self._complete(
                    Request(asked, schema, max_tokens, seed, logprobs, self._chat.model)
                )
                max_tokens *= 3 if completion.truncated else 1
                answer = read(completion)
            except Rejected as rejection:
                reason = str(rejection)
                # At temperature 0 the same prompt would get the same reply.
                asked = replace(
                    prompt,
                    user=f"{prompt.user}\n(Your last reply was not used, because {reason}.)",
                    temperature=max(prompt.temperature, _RETRY_TEMPERATURE),
                )
            else:
                self._asked[prompt.purpose] += 1
                return answer
        raise self._failure(prompt, reason)

    async def _complete(self, request: Request) -> Completion:
        completion = self._log.logged_reply(request)
        if completion is None:
            completion = await self._chat.complete(request)
            self._log.log_reply(request, completion)
        return completion

    def _failure(self, prompt: Prompt, reason: str) -> GreenroomError:
        self._log.log_failure(prompt, reason)
        self._asked[prompt.purpose] += 1
        self._failed[prompt.purpose] += 1
        asked, failed = self._asked[prompt.purpose], self._failed[prompt.purpose]
        if failed > max(_TOLERATED_FAILURES, _TOLERATED_SHARE * asked):
            return GreenroomError(
                f"Stopping: the model gave no usable reply to {failed} of {asked} {prompt.purpose} "
                f"questions (the last because {reason}). {_REMEDY}"
            )
        return NoUsableReply(
            f"The model gave no usable {prompt.purpose} in {ATTEMPTS} attempts (the last because "
            f"{reason}). {_REMEDY}"
        )
