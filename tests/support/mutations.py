"""Seeded damage to a sound input. `FUZZ=100 pytest -k fuzz` tries a hundred times as many."""

import os
from random import Random

from tests.support.documents import members, zipped

_SIGNS = [
    *(bytes([sign]) for sign in b"\0\t\n\r\f \"'#%&*,-.:;<=>?@[\\]`{|}~!"),
    *(b"\xff\xfe", b"\xef\xbb\xbf", b"\xed\xa0\x80", b"\xc2\x85", b"\\ud800", b"&#xD800;"),
    *(b"-1", b"0", b"1e999", b"nan", b"NaN", b"9" * 30, b"9" * 5000, b"null", b"<<: ", b"```"),
    *("é².٣\u2028\u0301İß𝔸"[n].encode() for n in range(9)),
]


def damaged(data, count):
    """Each with its seed, which names it in a failure."""
    for seed in range(count * int(os.environ.get("FUZZ", "1"))):
        random = Random(seed)
        if data.startswith(b"PK") and random.random() < 0.8:  # Or only the checksum is tried.
            parts = members(data)
            name = random.choices([*parts], [len(part) ** -0.2 for part in parts.values()])[0]
            main = [name for name in parts if name.endswith(("document.xml", "sheet1.xml"))]
            name = random.choice([name, *main])
            yield seed, zipped(parts | {name: _mutated(parts[name], random)})
        else:
            yield seed, _mutated(data, random)


def _mutated(data, random):
    for _ in range(random.choice([1, 1, 2, 6])):
        at, other = random.randint(0, len(data)), random.randint(0, len(data))
        digits = [n for n in range(at, min(at + 60, len(data))) if data[n : n + 1].isdigit()]
        piece = data[other : other + random.randint(1, 40)]
        data = random.choice(
            [
                data[:at] + random.choice(_SIGNS) + data[at:],
                data[:at] + random.choice(_SIGNS) + data[at + 1 :],
                data[:at] + random.randbytes(1) + data[at + 1 :],
                data[:at] + data[at + random.randint(1, 20) :],
                data[:at] + piece * random.choice([1, 1, 50]) + data[at:],
                data[: digits[0]] + random.choice(_SIGNS) + data[digits[0] + 1 :]
                if digits
                else data[:at],
            ]
        )
    return data
