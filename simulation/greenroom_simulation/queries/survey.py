"""One question to many agents, and the tally of their answers."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TypeVar

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import GreenroomError, NoUsableReply
from greenroom_simulation.model import Model, Prompt, Question, Rejected, Reply
from greenroom_simulation.progress import Progress
from greenroom_simulation.queries.snapshot import QUESTION_TOKENS, Snapshot
from greenroom_simulation.readings import choose, listing
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage
from greenroom_simulation.schemas import array, one_of, record, string
from greenroom_simulation.tasks import each
from greenroom_simulation.text import bullets, first_sentence, one_line, quoted, within, words

T = TypeVar("T")

_ALL, _OTHER = "All", "other"
_MOST_THEMES = 5
_THEME_CHARACTERS, _ANSWER_CHARACTERS = 48, 240
_ANSWER_TOKENS, _SHOWN_TOKENS, _SHOWN_ANSWERS = 100, 1100, 40
_SORTER = "You sort the answers to a survey into themes. Answer in JSON."


@dataclass(frozen=True)
class Response:
    agent: str
    segment: str
    answer: str
    """The likeliest option, or the agent's own words."""
    shares: dict[str, float]
    """The probability of each option. For an open question, 1 for its theme and 0 for the rest."""
    simulated: bool = True


@dataclass(frozen=True)
class Tally:
    group: str
    answered: int
    shares: dict[str, float]


def tally(responses: Sequence[Response]) -> Iterator[Tally]:
    """For all who answered, and then for each segment if there are several."""
    segments: defaultdict[str, list[Response]] = defaultdict(list)
    for response in responses:
        segments[response.segment + " (segment)" * (response.segment == _ALL)].append(response)
    for name, some in [(_ALL, responses), *(segments.items() if len(segments) > 1 else ())]:
        yield Tally(name, len(some), {o: fmean(r.shares[o] for r in some) for o in some[0].shares})


@dataclass(frozen=True)
class SurveyOfAgents:
    """An agent with no usable reply is left out: it is not counted as undecided."""

    router: ModelRouter
    snapshot: Snapshot
    question: str
    at_once: int
    progress: Progress

    async def closed(self, agents: Sequence[Agent], options: Sequence[str]) -> list[Response]:
        async def ask(agent: Agent) -> Response:
            # Room is made for the options, which each turn then puts in its own order.
            ending = listing(options)[0]
            model, prompt = self._prompt(agent, "closed_question", ending)
            shares = await choose(model, replace(prompt, user=prompt.user[: -len(ending)]), options)
            return Response(agent.name, agent.segment, max(shares, key=shares.__getitem__), shares)

        return await self._each("Polling", agents, ask)

    async def open(self, agents: Sequence[Agent]) -> list[Response]:
        async def ask(agent: Agent) -> Response:
            model, prompt = self._prompt(agent, "open_question", "\nAnswer in one short sentence.")
            schema = record(my_answer=string(_ANSWER_CHARACTERS, 5))
            said = await model.ask(Question(replace(prompt, temperature=0.5), schema, 180, _said))
            return Response(agent.name, agent.segment, said, {})

        responses = await self._each("Polling", agents, ask)
        model = self.router.of(Stage.REPORT)
        themes = await model.ask(self._themes(responses))

        async def sort(placed: tuple[int, Response]) -> Response:
            theme = await model.ask(self._theme_of(*placed, themes))
            return replace(placed[1], shares={t: float(t == theme) for t in (*themes, _OTHER)})

        return await self._each("Sorting the answers", list(enumerate(responses)), sort)

    def _prompt(self, agent: Agent, purpose: str, ending: str) -> tuple[Model, Prompt]:
        model = self.router.of(Stage.POLLS, agent)
        task = f"A private survey asks you: {quoted(self.question, QUESTION_TOKENS + 2)}{ending}"
        return model, self.snapshot.prompt(model, purpose, agent, self.question, task)

    def _themes(self, responses: Sequence[Response]) -> Question[list[str]]:
        def read(reply: Reply) -> list[str]:
            named = (one_line(theme).strip(".,").casefold() for theme in reply["themes"])
            if themes := [
                theme for theme in dict.fromkeys(named) if words(theme) and theme != _OTHER
            ]:
                return themes
            raise Rejected("it named no theme")

        some = responses[:: -(-len(responses) // _SHOWN_ANSWERS)]
        shown = within((quoted(r.answer, _ANSWER_TOKENS) for r in some), _SHOWN_TOKENS)
        user = (
            f"Question: {self.question}\nAnswers:\n{bullets(shown)}\n\n"
            "Name the main themes of these answers, in two to four words each."
        )
        schema = record(themes=array(string(_THEME_CHARACTERS), _MOST_THEMES, 1))
        return Question(Prompt("themes", "", _SORTER, user), schema, 200, read)

    def _theme_of(self, place: int, response: Response, themes: Sequence[str]) -> Question[str]:
        turn = place % len(themes)  # Each comes first as often as the others.
        order = [*themes[turn:], *themes[:turn], _OTHER]
        said = quoted(response.answer, _ANSWER_TOKENS)
        user = f"Themes:\n{bullets(order)}\n\nWhich theme fits this answer best? {said}"
        prompt = Prompt("theme", str(place), _SORTER, user)
        return Question(prompt, record(theme=one_of(order)), 80, lambda reply: str(reply["theme"]))

    async def _each(
        self, stage: str, items: Sequence[T], job: Callable[[T], Awaitable[Response]]
    ) -> list[Response]:
        async def attempt(item: T) -> Response | None:
            try:
                return await job(item)
            except NoUsableReply as failure:
                self.progress.say(f"One answer is left out. {failure}")
                return None
            finally:
                self.progress.step()

        self.progress.stage(stage, len(items))
        if responses := list(filter(None, await each(items, attempt, self.at_once))):
            return responses
        raise GreenroomError(
            "No agent gave a usable answer. Check the model with `greenroom smoke`."
        )


def _said(reply: Reply) -> str:
    if not words(text := first_sentence(reply["my_answer"], _ANSWER_CHARACTERS)):
        raise Rejected("it had no words")
    return text
