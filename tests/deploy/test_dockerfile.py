"""What can be checked of the image without building it, which `make test-containers` does."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import PurePosixPath

import pytest
import typer

from greenroom._cli import app
from greenroom._ops.bundle import wheels
from greenroom._ops.planner.images import IMAGES
from greenroom_adapters.graph import server
from tests.support.command import ROOT

TEXT = (ROOT / "infra/Dockerfile").read_text()
_, BUILD, FINAL = re.split("^FROM ", re.sub(r"\\\n|(?m:^#.*)", "", TEXT), flags=re.MULTILINE)


def arguments(stage, instruction):
    return re.findall(f"^{instruction} (?:--mount=\\S+ )?(.+)", stage, re.MULTILINE)


def test_what_is_copied_is_let_into_the_context_and_builds_the_whole_wheel(tmp_path):
    rules = re.findall("^[^#\n].*", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert rules[0] == "*"
    [workdir], copied = arguments(BUILD, "WORKDIR"), set()
    for *sources, destination in map(str.split, arguments(BUILD, "COPY")):
        target = tmp_path / PurePosixPath(workdir, destination).relative_to("/")
        target.mkdir(parents=True, exist_ok=True)
        for source in sources:
            copied.add(f"!{source}")
            if (ROOT / source).is_dir():
                shutil.copytree(ROOT / source, target, symlinks=True, dirs_exist_ok=True)
            else:
                shutil.copy(ROOT / source, target)
    assert copied == {rule for rule in rules if rule.startswith("!")}
    assert (tmp_path / "opt/greenroom/examples/ferry-fares.md").exists()

    build = (sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path)
    subprocess.run([*build, f"{tmp_path}{workdir}"], check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
        example = archive.read("greenroom/_server/workbench/example/apology.yaml")
    assert example == (ROOT / "examples/apology.yaml").read_bytes()
    listing = ("git", "-C", ROOT, "ls-files", "services", "adapters", "simulation")
    tracked = subprocess.check_output(listing, text=True).split()
    assert {name.partition("/")[2] for name in tracked} <= packed


@pytest.mark.parametrize("stage", [BUILD, FINAL], ids=["build", "final"])
def test_each_step_passes_shellcheck(stage):
    script = "\n".join(arguments(stage, "RUN"))
    subprocess.run(["shellcheck", "--shell=sh", "-"], input=script, text=True, check=True)


def test_it_installs_the_locked_versions_as_a_bundle_does():
    assert "pip install" not in BUILD
    assert len(re.findall(r"--mount=type=secret,id=pip_cert [^\n]*sh pip\.sh", BUILD)) == 3
    assert f'CMAKE_ARGS="{wheels.PORTABLE}"' in BUILD
    assert f'".[{wheels.EXTRAS}]"' in BUILD
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    assert set(wheels.EXTRAS.split(",")) <= extras.keys()


def test_it_has_the_libraries_that_the_embedded_falkordb_asks_for():
    [installed] = re.findall("apt-get install ([^&]+)", FINAL)
    assert set(server._LIBRARIES.values()) <= set(installed.split())


def test_it_ends_as_the_user_that_owns_its_folders_and_that_the_chart_gives():
    assert arguments(FINAL, "USER") == ["10001:10001"]
    assert "--owner 10001 --group 10001 /data /models" in FINAL
    assert "runAsUser: 10001" in (ROOT / "helm/greenroom/values.yaml").read_text()
    assert not arguments(FINAL, "ENTRYPOINT")


def test_its_command_parses_and_listens_on_the_port_that_it_exposes():
    [[program, name, *options]] = map(json.loads, arguments(FINAL, "CMD"))
    parsed = typer.main.get_command(app).commands[name].make_context(name, options).params
    assert (program, parsed["host"]) == ("greenroom", "0.0.0.0")
    assert [str(parsed["port"])] == arguments(FINAL, "EXPOSE")


def test_the_build_command_that_it_gives_has_the_tag_that_the_manifests_use():
    assert f"-t {IMAGES['greenroom']} ." in TEXT


@pytest.fixture
def install(tmp_path):
    """Real pip, and an index with one torch. Gives what infra/pip.sh did."""

    def installed(offered, *arguments):
        with zipfile.ZipFile(tmp_path / f"torch-{offered}-py3-none-any.whl", "w") as wheel:
            about = f"torch-{offered}.dist-info"
            wheel.writestr(f"{about}/METADATA", f"Name: torch\nVersion: {offered}\n")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{about}/RECORD", "")
        (tmp_path / "requirements.lock").write_text("torch==9.0\n")
        settings = {
            "PATH": f"{PurePosixPath(sys.executable).parent}:{os.environ['PATH']}",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(tmp_path),
            "PIP_TARGET": str(tmp_path / "installed"),
            "SECRETS": str(tmp_path),
        }
        command = ["sh", ROOT / "infra/pip.sh", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)

    return installed


def test_a_build_with_no_cpu_pytorch_stops_and_says_what_to_do(install, tmp_path):
    assert "ARG TORCH_BUILD=+cpu" in BUILD
    result = install("9.0", "torch", "+cpu")
    assert result.returncode == 2
    assert "--build-arg PIP_EXTRA_INDEX_URL" in result.stderr
    assert not (tmp_path / "installed").exists()


@pytest.mark.parametrize("build", ["+cpu", ""])
def test_the_pytorch_that_was_asked_for_is_installed(install, tmp_path, build):
    assert install(f"9.0{build}", "torch", build).returncode == 0
    assert (tmp_path / f"installed/torch-9.0{build}.dist-info").exists()


def test_pip_is_given_the_certificate_that_the_build_received(install, tmp_path):
    (tmp_path / "pip_cert").write_text("A certificate")
    (tmp_path / "setup.py").write_text("import os; raise SystemExit(os.environ['PIP_CERT'])")
    assert f"{tmp_path}/pip_cert" in install("9.0", "--no-build-isolation", ".").stderr
