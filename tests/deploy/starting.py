"""What a container's start-up script goes on to run."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_TELL = "import json, os, sys; print(json.dumps([sys.argv, dict(os.environ)]))"


def started(command, environment, driver="580.65.06"):
    """The result, with the `words` and the `environment` that vLLM or FalkorDB was given."""
    with tempfile.TemporaryDirectory() as folder:
        tell = f"#!{sys.executable}\n{_TELL}"
        scripts = {"nvidia-smi": f"#!/bin/sh\necho {driver}"}
        for name, script in (
            scripts | dict.fromkeys(("vllm", "redis-server", "redis-cli"), tell)
        ).items():
            Path(folder, name).write_text(script)
            Path(folder, name).chmod(0o755)
        environment = environment | {"PATH": f"{folder}:{os.defpath}"}
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if result.returncode == 0:
        (program, *words), result.environment = json.loads(result.stdout)
        result.words = [Path(program).name, *words]
    return result
