"""What a smoke test found, as text, JSON and JUnit XML."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

from greenroom._runtime.throughput import Level

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_HEADINGS = (
    "At once",
    "Turns a minute",
    "Prompt tokens/s",
    "Reply tokens/s",
    "Cache hits",
    "Schema failures",
)


@dataclass(frozen=True)
class Check:
    name: str
    detail: str
    seconds: float
    exit_status: int = 0


@dataclass(frozen=True)
class Result:
    checks: Sequence[Check]
    """Those that passed, followed by the one that failed, if any."""
    not_reached: Sequence[str]
    load: Sequence[Level] = ()

    @property
    def exit_status(self) -> int:
        return self.checks[-1].exit_status

    def as_text(self) -> str:
        found = (
            f"{'FAILED' if c.exit_status else 'ok':6} {c.name}: {c.detail}" for c in self.checks
        )
        lines = [line.replace("\n", "\n       ") for line in found]
        if self.not_reached:
            lines.append(f"Not reached: {', '.join(self.not_reached)}")
        if self.load:
            lines += ["", *map(_row, [_HEADINGS, *map(_cells, self.load)])]
        return "\n".join(lines)

    def as_json(self) -> dict[str, object]:
        checks = [
            {"name": c.name, "ok": not c.exit_status, "detail": c.detail, "seconds": c.seconds}
            for c in self.checks
        ]
        return {
            "ok": not self.exit_status,
            "checks": checks,
            "not_reached": list(self.not_reached),
            "load": list(map(asdict, self.load)),
        }

    def as_junit(self) -> bytes:
        name = "greenroom smoke"
        suites = Element("testsuites")
        suite = SubElement(
            suites,
            "testsuite",
            name=name,
            tests=str(len(self.checks) + len(self.not_reached)),
            failures=str(int(bool(self.exit_status))),
            errors="0",
            skipped=str(len(self.not_reached)),
            time=f"{sum(check.seconds for check in self.checks):.2f}",
        )
        for check in self.checks:
            case = SubElement(suite, "testcase", classname=name, name=check.name)
            case.set("time", str(check.seconds))
            detail = _NOT_IN_XML.sub("?", check.detail)
            if check.exit_status:
                SubElement(case, "failure", message=detail.partition("\n")[0]).text = detail
            else:
                SubElement(case, "system-out").text = detail
        for skipped in self.not_reached:
            case = SubElement(suite, "testcase", classname=name, name=skipped)
            SubElement(case, "skipped", message="An earlier check failed.")
        return bytes(tostring(suites, encoding="utf-8", xml_declaration=True))


def _cells(level: Level) -> tuple[str, ...]:
    return (
        str(level.concurrency),
        f"{level.turns_a_minute:,.1f}",
        f"{level.prompt_tokens_a_second:,.0f}",
        f"{level.reply_tokens_a_second:,.1f}",
        "not told" if level.cache_hits is None else f"{level.cache_hits:.0%}",
        f"{level.schema_failures} of {level.replies}",
    )


def _row(cells: Sequence[str]) -> str:
    return "  ".join(c.rjust(len(heading)) for c, heading in zip(cells, _HEADINGS, strict=True))
