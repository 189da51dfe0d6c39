"""Files that cannot be read, and folders."""

import zlib

import pytest

from greenroom_adapters.documents import limits
from greenroom_adapters.documents.files import files_in, located
from greenroom_adapters.documents.reader import Reader
from greenroom_simulation.errors import BadInput
from tests.support.documents import members, pdf, read, scan, word, workbook, zipped

PDF, WORD = pdf(["Fares rise."]), word("Fares rise.")
OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
FILES = {
    "absent.txt": (None, "does not exist"),
    "empty.txt": (b"", "is empty"),
    "empty.pdf": (b"", "is empty"),
    "blank.md": (b" \n\n---\n", "is empty"),
    "blank.html": (b"<script>render()</script>", "is empty"),
    "blank.pdf": (pdf([]), "is empty"),
    "blank.docx": (word(""), "is empty"),
    "scan.pdf": (pdf(scan, scan), "is scanned.*OCR"),
    "locked.pdf": (pdf(["Fares rise."], encrypt="secret"), "is encrypted"),
    "locked.docx": (OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "is encrypted"),
    "cut.pdf": (PDF[:-40], "is truncated"),
    "cut.docx": (WORD[: len(WORD) // 2], "is truncated"),
    "stub.docx": (WORD[:60], "is truncated"),
    "cut.txt": ("票价上涨".encode()[:-1], "may be cut short"),
    "garbled.pdf": (b"%PDF-1.7\nnothing\n%%EOF", "is damaged"),
    "garbled.docx": (zipped(members(WORD) | {"word/document.xml": b"<w:d"}), "is damaged"),
    "pdf.txt": (PDF, "really a PDF.*ends in .pdf"),
    "pdf.docx": (PDF, "really a PDF"),
    "word.pdf": (WORD, "really a Word document.*ends in .docx"),
    "excel.docx": (workbook(A=[["a"]]), "really an Excel workbook"),
    "login.pdf": (b"<!DOCTYPE html><p>Sign in", "really a web page"),
    "text.pdf": (b"Fares rise.", "not a PDF, whatever its name"),
    "text.docx": (b"Fares rise.", "not a Word document"),
    "photo.pdf": (b"\x89PNG\r\n", "is a picture"),
    "old.doc": (OLD_OFFICE, "old Office format"),
    "rich.txt": (b"{\\rtf1 Fares}", "really a Rich Text file"),
    "slides.pptx": (zipped({"ppt/a.xml": b""}), "an archive of a kind"),
    "table.csv": (b"a,b", "not a kind of document"),
    "program.txt": (b"\x7fELF\2\1\1" + bytes(range(256)), "not UTF-8 text"),
    "zero.txt": ("Fares rise to £4.20 in May, says Zoë\0.".encode(), "not plain text"),
    "deep.html": (b"<b>" * 20_000 + b"a", "nested more than"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, name):
    content, cause = FILES[name]
    with pytest.raises(BadInput, match=f"{name}.*{cause}"):
        read(tmp_path / name, content)


def test_an_encoding_that_does_not_exist_or_fit_is_refused(tmp_path):
    for name in ("klingon", "base64", ""):
        with pytest.raises(BadInput, match="no encoding"):
            Reader(print, name)
    with pytest.raises(BadInput, match=r"a\.txt, line 2: this is not Shift-JIS"):
        read(tmp_path / "a.txt", b"ok\n\x81 no", encoding="shift_jis")


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.pdf").open("wb") as file:
        file.truncate(10**11)
    with pytest.raises(BadInput, match="larger than 200 MB"):
        read(tmp_path / "a.pdf")


def test_too_much_text_too_many_pages_and_too_much_to_unpack_are_refused(tmp_path):
    with pytest.raises(BadInput, match="more than 20,000,000 characters"):
        read(tmp_path / "a.txt", b"a" * (limits.CHARACTERS + 1))
    with pytest.raises(BadInput, match="more than 5,000 pages"):
        read(tmp_path / "a.pdf", pdf(*[[]] * (limits.PAGES + 1)))
    swollen = members(WORD) | {"word/document.xml": bytes(limits.UNPACKED_BYTES)}
    with pytest.raises(BadInput, match="unpacks to more than 200 MB"):
        read(tmp_path / "a.docx", zipped(swollen))


def test_a_small_file_that_swells_in_the_parser_meets_its_memory_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PARSER_BYTES", 500_000_000)
    assert read(tmp_path / "fine.pdf", PDF).text == read(tmp_path / "fine.docx", WORD).text
    drawing = zlib.compress(b"0 0 1 1 re f\n" * 5_000_000, 1)
    swelling = (
        b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/Contents 4 0 R>>endobj\n"
        + b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%b\n" % (len(drawing), drawing)
        + b"endstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF"
    )
    tags = members(WORD) | {"word/document.xml": b"<d>" + b"<p/>" * 9_000_000 + b"</d>"}
    for name, content in (("a.pdf", swelling), ("a.docx", zipped(tags))):
        with pytest.raises(BadInput, match=f"{name}.*more than 500 MB of memory"):
            read(tmp_path / name, content)


def test_a_word_file_cannot_bring_in_another_file(tmp_path):
    (tmp_path / "secret").write_text("hunter2")
    entity = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    part = {"word/document.xml": f"{entity}<d><p><r><t>Fares&x;</t></r></p></d>".encode()}
    assert read(tmp_path / "a.docx", zipped(members(WORD) | part)).text == "Fares"


def test_a_folder_gives_its_documents_in_order_and_says_what_else_it_has(tmp_path):
    wanted = ["a/z.txt", "ch 2.md", "Ch 10.pdf", "old.doc", "page.html"]
    litter = [".git/config", ".DS_Store", "~$b.docx", ".~lock.b.docx#", "b.md~", "Thumbs.db"]
    for name in (*wanted, *litter, "__MACOSX/b.md", "page_files/ad.html", "logo.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("x")
    (tmp_path / "a/loop").symlink_to(tmp_path)
    said = []
    assert files_in(tmp_path, said.append) == [tmp_path / name for name in wanted]
    assert said == [f"Left out of {tmp_path}, as not documents: logo.png."]


def test_a_folder_with_no_documents_or_too_many_is_refused(tmp_path):
    with pytest.raises(BadInput, match="holds no documents"):
        files_in(tmp_path, print)
    for number in range(limits.FILES + 1):
        (tmp_path / f"{number}.md").touch()
    with pytest.raises(BadInput, match="more than 2,000 files"):
        files_in(tmp_path, print)


def test_a_path_from_windows_or_a_mac_finds_its_file(tmp_path):
    (tmp_path / "drafts").mkdir()
    (file := tmp_path / "drafts/cafe\u0301.md").touch()
    assert located(tmp_path, "drafts\\café.md") == file
