"""What one person is asked about one draft."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.cast.strata import stratified
from greenroom_simulation.mind.prompts import character, shared_prompt
from greenroom_simulation.model import Model, Prompt, Question, Rejected, Reply
from greenroom_simulation.polls import LEAD
from greenroom_simulation.readings import Measure
from greenroom_simulation.schemas import one_of, record, string
from greenroom_simulation.text import sentences_of, whole_sentences, words
from greenroom_simulation.tier import Tier
from greenroom_simulation.tokens import reply_tokens
from greenroom_simulation.wordings import FIRST_RESERVED, scale_of, take_levels

NO_DRAFT = ""
"""The name, and the text, of what those read who read none."""


@dataclass(frozen=True)
class Comment:
    text: str
    sentence: str
    """The one of the draft's that struck the reader most, word for word."""


@dataclass(frozen=True)
class Reaction:
    levels: Mapping[Measure, Mapping[int, float]]
    """By wording, each from 0 to 1."""
    comment: Comment | None = None


def readers_among(agents: Sequence[Agent], most: int) -> list[Agent]:
    """The public, or a sample of it by segment with weights that restore the whole."""
    public = sorted((a for a in agents if not a.stakeholder), key=lambda a: (a.stance, a.id))
    drawn = stratified([(agent.segment, agent.weight) for agent in public], most)
    return sorted((replace(public[n], weight=w) for n, w in drawn.items()), key=lambda a: a.id)


def commenters_among(readers: Sequence[Agent], tier: Tier) -> set[int]:
    """Evenly through the segments, and through the starting stances of each."""
    ordered = sorted(readers, key=lambda a: (a.segment, list(Stance).index(a.stance), a.id))
    count = min(tier.comments, len(ordered))
    return {ordered[(2 * n + 1) * len(ordered) // (2 * count)].id for n in range(count)}


def reaction_subject(agent: int) -> str:
    """It leaves out the draft, so that a server which is sampled gives each the same draws."""
    return f"first reaction, agent {agent}"


def reader_system(brief: Brief, draft: str, news: str = "") -> str:
    releases = (brief.author, draft), (None, news)
    return shared_prompt(brief, tuple(release for release in releases if release[1]))


def reader_prompt(
    brief: Brief, agent: Agent, draft: str, task: str = LEAD, news: str = ""
) -> Prompt:
    """As a debate's poll would be if nothing had happened but the draft, and any news."""
    system, user = reader_system(brief, draft, news), f"{character(agent, brief)}\n\n{task}"
    return Prompt("reaction", reaction_subject(agent.id), system, user, agent=agent.id)


async def react(
    model: Model,
    brief: Brief,
    agent: Agent,
    draft: str,
    measures: Sequence[Measure] = (Measure.SUPPORT,),
    wordings: int | None = None,
    *,
    reserved: bool = False,
    news: str = "",
) -> Reaction:
    """Support decides, so everyone has it in every wording. For the other measures, the wordings
    are dealt out among the readers. `reserved` wordings of support are for testing a rewrite.
    """
    prompt, count = reader_prompt(brief, agent, draft, news=news), wordings or model.tier.wordings
    levels: dict[Measure, dict[int, float]] = {measure: {} for measure in measures}
    for wording in range(count):
        asked = measures if agent.id % count == wording else [Measure.SUPPORT]
        number = wording + (FIRST_RESERVED if reserved else 0)
        for measure, level in (await take_levels(model, prompt, brief, asked, number)).items():
            levels[measure][wording] = level
    return Reaction(levels)


def comment_on(brief: Brief, agent: Agent, draft: str, tier: Tier) -> Question[Comment]:
    """The sentences are in the schema and not in the prompt, so a long draft costs no more."""
    choices = list(dict.fromkeys(sentences_of(draft))) or [draft]

    def read(reply: Reply) -> Comment:
        if not words(text := whole_sentences(reply["my_reaction"], tier.thought)):
            raise Rejected("it had no words")
        return Comment(text, reply["struck_me_most"])

    task = (
        "You have just read Release 1. A private survey asks what you made of it. Give "
        f"`my_reaction` in your own words, in at most {tier.thought} characters. Then copy the "
        "one sentence of it that struck you most."
    )
    prompt = replace(reader_prompt(brief, agent, draft, task), purpose="comment", temperature=0.5)
    schema = record(my_reaction=string(tier.thought, 10), struck_me_most=one_of(choices))
    return Question(prompt, schema, reply_tokens(tier.thought + max(map(len, choices))), read)


def prompt_version(wordings: int) -> str:
    """It changes whenever the prompts that a backtest measures do."""
    brief = Brief(("background",), "proposition", "author", whole=True)
    agent = Agent(0, "name", "", False, "group", "job", "bio", Stance.FOR, "reason", "", "", 0, 0)
    prompt = reader_prompt(brief, replace(agent, age=1, stake="stake"), "draft")
    scales = [scale_of(Measure.SUPPORT, "proposition", None, n) for n in range(wordings)]
    texts = [prompt.system, prompt.user, *(f"{s.question} {' '.join(s.points)}" for s in scales)]
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:8]
