"""Text, Markdown and HTML, in any encoding."""

import pytest

from tests.support.documents import paragraphs, read

WESTERN = "Café prices rise by £2.\n\nZoë Brandt’s union objects – loudly."
CHINESE = "市政府宣布，明年起渡轮票价上涨百分之二十。\n\n工会表示反对。"
JAPANESE = "市は来年から運賃を値上げすると発表した。\n\n組合は①反対している。"
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, encoding) for text in (WESTERN, CHINESE) for encoding in UNICODE),
        (WESTERN, "cp1252"),
        (CHINESE, "gb18030"),
        (JAPANESE, "cp932"),
        ("東京都交通局", "shift-jis"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("suffix", [".txt", ".MD", ".html"])
def test_the_same_words_read_the_same_however_saved(tmp_path, text, encoding, newline, suffix):
    saved = text.replace(" by", "\nby").replace("，", "，\n")
    if suffix == ".html":
        saved = "<p>" + saved.replace("\n\n", "\n<p>")
    content = saved.replace("\n", newline).encode(encoding)
    assert read(tmp_path / f"note{suffix}", content).text == text


def test_colours_saved_from_a_terminal_are_left_out(tmp_path):
    saved = b"\x1b[1;31mHar\x1b[Kbor\x1b[0m Transit [1m] raises fares."
    assert read(tmp_path / "log.txt", saved).text == "Harbor Transit [1m] raises fares."


@pytest.mark.parametrize(
    "text",
    [
        "Fares rise by £2.",
        "£5",
        "Pay £five now",
        "€5 fee",
        "Müller",
        "It’s “fine”.",
        "La città è più bella perché è così.",
        "Informação e ações são boas",
        "Größere Änderungen für Bürger",
        "Nothing but ASCII here. " * 9000 + "Then £2.",
    ],
    ids=lambda text: text[-12:],
)
def test_a_windows_note_keeps_its_signs_and_the_guess_is_told(tmp_path, text):
    said = []
    assert read(tmp_path / "a.txt", text.encode("cp1252"), said=said).text == text
    assert "a.txt is read as Windows-125" in said[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("王伟,工人", "gb18030"),
        ("Городской совет повысил цены на проезд.", "cp1251"),
        ("시의회는 내년부터 요금을 인상한다고 발표했다.", "cp949"),
        ("政府宣佈，明年起渡輪票價上漲。", "big5"),
        ("Rada miasta podniosła ceny biletów, mieszkańcy są źli.", "cp1250"),
    ],
)
def test_other_encodings_are_read_and_named(tmp_path, text, encoding):
    said = []
    assert read(tmp_path / "a.txt", text.encode(encoding), said=said).text == text
    assert "If that is wrong, give --encoding" in said[0]
    assert read(tmp_path / "a.txt", encoding="koi8-r").text != text
    assert read(tmp_path / "a.txt", encoding=encoding).text == text


def test_a_given_encoding_leaves_unicode_files_alone(tmp_path):
    assert read(tmp_path / "a.txt", WESTERN, encoding="gb18030").text == WESTERN


def test_a_page_is_taken_at_its_word_unless_it_is_plainly_unicode(tmp_path):
    page = '<meta charset="windows-1251"><p>Да'
    for encoding in ("cp1251", "utf-8"):
        assert read(tmp_path / "a.html", page.encode(encoding)).text == "Да"


def test_wrapped_lines_are_joined_and_unwrapped_ones_are_paragraphs(tmp_path):
    whole = [
        "Fares to rise",
        "The board met on Tuesday and agreed, after a long debate with Mayor Elena Marsh, that "
        "fares will rise in June. Riders of the Island line will pay the most.",
        "Day tickets",
        "Season tickets",
    ]
    wrapped = (
        "Fares to rise\nThe board met on Tuesday and agreed, after a long debate with Mayor\n"
        "Elena Marsh, that fares will rise in June. Riders of the Island line\n"
        "will pay the most.\n- Day tickets\n- Season tickets\n"
    )
    for saved in (wrapped, "\r\n".join(whole), "\n \n\n".join(whole)):
        assert paragraphs(tmp_path / "a.txt", saved) == whole


def test_only_characters_that_spell_nothing_are_dropped(tmp_path):
    saved = "Cafe\u0301\u00a0of\u00adﬁce\u200b \u200fمی\u200cخواهم 👩\u200d🔧\x1a"
    assert read(tmp_path / "a.txt", saved).text == "Café office می\u200cخواهم 👩\u200d🔧"


def test_markdown_loses_its_markup_and_keeps_its_words(tmp_path):
    saved = (
        "# Fares\n**Harbor** Transit [said](x.html) so &amp; <b>more</b>.\n\n- one\n- two\n\n"
        "| Zone | Fare |\n|---|---|\n| A | $4 |\n\n```\n<kept>\n```\n"
    )
    said = "Harbor Transit said so & more."
    expected = ["Fares", said, "one", "two", "Zone | Fare", "A | $4", "<kept>"]
    assert paragraphs(tmp_path / "note.md", saved) == expected


def test_what_a_reader_of_markdown_would_not_see_is_not_ingested(tmp_path):
    saved = (
        "---\nstatus: embargoed\ntags:\n  - fares\n---\n"
        "Fares rise <!-- legal: hide\n\nthe layoffs --> by ~~40%~~ 25% on <date>.\n\n---\n"
        "Signed <name>, <title>."
    )
    expected = ["Fares rise by 25% on <date>.", "Signed <name>, <title>."]
    assert paragraphs(tmp_path / "note.md", saved) == expected


def test_a_web_page_gives_what_its_reader_sees(tmp_path):
    page = """<!DOCTYPE html><title>Tab</title><style>p {}</style><script>"<p>code"</script>
        <nav><a href=/>Home</a></nav><h1>Fares</h1><!-- legal: hide -->
        <p>Har<b>bor</b> Transit
           raises fares <del>40%</del> <ins>25%</ins> to &pound;4.
        <p hidden>Layoffs<p>Elena Marsh<br>Mayor
        <div style="display: none"><p>Draft</div><ul><li>one<li>two</ul>
        <table><tr><th>Zone<th>Fare<tr><td><p>A<p>B<td>£4</table>
        <table><tr><td><td><p>A frame.<p>Two paragraphs.</table></body></html>Late."""
    assert paragraphs(tmp_path / "a.htm", page) == [
        *("Fares", "Harbor Transit raises fares 25% to £4.", "Elena Marsh", "Mayor", "one", "two"),
        *("Zone | Fare", "A B | £4", "A frame.", "Two paragraphs.", "Late."),
    ]


def test_a_page_that_never_closes_its_tags_is_read_to_its_end(tmp_path):
    assert paragraphs(tmp_path / "a.html", "<div>a" * 3000 + "<p>End")[-1] == "End"
