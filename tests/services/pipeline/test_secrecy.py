"""Documents have roles. The scripted model repeats what it reads, so any leak would spread."""

import re
from types import SimpleNamespace

import pytest

from tests.support.command import EXAMPLE, actions, scripted
from tests.support.model_server import ModelServer
from tests.support.scripts import ANALYST, POLLS, REACTIONS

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
# These read the documents. What they return is figures, the graph, or for polls alone.
BUILDING = ("ontology", "entities", "relations", "segment_polls", "proposition")
BUILDING += ("disclosure", "same_person")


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
        server.script["proposition"] = lambda call: {"who": "We", "decided_to": "sell Quillby pier"}
        scripted(folder, server)("run", "study.yaml", "--out", "study")
    calls = [call for call in server.calls if call.purpose not in (*BUILDING, *ANALYST)]
    return SimpleNamespace(study=folder / "study", server=server, calls=calls)


def test_no_word_of_a_private_document_reaches_an_outsiders_prompt(done):
    played = done.server.asked("turn", "interview", *POLLS)
    holders = [call for call in played if call.speaker == "Harbor Transit"]
    outsiders = [call for call in done.calls if call not in holders]
    assert len({call.speaker for call in outsiders}) > 20
    assert leaked("memo.md", outsiders) == set()
    assert leaked("memo.md", done.server.asked("entities")) == own_words("memo.md")
    assert leaked("memo.md", holders)
    assert all("(your secret, not public)" in call.user for call in holders)


@pytest.mark.parametrize(("name", "other"), [("a.md", "b.md"), ("b.md", "a.md")])
def test_no_word_of_an_announcement_reaches_a_prompt_before_its_release(done, name, other):
    # Calls that knew the draft are the pretest's, and those of its own variant from round 3 on.
    knowing = [call for call in done.calls if leaked(name, [call])]
    debate = [call for call in knowing if call.purpose not in (*REACTIONS, "comment")]
    assert debate[0].purpose == "turn"
    assert all(FILES[name] in call.system for call in knowing)
    assert leaked(other, knowing) == set()
    variant = {"a.md": "apology", "b.md": "offer"}[name]
    later = [a for a in actions(done.study) if a["variant"] == variant and a["round"] >= 3]
    assert [a["text"] for a in later if a["origin"] == "statement"] == [FILES[name]]
    turns = [call for call in knowing if call.purpose == "turn" and "not used" not in call.user]
    assert len(turns) == len(later) - 1
    assert len([call for call in knowing if call.purpose == "poll"]) == 26 * 2


def test_until_a_draft_is_out_its_proposition_is_in_polls_alone(done):
    naming = [call for call in done.calls if "Quillby" in call.prompt]
    early = {call.purpose for call in naming if not leaked("a.md", [call]) | leaked("b.md", [call])}
    assert early == {"poll", "reaction"}
    assert "turn" in {call.purpose for call in naming}


def test_variants_are_the_same_until_they_diverge(done):
    def early(variant):
        taken = actions(done.study)
        return [a | {"variant": ""} for a in taken if a["variant"] == variant and a["round"] < 3]

    assert early("silence") == early("apology") == early("offer") != []
    assert "### offer" in (done.study / "report.md").read_text()
