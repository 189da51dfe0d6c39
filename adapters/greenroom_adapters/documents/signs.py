"""Raised and lowered text, and symbol fonts, as plain characters that mean the same."""

import re

UNKNOWN = "\ufffd"

_RAISED = str.maketrans("0123456789+-−–=()aoenb,", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ªºᵉⁿᵇ,")
_LOWERED = str.maketrans("0123456789+-−–=()aeoxn", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₐₑₒₓₙ")
_LEVEL = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_HARMLESS = re.compile(r"TM|SM|st|nd|rd|th|er|re|ème|[^\w+−–-]*|\[\w+\]", re.IGNORECASE)
_NOTE_MARK = re.compile(
    r"(?=[⁰¹²³⁴-⁹])(?:(?<=[^\W\d⁰¹²³⁴-⁹]{4})|(?<=[%.;:!?”。\u4e00-\u9fff]))"
    r"(?<!metre)(?<!meter)(?<!etres)(?<!eters)(?<!mile)(?<!miles)(?<!inch)(?<!feet)(?<!米)"
    r"[⁰¹²³⁴-⁹]+(?:[,⁻][⁰¹²³⁴-⁹]+)*"
)
# Two raised digits after a price may be its cents, and one after 10 is a power.
_AFTER_MONEY = re.compile(
    r"([$£€¥₹] ?(?!10[²³⁴-⁹](?![⁰¹²³⁴-⁹])|\d+[⁰¹²³⁴-⁹]{2})\d[\d.,]{0,20}(?:k|m|bn)?)([⁰¹²³⁴-⁹]+)"
)
_HAS_RAISED = re.compile("[⁰¹²³⁴-⁹]")


def _font(*rows: tuple[int, str]) -> dict[int, str]:
    return {code: sign for first, signs in rows for code, sign in enumerate(signs, first)}


_BULLETS = dict.fromkeys((0x6C, 0x6E, 0x75, 0x76, 0x77, 0x9F, 0xA0, 0xA7, 0xD8), "•")
_BOXES = dict.fromkeys((0x6F, 0x70, 0x71, 0x72, 0xA8), "☐")
_FONTS = {
    "symbol": _font(
        (0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾"),
        (0x61, "αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"),
        (0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"),
        (0xF1, "〉∫"),
    ),
    "wingdings": _BULLETS
    | _BOXES
    | _font((0x28, "☎✆✉✉"), (0x4A, "☺😐☹"), (0x78, "☒"), (0xAB, "★"), (0xFB, "✗✓☒☑"))
    | _font((0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩"), (0xDF, "←→↑↓↖↗↙↘←→↑↓"), (0xEF, "⇦⇨⇧⇩")),
    "wingdings2": _font((0x4F, "✗✓☒☑☒☒"), (0x97, "••"), (0x2A, "☐"), (0x30, "☐"), (0xA3, "☐")),
    "wingdings3": _font((0x21, "←→↑↓"), (0x70, "▲▼△▽◀▶")),
    "webdings": _font((0x61, "✓"), (0x63, "☐"), (0x72, "✗"), (0x35, "▲▼")),
}
_FONT_NAME = re.compile(r"(?:[a-z]{6}\+)?(symbol|wingdings[23]?|webdings)(?:mt|regular|ps)?")
_PRIVATE = re.compile("[\uf020-\uf0ff]")
_UNNAMED = _FONTS["symbol"] | {0xA7: "•"} | _font((0xFB, "✗✓☒☑"))
_BYTES = {bytes([code]).decode("cp1252", "ignore"): code for code in range(0x20, 0x100)}
TICKS = "✓✔✗✘☐☑☒"


def shifted(text: str, rise: int) -> str:
    """Raised if `rise` is above zero, and lowered if below."""
    bare = text.strip()
    if not rise or _HARMLESS.fullmatch(bare):
        return text
    signs, mark = (_RAISED, "^") if rise > 0 else (_LOWERED, "_")
    if all(ord(letter) in signs for letter in bare):
        return text.translate(signs)
    return text.replace(bare, f"{mark}({bare})")


def notes_set_apart(text: str) -> str:
    """A raised number after a word, a stop or a price is a note mark, and no part of them."""
    if not _HAS_RAISED.search(text):
        return text
    text = _AFTER_MONEY.sub(lambda found: f"{found[1]} [{found[2].translate(_LEVEL)}]", text)
    return _NOTE_MARK.sub(lambda found: f" [{found[0].translate(_LEVEL).replace('⁻', '-')}]", text)


def symbol_font(name: str) -> str:
    """Its key, or nothing for an ordinary font."""
    found = _FONT_NAME.fullmatch(re.sub(r"[\s'\"_-]", "", name.casefold()))
    return found[1] if found else ""


def drawn(text: str, font: str) -> str:
    """What a symbol font shows for these characters. Files put its codes at 0 or at U+F000."""

    def sign(letter: str) -> str:
        code = ord(letter) - 0xF000 if _PRIVATE.match(letter) else _BYTES.get(letter)
        return letter if code is None or code == 0x20 else _FONTS[font].get(code, UNKNOWN)

    return "".join(map(sign, text)) if font else text


def without_private_codes(text: str) -> str:
    """Where the font's name was lost, as in pasted text, it is nearly always Symbol."""
    return _PRIVATE.sub(lambda found: _UNNAMED.get(ord(found[0]) - 0xF000, UNKNOWN), text)
