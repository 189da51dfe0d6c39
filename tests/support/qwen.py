"""Qwen2.5-72B's dimensions, in the form of a checkpoint's config.json."""

import json

BF16 = {
    "architectures": ["Qwen2ForCausalLM"],
    "model_type": "qwen2",
    "num_hidden_layers": 80,
    "hidden_size": 8192,
    "intermediate_size": 29568,
    "num_attention_heads": 64,
    "num_key_value_heads": 8,
    "vocab_size": 152064,
    "max_position_embeddings": 32768,
    "tie_word_embeddings": False,
    "torch_dtype": "bfloat16",
}
AWQ = BF16 | {
    "intermediate_size": 29696,
    "torch_dtype": "float16",
    "quantization_config": {
        "quant_method": "awq",
        "bits": 4,
        "group_size": 128,
        "version": "gemm",
        "zero_point": True,
    },
}
CONFIGS = {"Qwen/Qwen2.5-72B-Instruct": BF16, "Qwen/Qwen2.5-72B-Instruct-AWQ": AWQ}


def checkpoint(folder, config):
    """With an empty file in place of the weights."""
    folder.mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "model.safetensors").touch()
    return folder
