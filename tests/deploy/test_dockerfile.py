"""What can be checked of the image with no Docker engine to build it."""

import json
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
    return re.findall(f"^{instruction} (.+)", stage, re.MULTILINE)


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
    installs = re.findall("pip install ([^&\n]+)", BUILD)
    assert [line.startswith("--constraint requirements.lock ") for line in installs] == [True] * 2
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
