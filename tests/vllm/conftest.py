import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.qwen import CONFIGS, checkpoint
from tests.vllm.recording import ENVIRONMENT

_FETCH = """
from huggingface_hub import snapshot_download
print(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["tokenizer*"]))
"""
_ONLINE = dict(os.environ)
# Before vLLM is imported, because it reads some of them then.
os.environ |= ENVIRONMENT | {"VLLM_TARGET_DEVICE": "cpu", "VLLM_HOST_IP": "127.0.0.1"}


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """The built-in models' configurations. SmolLM2's small tokenizer stands in for Qwen's."""
    fetched = subprocess.check_output([sys.executable, "-c", _FETCH], env=_ONLINE, text=True)
    root = tmp_path_factory.mktemp("models")
    for name, config in CONFIGS.items():
        folder = checkpoint(root / name, config)
        (folder / "model.safetensors").unlink()
        for file in Path(fetched.strip()).glob("tokenizer*"):
            shutil.copy(file, folder)
    return root


@pytest.fixture(scope="session")
def configure(models):
    """What `vllm serve` does with its arguments before it loads any weights."""
    from vllm.engine.arg_utils import AsyncEngineArgs
    from vllm.entrypoints.cli.serve import ServeSubcommand
    from vllm.usage.usage_lib import UsageContext
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    parser, serve = FlexibleArgumentParser(), ServeSubcommand()
    serve.subparser_init(parser.add_subparsers(dest="subparser"))

    def configured(arguments):
        verb, name, *options = arguments
        parsed = parser.parse_args([verb, str(models / name), *options])
        serve.validate(parsed)
        parsed.model = parsed.model_tag
        engine = AsyncEngineArgs.from_cli_args(parsed)
        return engine.create_engine_config(UsageContext.OPENAI_API_SERVER)

    return configured
