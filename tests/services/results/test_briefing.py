"""The briefing, and what is kept out of all that is made to be sent on."""

import ast
import re
import zipfile
from string import Formatter
from types import SimpleNamespace

import docx
import pypdfium2
import pytest

from greenroom._results.translation import phrases
from tests.support import advice, scripts
from tests.support.advice import CLAIM, FACT, FILES, HARM, KIND, MARKS, PRETEST, SECRET
from tests.support.command import ROOT, scripted
from tests.support.model_server import ModelServer

STUDY = """
documents: [facts.md, {path: nightjar.md, private: [Harbor Transit]}]
agents: 8
rounds: 3
replicates: 1
clock: {hourly_activity: [1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]}
announcement: {author: Harbor Transit}
variants: {a: {announcement: a.md}, b: {announcement: b.md}}
"""
HINT = "We had pencilled it in all along."
BOTH = ("--format", "docx", "--format", "pdf")


def pages(path):
    pdf = pypdfium2.PdfDocument(path)
    found = [page.get_textpage().get_text_range() for page in pdf]
    pdf.close()
    return [" ".join(page.split()) for page in found]


def everything_in(path):
    if path.suffix == ".pdf":
        return " ".join(pages(path))
    if path.suffix != ".docx":
        return path.read_text()
    with zipfile.ZipFile(path) as parts:
        return "".join(parts.read(n).decode() for n in parts.namelist() if n.endswith(".xml"))


def indiscreet(call):
    """The holder of the secret tells it, by turns in its own words and in others."""
    if call.speaker != "Harbor Transit":
        return scripts.turn(call)
    return scripts.turn(call, call.random.choice([SECRET, HINT]), ["post"])


def disclosure(call):
    lines = dict(re.findall(r"^(\w+): (.+)", call.user, re.MULTILINE))
    return {key: "discloses" if HINT in lines[key] else "safe" for key in call.fields}


@pytest.fixture(scope="module")
def done(tmp_path_factory, graph_url):
    folder = tmp_path_factory.mktemp("briefing")
    advice.write_files(folder, **{"study.yaml": STUDY})
    with ModelServer() as server:
        server.script |= advice.SCRIPT | {"turn": indiscreet, "disclosure": disclosure}
        greenroom = scripted(folder, server, graph_url=graph_url)
        greenroom("run", "study.yaml", "--out", "out")
        greenroom("advise", "out", "--leak")
        assert "annex" not in greenroom("export", "out", *BOTH).stdout
        greenroom("export", "out", *BOTH, "--include-private")
    return SimpleNamespace(out=folder / "out", export=folder / "out/export", server=server)


def test_nothing_private_reaches_the_briefing_or_the_report(done):
    said = (done.out / "confidential/actions.jsonl").read_text()
    assert SECRET in said
    assert HINT in said
    for path in (*done.export.glob("briefing.*"), *done.out.glob("report.*")):
        text = everything_in(path)
        assert not [mark for mark in (*MARKS, HINT, "leaked") if mark in text], path
        assert "There is a confidential annex" in text
    analysts = done.server.asked(*scripts.ANALYST)
    assert not [mark for mark in (*MARKS, HINT) for call in analysts if mark in call.prompt]


@pytest.mark.parametrize("format", ["docx", "pdf"])
def test_the_annex_has_the_conflict_the_leak_and_the_posts(done, format):
    text = everything_in(done.export / f"confidential-annex.{format}")
    for part in (
        "CONFIDENTIAL",
        CLAIM,
        "Wexcombe",
        "nightjar.md",
        "“a, leaked”, against “a”",
        HINT,
    ):
        assert part in text


def test_the_briefing_is_a_few_pages_and_each_says_that_it_is_simulated(done):
    found = pages(done.export / "briefing.pdf")
    assert 2 <= len(found) <= 4
    assert all("simulated by a language model" in page for page in found)
    assert "Do not publish “a” as it stands" in found[0]
    assert len(docx.Document(done.export / "briefing.docx").inline_shapes) == 2


def test_rejecting_the_changes_gives_the_draft_and_accepting_them_the_rewrite(done):
    body = docx.Document(done.export / "briefing.docx").element.body
    changed = body.xpath("w:p[w:del or w:ins]")

    def text(without):
        path = f".//w:r[not(parent::w:{without})]/*[self::w:t or self::w:delText]/text()"
        return "\n\n".join("".join(paragraph.xpath(path)).strip() for paragraph in changed)

    assert text(without="ins") == FILES["a.md"]
    assert text(without="del") == f"{FACT}\n\n{KIND} We are sorry."


def test_the_report_opens_with_the_answer_and_prints_a_draft_once(done):
    report = (done.out / "report.md").read_text()
    screen = report.partition("\n## First reactions")[0]
    for lead in ("Recommendation.", "How sure", "Who is angry, and why.", "changes that matter"):
        assert lead in screen
    assert report.count(KIND) - report.count(f"“{KIND}”") == 1


@pytest.mark.parametrize(
    ("language", "draft", "heading"),
    [
        ("Chinese", "渡轮票价将于三月上调。我们对此深表歉意。", "媒体最难回答的问题"),
        ("Italian", "La tariffa è più cara. #panic() *Perché* $x$ <b> 😀", "Le domande più"),
    ],
)
def test_a_briefing_is_in_the_studys_language_and_has_its_glyphs(
    greenroom, tmp_path, language, draft, heading
):
    (tmp_path / "a.txt").write_text(draft)
    study = f"language: {language}\npeople: 2\nvariants: {{a: {{announcement: a.txt}}}}"
    (tmp_path / "study.yaml").write_text(study)
    greenroom("pretest", "study.yaml", "--out", "out")
    greenroom("advise", "out")
    greenroom("export", "out", *BOTH, "--include-private")
    for name in ("export/briefing.pdf", "export/briefing.docx", "report.html"):
        assert heading in everything_in(tmp_path / "out" / name)
        assert "Recommendation" not in everything_in(tmp_path / "out" / name)
        assert "（译文）" in everything_in(tmp_path / "out" / name)
    assert "Commuters (translated)" in (tmp_path / "out/report.html").read_text()
    text = everything_in(tmp_path / "out/export/briefing.pdf").replace("[grinning face]", "😀")
    assert all(part in text for part in re.split("[ 。]", draft))
    assert not (tmp_path / "out/export/confidential-annex.pdf").exists()


def test_a_character_that_no_font_has_is_refused_and_not_drawn_as_a_box(greenroom, tmp_path):
    advice.write_files(tmp_path, **{"a.md": f"{HARM} \U00013d5b"})
    greenroom(*PRETEST)
    greenroom("advise", "out", "--draft", "a")
    assert "take the Word file" in greenroom("export", "out", "--format", "pdf", status=2).stderr
    greenroom("export", "out", "--format", "docx")


@pytest.mark.parametrize("code", ["it", "zh"])
def test_each_phrase_has_its_translation_with_the_same_blanks(code):
    def blanks(phrase):
        return sorted(spec for _, name, spec, _ in Formatter().parse(phrase) if name is not None)

    sources = [path.read_text() for path in (ROOT / "services/greenroom/_results").rglob("*.py")]
    marked = {
        node.args[0].value
        for source in sources
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("_", "later")
        if isinstance(node.args[0], ast.Constant)
    }
    assert len(marked) > 200
    assert marked - phrases(code).keys() == set()
    assert [en for en, own in phrases(code).items() if blanks(en) != blanks(own)] == []
