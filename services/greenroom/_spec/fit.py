"""Whether a model has room for every draft, and then for an agent. Neither is ever cut."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from greenroom._spec.plan import PlannedEvent, StudySpec, Variants
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Role
from greenroom_simulation.mind.prompts import character, shared_prompt
from greenroom_simulation.model import Tokenizer
from greenroom_simulation.text import estimate_tokens
from greenroom_simulation.tier import Tier
from greenroom_simulation.tokens import FRAME

_AROUND_A_RELEASE = 50
_LEAST_BACKGROUND = 200
_LEAST_TURN = 520
"""For a turn's own wording, one post, and the agent's last thought."""
_MORE_CONTEXT = (
    "raise the context (vLLM: --max-model-len; the embedded model: GREENROOM_LLM_CONTEXT)"
)


@dataclass(frozen=True)
class Fit:
    brief: Brief
    variants: Variants
    agents: Sequence[Agent] = ()
    prompt_tokens: int | None = None
    awaits_background: bool = False
    """Whether room must be left for some, beside the brief."""

    @classmethod
    def of(cls, study: StudySpec) -> "Fit":
        """Before anything has been read."""
        has_some = any(document.role is Role.PUBLIC for document in study.documents)
        plan = study.plan
        brief = Brief((), None, rules=plan.longest_rules)
        return cls(brief, plan.variants, (), plan.rules.mind.prompt_tokens, has_some)

    def warning(self, tier: Tier) -> str | None:
        """For an estimate, which has neither the model's own count nor, perhaps, its context."""
        try:
            self.check_by_estimate([tier])
        except BadInput as refusal:
            return f"This is likely to be refused. {refusal}"
        return None

    async def check(self, model: Tokenizer) -> int:
        """Returns the tokens that are to spare."""
        texts = [shared_prompt(self.brief), *(event.text for event in self._events())]
        texts += (character(agent, self.brief) for agent in self._longest())
        counts = {text: await model.count(text) for text in texts}
        return self._check(model.tier, counts.__getitem__)

    def check_by_estimate(self, tiers: Iterable[Tier]) -> None:
        """For a change to a study that is at rest. It is checked properly when it goes on."""
        for tier in tiers:
            self._check(tier, estimate_tokens)

    def _check(self, tier: Tier, count: Callable[[str], int]) -> int:
        limit = tier.context - tier.least_room - count(shared_prompt(self.brief))
        if self.brief.rules and limit < 0:
            raise BadInput(
                "The rules, and all that an agent can come to know, leave it too little of the "
                f"model's context of {tier.context:,} tokens. Shorten them by {-limit:,}, or "
                f"{_MORE_CONTEXT}."
            )
        kept = _LEAST_BACKGROUND if self.awaits_background else 0
        spare = limit
        for name, events in self.variants.items():
            sizes = [count(event.text) for event in events if event.origin.is_release]
            room = limit - _AROUND_A_RELEASE * len(sizes)
            if sum(sizes) > room - kept:
                what = "The draft" if len(sizes) == 1 else "The drafts and the news"
                raise BadInput(
                    f"{what} of “{name}” would take {sum(sizes):,} tokens, and the model's context "
                    f"of {tier.context:,} leaves room for {max(room - kept, 0):,}. Agents read a "
                    f"draft whole, so {_MORE_CONTEXT}, or test a shorter text."
                )
            spare = min(spare, room - sum(sizes))
        own = spare + tier.least_room * 3 // 4 - FRAME
        self._check_own(min(own, self.prompt_tokens or own), count)
        return spare

    def _check_own(self, room: int, count: Callable[[str], int]) -> None:
        remedy = "raise `prompt_tokens`" if room == self.prompt_tokens else _MORE_CONTEXT
        for event in self._events():
            if not event.origin.is_release and (size := count(event.text)) > room // 3:
                raise BadInput(
                    f"The {event.origin} of round {event.round} has {size:,} tokens, and a feed "
                    f"has room for {room // 3:,}. Shorten it, or {remedy}."
                )
        for agent in self._longest():
            if (size := count(character(agent, self.brief))) > room - _LEAST_TURN:
                raise BadInput(
                    f"The persona of {agent.name} has {size:,} tokens, and leaves no room for a "
                    f"turn. Shorten its bio, or {remedy}."
                )

    def _events(self) -> list[PlannedEvent]:
        return [event for events in self.variants.values() for event in events]

    def _longest(self) -> list[Agent]:
        def length(agent: Agent) -> int:
            return len(f"{agent.bio}{agent.stake}{agent.reason}".encode())

        return [max(self.agents, key=length)] if self.agents else []
