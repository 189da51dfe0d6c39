"""All that a reader sees is read: numbers, answers, charts, and tables in their columns."""

import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.util import Pt
from reportlab.platypus import Paragraph, Table

from greenroom_simulation.text import sentences
from tests.support.documents import column, members, p, paragraphs, pdf, read, run, with_part, word
from tests.support.office import odt, rtf, slides, text_box

CLAUSES = [
    ("1.", 0, "Fares"),
    ("(a)", 1, "Adults"),
    ("(b)", 1, "Children"),
    ("2.", 0, "Boats"),
    ("(a)", 1, "New"),
]
NESTED = "<ol><li>Fares<ol><li>Adults<li>Children</ol><li>Boats<ol><li>New</ol></ol>"


def level(depth, form, text):
    values = {"start": 1, "numFmt": form, "lvlText": text}
    inner = "".join(f'<w:{name} w:val="{value}"/>' for name, value in values.items())
    return f'<w:lvl w:ilvl="{depth}">{inner}</w:lvl>'


def numbered(levels, *items):
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    lists = "".join(
        f'<w:num w:numId="{id}"><w:abstractNumId w:val="0"/>{own}</w:num>'
        for id, own in ((1, ""), (2, restart))
    )
    place = '<w:pPr><w:numPr><w:ilvl w:val="{}"/><w:numId w:val="{}"/></w:numPr></w:pPr>'.format
    saved = word(*(p(place(depth, id), run(text)) for id, depth, text in items))
    family = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    return with_part(saved, "numbering", f'<w:n xmlns:w="w">{family}{lists}</w:n>')


def numbered_slide(slide):
    frame = text_box(slide).text_frame
    for _, depth, text in CLAUSES:
        paragraph = frame.add_paragraph()
        paragraph.text, paragraph.level = text, depth
        kind = ("arabicPeriod", "alphaLcParenBoth")[depth]
        paragraph._pPr.append(
            parse_xml(f'<buAutoNum xmlns="{paragraph._p.nsmap["a"]}" type="{kind}"/>')
        )


def odt_list(*items):
    inner = "".join(
        f"<text:list-item><text:p>{text}</text:p>{rest}</text:list-item>" for text, rest in items
    )
    return f'<text:list text:style-name="L">{inner}</text:list>'


ODT_LEVELS = (
    '<text:list-style style:name="L">'
    '<text:n text:level="1" style:num-format="1" style:num-suffix="."/>'
    '<text:n text:level="2" style:num-format="a" style:num-prefix="(" style:num-suffix=")"/>'
    "</text:list-style>"
)
COUNTED = (
    "ol {list-style: none; counter-reset: a} ol ol {counter-reset: b} li {counter-increment: a}"
    "li:before {content: counter(a) '. '} li li {counter-increment: b}"
    "li li:before {content: '(' counter(b, lower-latin) ') '}"
)
NUMBERED = {
    "a.docx": numbered(
        level(0, "decimal", "%1.") + level(1, "lowerLetter", "(%2)"),
        *((1, d, t) for _, d, t in CLAUSES),
    ),
    "a.pptx": slides(numbered_slide),
    "a.odt": odt(
        odt_list(
            ("Fares", odt_list(("Adults", ""), ("Children", ""))), ("Boats", odt_list(("New", "")))
        ),
        ODT_LEVELS,
    ),
    "a.rtf": rtf("".join(rf"{{\listtext {label}\tab}}{text}\par " for label, _, text in CLAUSES)),
    "a.html": f"<style>{COUNTED}</style>{NESTED}",
    "a.pdf": pdf(
        lambda c: [
            column(c, [row[n]], 72 + 15 * n, 700 - 24 * y)
            for y, row in enumerate(CLAUSES)
            for n in (0, 2)
        ]
    ),
}


@pytest.mark.parametrize("name", NUMBERED)
def test_clauses_have_their_numbers(tmp_path, name):
    assert paragraphs(tmp_path / name, NUMBERED[name]) == [f"{n} {text}" for n, _, text in CLAUSES]


