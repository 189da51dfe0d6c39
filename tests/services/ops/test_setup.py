import shutil
import subprocess
import sys
from importlib.metadata import requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.command import ROOT


def test_a_missing_compiler_is_named_before_anything_is_installed(tmp_path):
    result = subprocess.run(
        [shutil.which("sh"), ROOT / "infra/setup.sh"],
        env={"PATH": str(tmp_path), "PYTHON": sys.executable},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 2
    assert "a C++ compiler" in result.stderr
    assert "build-essential" in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_lock_pins_every_dependency_by_version_alone():
    pins = dict(line.split("==") for line in (ROOT / "requirements.lock").read_text().splitlines())
    locked = {canonicalize_name(name): version for name, version in pins.items()}
    assert not any("/" in version for version in locked.values())
    for requirement in map(Requirement, requires("greenroom")):
        if requirement.name != "vllm":  # It has an environment of its own.
            assert locked[canonicalize_name(requirement.name)] in requirement.specifier
