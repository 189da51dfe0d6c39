"""The numbers of lists, headings and clauses, which files leave to the program to count."""

from greenroom_adapters.documents.signs import TICKS

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_CHINESE = "〇一二三四五六七八九"
_LARGEST = 3999


def numeral(number: int, style: str) -> str:
    """`style` is as Word, PowerPoint, OpenDocument, HTML or CSS names it."""
    kind = style.casefold()
    if kind in ("none", ""):
        return ""
    if not 0 < number <= _LARGEST:
        return str(number)
    is_upper = style in ("A", "I") or "upper" in kind or "Uc" in style
    if kind == "i" or "roman" in kind:
        return _roman(number).upper() if is_upper else _roman(number)
    if kind == "a" or any(word in kind for word in ("letter", "alpha", "latin")):
        letters = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
        return letters.upper() if is_upper else letters
    if any(word in kind for word in ("chinese", "chs", "cjk", "ideograph", "japanese", "一")):
        return _chinese(number)
    if ("circle" in kind or "①" in kind) and number <= 20:
        return chr(ord("①") + number - 1)
    return f"{number:02}" if "zero" in kind else str(number)


def bullet(sign: str) -> str:
    """Only a tick, a cross or a box says anything."""
    return f"{sign.strip()} " if sign.strip() in tuple(TICKS) else ""


def _roman(number: int) -> str:
    written = ""
    for value, letters in _ROMAN:
        times, number = divmod(number, value)
        written += letters * times
    return written


def _chinese(number: int) -> str:
    tens, units = divmod(number, 10)
    if not 0 < tens < 10:
        return "".join(_CHINESE[int(digit)] for digit in str(number))
    return f"{_CHINESE[tens] if tens > 1 else ''}十{_CHINESE[units] if units else ''}"
