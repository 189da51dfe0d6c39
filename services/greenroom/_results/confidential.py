"""Parting a study into what may be sent on, and what rests on a private document."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain

from greenroom._results.notes import Disclosures, Notes
from greenroom._results.record import StudyRecord
from greenroom_simulation.analysis.history import History
from greenroom_simulation.disclosure import Secrets
from greenroom_simulation.events import Event
from greenroom_simulation.knowledge import Role
from greenroom_simulation.model import Model


@dataclass(frozen=True)
class Parted:
    whole: StudyRecord

    @cached_property
    def shareable(self) -> StudyRecord:
        """With no private document, no what-if that rests on one, no text of a post that gives one
        away, and no thought of anyone who knows one.
        """
        record, hidden = self.whole, self.what_ifs
        if not self._secrets.hidden:
            return record
        variants = {
            name: [event for event in own if not self._discloses(event.text)]
            for name, own in record.plan.variants.items()
            if name not in hidden
        }
        injections = (i for i in record.injections if not self._discloses(i.event.text))

        def kept(histories: Iterable[History]) -> list[History]:
            return [self._cleared(each) for each in histories if each.run.variant not in hidden]

        return replace(
            record,
            plan=replace(record.plan, variants=variants),
            documents=[d for d in record.documents if d.role is not Role.PRIVATE],
            knowledge=record.knowledge.without_private(),
            injections=[i for i in injections if i.variant not in hidden],
            histories=kept(record.histories),
            leaning={lean: kept(histories) for lean, histories in record.leaning.items()},
        )

    @cached_property
    def what_ifs(self) -> list[str]:
        """The branches that bring out something private, and any that are branched from them."""
        injections, found = self.whole.injections, list[str]()
        for branch in (i for i in injections if i.parent and i.variant):
            own = (i.event.text for i in injections if i.variant == branch.variant)
            if branch.variant and (branch.parent in found or any(map(self._discloses, own))):
                found.append(branch.variant)
        return found

    def posts(self) -> Iterator[tuple[History, Event]]:
        """Those that the report withholds, in the runs that it tells."""
        for history in self.whole.featured if self._secrets.hidden else ():
            if history.run.variant not in self.what_ifs:
                yield from (
                    (history, post) for post in history.posts.values() if self._discloses(post.text)
                )

    def notes(self, written: Mapping[str, Notes]) -> dict[str, Notes]:
        """In format 1, the analyst read the whole study."""
        if self.whole.disclosures or not self._secrets.hidden:
            return dict(written)
        kept = {}
        for topic, notes in written.items():
            points = [
                point
                for point in notes.points
                if point.evidence.variant not in self.what_ifs
                and not any(map(self._discloses, (point.text, point.evidence.text)))
            ]
            kept[topic] = replace(notes, points=points)
        return kept

    async def screen(self, model: Model, at_once: int) -> Disclosures:
        """A model reads what insiders said and what the study made happen. In a run where any of
        that disclosed something, it reads all that was said from then on.
        """
        histories, secrets = self._histories, self._secrets
        found = await secrets.disclosing(model, self._suspects, at_once)
        hidden = Parted(replace(self.whole, disclosures=Disclosures(list(found)))).what_ifs
        later = (
            event.text
            for history in histories
            if history.run.variant not in hidden
            and (first := _first_round(history, found.__contains__)) is not None
            for event in history.events
            if event.text and event.round >= first and event.text not in secrets.known
        )
        return Disclosures(sorted(found | await secrets.disclosing(model, later, at_once)))

    @property
    def _histories(self) -> list[History]:
        return list(chain(self.whole.histories, *self.whole.leaning.values()))

    @cached_property
    def _insiders(self) -> set[int]:
        return {agent.id for agent in self.whole.scene.agents if self.whole.is_insider(agent)}

    @cached_property
    def _secrets(self) -> Secrets:
        record, brief = self.whole, self.whole.scene.brief
        hidden = [f"{d.name}\n{d.text}" for d in record.documents if d.role is Role.PRIVATE]
        hidden += (secret for agent in record.scene.agents for secret in record.secrets_of(agent))
        known = [
            *(draft.text for draft in record.plan.first_drafts),
            *(d.text for d in record.documents if d.role is not Role.PRIVATE),
            *filter(None, [record.plan.question, brief.proposition]),
            "\n".join(agent.name for agent in record.scene.stakeholders),
        ]
        return Secrets(hidden, list(dict.fromkeys(known)))

    @cached_property
    def _suspects(self) -> list[str]:
        return [
            event.text
            for history in (self._histories if self._secrets.hidden else ())
            for event in history.events
            if event.text and event.text not in self._secrets.known
            if event.scheduled or (event.platform and event.agent in self._insiders)
        ]

    @cached_property
    def _discloses(self) -> Callable[[str], bool]:
        """Where no model has screened the debate, all that an insider said is withheld."""
        if screened := self.whole.disclosures:
            return set(screened.texts).__contains__
        events = (event for history in self._histories for event in history.events)
        insiders = set(self._suspects) - {event.text for event in events if event.scheduled}
        return cache(lambda text: text in insiders or self._secrets.found_in(text))

    def _cleared(self, history: History) -> History:
        """Once a secret is out, anyone's thoughts may hold it."""
        first = _first_round(history, self._discloses)

        def cleared(event: Event) -> Iterator[Event]:
            is_insider = event.agent in self._insiders
            is_private = self._discloses(event.text) or (is_insider and not event.platform)
            if not (is_insider or is_private or (first is not None and event.round >= first)):
                yield event
            elif not (is_private and event.text):
                yield replace(event, reason="", reply="")
            elif event.platform or event.scheduled:
                yield replace(event, text="", reason="", reply="", confidential=True)

        return history.with_events([kept for event in history.events for kept in cleared(event)])


def _first_round(history: History, discloses: Callable[[str], bool]) -> int | None:
    return next(
        (e.round for e in history.events if (e.platform or e.scheduled) and discloses(e.text)), None
    )
