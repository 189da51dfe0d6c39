"""The manual says only what is so."""

import re
import shlex

import pytest

from greenroom._runtime.settings import Settings
from greenroom._spec.study_file import StudyFile
from greenroom._spec.typed import keys, parse_yaml
from tests.manual import reference
from tests.support.command import ROOT
from tests.support.manual import PAGES, every_block
from tests.support.surface import commands, options

WHOLE = "\n".join(PAGES.values())
COMMANDS = commands()


def anchors(text):
    headings = re.findall(r"^#+ (.+)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target.read_text()), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page for page in PAGES if f"({page})" not in PAGES["README.md"]] == ["README.md"]


def typed():
    for _, block in every_block("sh"):
        starts = r"(?:^|&& |bin/|-- )(greenroom [a-z].*?)(?= +[#&|<>]|$)"
        yield from re.findall(starts, block.replace("\\\n", ""), re.MULTILINE)


@pytest.mark.parametrize("line", sorted(set(typed())))
def test_a_command_that_is_shown_parses(line):
    [name] = [name for name in COMMANDS if f"{line} ".startswith(f"{name} ")]
    COMMANDS[name].make_context(name, shlex.split(line.removeprefix(name)))


def test_a_command_in_the_prose_exists_with_its_options():
    mentions = re.findall(r"`(greenroom [a-z][^`]*)`", WHOLE)
    assert len(mentions) > 30
    for line in mentions:
        meant = [c for n, c in COMMANDS.items() if f"{line} ".startswith(f"{n} ") or line in n]
        assert meant, line
        assert set(re.findall(r"--\w[\w-]*", line)) <= {"--help", *options(meant[0])}, line


def test_the_reference_is_that_of_the_code():
    assert reference.PAGE.read_text() == reference.page()


def test_no_meaning_outlives_its_setting_or_key():
    known = {kind.__name__: set(keys(kind)) for kind in reference.sections()}
    known["settings"] = set(Settings.model_fields)
    assert {section: set(own) for section, own in reference.MEANINGS.items()} == known


@pytest.mark.parametrize(
    ("page", "block"), [found for found in every_block("yaml") if found[0] != "docs/deploying.md"]
)
def test_a_study_file_that_is_shown_parses(page, block):
    assert parse_yaml(block, StudyFile, page) != StudyFile()
