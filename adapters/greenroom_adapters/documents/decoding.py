"""From bytes to text."""

import codecs
from collections.abc import Callable

import chardet

from greenroom_simulation.errors import BadInput

_PLAIN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
_NAMES = {
    "utf-16-le": "UTF-16-LE",
    "utf-16-be": "UTF-16-BE",
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "iso8859-2": "ISO-8859-2",
    "cp1251": "Windows-1251",
    "koi8-r": "KOI8-R",
    "gb18030": "GB18030",
    "big5hkscs": "Big5",
    "cp932": "Shift-JIS",
    "cp949": "CP949",
}
_WEIGHTS = {"cp1252": 1.5}
"""A short note with one pound sign or accent fits other encodings about as well."""
# Files with these labels nearly always use the larger set, so browsers read them so too.
_WIDER = {
    **dict.fromkeys(("ascii", "iso8859-1"), "cp1252"),
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    "shift_jis": "cp932",
}


def known_encoding(label: str) -> str | None:
    try:
        b"a".decode(label, "ignore")  # Some codecs, such as base64, are not for text.
        name = codecs.lookup(label).name
    except (LookupError, ValueError):
        return None
    return _WIDER.get(name, name)


def decode(data: bytes, name: str, given: str | None, say: Callable[[str], None]) -> str:
    """`given` is for a file that is not plainly Unicode, so one folder can hold both kinds."""
    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        include_encodings=[*_PLAIN, *_NAMES],
        max_bytes=len(data) or 1,
        compat_names=False,
    )
    found = max(guesses, key=lambda g: g["confidence"] * _WEIGHTS.get(g["encoding"] or "", 1))
    encoding = found["encoding"] if found["encoding"] in _PLAIN else given or found["encoding"]
    if encoding in _NAMES and not given:
        say(f"{name} is read as {_NAMES[encoding]}. If that is wrong, give --encoding.")
    encoding = encoding or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        before = data[: getattr(error, "start", 0)].decode(encoding, "ignore")
        raise BadInput(
            f"{name}, line {len(f'{before}.'.splitlines())}: this is not "
            f"{_NAMES.get(encoding, encoding.upper())} text. The file may be cut short or damaged. "
            "Save it again as UTF-8, or give the right --encoding."
        ) from None
    if "\0" in text:
        raise BadInput(f"{name} is not plain text, whatever its name. If it is, give --encoding.")
    return text.removeprefix("\ufeff")
