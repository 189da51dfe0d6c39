"""The words and figures in Office's charts and SmartArt."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

from greenroom_adapters.documents.archives import Element, attribute, tag_of
from greenroom_adapters.documents.grid import Cell, table
from greenroom_adapters.documents.sight import Look, Omission, Sight
from greenroom_adapters.documents.signs import symbol_font

_COLUMNS = ("cat", "xVal", "val", "yVal", "bubbleSize")


def graphic(data: Element, part: Callable[[str], Element], sight: Sight) -> str:
    """That of a `chart` or a `relIds`. `part` finds one of the file's parts by its id."""
    if tag_of(data) == "chart":
        return _chart(part(attribute(data, "id")), sight)
    return "\n\n".join(["", *_steps(part(attribute(data, "dm")), sight), ""])


def run_look(properties: Element | None) -> Look:
    if properties is None:
        return Look()
    is_struck = properties.get("strike", "noStrike") != "noStrike"
    is_unpainted = properties.find("{*}noFill") is not None and properties.find("{*}ln/*") is None
    rise = float(properties.get("baseline", "0").rstrip("%"))
    return Look(
        unseen=Omission.STRUCK if is_struck else Omission.HIDDEN if is_unpainted else None,
        rise=(rise > 0) - (rise < 0),
        font=symbol_font(attribute(properties.find("{*}latin"), "typeface")),
    )


def _words(holder: Element, sight: Sight) -> str:
    return " ".join(
        "".join(
            sight.shown(run.findtext("{*}t") or " ", run_look(run.find("{*}rPr")))
            for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br")
        )
        for paragraph in holder.iter("{*}p")
    )


def _steps(model: Element, sight: Sight) -> Iterator[str]:
    """Each point comes before those under it."""
    points = {point.get("modelId", ""): point for point in model.iter("{*}pt")}
    under = defaultdict(list)
    for link in sorted(model.iter("{*}cxn"), key=lambda link: int(link.get("srcOrd", "0"))):
        if link.get("type", "parOf") == "parOf":
            under[link.get("srcId", "")].append(link.get("destId", ""))
    waiting = sorted(points, key=lambda id: points[id].get("type") != "doc")[::-1]
    while waiting:
        if (point := points.pop(id := waiting.pop(), None)) is not None:
            yield _words(point, sight)
            waiting += under[id][::-1]


def _chart(chart: Element, sight: Sight) -> str:
    """A column for each series, beside the categories. Series that were filtered out lie deeper."""
    tables = defaultdict[tuple[str, ...], list[list[str]]](list)
    for series in chart.iterfind("{*}chart/{*}plotArea/*/{*}ser"):
        name = series.findtext("{*}tx//{*}v") or ""
        found = [e for e in series if tag_of(e) in _COLUMNS]
        labels = [_points(e) for e in found if tag_of(e) in _COLUMNS[:2]] or [[]]
        tables[("", *labels[0])] += (
            [name, *_points(e)] for e in found if tag_of(e) in _COLUMNS[2:]
        )
    for data in chart.iterfind("{*}chartData/{*}data"):  # Waterfalls, funnels and the like.
        tables[()] += (["", *_points(dimension)] for dimension in data)
    text = "\n\n".join(["", *(_words(title, sight) for title in chart.iter("{*}title"))])
    for categories, values in tables.items():
        columns = [list(categories), *values] if any(categories) else values
        length = max(map(len, columns), default=0)
        rows = ([Cell(c[n] if n < len(c) else "") for c in columns] for n in range(length))
        text += table(rows, sight.name)
    return f"{text}\n\n"


def _points(data: Element) -> list[str]:
    """Categories in several levels are joined, the outermost first."""
    levels = list(data.iter("{*}lvl")) or [data]
    code = data.findtext(".//{*}formatCode") or attribute(levels[0], "formatCode")
    found = [
        {
            int(p.get("idx", "0")): "".join(map(str, p.itertext())).strip()
            for p in level.iter("{*}pt")
        }
        for level in levels
    ]
    count = max((place for level in found for place in level), default=-1) + 1
    for outer in found[1:]:
        for place in range(count):
            outer.setdefault(place, outer.get(place - 1, ""))
    return [" ".join(_formatted(f.get(n, ""), code) for f in found[::-1]) for n in range(count)]


def _formatted(value: str, code: str) -> str:
    if not code or not re.fullmatch(r"-?\d+(\.\d+)?(E[+-]?\d+)?", value, re.IGNORECASE):
        return value
    if is_date_format(code):
        return str(from_excel(float(value))).removesuffix(" 00:00:00")
    bare = re.sub(r'"[^"]*"|\\.|\[[^]]*\]', "", code.partition(";")[0])
    number = float(value) * (100 if "%" in bare else 1)
    digits = re.search(r"[0#](?:\.([0#]+))?(?![0#,.E])", bare)
    figure = (
        f"{abs(number):.{len(digits[1] or '')}f}"
        if digits and not re.search(r"[0#],(?![0#])", bare)
        else f"{abs(number):.15g}"
    )
    currency = re.search(r"(?<!\[)[$£€¥₹]", code)
    sign, unit = "−" if number < 0 else "", "%" if "%" in code else ""
    return f"{sign}{currency[0] if currency else ''}{figure}{unit}"
