"""How far a model can be trusted as a reader: its record on real experiments, and the gate.

Both are kept under `GREENROOM_HOME`, by the model's name and the version of the prompts.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from statistics import fmean
from typing import TypeVar

from greenroom._runtime.models import Proven
from greenroom._runtime.settings import Settings
from greenroom._spec.typed import read_yaml
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.llm.guided import NoLog
from greenroom_adapters.store.bodies import dump, load
from greenroom_simulation.errors import BadInput
from greenroom_simulation.pretest import gate
from greenroom_simulation.pretest.gate import Fault
from greenroom_simulation.pretest.reactions import prompt_version
from greenroom_simulation.progress import Progress
from greenroom_simulation.tier import Tier

T = TypeVar("T")

_FOLDER = "readers"
_OWN_CASES = Path(__file__).with_name("reader_cases.yaml")


@dataclass(frozen=True)
class ModelRecord:
    """From one file of experiments."""

    model: str
    prompt_version: str
    source: str
    clear_pairs: int
    pairs_right: int
    share_right: float | None
    correlation: float | None
    slope: float | None
    unclear_pairs: int
    error: float | None
    """The usual size of the gaps that the model saw where people saw none, in points."""


@dataclass(frozen=True)
class Credentials:
    model: str
    records: list[ModelRecord]
    gate: list[gate.CaseResult]

    @property
    def faults(self) -> list[Fault]:
        return gate.faults(self.gate)

    @property
    def error(self) -> float:
        """0 if it has not been measured."""
        known = [(r.error**2, r.unclear_pairs) for r in self.records if r.error is not None]
        return sqrt(fmean(*zip(*known, strict=True))) if known else 0


@dataclass(frozen=True)
class _GateResult:
    cases: list[gate.CaseResult]


async def credentials_of(
    proven: Proven, settings: Settings, progress: Progress, *, afresh: bool = False
) -> Credentials:
    """The gate is tried once for each model, unless `afresh`."""
    cases = reader_cases(settings)
    key = _key(proven.name, prompt_version(gate.WORDINGS), dump(cases))
    name = f"{_FOLDER}/gate-{key}.json"
    if (settings.home / name).exists() and not afresh:
        result = _read(settings.home / name, _GateResult)
    else:
        progress.stage("Reader gate", len(cases.cases))
        result = _GateResult(await gate.try_cases(proven.guided(NoLog(), 0), cases.cases, progress))
        try:
            settings.keep(name, dump(result) + "\n")
        except BadInput as unwritable:
            progress.say(f"The reader gate will be tried again next time. {unwritable}")
    return Credentials(proven.name, records_of(proven.name, proven.tier, settings), result.cases)


def reader_cases(settings: Settings) -> gate.ReaderCases:
    reader = Reader(lambda notice: None)
    return read_yaml(settings.reader_cases or _OWN_CASES, gate.ReaderCases, reader)


def records_of(model: str, tier: Tier, settings: Settings) -> list[ModelRecord]:
    """The embedded model comes with one. It gives way to the user's, which may overlap it."""
    measured = model, prompt_version(tier.wordings)
    if paths := sorted((settings.home / _FOLDER).glob(f"record-{_key(*measured)}-*.json")):
        return [_read(path, ModelRecord) for path in paths]
    shipped = shipped_record()
    return [shipped] if (shipped.model, shipped.prompt_version) == measured else []


def shipped_record() -> ModelRecord:
    return _read(Path(__file__).with_name("embedded_record.json"), ModelRecord)


def keep_record(record: ModelRecord, experiments: Sequence[str], settings: Settings) -> Path:
    """In place of any earlier one from the experiments of these names."""
    name = f"record-{_key(record.model, record.prompt_version)}-{_key(*sorted(experiments))}.json"
    return settings.keep(f"{_FOLDER}/{name}", dump(record) + "\n")


def _key(*parts: str) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _read(path: Path, kind: type[T]) -> T:
    try:
        return load(kind, path.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        raise BadInput(f"Cannot read {path}. Delete it, and measure the model again.") from None
