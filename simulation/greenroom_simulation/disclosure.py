"""Whether a text gives away something that its readers are not to know."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.grounding import Figure, figures_in, names_in
from greenroom_simulation.model import Model, Prompt, Question, Reply
from greenroom_simulation.schemas import one_of, record
from greenroom_simulation.tasks import each
from greenroom_simulation.text import quoted, spelling, tagged, words
from greenroom_simulation.tokens import packed

_RUN, _UNSPACED_RUN = 5, 8
"""In words, and in characters where words are not spaced."""
_RULES = (
    "You keep confidential material out of texts that others will read. A text discloses it if it "
    "states, paraphrases or plainly hints at a fact from it that is not known otherwise. Sharing "
    "its subject, or voicing a suspicion that anyone could have, is no disclosure. Answer in JSON."
)


@dataclass(frozen=True)
class Secrets:
    """What is found in the `hidden` texts, and in none of the `known` ones."""

    hidden: Sequence[str]
    known: Sequence[str]

    def found_in(self, text: str) -> bool:
        """By a figure, a name or a run of words. Only a model can find a paraphrase."""
        if not self.hidden:
            return False
        capitalised = {word for name in names_in(text, openers=True) for word in name.split()}
        within = {word for name in names_in(text) for word in name.split()}
        return (
            not self._figures.isdisjoint(figure.number for figure in figures_in(text))
            or not self._names.isdisjoint(capitalised)
            or not self._openers.isdisjoint(within)
            or not self._runs.isdisjoint(_runs_in(text))
        )

    async def disclosing(self, model: Model, texts: Iterable[str], at_once: int = 1) -> set[str]:
        """Those that give any away. One that the model cannot judge is counted among them."""
        texts = list(dict.fromkeys(texts))
        found = set(filter(self.found_in, texts))
        if not (self.hidden and (rest := [text for text in texts if text not in found])):
            return found
        size, room = model.tier.tones_a_call, model.tier.context // 4
        batches = [
            part[start : start + size]
            for part in await packed(model, rest, room)
            for start in range(0, len(part), size)
        ]
        paragraphs = [line for text in self.hidden for line in text.splitlines() if line]
        known = [line for text in self.known for line in text.splitlines() if line]
        # With less of what is known in view, the model can only be stricter.
        shown = "\n".join(next(iter(await packed(model, known, room)), ()))
        for part in await packed(model, paragraphs, room):
            system = "\n\n".join(
                [_RULES, tagged("known", shown), tagged("confidential", "\n".join(part))]
            )

            async def judged(batch: Sequence[str], system: str = system) -> Sequence[str]:
                try:
                    return await model.ask(_question(system, batch))
                except NoUsableReply:
                    return batch

            found.update(*await each(batches, judged, at_once))
        return found

    @cached_property
    def _known(self) -> str:
        return "\n".join(self.known)

    @cached_property
    def _figures(self) -> set[str]:
        """A single digit is too common to be a sign."""

        def numbers(figures: Iterable[Figure]) -> set[str]:
            return {figure.number for figure in figures if len(figure.number) > 1}

        return numbers(figures_in(" ".join(self.hidden))) - numbers(figures_in(self._known))

    @cached_property
    def _names(self) -> set[str]:
        return self._unknown(names_in("\n".join(self.hidden)))

    @cached_property
    def _openers(self) -> set[str]:
        """With the words that open a sentence, which are names if a text has them within one."""
        return self._unknown(names_in("\n".join(self.hidden), openers=True))

    @cached_property
    def _runs(self) -> set[tuple[str, ...]]:
        return {run for text in self.hidden for run in _runs_in(text)} - set(_runs_in(self._known))

    def _unknown(self, names: Iterable[str]) -> set[str]:
        parts = {word for name in names for word in name.split()}
        return {word for word in parts if spelling(word, self._known) is None}


def _runs_in(text: str) -> Iterator[tuple[str, ...]]:
    found = words(text)
    for start in range(len(found)):
        run = found[start : start + _RUN]
        size = _UNSPACED_RUN if len("".join(run)) <= _RUN else _RUN
        if start + size <= len(found):
            yield tuple(found[start : start + size])


def _question(system: str, texts: Sequence[str]) -> Question[Sequence[str]]:
    keys = {f"text_{number}": text for number, text in enumerate(texts, 1)}
    listed = "\n".join(f"{key}: {quoted(text)}" for key, text in keys.items())
    user = f"{listed}\n\nDoes each text disclose something confidential, or is it safe?"

    def read(reply: Reply) -> Sequence[str]:
        return [text for key, text in keys.items() if reply[key] != "safe"]

    schema = record(**dict.fromkeys(keys, one_of(["safe", "discloses"])))
    return Question(Prompt("disclosure", "", system, user), schema, 40 + 12 * len(keys), read)
