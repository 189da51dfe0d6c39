"""A study goes on only with the models that it began with, whatever they are called."""

from dataclasses import replace

from greenroom._runtime.models import Models
from greenroom._runtime.stored import Provenance
from greenroom_adapters.embeddings import PROBE, alike
from greenroom_adapters.llm.chat import same_checkpoint
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.errors import BadInput, GateFailed
from greenroom_simulation.knowledge import Entity
from greenroom_simulation.model import Embedder, Vector

_NAMES = 8


def described(made_by: Provenance, models: Models) -> Provenance:
    chats = models.chats.values()
    return replace(
        made_by,
        tiers=models.tiers,
        checkpoints=[proven.origin for proven in chats],
        samples=[proven.samples for proven in chats],
    )


def same_models(models: Models, made_by: Provenance, embedding_model: str) -> Models:
    """With the budgets and the way of polling that the study began with."""
    used = list(filter(None, [*made_by.models, made_by.embedding_model]))
    if (found := list(filter(None, [*models.names, embedding_model]))) != used:
        raise BadInput(
            f"This study was begun with {', '.join(used)}, and must go on with the same, not "
            f"{', '.join(found)}. Check GREENROOM_LLM_MODEL and GREENROOM_EMBED_MODEL."
        )
    began, chats = made_by if made_by.tiers else described(made_by, models), dict(models.chats)
    for (name, now), tier, checkpoint, samples in zip(
        models.chats.items(), began.tiers, began.checkpoints, began.samples, strict=True
    ):
        if not same_checkpoint(checkpoint, now.origin):
            raise BadInput(
                f"This study was begun with {checkpoint}, and the server's {now.name} is now "
                f"{now.origin}. Serve the first again."
            )
        if now.samples and not samples:
            raise GateFailed(
                "This study's polls were read from token probabilities, which the server no "
                "longer gives. Test it with `greenroom smoke`."
            )
        tier, weighs = replace(tier, context=now.tier.context), now.weighs and not samples
        chats[name] = replace(now, tier=tier, samples=samples, weighs=weighs)
    return replace(models, chats=chats)


async def same_embedder(embedder: Embedder, store: StudyStore) -> Vector:
    """Returns its vector for the probe. Format 1 kept none, so entities' names serve too."""
    texts = [PROBE, *(entity.name for entity in store.all(Entity)[:_NAMES])]
    known = {text: held for text in texts if (held := store.calls.logged_vector(text)) is not None}
    probe, *fresh = await embedder.embed([PROBE, *known])
    if known and not any(map(alike, fresh, known.values())):
        raise BadInput(
            "The embedding model gives other vectors than those that this study holds, so it is "
            "another model. Check GREENROOM_EMBED_URL and GREENROOM_EMBED_MODEL."
        )
    return probe


async def adopt_embedder(embedder: Embedder | None, store: StudyStore) -> None:
    """A stored vector of another width is dropped, and so is made again."""
    if embedder:
        probe = await same_embedder(embedder, store)
        store.calls.drop_vectors(unless_of_width=len(probe))
        store.calls.log_vectors({PROBE: probe})
