"""Whatever is done to an input, it is read, or refused with a message that names it."""

import io
import json
import math
import random
import zipfile
from contextlib import contextmanager
from itertools import pairwise

import pytest

from greenroom._runtime.settings import load_settings
from greenroom._spec.cast_file import read_cast, read_edges
from greenroom._spec.inputs import gather
from greenroom._spec.ontology_file import read_ontology
from greenroom_adapters.documents import confined
from greenroom_adapters.documents.office import xlsx
from greenroom_adapters.documents.passages import split
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.documents.sight import Sight
from greenroom_adapters.llm.replies import parse, probabilities
from greenroom_adapters.llm.wire import Completion
from greenroom_simulation.errors import BadInput
from greenroom_simulation.model import Rejected
from greenroom_simulation.schemas import one_of, record, string
from tests.support.command import EXAMPLE
from tests.support.documents import pdf, read_survey, scan, word, workbook
from tests.support.mutations import damaged
from tests.support.office import mail, odt, outlook, rtf, slides, text_box

READER = Reader(lambda notice: None)
PROSE = "Dr. Rossi said: “It costs £3.50 (40%).” È vero? 票价上涨了。\r\n\r\n- A long-\r\nterm rise"
LINES = ["Harbor Transit 1", "The fare will in-", "crease by 12% in June.", "", "- It's (not) fair"]
CAST = [["name", "age", "stance", "activity", "bio"], ["Ada Li", 41, "for", 0.5, "Rides, daily."]]
STUDY = """documents: [{path: a.md, encoding: utf-8}]
question: "Is it fair?"
hours: 12
clock: {start: 2030-01-07 09:00, timezone: Europe/Rome, minutes_per_round: 60}
microblog: {recency: 0.5}
cast:
  segments:
    - {name: Riders, share: 40%, ages: [20, 60], stances: {against: 2, for: 1}}
variants:
  no: {events: [&e {round: 2, rumour: Sold., to: random, count: 2}]}
  2027:
    events:
      - {<<: *e, round: 3}
      - {round: 4, author: Harbor Transit, text: Sorry.}
"""


def document(path):
    read = READER.document(path)
    assert read.text.strip().encode()
    assert "".join(read.text.split()) == "".join(
        "".join(p.text.split()) for p in split([read], 500)
    )


def table(rows):
    return "".join(";".join(f'"{cell}"' for cell in row) + "\r\n" for row in rows).encode()


SURVEY = [["id", "age", *(f"Fare {n} is too high" for n in range(8))]]
SURVEY += [[n, 20 + n, *(["agree", "no"][n * k % 3 % 2] for k in range(1, 9))] for n in range(14)]
SAMPLES = {
    "a.txt": (PROSE.encode(), document),
    "wide.txt": (PROSE.encode("utf-16"), document),
    "chinese.txt": (("票价将于六月上涨，乘客表示反对。" * 3).encode("gb18030"), document),
    "b.md": (f"---\na: b\n---\n# T\n|a|b|\n|-|-|\n|1|[2](x)|\n\n> *{PROSE}*".encode(), document),
    "a.html": (f"<meta charset=utf-8><ol start=3><li>{PROSE}<table><td>1&amp;".encode(), document),
    "a.pdf": (pdf(LINES, LINES[1:], scan, LINES, pageCompression=0), document),
    "a.docx": (word(PROSE, [["a", "1"], ["b", "2"]]), document),
    "a.pptx": (slides(lambda slide: text_box(slide, "Fares rise.")), document),
    "a.odt": (
        odt(
            "<text:h>Fares</text:h><text:list><text:list-item><text:p>Up</text:p></text:list-item></text:list>"
        ),
        document,
    ),
    "a.rtf": (rtf(r"Fares {\v hidden}\u8722?4\'a3\par\trowd\cellx900\intbl a\cell\row"), document),
    "a.eml": (mail("<p>Fares rise <s>a lot</s> to £5.", attachment=b"x"), document),
    "a.msg": (outlook(rich=rtf("Fares rise.")), document),
    "cast.csv": (table(CAST), lambda path: read_cast(path, READER)),
    "cast.xlsx": (workbook(Cast=CAST), lambda path: read_cast(path, READER)),
    "ties.csv": (b"source,target,strength\nAda,Bo,0.5\n", lambda path: read_edges(path, READER)),
    "survey.csv": (table(SURVEY), lambda path: read_survey(path, None, READER)),
    "ontology.yaml": (
        b"types: [{name: Union, kind: organization}]\nrelations: [{name: sues, sources: Union}]",
        lambda path: read_ontology(path, READER),
    ),
    "study.yaml": (STUDY.encode(), lambda path: gather([path], None, {}, READER)),
    ".env": (b"GREENROOM_LLM_URL=http://[::1]:80\nGREENROOM_HOME='h'", lambda _: load_settings()),
}


