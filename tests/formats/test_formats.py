"""What each release stored still opens, and what it offered is still offered."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import with_model_of
from greenroom._runtime.stored import stored_plan
from greenroom._server.workbench.draft_formats import FORMAT_1_DEFAULTS
from greenroom_adapters.store.opening import open_study
from tests.formats.reading import held, within
from tests.support.command import EXAMPLE, actions, exported
from tests.support.pretest import PRETEST, write_drafts
from tests.support.scripts import at_level
from tests.support.surface import surface
from tests.support.web import User
from tests.support.zep import Served, add, edges

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
FORMAT_1 = RELEASES[0]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def restored(release, greenroom):
    greenroom.piped("restore", (release / "backup.tgz").read_bytes())
    return json.loads(gzip.decompress((release / "held.json.gz").read_bytes()))


def journal_of(kept, name):
    return f"home{kept['paths'][name]}/study.db"


@each_release
def test_all_that_was_offered_still_is(release):
    assert set((release / "surface.txt").read_text().splitlines()) - surface() == set()


@pytest.mark.slow
@each_release
def test_a_servers_data_opens_whole_and_its_work_goes_on(release, greenroom, server, tmp_path):
    kept = restored(release, greenroom)
    for section, key in FORMAT_1_DEFAULTS if release == FORMAT_1 else ():
        kept["held"]["draft"][section][key] = None
    with Served(tmp_path, server) as served:
        assert within(held(served, kept["key"], kept["paths"]), kept["held"]) == kept["held"]
        ada = User(served, kept["key"])
        for name, action in (("paused", "resume"), ("draft", "start")):
            ada(f"POST {kept['paths'][name]}/{action}")
            ada.until(kept["paths"][name], "finished")
        add(zep := served.client(), "ferries", "Ana Ruiz backs Harbor Transit.")
        assert len(edges(zep, "ferries")) > len(kept["held"]["edges"])


@each_release
def test_a_studys_journal_alone_gives_its_outputs_and_answers(release, greenroom, tmp_path):
    kept = restored(release, greenroom)
    (study := tmp_path / "study").mkdir()
    shutil.copy(tmp_path / journal_of(kept, "finished"), study)
    greenroom("report", study, llm_url=None)
    assert within(actions(study), kept["actions"]) == kept["actions"]
    assert exported(study, "summary")["comparison"]["ranking"] == kept["comparison"]["ranking"]
    assert "(simulated)" in greenroom("interview", study, "Harbor Transit", "Why?").stdout


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name)
@pytest.mark.parametrize("kind", ["pretest", "archetypes", "commons", "workshop"])
def test_the_journal_of_each_kind_of_study_gives_its_figures(release, kind, greenroom, tmp_path):
    journal = tmp_path / journal_of(restored(release, greenroom), kind)
    (study := tmp_path / "study").mkdir()
    shutil.copy(journal, study)
    greenroom("report", study, llm_url=None)
    before = exported(journal.parent, "summary")
    assert within(exported(study, "summary"), before) == before


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name)
def test_a_models_record_is_still_shown(release, greenroom, tmp_path):
    """This holds only while the readers' prompts stay the same, since the record is of those."""
    restored(release, greenroom)
    write_drafts(tmp_path)
    assert "1 of 1 real comparisons (trials.csv)" in greenroom(*PRETEST).stdout


def polls_in(journal):
    query = "SELECT run, round, agent, support FROM polls ORDER BY 1, 2, 3"
    with closing(sqlite3.connect(journal)) as database:
        return database.execute(query).fetchall()


def test_a_format_1_study_keeps_every_figure_when_it_is_read_and_when_it_is_migrated(
    greenroom, server, tmp_path
):
    kept = restored(FORMAT_1, greenroom)
    journal = tmp_path / journal_of(kept, "finished")
    before, summary = journal.read_bytes(), exported(journal.parent, "summary")
    for difference in summary["comparison"]["differences"]:
        del difference["replicates_needed"]  # That is advice, which now allows for a second look.
    greenroom("export", journal.parent)
    assert journal.read_bytes() == before
    for command in ("report", "resume"):
        greenroom(command, journal.parent)
        again = exported(journal.parent, "summary")
        assert within(again["comparison"], summary["comparison"]) == summary["comparison"]
        assert within(again["runs"], summary["runs"]) == summary["runs"]
    assert not server.asked("turn", "poll")
    assert "An earlier Greenroom played" in (journal.parent / "report.md").read_text()


def test_a_format_1_study_that_gains_a_run_is_polled_again_and_keeps_its_old_polls(
    greenroom, server, tmp_path
):
    journal = tmp_path / journal_of(kept := restored(FORMAT_1, greenroom), "finished")
    before = polls_in(journal)
    server.script["poll"] = lambda call: at_level(call, 0.123)
    assert "polled again" in greenroom("resume", journal.parent, "--replicates", 3).stderr
    runs = exported(journal.parent, "summary")["runs"]
    assert {poll["support"]["public"] for run in runs for poll in run["polls"]} == {0.123}
    assert all("anger" in poll for run in runs for poll in run["polls"])
    played = [action for action in actions(journal.parent) if action["replicate"] < 3]
    assert within(played, kept["actions"]) == kept["actions"]
    assert polls_in(journal)[: len(before)] == before


