"""Greenroom installed away from the checkout, as a user would install it."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support import advice
from tests.support.command import EXAMPLE, READER_CASES, ROOT, Command, actions
from tests.support.namespace import loopback_only

pytestmark = pytest.mark.timeout(1800)

CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
FARES, WEATHER = "Harbor Transit raises its fares.", "Heavy rain floods Mill Lane."
SEARCH = f"""
import json
from greenroom.zep import Zep

graph = Zep().graph
graph.create(graph_id="g")
for fact in {FARES, WEATHER}:
    ends = dict(source_node_name=fact[:14], target_node_name=fact[14:])
    graph.add_fact_triple(graph_id="g", fact=fact, fact_name="CONCERNS", **ends)
for reranker in ("rrf", "cross_encoder"):
    for query in ("ticket prices go up", "stormy weather"):
        found = graph.search(graph_id="g", query=query, reranker=reranker)
        print(json.dumps([found.reranker, found.edges[0].fact]))
"""


def call(*command, **options):
    return subprocess.check_output([*map(str, command)], text=True, **options)


def cut_off(home, *command, **settings):
    """With loopback for a network, and no cache or setting of this machine's."""
    environment = {"PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "HOME": str(home)}
    environment |= {f"GREENROOM_{name.upper()}": str(value) for name, value in settings.items()}
    with loopback_only() as enter:
        return subprocess.run(
            [*enter, *map(str, command)], cwd=home, env=environment, capture_output=True, text=True
        )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """One environment for both routes, because the dependencies take minutes to install."""
    folder = tmp_path_factory.mktemp("site")
    bundle, home, programs = folder / "bundle", folder / "home", folder / "venv/bin"
    home.mkdir()
    # --native, because a portable llama.cpp would take many minutes to compile.
    options = ("--profile", "cpu", "--model", CHAT, "--without", "images", "--native")
    Command(ROOT)("bundle", "create", bundle, *options)
    for command in (
        (Path(sys.executable).resolve(), "-I", "-S", bundle / "install.py", programs.parent),
        (programs / "greenroom", "bundle", "verify", bundle),
        (programs / "greenroom", "bundle", "weights", bundle, folder / "models"),
    ):
        done = cut_off(home, *command)
        assert done.returncode == 0, done.stderr
    yield SimpleNamespace(bundle=bundle, home=home, programs=programs, models=folder / "models")
    shutil.rmtree(folder)


def test_a_bundle_has_the_locked_versions_and_a_licence_line_for_each(site):
    def normal(name):
        return re.sub("[-_.]+", "_", name).lower()

    pins = (line.split("==") for line in (ROOT / "requirements.lock").read_text().splitlines())
    locked = {normal(name): version for name, version in pins}
    wheels = (wheel.name.split("-")[:2] for wheel in site.bundle.glob("wheels/*"))
    held = {normal(name): version.partition("+")[0] for name, version in wheels}
    assert {"llama_cpp_python", "zep_cloud", "torch"} <= held.keys() & locked.keys()
    assert {name: locked.get(name, version) for name, version in held.items()} == held

    flagged, _, listed = (site.bundle / "LICENCES.md").read_text().partition("## Python packages")
    assert set(map(normal, re.findall(r"^\| (\S+) \| \d", listed, re.MULTILINE))) == held.keys()
    assert "**falkordb-bin** (MIT AND SSPL-1.0)" in flagged


def test_a_bundles_models_run_with_no_network_and_no_cache(site):
    settings = {"models": site.models, "llm_model": CHAT, "offline": 1}
    assert sorted(path.suffix for path in (site.models / CHAT).iterdir()) == [".gguf", ".md"]
    # A model this small may fail the later checks, which need it to find things in a text.
    smoke = cut_off(site.home, site.programs / "greenroom", "smoke", **settings)
    for check in ("model", "schema", "probabilities", "embeddings", "FalkorDB"):
        assert f"ok     {check}" in smoke.stdout, smoke.stdout + smoke.stderr

    # No query shares a word with a fact, so only the models can rank them.
    search = cut_off(site.home, site.programs / "python", "-c", SEARCH, **settings)
    assert list(map(json.loads, search.stdout.splitlines())) == [
        [reranker, fact] for reranker in ("rrf", "cross_encoder") for fact in (FARES, WEATHER)
    ], search.stderr


def run_a_pretest_and_a_study(site, folder, server):
    where = call(
        site.programs / "python", "-c", "import greenroom; print(greenroom.__file__)", cwd=folder
    )
    assert where.startswith(str(site.programs.parent))
    server.script |= advice.SCRIPT
    advice.write_files(folder)
    settings = {"llm_url": server.url, "reader_cases": READER_CASES}
    greenroom = Command(folder, program=site.programs / "greenroom", **settings)
    assert json.loads(greenroom(*advice.PRETEST, "--json").stdout)["winner"] == "a"
    greenroom("export", "out", "--format", "pdf")
    assert (folder / "out/export/briefing.pdf").read_bytes().startswith(b"%PDF")
    greenroom("run", EXAMPLE, "--rounds", 4, "--out", "study")
    assert len(actions(folder / "study")) >= 24
    assert (folder / "study/report.html").exists()


def test_a_copy_installed_from_its_wheel_runs_a_pretest_and_a_study(site, tmp_path, server):
    run_a_pretest_and_a_study(site, tmp_path, server)


def test_a_copy_installed_from_git_runs_a_pretest_and_a_study(site, tmp_path, server):
    pip = (site.programs / "python", "-m", "pip", "--quiet")
    call(*pip, "uninstall", "--yes", "greenroom")
    # Older versions of pip refuse a URL with no host.
    source = f"greenroom[local] @ git+{ROOT.as_uri().replace('://', '://localhost', 1)}"
    call(*pip, "install", "--constraint", ROOT / "requirements.lock", source)
    run_a_pretest_and_a_study(site, tmp_path, server)
