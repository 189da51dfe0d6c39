"""Convert a Granite 3 or SmolLM2 checkpoint to a quantised GGUF file, one tensor at a time.

It runs as a process of its own, so that its memory is returned before a study begins.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

_Kind = gguf.GGMLQuantizationType
_ROWS_AT_ONCE = 4096


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_text())
    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, config["model_type"])
    _describe_shape(writer, config)
    _describe_tokenizer(writer, folder, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for file in sorted(folder.glob("*.safetensors")):
        with safe_open(file, "pt") as checkpoint:  # numpy has no bfloat16.
            keys = checkpoint.keys()
        for key in keys:
            # Opened anew each time, or every page read so far would stay mapped.
            with safe_open(file, "pt") as checkpoint:
                weights = checkpoint.get_tensor(key).float().numpy()
            if key.endswith("q_proj.weight"):
                weights = _interleave(weights, config["num_attention_heads"])
            elif key.endswith("k_proj.weight"):
                weights = _interleave(weights, config["num_key_value_heads"])
            name = names.get_name(key, try_suffixes=(".weight",))
            if name is None:
                sys.exit(f"The checkpoint has a tensor that Llama models do not: {key}")
            _add(writer, name, weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.rename(target)


def _add(writer: gguf.GGUFWriter, name: str, weights: NDArray[np.float32]) -> None:
    if weights.ndim == 1:
        writer.add_tensor(name, weights)
        return
    # The embeddings double as the output layer, where rounding would distort polls most.
    kind = _Kind.Q8_0 if name in ("token_embd.weight", "output.weight") else _Kind.Q4_0
    blocks = [
        gguf.quantize(weights[row : row + _ROWS_AT_ONCE], kind)
        for row in range(0, len(weights), _ROWS_AT_ONCE)
    ]
    writer.add_tensor(name, np.concatenate(blocks), raw_dtype=kind)


def _interleave(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Transformers keeps the two halves of each rotary pair apart; llama.cpp, side by side."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.transpose(0, 2, 1, 3).reshape(weights.shape)


def _describe_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if config["model_type"] == "granite":  # It is shaped like Llama, but for these.
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _describe_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    added = tokenizer["added_tokens"]
    vocabulary = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    special = {token["content"] for token in added if token["special"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2" if config["model_type"] == "granite" else "smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges(
        [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(
        json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"]
    )


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
