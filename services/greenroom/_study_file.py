"""The study file's format."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from greenroom_adapters.documents.reader import read_text
from greenroom_simulation.errors import BadInput

Text = Annotated[str, Field(min_length=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class DocumentEntry(_Section):
    path: Text
    private: list[Text] | None = Field(None, min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _bare_path(cls, entry: Any) -> Any:
        return {"path": entry} if isinstance(entry, str) else entry


class EventEntry(_Section):
    round: int = Field(ge=1)
    author: Text
    text: Text | None = None
    announcement: Text | None = None

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if (self.text is None) == (self.announcement is None):
            raise ValueError("needs either `text` or `announcement`")
        return self


class VariantEntry(_Section):
    events: list[EventEntry] = []

    @model_validator(mode="before")
    @classmethod
    def _left_blank(cls, entry: Any) -> Any:
        return entry or {}


class StudyFile(_Section):
    documents: list[DocumentEntry] = []
    question: Annotated[Text, Field(max_length=1000)] | None = None
    proposition: Annotated[Text, Field(max_length=200)] | None = None
    agents: int = Field(12, ge=2, le=1_000_000)
    rounds: int = Field(4, ge=1, le=10_000)
    poll_every: int | None = Field(None, ge=1)
    platforms: list[Literal["microblog"]] = Field(["microblog"], min_length=1)
    seed: int = Field(0, ge=0, lt=2**63)
    replicates: int = Field(1, ge=1, le=1000)
    events: list[EventEntry] = []
    variants: dict[Text, VariantEntry] = Field({"baseline": VariantEntry()}, min_length=1)


_MAY_BE_BLANK = {*StudyFile.model_fields, "text", "announcement"}


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, so that `no` is not False, and refuses a repeated key.

    A key with a blank value counts as absent, except `private`: that would publish a document.
    """

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        met = set()
        for key, _ in node.value:
            if isinstance(key.value, str) and key.value in met:
                problem = f"`{key.value}` is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            met.add(str(key.value))
        blank = {str(key.value) for key, value in node.value if _is_blank(value)}
        return {
            key: "" if key in blank else value
            for key, value in super().construct_mapping(node, deep).items()
            if key not in blank & _MAY_BE_BLANK
        }


def _is_blank(node: yaml.Node) -> bool:
    plain = isinstance(node, yaml.ScalarNode) and not node.style
    return plain and node.value.lower() in ("", "~", "null")


def read_study_file(path: Path) -> StudyFile:
    try:
        content = yaml.load(read_text(path), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(f"{path}{line}: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError):
        raise BadInput(f"{path} cannot be read as YAML.") from None
    if not isinstance(content, dict):
        raise BadInput(f"{path} is not a study file: it needs a list under `documents`.")
    file = _validated(content, f"{path}: ")
    if not file.documents:
        raise BadInput(f"{path}: `documents` must list at least one file.")
    return file


def with_options(file: StudyFile, options: Mapping[str, object]) -> StudyFile:
    """Options from the command line win over the file."""
    given = {name: value for name, value in options.items() if value is not None}
    return _validated(dict(file) | given, "--")


def _validated(content: Mapping[str, object], where: str) -> StudyFile:
    try:
        return StudyFile.model_validate(content)
    except ValidationError as invalid:
        problems = []
        for error in invalid.errors()[:10]:
            place = " > ".join(f"item {p + 1}" if isinstance(p, int) else p for p in error["loc"])
            unknown = error["type"] == "extra_forbidden"
            problem = "no such key" if unknown else error["msg"].removeprefix("Value error, ")
            problems.append(f"{where}{place}: {problem}.")
        raise BadInput("\n".join(problems)) from None
