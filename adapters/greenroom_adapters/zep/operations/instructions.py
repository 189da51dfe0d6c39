"""Instructions for extraction, and for users' summaries. Each has a name."""

from pydantic import Field

from greenroom_adapters.zep.errors import Refusal
from greenroom_adapters.zep.fields import Addressed, Body, Ids, Name, Owned, Sentence
from greenroom_adapters.zep.journal.settings import Setting
from greenroom_adapters.zep.replies import Json, done
from greenroom_adapters.zep.service import Service

Kind = Setting[dict[str, str]]
_MOST_CHARACTERS = 10_000


class _Instruction(Body):
    name: Name
    text: Sentence


class Texts(Body):
    instructions: list[_Instruction] = Field(max_length=100)

    def after(self, held: dict[str, str]) -> dict[str, str]:
        texts = held | {each.name: each.text for each in self.instructions}
        if sum(map(len, texts.values())) > _MOST_CHARACTERS:
            raise Refusal(f"Together, instructions may have {_MOST_CHARACTERS:,} characters.")
        return texts


class Adding(Texts, Owned):
    pass


class Deleting(Owned):
    instruction_names: Ids = Field(default_factory=list)

    def after(self, held: dict[str, str]) -> dict[str, str]:
        doomed = self.instruction_names or held
        return {name: text for name, text in held.items() if name not in doomed}


async def change(kind: Kind, service: Service, asked: Adding | Deleting) -> Json:
    settings = service.journal.settings
    with service.journal.transaction():
        for owner in service.owners(asked.graph_ids, asked.user_ids):
            settings.put(kind, owner, asked.after(settings.own(kind, owner) or {}) or None)
    return done("The instructions are set.")


async def get(kind: Kind, service: Service, asked: Addressed) -> Json:
    held = service.journal.settings.get(kind, service.owner(asked))
    return {"instructions": [{"name": name, "text": text} for name, text in held.items()]}
