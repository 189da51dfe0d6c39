"""One question to many agents, and the tally of their answers."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TypeVar

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.chance import chance
from greenroom_simulation.errors import GreenroomError, NoUsableReply
from greenroom_simulation.model import Model, Prompt, Question, Rejected, Reply
from greenroom_simulation.progress import Progress
from greenroom_simulation.queries.snapshot import Viewpoint
from greenroom_simulation.readings import closed_question, take_reading
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage
from greenroom_simulation.schemas import array, one_of, record, string
from greenroom_simulation.tasks import each
from greenroom_simulation.text import bullets, first_sentence, one_line, quoted, words
from greenroom_simulation.tokens import leading, reply_tokens

T = TypeVar("T")

_ALL, _OTHER = "All", "other"
_MOST_THEMES = 5
_THEME_CHARACTERS, _ANSWER_CHARACTERS = 48, 240
_OPTIONS_TOKENS = 400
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


def tally(responses: Sequence[Response], weights: Mapping[str, float]) -> Iterator[Tally]:
    """For all who answered, and then for each segment if there are several. Weights go by name."""
    segments: defaultdict[str, list[Response]] = defaultdict(list)
    for response in responses:
        name = f"{_ALL} (segment)" if response.segment == _ALL else response.segment
        segments[name].append(response)
    for name, some in [(_ALL, responses), *(segments.items() if len(segments) > 1 else ())]:
        own = [weights[response.agent] for response in some]
        shares = {o: fmean([response.shares[o] for response in some], own) for o in some[0].shares}
        yield Tally(name, len(some), shares)


@dataclass(frozen=True)
class SurveyOfAgents:
    """An agent with no usable reply is left out: it is not counted as undecided."""

    router: ModelRouter
    viewpoint: Viewpoint
    question: str
    at_once: int
    progress: Progress

    async def closed(self, agents: Sequence[Agent], options: Sequence[str]) -> list[Response]:
        item = closed_question(quoted(self.question), options)

        async def ask(agent: Agent) -> Response:
            model, prompt = await self._prompt(agent, "closed_question", "")
            reading = await take_reading(model, prompt, item)
            shares = {option: reading[option] for option in options}
            return Response(agent.name, agent.segment, max(shares, key=shares.__getitem__), shares)

        return await self._each("Polling", agents, ask)

    async def open(self, agents: Sequence[Agent]) -> list[Response]:
        async def ask(agent: Agent) -> Response:
            task = f"{quoted(self.question)}\nAnswer in one short sentence."
            model, prompt = await self._prompt(agent, "open_question", task)
            schema = record(my_answer=string(_ANSWER_CHARACTERS, 5))
            prompt, room = replace(prompt, temperature=0.5), reply_tokens(_ANSWER_CHARACTERS)
            said = await model.ask(Question(prompt, schema, room, _said))
            return Response(agent.name, agent.segment, said, {})

        responses = await self._each("Polling", agents, ask)
        model = self.router.of(Stage.REPORT)
        said = [quoted(response.answer) for response in responses]
        chance("themes").shuffle(said)
        if len(sample := await leading(model, said, model.tier.part)) < len(said):
            self.progress.say(f"The themes are named from {len(sample):,} answers, drawn by lot.")
        themes = await model.ask(self._themes(sample))

        async def sort(placed: tuple[int, Response]) -> Response:
            theme = await model.ask(self._theme_of(*placed, themes))
            return replace(placed[1], shares={t: float(t == theme) for t in (*themes, _OTHER)})

        return await self._each("Sorting the answers", list(enumerate(responses)), sort)

    async def _prompt(self, agent: Agent, purpose: str, ending: str) -> tuple[Model, Prompt]:
        model, task = self.router.of(Stage.POLLS, agent), f"A private survey asks you: {ending}"
        asking = self.viewpoint.prompt(model, purpose, agent, self.question, task, _OPTIONS_TOKENS)
        return model, await asking

    def _themes(self, shown: Sequence[str]) -> Question[list[str]]:
        def read(reply: Reply) -> list[str]:
            named = (one_line(theme).strip(".,").casefold() for theme in reply["themes"])
            if themes := [t for t in dict.fromkeys(named) if words(t) and t != _OTHER]:
                return themes
            raise Rejected("it named no theme")

        user = (
            f"Question: {self.question}\nAnswers:\n{bullets(shown)}\n\n"
            "Name the main themes of these answers, in two to four words each."
        )
        schema = record(themes=array(string(_THEME_CHARACTERS), _MOST_THEMES, 1))
        return Question(Prompt("themes", "", _SORTER, user), schema, 200, read)

    def _theme_of(self, place: int, response: Response, themes: Sequence[str]) -> Question[str]:
        turn = place % len(themes)  # Each comes first as often as the others.
        order = [*themes[turn:], *themes[:turn], _OTHER]
        said = quoted(response.answer)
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
