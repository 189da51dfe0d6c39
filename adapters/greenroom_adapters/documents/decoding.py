"""From bytes to text. Where two readings are about as likely, the user is asked."""

import codecs
import re
from collections.abc import Callable

from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import one_line

_MARKS = {  # UTF-32's begins with UTF-16's.
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "UTF-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "UTF-16",
    (codecs.BOM_UTF8,): "UTF-8",
}
_WESTERN, _CHINESE, _JAPANESE = "cp1252", "gb18030", "cp932"
_NAMES = {_WESTERN: "Windows-1252", _CHINESE: "GB18030", _JAPANESE: "Shift-JIS"}
# Files with these labels nearly always use the larger set, so browsers read them so too.
_WIDER = {
    **dict.fromkeys(("ascii", "iso8859-1"), _WESTERN),
    **dict.fromkeys(("gb2312", "gbk"), _CHINESE),
    "shift_jis": _JAPANESE,
}
_RIVALS = ("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp949", "big5", "euc-jp")
_NOT_WESTERN = re.compile(r"[À-ÿ]{4}|[a-zà-ÿ][¡-¬¯-³¸-¿ŠŒŽŸ][a-zà-ÿ]|[ƒˆ˜¤¦¨¬¯¸]")
_NEARLY, _CLEARLY = 0.75, 2
_SAMPLE = 100_000
_BINARY = re.compile("[\0-\x06\x0e-\x19]")


def known_encoding(label: str) -> str | None:
    try:
        b"a".decode(label, "ignore")  # Some codecs, such as base64, are not for text.
        name = codecs.lookup(label).name
    except (LookupError, ValueError):
        return None
    return _WIDER.get(name, name)


def decode(data: bytes, name: str, given: str | None, say: Callable[[str], None]) -> str:
    """`given` is for a file that is not plainly Unicode, so one folder can hold both kinds."""
    encoding = next((named for marks, named in _MARKS.items() if data.startswith(marks)), None)
    encoding = encoding or _unmarked_unicode(data, given) or given
    if encoding is None and b"\0" in data:
        raise _not_text(name)
    if encoding is None:
        encoding = _likeliest(data, name)
        say(f"{name} is read as {_NAMES[encoding]}. If that is wrong, give --encoding.")
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        start, end = getattr(error, "start", 0), getattr(error, "end", 0)
        if end >= len(data) and re.search("end of|truncated|incomplete", str(error)):
            raise BadInput(f"{name} is truncated: it ends in the middle of a character.") from None
        line = len((data[:start].decode(encoding, "ignore") + ".").splitlines())
        raise BadInput(
            f"{name}, line {line}: this is not {_NAMES.get(encoding, encoding)} text. "
            "Save the file again as UTF-8, or give the right --encoding."
        ) from None
    if "\0" in text or 20 * len(_BINARY.findall(text, 0, _SAMPLE)) > len(text[:_SAMPLE]):
        raise _not_text(name)
    return text.removeprefix("\ufeff")


def _unmarked_unicode(data: bytes, given: str | None) -> str | None:
    if b"\0" in data or (given or "").startswith(("utf-16", "utf-32")):
        # In UTF-16, every space and line ending has its zero on the same side.
        even, odd = (data[side:_SAMPLE:2].count(0) for side in (0, 1))
        if len(data) % 2 == 0 and max(even, odd) > 4 * min(even, odd) and not _is_padded(data):
            return given if "utf-" in (given or "") else "UTF-16-LE" if odd > even else "UTF-16-BE"
        return None if b"\0" in data or not data.isascii() else "UTF-8"
    text = data.decode("UTF-8", "ignore")
    stray = len(data) - len(text.encode())
    sound = len(text) - len(text.encode("ascii", "ignore"))
    # With a few stray bytes it is damaged UTF-8, which any other reading would garble throughout.
    return "UTF-8" if not stray or (sound > stray and not given) else None


def _is_padded(data: bytes) -> bool:
    """Text of single bytes with a stray zero in it, which as UTF-16 would pass for Chinese."""
    zeros, spaces = data.count(0), data.count(b" ")
    is_utf8 = len(data.decode("UTF-8", "ignore").encode()) == len(data)
    has_bare_spaces = spaces > 2 * zeros and 12 * spaces > len(data)
    return 4 * zeros < len(data) and (is_utf8 or has_bare_spaces)


def _likeliest(data: bytes, name: str) -> str:
    import chardet

    # Lines of plain ASCII say nothing, and could fill the whole sample.
    lines = (line for line in data.splitlines() if not line.isascii())
    sample = bytearray()
    while len(sample) < _SAMPLE and (line := next(lines, None)):
        sample += line + b"\n"
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=[*_NAMES, *_RIVALS]
    )
    scores = {known_encoding(guess["encoding"] or ""): guess["confidence"] for guess in guesses}
    readings: dict[str, str] = {}
    for encoding in sorted([*_NAMES, *_RIVALS], key=lambda e: -scores.get(known_encoding(e), 0)):
        if "\ufffd" not in (text := sample.decode(encoding, "replace")):
            readings[encoding] = text
    if not readings:
        raise _not_text(name)
    first, second, *_ = (*(scores.get(known_encoding(e), 0) for e in readings), 0)
    best, western = next(iter(readings)), readings.get(_WESTERN)
    likely = western == readings[best] or scores.get(_WESTERN, 0) >= _NEARLY * first
    if western and likely and _is_western(western):
        return _WESTERN
    if best in _NAMES and first > _CLEARLY * second:
        return best
    raise _ambiguous(name, readings)


def _is_western(text: str) -> bool:
    return 500 * len(_NOT_WESTERN.findall(text)) <= len(text) - 1


def _ambiguous(name: str, readings: dict[str, str]) -> BadInput:
    shown: dict[str, str] = {}
    for encoding in dict.fromkeys([*list(readings)[:2], *(e for e in _NAMES if e in readings)]):
        text = readings[encoding]
        start = next((place for place, letter in enumerate(text) if not letter.isascii()), 0)
        shown.setdefault(one_line(text[max(start - 10, 0) : start + 20]), encoding)
    options = (f"  --encoding {_NAMES.get(e, e).lower():13} {text}" for text, e in shown.items())
    ask = f"The encoding of {name} is ambiguous. Save it as UTF-8, or say which of these is right:"
    return BadInput("\n".join([ask, *options]))


def _not_text(name: str) -> BadInput:
    return BadInput(f"{name} is not plain text, whatever its name. If it is, give --encoding.")
