"""The manual's Python, run as it stands."""

import shutil
import sys

import pytest

from tests.support.apology import SIZE, STUDY
from tests.support.command import EXAMPLE, Command
from tests.support.manual import blocks, every_block
from tests.support.zep import KEY, Served

pytestmark = pytest.mark.slow


def run(page, greenroom, more="", place=0, **settings):
    program = blocks("python", page)[place]
    python = Command(greenroom.folder, sys.executable, **greenroom.settings | settings)
    return python("-c", program + more)


def test_no_program_is_left_out():
    pages = [page for page, _ in every_block("python")]
    assert pages == ["docs/operating.md", "docs/results.md", "docs/results.md", "docs/zep.md"]


def test_a_study_is_run_through_the_api(tmp_path, server, monkeypatch):
    shutil.copy(EXAMPLE, tmp_path / "draft.md")
    with Served(tmp_path, server) as served:
        monkeypatch.setenv("URL", served.url)
        monkeypatch.setenv("KEY", KEY)
        run("docs/operating.md", served.command)
    assert "<h1" in (tmp_path / "report.html").read_text()


def test_drafts_are_pretested(greenroom, tmp_path):
    for name in ("candid.md", "formal.md"):
        shutil.copy(EXAMPLE.with_name(f"ferry-{name}"), tmp_path / name)
    assert (
        "no clear difference"
        in run("docs/results.md", greenroom, place=1, llm_tier="compact").stdout
    )


def test_a_study_is_questioned(greenroom, tmp_path):
    greenroom("run", STUDY, *SIZE, "--replicates", 2, "--out", "study")
    assert "'yes': 0.5" in run("docs/results.md", greenroom).stdout.lower()
    assert list(tmp_path.glob("tables/*.csv"))


def test_zep_is_used_in_process(greenroom):
    assert "Elena Marsh" in run("docs/zep.md", greenroom, "print(episode.content)").stdout
