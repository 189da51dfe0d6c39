"""`manifest.json`: what a bundle holds, and what it needs of the machine that installs it."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

FILE = "manifest.json"
FORMAT = 1
MODEL_NAME = r"^\w[\w.-]*/\w[\w.-]*$"


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Wheels(_Record):
    python: str
    machine: str
    glibc: str
    cpu_flags: list[str]
    """As in /proc/cpuinfo. Only llama.cpp needs them."""


class Model(_Record):
    name: Annotated[str, Field(pattern=MODEL_NAME)]
    revision: str
    licence: str | None

    @property
    def folder(self) -> str:
        return f"models/{self.name}"


class Image(_Record):
    name: str
    file: str


class Manifest(_Record):
    format: int = FORMAT
    version: str
    commit: str
    profile: str
    wheels: Wheels | None
    models: list[Model]
    images: list[Image]
