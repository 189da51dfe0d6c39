"""The tone of each post, which the model reads without knowing who wrote it."""

from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from itertools import groupby

from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.events import Event
from greenroom_simulation.mind.prompts import releases_of, shared_prompt
from greenroom_simulation.model import Model, Prompt, Question, Reply
from greenroom_simulation.progress import Progress
from greenroom_simulation.schemas import one_of, record
from greenroom_simulation.society import Society
from greenroom_simulation.tasks import each
from greenroom_simulation.text import quoted
from greenroom_simulation.tokens import packed


class Tone(StrEnum):
    """Towards the author, or else towards the proposition."""

    CRITICAL = "critical"
    NEUTRAL = "neutral"
    SUPPORTIVE = "supportive"


async def read_tones(
    model: Model, society: Society, known: Collection[int], at_once: int, progress: Progress
) -> dict[int, Tone]:
    """By post, for all that agents have written but those `known` and those with no reply."""
    due = [p for p in society.posts if not p.scheduled and p.id not in known]
    batches = []
    for posts in _batches(due, model.tier.tones_a_call):
        remaining = iter(posts)
        lines = [_line(society, post) for post in posts]
        for group in await packed(model, lines, model.tier.least_room * 2 // 3):
            batches.append([next(remaining) for _ in group])

    async def read(posts: Sequence[Event]) -> dict[int, Tone]:
        try:
            return await model.ask(tones_of(society, posts))
        except NoUsableReply as failure:
            progress.say(f"The tone of {len(posts)} of the posts is left unread. {failure}")
            return {}
        finally:
            progress.step()

    progress.more(len(batches))
    return {id: tone for found in await each(batches, read, at_once) for id, tone in found.items()}


def tones_of(society: Society, posts: Sequence[Event]) -> Question[dict[int, Tone]]:
    """They are of one round, and are read beside what had been released by then."""
    brief, round = society.brief, posts[0].round
    numbered = {str(number): post for number, post in enumerate(posts, 1)}
    if brief.author_side:
        towards = f"{brief.author} and what it is doing"
    else:
        towards = f"this statement: {quoted(brief.proposition or '')}"
    lines = "".join(f"{n}. {_line(society, post)}\n" for n, post in numbered.items())
    task = (
        f"Play no character now. Read these posts:\n{lines}\nFor each number, say whether that "
        f"post's own words are critical, neutral or supportive towards {towards}"
    )

    def read(reply: Reply) -> dict[int, Tone]:
        return {post.id: Tone(reply[number]) for number, post in numbered.items()}

    system = shared_prompt(brief, releases_of(society, round))
    subject = f"replicate {society.run.replicate}, post {posts[0].id}"
    schema = record(**dict.fromkeys(numbered, one_of(Tone)))
    return Question(Prompt("tone", subject, system, task), schema, 20 + 12 * len(posts), read)


def _line(society: Society, post: Event) -> str:
    if target := society.target(post):
        return f"In answer to {society.words_of(target)}, someone wrote: {quoted(post.text)}"
    return quoted(post.text)


def _batches(posts: Sequence[Event], size: int) -> Iterator[Sequence[Event]]:
    for _, group in groupby(posts, lambda post: post.round):
        written = list(group)
        yield from (written[start : start + size] for start in range(0, len(written), size))