def test_a_list_may_start_anywhere_and_count_in_any_way(tmp_path):
    levels = level(0, "upperRoman", "Part %1") + level(1, "decimal", "%1.%2")
    saved = numbered(levels, (1, 0, "A"), (1, 1, "B"), (2, 0, "C"), (2, 0, "D"))
    assert paragraphs(tmp_path / "a.docx", saved) == [
        "Part I A",
        "I.1 B",
        "Part VII C",
        "Part VIII D",
    ]
    saved = "<ol type=i start=4><li><p>A<li hidden>B<li>C<li value=9>D</ol>"
    assert paragraphs(tmp_path / "a.html", saved) == ["iv. A", "v. C", "ix. D"]
    assert paragraphs(tmp_path / "a.md", "3. A\n1. B") == ["3. A", "4. B"]


def test_a_clauses_number_is_no_sentence():
    assert sentences("2.1. Fares rise by 5. Boats go.") == ["2.1. Fares rise by 5.", "Boats go."]


def filled_in(canvas):
    canvas.drawString(72, 700, "Cuts:")
    canvas.acroForm.textfield(value="eighteen", x=104, y=695, width=52, height=16)
    canvas.acroForm.checkbox(checked=True, x=160, y=697, size=12)
    canvas.acroForm.checkbox(checked=False, x=175, y=697, size=12)
    canvas.acroForm.choice(value="June", options=["May", "June"], x=190, y=695, width=50, height=16)


def field(data):
    return f"<w:r><w:fldChar><w:ffData>{data}</w:ffData></w:fldChar></w:r>{run(' ')}"


def rtf_field(code, data):
    return r"{\field{\*\fldinst " + code + r"{\*\formfield{" + data + r"}}}{\fldrslt}} "


