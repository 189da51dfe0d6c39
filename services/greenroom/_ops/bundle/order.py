"""What a bundle is to hold, from the options of `greenroom bundle create`."""

import re
from collections.abc import Collection

from greenroom._ops.bundle import carriers
from greenroom._ops.bundle.images import checked_registry
from greenroom._ops.bundle.manifest import MODEL_NAME
from greenroom._ops.planner.images import IMAGES
from greenroom._ops.planner.profiles import PROFILES
from greenroom._runtime.embedded import launch
from greenroom._runtime.settings import Settings
from greenroom_adapters import embeddings, reranking
from greenroom_simulation.errors import BadInput

_CPU = "cpu"
_CHAT_MODELS = {name: serving.checkpoint.name for name, serving in PROFILES.items()}
_CHAT_MODELS[_CPU] = launch.DEFAULT_MODEL


class Order:
    def __init__(
        self,
        settings: Settings,
        profile: str,
        model: str | None,
        without: Collection[str],
        registry: str | None,
        tool: str | None,
        *,
        native: bool,
    ) -> None:
        self.profile = profile = profile.lower()
        if profile not in _CHAT_MODELS:
            known = ", ".join(_CHAT_MODELS)
            raise BadInput(f"There is no profile {profile}. Choose from: {known}.")
        chat = model or _CHAT_MODELS[profile]
        self.registry = registry and checked_registry(registry)
        self.wheels, self.native = "wheels" not in without, native
        self.models = [] if "models" in without else _models(chat, settings)
        self.quantised = chat if profile == _CPU else None
        """The one of them that the embedded server is to run."""
        self.images = [role for role in IMAGES if role != "vllm" or profile != _CPU]
        self.carrier = None if "images" in without else carriers.choose(tool)
        """With none, the images are left out."""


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
