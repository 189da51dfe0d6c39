"""What sends a point of the analyst's back: first code checks it, and then a second model call."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom._results.notes import Evidence, Point
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.grounding import unfounded
from greenroom_simulation.model import Model, Prompt, Question, Reply
from greenroom_simulation.schemas import one_of, record, string
from greenroom_simulation.text import bullets, one_line, quoted
from greenroom_simulation.tokens import reply_tokens

_REASON_CHARACTERS = 200
_OF_A_FINDING = (
    "Does that evidence, with the drafts and news above, bear the claim out? It does not if the "
    "claim has a name, a figure or a quotation that they lack, turns a figure round, says how many "
    "think something on the strength of a few posts, or calls a draft the winner when the figures "
    "do not. A fair summary or inference is borne out."
)
_OF_A_RECOMMENDATION = (
    "It is a recommendation. Does that evidence, with the drafts and news above, give a real "
    "reason for it? It does not if the claim has a name, a figure or a quotation that they lack, "
    "calls a draft the winner when the figures do not, or advises saying what that draft says "
    "already."
)


@dataclass(frozen=True)
class Check:
    faults: list[str]
    prompt: str = ""
    """Empty if code found a fault first."""


@dataclass(frozen=True)
class PointChecker:
    model: Model
    system: str
    """It holds what the team itself gave, whose figures and names may be used."""
    language: str | None

    async def check(
        self, point: Point, shown: Sequence[Evidence], subject: str, *, needs_voice: bool = False
    ) -> Check:
        """A figure must be in the evidence that is cited, and a name in any that was `shown`."""
        if needs_voice and not any(evidence.is_voice for evidence in point.cited):
            return Check(["no post or interview among its evidence"])
        source = "\n".join([self.system, *map(_usable, point.cited)])
        if faults := unfounded(point.text, source, "\n".join(map(_usable, shown)), self.language):
            return Check(faults)
        task = _OF_A_RECOMMENDATION if point.is_recommendation else _OF_A_FINDING
        user = (
            f"Check a colleague's work. The evidence that they cite:\n"
            f"{bullets(map(line_of, point.cited))}\n\nTheir claim: {quoted(point.text)}\n\n{task}"
        )

        def read(reply: Reply) -> list[str]:
            is_sound = reply["borne_out"] == "yes"
            return (
                [] if is_sound else [f"a claim that is not borne out ({one_line(reply['reason'])})"]
            )

        schema = record(reason=string(_REASON_CHARACTERS), borne_out=one_of(["yes", "no"]))
        prompt = Prompt("analyst_check", subject, self.system, user, urgent=True)
        try:
            question = Question(prompt, schema, reply_tokens(_REASON_CHARACTERS), read)
            return Check(await self.model.ask(question), user)
        except NoUsableReply:
            return Check(["a claim that could not be checked"], user)


def line_of(evidence: Evidence) -> str:
    asked = f", asked {quoted(evidence.question)}" if evidence.question else ""
    return one_line(f"{evidence.source}{asked}: {evidence.text}")


def _usable(evidence: Evidence) -> str:
    """The analyst may not cite an interview for a figure or a name: it is in no transcript."""
    return evidence.source if evidence.kind == "interview" else line_of(evidence)
