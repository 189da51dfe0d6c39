import random

import pytest

from greenroom_adapters.documents.passages import PASSAGE_TOKENS, split
from greenroom_adapters.documents.reader import clean, files_in, read_document
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Document, Role
from greenroom_simulation.text import estimate_tokens
from tests.support.parts import passages

TEXT = "Café prices rise by £2.\n\nZoë Brandt objects."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("suffix", [".txt", ".MD"])
def test_the_same_words_read_the_same_however_they_were_saved(tmp_path, encoding, newline, suffix):
    file = tmp_path / f"note{suffix}"
    file.write_bytes(TEXT.replace(" by", "\nby").replace("\n", newline).encode(encoding))
    assert read_document(file) == TEXT


def test_markdown_loses_its_markup_and_keeps_its_words(tmp_path):
    file = tmp_path / "note.md"
    file.write_text(
        "# Fares\n**Harbor** Transit [said](x.html) so.\n\n- one\n- two\n\n"
        "| Zone | Fare |\n|---|---|\n| A | $4 |\n\n```\nkept\n```\n"
    )
    paragraphs = ["Fares", "Harbor Transit said so.", "one", "two", "Zone | Fare", "A | $4", "kept"]
    assert read_document(file).split("\n\n") == paragraphs


def test_what_a_reader_of_markdown_would_not_see_is_not_ingested(tmp_path):
    file = tmp_path / "note.md"
    file.write_text(
        "---\nstatus: embargoed\ntags:\n  - fares\n---\n"
        "Fares rise <!-- legal: hide\n\nthe layoffs --> by ~~40%~~ 25% on <date>.\n\n---\nEnd."
    )
    assert read_document(file) == "Fares rise by 25% on <date>.\n\nEnd."


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.txt", b"", "is empty"),
        ("blank.md", b" \n\n---\n", "is empty"),
        ("latin.txt", b"ok\n\xa32", r"not UTF-8 text \(see line 2\)"),
        ("binary.txt", b"PK\x03\x04\0\0", "not plain text"),
        ("misnamed.txt", b"%PDF-1.7", "not plain text"),
        ("draft.docx", b"anything", "not text or Markdown"),
        ("absent.txt", None, "does not exist"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=f"{name}.*{cause}"):
        read_document(tmp_path / name)


def test_a_folder_gives_its_files_in_order_without_hidden_ones(tmp_path):
    for name in ("b.md", "a/z.txt", ".git/config", ".DS_Store", "~$b.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("x")
    assert files_in(tmp_path) == [tmp_path / "a/z.txt", tmp_path / "b.md"]


@pytest.mark.parametrize("seed", range(30))
def test_passages_fit_their_budget_and_lose_nothing(seed):
    draw = random.Random(seed)
    pieces = [
        "word ",
        "Dr. Lin ",
        "It ends. ",
        "\n\n",
        "票价上涨。",
        "票" * 150,
        "x" * 900,
        "4.00 ",
    ]
    text = clean("a " + "".join(draw.choices(pieces, [30, 4, 8, 2, 4, 1, 1, 4], k=300)), "")
    found = passages(text)
    assert "".join("".join(p.text for p in found).split()) == "".join(text.split())
    for passage in found:
        assert text[passage.start :].startswith(passage.text)
        assert 0 < estimate_tokens(passage.text) <= PASSAGE_TOKENS


def test_a_long_paragraph_is_cut_between_sentences():
    found = passages(" ".join(f"Sentence number {n} is about the fares." for n in range(60)))
    assert len(found) > 1
    assert all(p.text.startswith("Sentence") and p.text.endswith("fares.") for p in found)


def test_public_passages_come_first():
    documents = [Document("memo", "Secret.", Role.PRIVATE, ("A",)), Document("news", "Known.")]
    assert [(p.id, p.document) for p in split(documents)] == [(0, "news"), (1, "memo")]