def test_the_defaults_of_format_1_give_way_to_the_tiers_and_a_choice_stays(greenroom, tmp_path):
    journal = tmp_path / journal_of(restored(FORMAT_1, greenroom), "paused")
    with closing(sqlite3.connect(journal)) as database, database:
        chosen = "json_set(body, '$.rules.forum.page', 4)"
        database.execute(f"UPDATE parts SET body = {chosen} WHERE name = 'plan'")
    with open_study(journal.parent, reading=True) as store:
        rules = stored_plan(store).rules
    found = {key: getattr(getattr(rules, section), key) for section, key in FORMAT_1_DEFAULTS}
    assert found == dict.fromkeys(found) | {"page": 4}


@pytest.mark.slow
def test_a_format_1_journal_can_be_imported(greenroom, served, admin, tmp_path):
    kept = restored(FORMAT_1, greenroom)
    journal = (tmp_path / journal_of(kept, "finished")).read_bytes()
    path = f"/studies/{admin('POST /imports', content=journal)['id']}"
    admin.until(path, "finished")
    for difference in kept["comparison"]["differences"]:
        del difference["replicates_needed"]  # It is advice, and now allows for a second look.
    assert (
        within(admin(f"GET {path}/report")["comparison"], kept["comparison"]) == kept["comparison"]
    )


def test_a_study_goes_on_with_the_embedded_model_that_began_it():
    old, given = "SmolLM2-1.7B-Instruct-Q4_0", Settings(llm_model="mine.gguf")
    assert with_model_of(Settings(), old).llm_model == "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    assert with_model_of(given, old) is given


def forget(journal, *tables):
    """As it is for a version that words its prompts or its memories otherwise."""
    with closing(sqlite3.connect(journal)) as database, database:
        for table in tables:
            database.execute(f"DELETE FROM {table}")


@each_release
def test_a_lost_graph_comes_back_the_same_whatever_todays_prompts_would_find(
    release, greenroom, server, tmp_path
):
    journal = tmp_path / journal_of(restored(release, greenroom), "finished")
    before = exported(journal.parent, "graph")
    forget(journal, "replies")
    greenroom.settings["graph_url"] = None
    server.script["entities"] = lambda call: {"entities": []}
    assert "rebuilt from the journal" in greenroom("resume", journal.parent).stderr
    assert server.asked("entities", "relations") == []
    assert within(exported(journal.parent, "graph"), before) == before
    assert "rebuilt" not in greenroom("resume", journal.parent).stderr


@each_release
def test_an_interview_embeds_what_the_journal_lacks(release, greenroom, server, tmp_path):
    journal = tmp_path / journal_of(restored(release, greenroom), "finished")
    asking = "interview", journal.parent, "Harbor Transit", "Why?"
    greenroom(*asking)
    forget(journal, "embeddings")
    before = journal.read_bytes()
    assert "Set GREENROOM_EMBED_MODEL" in greenroom(*asking, embed_model="other", status=2).stderr
    greenroom(*asking)
    with_log, without = server.asked("interview")
    assert with_log.prompt == without.prompt
    assert server.embedded
    assert journal.read_bytes() == before


@each_release
def test_a_study_file_runs(release, greenroom, tmp_path):
    shutil.copy(release / "study.yaml", tmp_path)
    shutil.copy(EXAMPLE, tmp_path / "fares.md")
    (tmp_path / "memo.md").write_text("Harbor Transit plans a second rise.")
    greenroom("run", "study.yaml", "--out", "study")
    assert {action["variant"] for action in actions(tmp_path / "study")} == {"silence", "apology"}


@pytest.mark.parametrize("name", ["study", "zep", "workbench"])
def test_a_newer_database_is_refused_untouched(greenroom, tmp_path, name):
    kept = restored(RELEASES[-1], greenroom)
    path = tmp_path / (
        journal_of(kept, "finished") if name == "study" else f"home/{name}/{name}.db"
    )
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    command = ("resume", path.parent) if name == "study" else ("serve", "--port", 0)
    assert "newer Greenroom" in greenroom(*command, status=2).stderr
    if name == "study":
        injecting = greenroom("inject", path.parent, "--at", 1, "--event", "News.", status=2)
        assert "newer Greenroom" in injecting.stderr
        assert not path.with_name("inbox").exists()
    assert path.read_bytes() == before

    backup, elsewhere = greenroom.piped("backup"), tmp_path / "elsewhere"
    greenroom.settings["home"] = elsewhere
    assert f"{name}.db was written by a newer" in greenroom.piped("restore", backup, status=2)
    assert list(elsewhere.iterdir()) == []


def test_a_newer_study_file_is_refused_for_that_and_not_for_its_keys(greenroom, tmp_path):
    (tmp_path / "study.yaml").write_text("weather: fine\nversion: 999\n")
    said = greenroom("run", "study.yaml", "--out", "study", status=2).stderr
    assert said.strip() == "study.yaml is written for a newer Greenroom. Upgrade to run it."
