"""Figures keep their meaning, in every form."""

import pytest
from reportlab.platypus import Paragraph

from tests.support.documents import p, paragraphs, pdf, read, run, word
from tests.support.office import mail, odt, odt_span, rtf, slides, text_box


def typeset(markup):
    def page(canvas):
        paragraph = Paragraph(markup)
        paragraph.wrap(450, 100)
        paragraph.drawOn(canvas, 72, 700)

    return pdf(page)


def shifted(suffix, before, text, after, way):
    sign, name = (1, "super") if way == "sup" else (-1, "sub")
    html = f"{before}<{way}>{text}</{way}>{after}"
    return {
        "html": lambda: html,
        "css.html": lambda: (
            f"<style>.a{{vertical-align:{name}}}</style>{before}<b class=a>{text}</b>{after}"
        ),
        "md": lambda: html,
        "pdf": lambda: typeset(html),
        "docx": lambda: word(
            p(run(before), run(text, f'<w:vertAlign w:val="{name}script"/>'), run(after))
        ),
        "pptx": lambda: slides(
            lambda s: text_box(s, before, (text, {"baseline": f"{sign}0000"}), after)
        ),
        "odt": lambda: odt_span(
            f"<text:p>{before}<span>{text}</span>{after}</text:p>",
            f'style:text-position="{name} 58%"',
        ),
        "rtf": lambda: rtf(f"{before}{{\\{name} {text}}}{after}"),
    }[suffix]()


@pytest.mark.parametrize("suffix", ["html", "css.html", "md", "pdf", "docx", "pptx", "odt", "rtf"])
@pytest.mark.parametrize(
    ("before", "text", "after", "way", "expected"),
    [
        ("It is $5", "1", " in March.", "sup", "It is $5 [1] in March."),
        ("Up to 10", "-6", " of it.", "sup", "Up to 10⁻⁶ of it."),
        ("Less CO", "2", ", we hope.", "sub", "Less CO₂, we hope."),
    ],
)
def test_raised_and_lowered_text(tmp_path, suffix, before, text, after, way, expected):
    assert (
        read(tmp_path / f"a.{suffix}", shifted(suffix, before, text, after, way)).text == expected
    )


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("On the 1<sup>st</sup> of May", "On the 1st of May"),
        ("40 m<sup>2</sup>, or 40 metres<sup>2</sup>", "40 m², or 40 metres²"),
        ("says Marsh<sup>1,2</sup> and 4%<sup>3</sup>", "says Marsh [1,2] and 4% [3]"),
        ("$5<sup>99</sup> or $10<sup>6</sup>", "$5⁹⁹ or $10⁶"),
        ("2<sup>k+1</sup>", "2^(k+1)"),
    ],
)
def test_a_note_mark_is_told_from_a_power(tmp_path, written, expected):
    assert read(tmp_path / "a.html", written).text == expected


def stacked(canvas):
    canvas.drawString(72, 700, "Pay 1")
    canvas.setFontSize(8)
    canvas.drawString(104, 706, "1")
    canvas.drawString(104, 696, "2")
    canvas.line(103, 703.5, 109.5, 703.5)
    canvas.setFontSize(12)
    canvas.drawString(114, 700, "fares.")


HALF = "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num>"
HALF += "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>"
MATHML = "<math><semantics><mfrac><mn>1</mn><mn>2</mn></mfrac>"
MATHML += "<annotation>x</annotation></semantics></math>"
OBJECT = '<draw:frame><draw:object xlink:href="./Half"/><draw:image/></draw:frame>'
FRACTIONS = {
    "a.docx": word(p(run("Pay 1"), HALF, run(" fares."))),
    "old.docx": word(
        p(run("Pay 1"), r"<w:r><w:instrText> EQ \f(1,2)</w:instrText></w:r>", run(" fares."))
    ),
    "a.html": f"Pay 1{MATHML} fares.",
    "a.odt": odt(f"<text:p>Pay 1{OBJECT} fares.</text:p>", Half=MATHML),
    "a.rtf": rtf(
        r"Pay 1{\mmath{\*\moMath{\mf{\mfPr}{\mnum{\mr 1}}{\mden{\mr 2}}}}{\mmathPict}} fares."
    ),
    "a.pdf": pdf(stacked),
}


@pytest.mark.parametrize("name", FRACTIONS)
def test_one_and_a_half_is_not_112(tmp_path, name):
    assert read(tmp_path / name, FRACTIONS[name]).text == "Pay 1 1/2 fares."


