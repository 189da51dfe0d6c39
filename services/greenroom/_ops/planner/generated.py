"""The files that the planner writes into the source tree. Run this module there to renew them."""

from pathlib import Path
from typing import get_args

import yaml

from greenroom._ops.planner.choices import DEFAULT_BACKEND, Backend
from greenroom._ops.planner.formats import ENVIRONMENT, compose_settings, helm_plan
from greenroom._ops.planner.gpus import MEMORY_MIB
from greenroom._ops.planner.profiles import PROFILES

_NOTICE = "# Do not edit. Written by: python -m greenroom._ops.planner.generated\n"


def generated_files() -> dict[Path, str]:
    plans = {
        "gpus": MEMORY_MIB,
        "profiles": {name: helm_plan(serving) for name, serving in PROFILES.items()},
        "env": ENVIRONMENT,
        "backends": list(get_args(Backend)),
    }
    files = {Path("helm/greenroom/plans.yaml"): yaml.safe_dump(plans, sort_keys=False)}
    for name, serving in PROFILES.items():
        settings = compose_settings(serving, DEFAULT_BACKEND)
        files[Path(f"compose/profiles/{name}.env")] = f"{settings}\n"
    return {path: _NOTICE + text for path, text in files.items()}


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
