"""What a bundle is to hold, from the options of `greenroom bundle create`."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from greenroom._ops.bundle import carriers
from greenroom._ops.bundle.carriers import Carrier
from greenroom._ops.bundle.images import checked_registry
from greenroom._ops.bundle.manifest import MODEL_NAME
from greenroom._ops.planner.images import IMAGES
from greenroom._ops.planner.profiles import PROFILES
from greenroom._runtime.embedded import launch
from greenroom._runtime.settings import Settings
from greenroom_adapters import embeddings, reranking
from greenroom_simulation.errors import BadInput

_CPU = "cpu"


@dataclass(frozen=True)
class Order:
    profile: str
    wheels: bool
    native: bool
    models: list[str]
    quantised: str | None
    """The one of them that the embedded server is to run."""
    images: list[str]
    """Keys of `IMAGES`."""
    carrier: Carrier | None
    registry: str | None


def order_for(
    settings: Settings,
    *,
    profile: str,
    model: str | None,
    without: Collection[str],
    native: bool,
    registry: str | None,
    tool: str | None,
) -> Order:
    profile = profile.lower()
    if profile != _CPU and profile not in PROFILES:
        raise BadInput(
            f"There is no profile {profile}. Choose from: {', '.join([*PROFILES, _CPU])}."
        )
    chat = model or (launch.DEFAULT_MODEL if profile == _CPU else PROFILES[profile].checkpoint.name)
    registry = registry and checked_registry(registry)
    images = [role for role in IMAGES if role != "vllm" or profile != _CPU]
    return Order(
        profile=profile,
        wheels="wheels" not in without,
        native=native,
        models=[] if "models" in without else _models(chat, settings),
        quantised=chat if profile == _CPU else None,
        images=[] if "images" in without else images,
        carrier=None if "images" in without else carriers.choose(tool),
        registry=registry,
    )


def _models(chat: str, settings: Settings) -> list[str]:
    if settings.offline:
        raise BadInput(
            "GREENROOM_OFFLINE forbids fetching models. Unset it, or use --without models."
        )
    names = {
        "--model": chat,
        "GREENROOM_EMBED_MODEL": settings.embed_model or embeddings.DEFAULT_MODEL,
        "GREENROOM_RERANK_MODEL": settings.rerank_model or reranking.DEFAULT_MODEL,
    }
    for source, name in names.items():
        if not re.fullmatch(MODEL_NAME, name):
            raise BadInput(f"{source}: a bundle needs a name on the hub, as org/name, not {name}.")
    return list(dict.fromkeys(names.values()))
