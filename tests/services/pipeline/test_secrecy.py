"""Documents have roles. The scripted model repeats what it reads, so any leak would spread."""

import re
from types import SimpleNamespace

import pytest

from tests.support.command import EXAMPLE, actions, scripted
from tests.support.model_server import ModelServer
from tests.support.scripts import ANALYST

FILES = {
    "memo.md": "Harbor Transit secretly courts Kestrel Capital. Elena Ottoline Marsh favours "
    "privatisation. Zebedee Quorn brokers Project Nightjar for Harbor Transit.",
    "a.md": "Harbor Transit apologises unreservedly. Wendeline Fairbrother resigns.",
    "b.md": "Harbor Transit offers vouchers. Barnaby Thistlewood administers rebates.",
}
STUDY = f"""
documents:
  - {{path: memo.md, private: [Harbor Transit]}}
  - {EXAMPLE}
question: What if Nightjar leaks before the vouchers?
agents: 26
rounds: 4
poll_every: 1
variants:
  silence:
  apology:
    events: [{{round: 3, author: Harbor Transit, announcement: a.md}}]
  offer:
    events: [{{round: 3, author: Harbor Transit, announcement: b.md}}]
"""
# These read the documents to build the graph. What they return is shown to no agent.
BUILDING = ("ontology", "entities", "proper_noun", "relations")


def words(text):
    return set(re.findall(r"[a-z]+", text.lower()))


def own_words(name):
    return words(FILES[name]) - words(EXAMPLE.read_text())


def leaked(name, calls):
    return own_words(name) & words(" ".join(str(call.body) for call in calls))


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrecy")
    for name, text in {**FILES, "study.yaml": STUDY}.items():
        (folder / name).write_text(text)
    with ModelServer() as server:
        server.script["ontology"] = lambda call: {
            "job_titles": ["privatisation adviser", "nightjar lead"],
            "organisation_types": ["kestrel partner", "vouchers issuer"],
            "object_types": ["rebates"],
            "relationship_types": ["courts", "brokers"],
        }
        scripted(folder, server)("run", "study.yaml", "--out", "study")
    calls = [call for call in server.calls if call.purpose not in (*BUILDING, *ANALYST)]
    return SimpleNamespace(study=folder / "study", server=server, calls=calls)


def test_no_word_of_a_private_document_reaches_an_outsiders_prompt(done):
    holders = [call for call in done.calls if call.speaker == "Harbor Transit"]
    outsiders = [call for call in done.calls if call.speaker != "Harbor Transit"]
    assert len({call.speaker for call in outsiders}) > 20
    assert leaked("memo.md", outsiders) == set()
    assert leaked("memo.md", done.server.asked("entities")) == own_words("memo.md")
    assert leaked("memo.md", holders)
    assert all("(your secret, not public)" in call.user for call in holders)


@pytest.mark.parametrize(("name", "other"), [("a.md", "b.md"), ("b.md", "a.md")])
def test_no_word_of_an_announcement_reaches_a_prompt_before_its_release(done, name, other):
    first = next(i for i, call in enumerate(done.calls) if leaked(name, [call]))
    assert done.calls[first].purpose == "turn"
    # Calls that knew the draft are exactly those of its own variant from round 3 on.
    knowing = [call for call in done.calls if leaked(name, [call])]
    assert all(f'Just announced:\n- Harbor Transit: "{FILES[name]}"' in c.user for c in knowing)
    assert leaked(other, knowing) == set()
    variant = {"a.md": "apology", "b.md": "offer"}[name]
    later = [a for a in actions(done.study) if a["variant"] == variant and a["round"] >= 3]
    assert [a["text"] for a in later if a["origin"] == "statement"] == [FILES[name]]
    turns = [call for call in knowing if call.purpose == "turn" and "not used" not in call.user]
    assert len(turns) == len(later) - 1
    assert len([call for call in knowing if call.purpose == "poll"]) == 26 * 2 * 2


def test_variants_are_the_same_until_they_diverge(done):
    def early(variant):
        taken = actions(done.study)
        return [a | {"variant": ""} for a in taken if a["variant"] == variant and a["round"] < 3]

    assert early("silence") == early("apology") == early("offer") != []
    assert "### offer" in (done.study / "report.md").read_text()
