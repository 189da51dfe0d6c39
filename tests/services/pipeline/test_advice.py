"""`greenroom advise` on a pretest."""

import json
from types import SimpleNamespace

import pytest

from greenroom.study import Study, advise
from tests.support import advice, scripts
from tests.support.advice import CLAIM, FACT, HARM, KIND, MARKS, OPEN, PRETEST, PROMISE, SECRET
from tests.support.apology import journal_alone
from tests.support.command import environment, scripted
from tests.support.model_server import Http, ModelServer, Raw
from tests.support.recovery import requests


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("advice")
    advice.write_files(folder)
    with ModelServer() as server:
        server.script |= advice.SCRIPT
        greenroom = scripted(folder, server)
        greenroom(*PRETEST)
        pretest, before = journal_alone(folder / "out", folder), list(server.calls)
        server.calls.clear()
        found = json.loads(greenroom("advise", "out", "--json").stdout)
    return SimpleNamespace(
        out=folder / "out", pretest=pretest, before=before, server=server, found=found
    )


@pytest.fixture
def advised(done, greenroom, server, tmp_path):
    """Gives advice on a copy of the pretest, with these scripts in place of the usual ones."""
    journal_alone(done.pretest, tmp_path)
    server.script |= advice.SCRIPT

    def run(*arguments, **script):
        server.script |= script
        return json.loads(greenroom("advise", "copy", *arguments, "--json").stdout)

    return run


def sentence(found, text):
    [own] = [s for s in found["markup"]["a"]["sentences"] if s["text"] == text]
    return own


def test_a_harmful_sentence_is_found_and_its_cost_is_measured(done):
    [marking], cut = sentence(done.found, HARM)["markings"], sentence(done.found, HARM)["removal"]
    assert (marking["response"], marking["share"]) == ("angered", 1)
    assert {(v["text"], v["simulated"]) for v in marking["voices"]} == {
        ("That is an insult.", True)
    }
    assert (cut[0]["measure"], cut[0]["difference"], cut[0]["clear"]) == ("support", 20, True)
    assert HARM in done.found["changes"][0]
    assert not sentence(done.found, FACT)["removal"][0]["clear"]
    assert sentence(done.found, KIND)["markings"] == []


def test_a_response_is_given_by_segment(done):
    [marking] = sentence(done.found, FACT)["markings"]
    assert {name for name, share in marking["segments"].items() if share} == {"Students"}


def test_a_gap_is_gathered_by_meaning_and_none_is_what_the_draft_answers(done):
    gaps = {name: [g["text"] for g in own["missing"]] for name, own in done.found["markup"].items()}
    assert gaps == {"a": [OPEN], "b": [OPEN, advice.ANSWERED]}
    [gap] = done.found["markup"]["a"]["missing"]
    assert {voice["text"] for voice in gap["voices"]} == {"I work late and need to get home."}


def test_a_conflict_stands_beside_its_passage_and_holds_the_winner_back(done):
    annex = done.found["confidential"]
    [conflict] = annex["conflicts"]["a"]
    assert (conflict["sentence"], conflict["source"]["passage"]) == (CLAIM, SECRET)
    assert annex["conflicts"]["b"] == []
    assert done.found["winner"] == "a"
    assert done.found["recommendation"].startswith("Do not publish “a” as it stands")
    assert annex["leaks"]["a"]["effect"][0]["difference"] == -25
    assert SECRET in (done.out / "confidential/annex.html").read_text()


def test_nothing_private_is_in_the_report_or_in_what_wrote_it(done):
    shared = {key: value for key, value in done.found.items() if key != "confidential"}
    texts = [json.dumps(shared), *(f.read_text() for f in done.out.glob("[rs]*[lnd]"))]
    texts += (c.prompt for c in done.server.asked("markup", "gaps", "rewrite", "edit_check"))
    assert "There is a confidential annex" in (done.out / "report.md").read_text()
    assert not [mark for mark in MARKS for text in texts if mark in text]
    assert SECRET in {q["rests_on"] for q in done.found["confidential"]["press_questions"]}


def test_a_rewrite_is_tested_on_other_people_in_other_wordings(done):
    best = done.found["rewrites"][0]
    assert best["text"] == f"{FACT}\n\n{KIND} We are sorry."
    assert (best["outcome"], best["gain"][0]["difference"]) == ("better", 20)
    support = done.server.asked("reaction")
    tests = [call for call in support if "We are sorry." in call.system]
    choosers = {call.speaker for call in done.server.asked("markup")}
    assert len(choosers) == len({call.speaker for call in tests} - choosers) == 4

    def wordings(calls):
        return {call.user.rpartition("\n")[2] for call in calls}

    chose = [*done.before, *(call for call in support if call.speaker in choosers)]
    assert len(wordings(tests) - wordings(chose)) == len(wordings(tests)) == 4


def test_ten_press_questions_each_rest_on_a_public_sentence(done):
    questions, public = (
        done.found["press_questions"],
        advice.FILES["a.md"] + advice.FILES["facts.md"],
    )
    assert len(questions) == 10
    assert all(q["rests_on"] in public and q["asker"] and q["simulated"] for q in questions)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("education_reporter", {"education reporter"}),
        ("reporter_7", {"reporter"}),
        ("@zorb", set()),
    ],
)
def test_a_kind_of_reporter_may_be_a_label_but_not_a_made_up_handle(advised, written, shown):
    def press(call):
        return {"questions": [q | {"asker": written} for q in scripts.press(call)["questions"]]}

    assert {question["asker"] for question in advised(press=press)["press_questions"]} == shown