def test_an_equation_keeps_its_brackets_roots_and_powers(tmp_path):
    top = "<mrow><msup><mi>x</mi><mn>2</mn></msup><mo>+</mo><mn>1</mn></mrow>"
    saved = f"<math><mi>y</mi><mo>=</mo><mfrac>{top}<msqrt><mn>3</mn></msqrt></mfrac></math>"
    assert read(tmp_path / "a.html", saved).text == "y=(x²+1)/(√3)"


def in_symbols(canvas):
    text = canvas.beginText(72, 700)
    for font, words in (
        ("Symbol", "−"),
        ("Helvetica", "4% "),
        ("Symbol", "≥"),
        ("Helvetica", " 67 "),
        ("ZapfDingbats", "✓"),
    ):
        text.setFont(font, 12)
        text.textOut(words)
    canvas.drawText(text)


def on_a_slide(slide):
    box = text_box(slide, "-", "4% ", "\uf0b3", " 67 ", "ü")
    for each, font in zip(
        box.text_frame.paragraphs[0].runs[::2], ("Symbol", "Symbol", "Wingdings"), strict=True
    ):
        each.font.name = font


TICK = '<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>'
SYMBOL = '<w:rFonts w:ascii="Symbol"/>'
SYMBOLS = {
    "a.docx": word(p(run("-", SYMBOL), run("4% "), run("\uf0b3", SYMBOL), run(" 67 "), TICK)),
    "a.html": "<font face=Symbol>-</font>4% <font face=Symbol>³</font> 67 "
    "<b style='font-family: Wingdings'>ü</b>",
    "a.rtf": rtf(r"{\f1 -}4% {\f1\'b3} 67 {\f3\'fc}"),
    "a.odt": odt_span(
        "<text:p><span>\uf02d</span>4% <span>\uf0b3</span> 67 ✓</text:p>",
        'style:font-name="Symbol"',
    ),
    "a.pptx": slides(on_a_slide),
    "a.pdf": pdf(in_symbols),
    "a.txt": "\uf02d4% \uf0b3 67 \uf0fc",
}


@pytest.mark.parametrize("name", SYMBOLS)
def test_a_symbol_font_gives_its_signs(tmp_path, name):
    assert read(tmp_path / name, SYMBOLS[name]).text == "−4% ≥ 67 ✓"


def test_a_sign_that_is_not_known_is_marked_and_told(tmp_path):
    said, saved = [], word(p(run("Call "), TICK.replace("F0FC", "F04E")))
    assert read(tmp_path / "a.docx", saved, said=said).text == "Call \ufffd"
    assert "signs that could not be read" in said[0]


def test_a_joined_arabic_sign_keeps_its_letters_in_order(tmp_path):
    letters = b"3 beginbfchar <41><062E> <42><06440627> <43><0644> endbfchar"
    saved = (
        b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F<</Type/Font"
        b"/Subtype/Type1/BaseFont/Helvetica/ToUnicode 5 0 R>>>>>>>>endobj\n"
        b"4 0 obj<<>>stream\nBT /F 12 Tf 90 700 Td (CBA) Tj ET\nendstream endobj\n"
        b"5 0 obj<<>>stream\n" + letters + b"\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF"
    )
    assert read(tmp_path / "a.pdf", saved).text == "خلال"
    assert read(tmp_path / "a.txt", "خ\ufefcل").text == "خلال"


def test_mail_and_rich_text_keep_their_characters(tmp_path):
    assert paragraphs(tmp_path / "a.eml", mail("£5<sup>1</sup> 票价")) == ["Fares", "£5 [1] 票价"]
    saved = rtf(r"\'a35 \u8722?4% {\f2\'c6\'b1\'bc\'db} \uc0\u-10179\u-8704  \{x\}")
    assert read(tmp_path / "a.rtf", saved).text == "£5 −4% 票价 😀 {x}"


def test_a_sites_style_sheet_does_not_run_figures_together(tmp_path):
    css = (
        "<style>sup {vertical-align: baseline; top: -.5em} p {display: flex} i:after {content: '%'}"
    )
    saved = f"{css}</style>$10<sup>1</sup><p><b>2024</b><b>40 jobs</b><i>4</i>"
    assert paragraphs(tmp_path / "a.html", saved) == ["$10 [1]", "2024 40 jobs 4%"]


def test_figures_that_are_set_out_with_tabs_stay_apart(tmp_path):
    for name, saved in (("a.docx", word("Posts\t12\t300")), ("a.txt", "Posts\t12\t300")):
        assert read(tmp_path / name, saved).text == "Posts | 12 | 300"
