"""The models that can be planned for: the built-in ones, and any folder with a `config.json`."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from greenroom._ops.planner.shapes import Shape
from greenroom_simulation.errors import BadInput

_DENSE = ("llama", "mistral", "qwen2", "qwen3")
_Size = Annotated[int, Field(gt=0, lt=2**31, strict=True)]


@dataclass(frozen=True)
class Checkpoint:
    name: str
    shape: Shape
    folder: Path | None = None

    @property
    def quantization(self) -> Literal["awq", "none"]:
        return "awq" if self.shape.awq_group else "none"


QWEN = Checkpoint(
    "Qwen/Qwen2.5-72B-Instruct",
    Shape(
        layers=80,
        hidden=8192,
        intermediate=29568,
        heads=64,
        kv_heads=8,
        head_size=128,
        vocabulary=152064,
        positions=32768,
        attention_bias=True,
    ),
)
# Its makers padded the intermediate size, so that its groups split over up to 8 GPUs.
QWEN_AWQ = Checkpoint(f"{QWEN.name}-AWQ", replace(QWEN.shape, intermediate=29696, awq_group=128))


class _Awq(BaseModel):
    quant_method: Literal["awq"]
    bits: Literal[4]
    group_size: _Size


class _Config(BaseModel):
    model_type: str
    num_hidden_layers: _Size
    hidden_size: _Size
    intermediate_size: _Size
    num_attention_heads: _Size
    num_key_value_heads: _Size | None = None
    head_dim: _Size | None = None
    vocab_size: _Size
    max_position_embeddings: _Size
    tie_word_embeddings: bool = False
    attention_bias: bool = False
    quantization_config: _Awq | None = None


def builds(model: str, root: Path | None) -> list[Checkpoint]:
    """The model that is named, then its AWQ build if that is known too."""
    if not (place := Path(model).expanduser()).exists():
        for known in ([QWEN, QWEN_AWQ], [QWEN_AWQ]):
            name = known[0].name.casefold()
            if model.casefold() in (name, name.partition("/")[2]):
                return known
        if not (root and (place := root / model).exists()):
            raise BadInput(
                f"{model} is not a folder, a config.json or a built-in model ({QWEN.name}, "
                f"{QWEN_AWQ.name}). Give the path of its config.json: the weights are not needed."
            )
    return [read_checkpoint(place, root)]


def read_checkpoint(place: Path, root: Path | None) -> Checkpoint:
    """It is named by its path under `root`, or under a folder named models, or else by its own."""
    file = place / "config.json" if place.is_dir() else place
    folder = file.parent.resolve()
    roots = [up for up in folder.parents if root and up == root.resolve()]
    roots += [up for up in folder.parents[:2] if up.name == "models"]
    name = folder.relative_to(roots[0]).as_posix() if roots else folder.name
    return Checkpoint(name, _shape(_config(file)), folder)


def _config(file: Path) -> _Config:
    try:
        fields: Any = json.loads(file.read_bytes())
    except OSError as error:
        raise BadInput(f"Cannot read {file}: {error.strerror}. Give a model's folder.") from None
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise BadInput(f"{file} is not a JSON object. Give the config.json of a model.")
    supported = (
        f"The planner knows dense models ({', '.join(_DENSE)}), at 16 bits or in 4-bit AWQ. "
        "For another, start vLLM yourself and check it with `greenroom smoke`."
    )
    if (kind := fields.get("model_type")) not in _DENSE:
        found = f"a model of type {kind}" if kind else "no model_type"
        raise BadInput(f"{file} gives {found}.\n{supported}")
    try:
        return _Config.model_validate(fields)
    except ValidationError as invalid:
        problems = (f"  {'.'.join(map(str, e['loc']))}: {e['msg']}" for e in invalid.errors())
        lines = [f"{file} cannot be planned for:", *problems, supported]
        raise BadInput("\n".join(lines)) from None


def _shape(config: _Config) -> Shape:
    heads, awq = config.num_attention_heads, config.quantization_config
    return Shape(
        layers=config.num_hidden_layers,
        hidden=config.hidden_size,
        intermediate=config.intermediate_size,
        heads=heads,
        kv_heads=config.num_key_value_heads or heads,
        head_size=config.head_dim or max(1, config.hidden_size // heads),
        vocabulary=config.vocab_size,
        positions=config.max_position_embeddings,
        tied_embeddings=config.tie_word_embeddings,
        attention_bias=config.attention_bias or config.model_type == "qwen2",
        awq_group=awq.group_size if awq else None,
    )