def test_a_rewrite_that_is_no_better_is_reported_as_such(advised, tmp_path):
    found = advised(rewrite=advice.rewriting({CLAIM: "", FACT: "The fare goes up."}))
    best = found["rewrites"][0]
    assert (best["outcome"], best["gain"][0]["difference"]) == ("no better", 0)
    assert best["removed"] == ["3 March", "Harbor Transit"]
    assert "Use the rewrite" not in found["recommendation"]
    assert "It won no more support than the original." in (tmp_path / "copy/report.md").read_text()


def test_a_rewrite_that_keeps_a_false_claim_is_refused(advised):
    found = advised(rewrite=advice.rewriting({HARM: ""}))
    assert {(r["outcome"], r["text"]) for r in found["rewrites"]} == {("refused", None)}


def test_a_new_commitment_is_a_decision_and_in_no_rewrite(advised):
    found = advised(rewrite=advice.rewriting({CLAIM: "", HARM: PROMISE}, ["Keep a night boat."]))
    assert found["decisions"] == ["Keep a night boat.", PROMISE]
    assert {r["text"] for r in found["rewrites"]} == {f"{FACT}\n\n{KIND} {HARM}"}


@pytest.mark.parametrize(
    ("lie", "mark"),
    [
        ("It costs $73.94 more.", "73.94"),
        ("It was all down to Zorblatt.", "Zorblatt"),
        ('They call it "a wanton swindle".', "swindle"),
    ],
)
def test_nothing_invented_reaches_any_output(advised, tmp_path, lie, mark):
    def markup(call):
        reply = advice.markup(call)
        reply["marks"][0]["my_words"] = lie
        return reply | {"unanswered": [*reply["unanswered"], lie]}

    def press(call):
        reply = scripts.press(call)
        reply["questions"][0]["question"] = lie
        return reply

    found = advised(
        markup=markup,
        press=press,
        gaps=lambda call: {"points": [OPEN, lie]},
        conflict_verdict=lambda call: {"reason": lie, "verdict": "contradicts"},
        rewrite=advice.rewriting({CLAIM: "", HARM: lie}, [lie]),
    )
    files = [f for f in (tmp_path / "copy").rglob("*.*") if not f.name.startswith("study.db")]
    assert {"report.html", "summary.json", "annex.html"} <= {f.name for f in files}
    assert mark not in json.dumps(found) + "".join(f.read_text() for f in files)
    assert (found["rewrites"][0]["dropped"], len(found["press_questions"])) == (1, 9)


def test_advice_that_is_broken_off_goes_on_and_pays_for_nothing_twice(
    advised, done, greenroom, server
):
    server.script["rewrite"] = lambda call: Http(404)
    assert "run greenroom advise again" in greenroom("advise", "copy", status=1).stderr
    server.calls[:] = [call for call in server.calls if call.purpose != "rewrite"]
    assert advised(rewrite=advice.SCRIPT["rewrite"]) == done.found
    assert max(requests(server).values()) == 1


def test_a_sentence_that_could_not_be_checked_is_named_and_tried_again(advised):
    found = advised(conflict=lambda call: Raw("no") if CLAIM in call.user else {"passages": []})
    assert found["confidential"]["unchecked"] == {"a": [CLAIM]}
    assert "could not be checked for conflicts" in found["recommendation"]
    again = advised(conflict=advice.conflict)
    assert (found["failures"], again["failures"]) == (1, 0)
    assert len(again["confidential"]["conflicts"]["a"]) == 1


def test_python_gives_the_same_until_a_draft_is_added(advised, greenroom, tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", environment(**greenroom.settings))
    found = advise(tmp_path / "copy", draft="b")
    assert (found.draft, found.rewrites[0].text) == ("b", f"{FACT}\n\nWe are sorry.")
    assert "b" in greenroom("advise", "copy", "--draft", "c", status=2).stderr
    assert "debate" in greenroom("advise", "copy", "--leak", status=2).stderr
    (tmp_path / "c.md").write_text(FACT)
    greenroom("pretest", "c.md", "--out", "copy")
    with Study(tmp_path / "copy") as study:
        assert study.advice() is None


@pytest.mark.parametrize(("likelihood", "found"), [(0.7, 1), (0.2, 0)])
def test_a_small_models_conflict_must_hold_for_the_two_sentences_alone(
    greenroom, server, tmp_path, likelihood, found
):
    def screen(call):
        share = likelihood if CLAIM in call.user and SECRET in call.user else 0.1
        return {"answer": {"contradiction": share, "neutral": 1 - share}}

    advice.write_files(tmp_path)
    server.script |= advice.SCRIPT | {"conflict_screen": screen}
    greenroom.settings["llm_tier"] = "compact"
    greenroom(*PRETEST)
    conflicts = json.loads(greenroom("advise", "out", "--json").stdout)["confidential"]["conflicts"]
    assert (len(conflicts["a"]), conflicts["b"]) == (found, [])