@contextmanager
def noting(seed):
    try:
        yield
    except Exception as error:
        error.add_note(f"The seed is {seed}.")
        raise


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_or_refused(name, tmp_path, monkeypatch):
    def in_this_process(*arguments):  # A process for each would take a hundred times as long.
        return json.loads(json.dumps(confined.parse_here(*arguments)))

    monkeypatch.setattr(confined, "parse", in_this_process)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.md").write_bytes(EXAMPLE.read_bytes())
    (sound, read), path, refusals = SAMPLES[name], tmp_path / name, []
    path.write_bytes(sound)
    read(path)
    for seed, data in damaged(sound, 60):
        path.write_bytes(data)
        with noting(seed):
            try:
                read(path)
            except BadInput as refusal:
                refusals.append(str(refusal))
    assert refusals
    assert [said for said in refusals if name not in said] == [] or name in ("study.yaml", ".env")


def test_a_row_far_beyond_a_sheets_end_is_refused_at_once():
    with zipfile.ZipFile(io.BytesIO(workbook(Cast=CAST))) as sound:
        parts = {name: sound.read(name) for name in sound.namelist()}
    with zipfile.ZipFile(made := io.BytesIO(), "w") as broken:
        for name, part in parts.items():
            broken.writestr(name, part.replace(b'<row r="2"', b'<row r="99999999999"'))
    with pytest.raises(BadInput, match="no row beyond 1,048,576"):
        xlsx.sheets(made.getvalue(), Sight("cast.xlsx"))


SCHEMA = record(why=string(40), answer=one_of(["agree", "disagree"]))
REPLY = '{"why": "It is {not} \\"fair\\" ```", "answer": "agree"}'


def completion(text, tokens=None):
    choice = {"message": {"content": text}, "logprobs": {"content": tokens}}
    return Completion.model_validate({"choices": [choice]})


@pytest.mark.parametrize("form", ["%s", "<think>{}</think> %s", "Sure:\n```json\n%s\n```\nDone."])
def test_a_damaged_reply_fits_its_schema_or_is_rejected(form):
    assert parse(completion(form % REPLY), SCHEMA) == json.loads(REPLY)
    outcomes = set()
    for seed, data in damaged((form % REPLY).encode(), 400):
        with noting(seed):
            try:
                reply = parse(completion(data.decode(errors="replace")), SCHEMA)
            except Rejected:
                outcomes.add("rejected")
                continue
            assert reply.keys() == {"why", "answer"}
            assert len(reply["why"].encode().decode()) <= 40
            outcomes.add(reply["answer"])
    assert outcomes == {"agree", "rejected"}


def test_any_token_probabilities_give_shares_or_are_rejected():
    draw, outcomes = random.Random(0), set()
    stems = ["", "a", "agree", 'agree"', "dis", ' "ag', '"', "x"]
    values = [0, -0.1, -3, -3, -9999, None, 1e-7, 5, 1e9, math.inf, -math.inf, math.nan]
    for _ in range(1000):
        top = [{"token": draw.choice(stems), "logprob": draw.choice(values)} for _ in range(3)]
        cuts = [0, *sorted(draw.sample(range(len(REPLY)), 20)), None]
        tokens = [{"token": REPLY[a:b], "top_logprobs": top} for a, b in pairwise(cuts)]
        try:
            shares = probabilities(completion(REPLY, tokens), ["agree", "disagree"]).values()
        except Rejected:
            outcomes.add("rejected")
            continue
        outcomes.add("read")
        assert (sum(shares), min(shares) >= 0) == (pytest.approx(1), True)
    assert outcomes == {"read", "rejected"}