FORMS = {
    "a.pdf": pdf(filled_in),
    "a.docx": word(
        p(
            f"<w:sdt><w:sdtContent>{run('Cuts: eighteen ')}</w:sdtContent></w:sdt>",
            field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'),
            field('<w:checkBox><w:default w:val="0"/></w:checkBox>'),
            field(
                '<w:ddList><w:result w:val="1"/>'
                '<w:listEntry w:val="May"/><w:listEntry w:val="June"/></w:ddList>'
            ),
        )
    ),
    "a.html": "Cuts:<input value=eighteen><input type=checkbox checked><input type=checkbox>"
    "<input type=hidden value=x><select><option>May<option selected>June</select>",
    "a.rtf": rtf(
        "Cuts: eighteen "
        + rtf_field("FORMCHECKBOX", r"\ffres1")
        + rtf_field("FORMCHECKBOX", r"\ffres25\ffdefres0")
        + rtf_field("FORMDROPDOWN", r"\ffres1{\*\ffl May}{\*\ffl June}")
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_form_has_its_answers(tmp_path, name):
    assert read(tmp_path / name, FORMS[name]).text == "Cuts: eighteen ☒ ☐ June"


def test_a_chart_gives_its_figures_as_it_shows_them(tmp_path):
    data = CategoryChartData(number_format="0.0%")
    data.categories = ["Adult", "Child"]
    data.add_series("Now", (0.07, None))
    data.add_series("June", (2 / 3, 0.5))
    deck = slides(
        lambda s: s.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, 0, Pt(99), Pt(99), data)
    )
    [chart] = (xml for name, xml in members(deck).items() if name.startswith("ppt/charts/chart"))
    document = with_part(
        word(p('<w:r><w:drawing><c:chart r:id="chart"/></w:drawing></w:r>')), "chart", chart
    )
    for name, content in (("a.pptx", deck), ("a.docx", document)):
        expected = ["| Now | June", "Adult | 7.0% | 66.7%", "Child | | 50.0%"]
        assert paragraphs(tmp_path / name, content) == expected


def test_smartart_and_a_drawing_give_their_words_in_order(tmp_path):
    point = '<pt modelId="{}"><t><p><r><t>{}</t></r></p></t></pt>'.format
    link = '<cxn srcId="{}" destId="{}" srcOrd="{}"/>'.format
    model = (
        f'<m>{point(1, "June")}{point(2, "March")}{point(3, "Boats")}<pt modelId="0" type="doc"/>'
    )
    model += f"{link(0, 1, 1)}{link(0, 2, 0)}{link(2, 3, 0)}</m>"
    saved = with_part(
        word(p('<w:r><w:drawing><dgm:relIds r:dm="d"/></w:drawing></w:r>')), "d", model
    )
    assert paragraphs(tmp_path / "a.docx", saved) == ["March", "Boats", "June"]
    saved = "<svg><title>Logo</title><text>March</text><text>June</text></svg>"
    assert paragraphs(tmp_path / "a.html", saved) == ["March", "June"]


def test_slides_are_pages_and_are_read_from_the_top(tmp_path):
    saved = slides(
        lambda s: (text_box(s, "Below.", top=200), text_box(s, "Above.")),
        lambda s: text_box(s, "Next."),
    )
    document = read(tmp_path / "a.pptx", saved)
    assert (document.text, document.pages) == ("Above.\n\nBelow.\n\nNext.", (0, 16))


ROWS = [
    ["Route", "Ticket", "Fare"],
    ["North", "Adult", "$5"],
    ["", "Child", "$2"],
    ["Dogs go free", "", "$0"],
    ["", "Bike", "$1"],
]


def merged_slide(slide):
    table = slide.shapes.add_table(5, 3, 0, 0, Pt(300), Pt(99)).table
    table.cell(1, 0).merge(table.cell(2, 0))
    table.cell(3, 0).merge(table.cell(3, 1))
    for cell, text in zip(table.iter_cells(), sum(ROWS, []), strict=True):  # noqa: RUF017
        cell.text = text


def printed_table(rows, style, widths=None):
    def page(canvas):
        table = Table(rows, widths, style=style)
        table.wrap(450, 600)
        table.drawOn(canvas, 72, 400)

    return pdf(page)


def merged(table, row, cell, spans, gaps):
    """`spans` go on the cells that are merged, and `gaps` stand for the three that are blank."""
    marks, gaps = {"North": spans[0], "Dogs go free": spans[1]}, iter(gaps)
    cells = ([cell(marks.get(t, ""), t) if t else next(gaps) for t in each] for each in ROWS)
    return table("".join(row("".join(each)) for each in cells))


def word_cell(properties, text):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{p(run(text))}</w:tc>"


def rtf_row(layout, *cells):
    return rf"\trowd{layout}\intbl " + "".join(rf"{text}\cell " for text in cells) + r"\row"


EDGES = r"\cellx1000\cellx2000\cellx3000"
TABLES = {
    "a.html": merged(
        "<table>{}</table>".format,
        "<tr>{}".format,
        "<td {}>{}".format,
        ("rowspan=2", "colspan=2"),
        ("", "", "<td>"),
    ),
    "a.docx": word(
        merged(
            "<w:tbl>{}</w:tbl>".format,
            "<w:tr>{}</w:tr>".format,
            word_cell,
            ('<w:vMerge w:val="restart"/>', '<w:gridSpan w:val="2"/>'),
            (word_cell("<w:vMerge/>", ""), "", '<w:trPr><w:gridBefore w:val="1"/></w:trPr>'),
        )
    ),
    "a.odt": odt(
        merged(
            "<table:table>{}</table:table>".format,
            "<table:table-row>{}</table:table-row>".format,
            "<table:table-cell {}><text:p>{}</text:p></table:table-cell>".format,
            ('table:number-rows-spanned="2"', 'table:number-columns-spanned="2"'),
            ("<table:covered-table-cell/>", "<table:covered-table-cell/>", "<table:table-cell/>"),
        )
    ),
    "a.rtf": rtf(
        rtf_row(EDGES, *ROWS[0])
        + rtf_row(rf"\clvmgf{EDGES}", *ROWS[1])
        + rtf_row(rf"\clvmrg{EDGES}", *ROWS[2])
        + rtf_row(r"\cellx2000\cellx3000", *ROWS[3][::2])
        + rtf_row(r"\trleft1000\cellx2000\cellx3000", *ROWS[4][1:])
    ),
    "a.pptx": slides(merged_slide),
    "a.pdf": printed_table(
        ROWS,
        [
            ("GRID", (0, 0), (-1, -1), 0.5, "grey"),
            ("SPAN", (0, 1), (0, 2)),
            ("SPAN", (0, 3), (1, 3)),
        ],
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_merged_cells_and_late_rows_keep_their_columns(tmp_path, name):
    assert paragraphs(tmp_path / name, TABLES[name]) == [
        *("Route | Ticket | Fare", "North | Adult | $5", "North | Child | $2"),
        *("Dogs go free | Dogs go free | $0", "| Bike | $1"),
    ]


WRAPPING = [
    ["Measure", "Effect on riders", "Saving"],
    [
        "Close the pier at Aldmoor",
        "Riders must walk to the North Quay, which takes twenty minutes or more",
        "£400",
    ],
    ["Raise fares", "Adults pay more", "£90"],
    [
        "End the night boats in winter and in spring",
        "Shift workers lose their only way home after ten",
        "£75",
    ],
]


@pytest.mark.parametrize("align", ["TOP", "MIDDLE"])
@pytest.mark.parametrize("rules", ["GRID", "LINEBELOW", None])
def test_a_pdfs_cell_that_wraps_is_one_cell(tmp_path, rules, align):
    style = [("VALIGN", (0, 0), (-1, -1), align)]
    style += [(rules, (0, 0), (-1, -1), 0.5, "black")] if rules else []
    saved = printed_table([[*map(Paragraph, row)] for row in WRAPPING], style, (110, 140, 60))
    assert paragraphs(tmp_path / "a.pdf", saved) == [" | ".join(row) for row in WRAPPING]


def test_a_pdfs_rows_with_no_rules_between_them_stay_apart(tmp_path):
    rules = [("BOX", (0, 0), (-1, -1), 1, "black"), ("LINEAFTER", (0, 0), (-1, -1), 1, "black")]
    saved = printed_table(ROWS[:3], [*rules, ("LINEBELOW", (0, 0), (-1, 0), 1, "black")], (90,) * 3)
    assert paragraphs(tmp_path / "a.pdf", saved)[1:] == ["North | Adult | $5", "| Child | $2"]


def test_a_heading_over_two_columns_does_not_join_them(tmp_path):
    rows = [
        ["", "2024", "", "2025", ""],
        ["£m", "H1", "H2", "H1", "H2"],
        ["Fares", "10.1", "11.2", "", "13.4"],
    ]
    style = [("SPAN", (n, 0), (n + 1, 0)) for n in (1, 3)] + [("ALIGN", (1, 0), (-1, -1), "CENTER")]
    saved = printed_table(rows, style, (60, 36, 36, 36, 36))
    assert paragraphs(tmp_path / "a.pdf", saved)[1:] == [
        "£m | H1 | H2 | H1 | H2",
        "Fares | 10.1 | 11.2 | | 13.4",
    ]


def test_a_slides_cards_are_read_one_by_one(tmp_path):
    cards = [("12%", "fare rise"), ("40", "jobs cut")]

    def draw(slide):
        for number, card in enumerate(cards):
            for line, text in enumerate(card):
                text_box(slide, text, left=20 + 410 * number, top=90 + 35 * line)

    assert paragraphs(tmp_path / "a.pptx", slides(draw)) == [*cards[0], *cards[1]]


def test_a_heading_whose_number_rises_with_the_page_is_kept(tmp_path):
    pages = [[f"Option {n}", "", text] for n, text in enumerate(("Close.", "Wait.", "Sell."), 1)]
    saved = pdf(*(lambda canvas, lines=lines: column(canvas, lines, top=790) for lines in pages))
    assert paragraphs(tmp_path / "a.pdf", saved) == [
        line for page in pages for line in page if line
    ]


def test_a_theme_may_name_a_system_colour_without_its_value(tmp_path):
    def draw(slide):
        master = slide.slide_layout.slide_master.part
        theme = master.part_related_by(RELATIONSHIP_TYPE.THEME)
        assert b'val="window" lastClr="FFFFFF"' in theme.blob
        theme.blob = theme.blob.replace(b' lastClr="FFFFFF"', b"")
        text_box(slide, "Fares rise.")

    assert paragraphs(tmp_path / "a.pptx", slides(draw)) == ["Fares rise."]
