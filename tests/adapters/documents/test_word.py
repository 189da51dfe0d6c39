from greenroom_adapters.documents.passages import split
from tests.support.documents import p, paragraphs, read, run, with_part, word

TURN = "<w:r><w:lastRenderedPageBreak/></w:r>"


def row(*cells, properties=""):
    inner = "".join(f"<w:tc>{p(cell)}</w:tc>" for cell in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{inner}</w:tr>"


def test_paragraphs_and_tables_come_in_order(tmp_path):
    saved = word("Fares\trise.", [["Zone", "Fare"], ["A\nand B", "£4"], ["", ""]], "End.")
    expected = ["Fares rise.", "Zone | Fare", "A and B | £4", "End."]
    assert paragraphs(tmp_path / "a.docx", saved) == expected
    assert read(tmp_path / "a.docx").pages == ()


def test_tracked_changes_read_as_the_final_text(tmp_path):
    deleted = "<w:del><w:r><w:delText>40%</w:delText></w:r></w:del>"
    saved = word(
        p(f"<w:moveFrom>{run('Moved.')}</w:moveFrom>"),
        p(run("Fares rise "), deleted, f"<w:ins>{run('25%')}<w:del>{run('!')}</w:del></w:ins>"),
        p("<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>", run("Two halves ")),
        p(run("Become one.")),
        f"<w:tbl>{row(run('Jobs'), run('90'), properties='<w:del/>')}"
        f"{row(run('Boats'), run('2'), properties='<w:ins/>')}</w:tbl>",
        p(f"<w:moveTo>{run('Moved.')}</w:moveTo>"),
    )
    expected = ["Fares rise 25%", "Two halves Become one.", "Boats | 2", "Moved."]
    assert paragraphs(tmp_path / "a.docx", saved) == expected


def test_hidden_and_struck_text_and_field_codes_are_left_out(tmp_path):
    saved = word(
        p(
            run("Secret ", "<w:vanish/>"),
            run("Struck ", "<w:strike/>"),
            run("Seen ", '<w:vanish w:val="0"/>'),
            "<w:r><w:instrText>HYPERLINK x</w:instrText></w:r>",
            f"<w:hyperlink>{run('and linked ')}</w:hyperlink>",
            f"<w:sdt><w:sdtContent>{run('and filled in.')}</w:sdtContent></w:sdt>",
        )
    )
    assert paragraphs(tmp_path / "a.docx", saved) == ["Seen and linked and filled in."]


def test_a_note_or_a_text_box_follows_its_paragraph_once(tmp_path):
    box = f"<w:txbxContent>{p(run('In a box.'))}</w:txbxContent>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    both = f"<mc:AlternateContent>{both}</mc:AlternateContent>"
    anchors = f'<w:r><w:footnoteReference w:id="2"/>{both}</w:r>'
    notes = f'<w:n xmlns:w="w"><w:footnote w:id="2">{p(run("From June."))}</w:footnote></w:n>'
    saved = word(p(run("Fares"), anchors, run(" rise.")), "End.")
    saved = with_part(saved, "footnotes", notes)
    expected = ["Fares rise.", "From June.", "In a box.", "End."]
    assert paragraphs(tmp_path / "a.docx", saved) == expected


def test_pages_are_those_that_word_last_laid_out(tmp_path):
    table = f"<w:tbl>{row(TURN + run('Three'), TURN + run('too.'))}</w:tbl>"
    saved = word(p(run("One. "), TURN, run("Two.")), table)
    [passage] = split([read(tmp_path / "a.docx", saved)], 500)
    assert passage.text == "One. Two.\n\nThree | too."
    assert [passage.page_of(word) for word in ("One", "Two", "Three", "too")] == [1, 2, 3, 3]
