"""Greenroom installed away from the checkout, as a user would install it."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.command import EXAMPLE, ROOT, Command, actions

pytestmark = pytest.mark.timeout(1800)


def call(*command, **options):
    return subprocess.check_output([*map(str, command)], text=True, **options)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """One for both routes, because the dependencies take minutes to install."""
    folder = tmp_path_factory.mktemp("venv")
    call(sys.executable, "-m", "venv", folder)
    yield folder / "bin"
    shutil.rmtree(folder)


def wheel(folder):
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    [built] = folder.glob("*.whl")
    return f"{built}[local]"


def git_url(folder):
    # Older versions of pip refuse a URL with no host.
    return f"greenroom[local] @ git+{ROOT.as_uri().replace('://', '://localhost', 1)}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_runs_the_main_job(source, environment, tmp_path, server):
    pip = (environment / "python", "-m", "pip", "--quiet")
    call(*pip, "uninstall", "--yes", "greenroom")
    building = os.environ | {"CMAKE_ARGS": "-DLLAVA_BUILD=OFF"}
    call(
        *pip, "install", "--constraint", ROOT / "requirements.lock", source(tmp_path), env=building
    )
    where = call(
        environment / "python", "-c", "import greenroom; print(greenroom.__file__)", cwd=tmp_path
    )
    assert where.startswith(str(environment.parent))

    greenroom = Command(tmp_path, program=environment / "greenroom")
    greenroom("run", EXAMPLE, "--rounds", 4, "--out", "study", llm_url=server.url)
    assert len(actions(tmp_path / "study")) >= 24
    assert (tmp_path / "study/report.html").exists()

    # The `local` extra is whole if the embedded server starts and passes the canary.
    with greenroom.start("smoke", llm_model="HuggingFaceTB/SmolLM2-135M-Instruct") as smoke:
        checks, _ = smoke.communicate()
    assert "ok     probabilities" in checks
