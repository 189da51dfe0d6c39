"""Settings, from `GREENROOM_*` environment variables and from `.env`."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal
from urllib.parse import quote, urlsplit

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from greenroom._runtime.env_file import from_env_file, warn_of_misspellings
from greenroom_adapters.addresses import require_private
from greenroom_adapters.child import Child
from greenroom_adapters.disk import write_whole
from greenroom_adapters.hub import ModelCache
from greenroom_simulation.errors import BadInput
from greenroom_simulation.tier import TierName


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    llm_url: str | None = None
    llm_model: str | None = None
    llm_api_key: SecretStr | None = None
    llm_context: int | None = Field(None, ge=1)
    llm_tier: TierName | None = None
    llm_concurrency: int = Field(256, ge=1)
    llm_timeout: float = Field(600, gt=0, allow_inf_nan=False)
    reader_cases: Path | None = None
    embed_url: str | None = None
    embed_model: str | None = None
    embed_api_key: SecretStr | None = None
    rerank_url: str | None = None
    rerank_model: str | None = None
    rerank_api_key: SecretStr | None = None
    graph_url: str | None = None
    graph_password: SecretStr | None = None
    keep_graphs: bool = False
    ray_address: str | None = None
    ray_token: SecretStr | None = None
    outage_seconds: float = Field(900, ge=0, allow_inf_nan=False)
    api_key: SecretStr | None = None
    upload_mb: int = Field(200, ge=1, le=100_000)
    studies_at_once: int = Field(1, ge=1, le=64)
    zep_extraction: Literal["lean", "graphiti"] | None = None
    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("greenroom"))
    models: Path | None = None
    offline: bool = False
    allow_public: bool = False
    allow_hosts: str = ""
    cuda_compatibility: bool = False

    @property
    def llm_urls(self) -> list[str]:
        return self.llm_url.split(",") if self.llm_url else []

    @property
    def graph_address(self) -> str | None:
        """The graph's URL with its password, which as a setting of its own needs no escaping."""
        if not (self.graph_url and self.graph_password):
            return self.graph_url
        parts, password = urlsplit(self.graph_url), self.graph_password.get_secret_value()
        login = f"{parts.username or ''}:{quote(password, safe='')}"
        return parts._replace(netloc=f"{login}@{parts.netloc.rpartition('@')[2]}").geturl()

    def require_own(self, url: str, setting: str) -> None:
        """Refuse an address that is public, unless it was allowed."""
        allowed = {host.strip(" []").lower() for host in self.allow_hosts.split(",")}
        if not (self.allow_public or urlsplit(url).hostname in allowed):
            require_private(url, setting)

    def model_cache(self, say: Callable[[str], None]) -> ModelCache:
        return ModelCache(say, self.offline, self.models)

    def keep(self, name: str, text: str) -> Path:
        """Write a file in the home folder, or in a folder of it, which only its owner may enter."""
        path = self.home / name
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(mode=0o700, exist_ok=True)
            write_whole(path, text)
        except OSError as error:
            problem = f"Cannot write {path}: {error.strerror}. Check GREENROOM_HOME."
            raise BadInput(problem) from None
        return path

    @field_validator("llm_url")
    @classmethod
    def _http_urls(cls, urls: str | None) -> str | None:
        listed = (cls._http_url(url) for url in (urls or "").split(",") if url.strip())
        return ",".join(dict.fromkeys(filter(None, listed))) or cls._http_url(urls)

    @field_validator("embed_url", "rerank_url")
    @classmethod
    def _http_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        url = checked_url(url, ("http", "https"), "http://127.0.0.1:8000/v1").rstrip("/")
        if "@" in urlsplit(url).netloc:
            raise ValueError("must hold no password; there is a setting for the API key")
        if urlsplit(url).query or urlsplit(url).fragment:
            raise ValueError("must end at the path, with no ? or #")
        # People paste the address of one route, too.
        route = "(?i)(?<![:/])/+v1(?:/(?:chat/completions|models|embeddings|rerank))?$"
        return re.sub(route, "", url) + "/v1"

    @field_validator("llm_api_key", "embed_api_key", "rerank_api_key", "ray_token", "api_key")
    @classmethod
    def _header_value(cls, key: SecretStr | None) -> SecretStr | None:
        if key is None:
            return None
        text = key.get_secret_value().strip()
        if not (text and text.isascii() and text.isprintable()):
            raise ValueError("must be one line of ASCII text")
        return SecretStr(text)

    @field_validator("graph_url")
    @classmethod
    def _redis_url(cls, url: str | None) -> str | None:
        return url and checked_url(url, ("redis", "rediss", "unix"), "redis://127.0.0.1:6379")

    @field_validator("ray_address")
    @classmethod
    def _host_and_port(cls, address: str | None) -> str | None:
        address = address and address.strip()
        if address is None or re.fullmatch(r"(?:[\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}", address):
            return address
        raise ValueError("must be the head's host and port, such as ray-head:6379")


class Hosted(Settings):
    """Those of a server that has started the embedded model, which all its work then shares."""

    embedded_url: str
    embedded_key: SecretStr
    embedded_child: Child


def checked_url(url: str, schemes: tuple[str, ...], example: str) -> str:
    url = url.strip()
    try:
        parts = urlsplit(url)
        has_address = parts.path if parts.scheme == "unix" else parts.hostname and parts.port != 0
        if parts.scheme in schemes and has_address and url.count("://") == 1:
            return url
    except ValueError:
        pass  # Its message could quote a password, so the one below stands for it.
    raise ValueError(f"must be one URL such as {example}")


def revealed(key: SecretStr | None) -> str | None:
    return key.get_secret_value() if key else None


def load_settings() -> Settings:
    """A value loses the blanks around it, such as the line end of a file from Windows."""
    known = {f"GREENROOM_{name.upper()}": name for name in Settings.model_fields}
    own = {key.upper(): value for key, value in os.environ.items() if key.upper() in known}
    warn_of_misspellings(known)
    # A variable that is set but empty still overrides the file, as it does for Compose.
    given = from_env_file(known, own) | own
    try:
        return Settings.model_validate({known[k]: v.strip() for k, v in given.items() if v.strip()})
    except ValidationError as invalid:
        problems = (
            f"GREENROOM_{error['loc'][0]}: ".upper() + error["msg"].removeprefix("Value error, ")
            for error in invalid.errors()
        )
        raise BadInput("\n".join(problems)) from None
