"""Settings: from keyword arguments, `FIELDMEM_*` variables and a file, in that order of rank."""

import json
import os
import tomllib
from collections.abc import Callable, Mapping
from datetime import datetime
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import yaml
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, ValidationInfo, field_validator

from fieldmem_core.errors import ConfigError
from fieldmem_core.values import checks
from fieldmem_core.values.records import Ranking

CONFIG_SUFFIXES = (".toml", ".yaml", ".yml")
_SCHEMES = {"database": ("postgresql", "postgres", "postgresql+psycopg"), "chroma": ("http", "https")}
_PREFIX = "FIELDMEM_"
_KEY_VARIABLES = ("FIELDMEM_LLM_KEY", "FIELDMEM_EMBEDDER_KEY", "FIELDMEM_RERANKER_KEY")  # never settings


class Paper(BaseModel):
    """The weights of the paper's score, and the constants of its grid. Rates are for a day."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    similarity: float = 0.60
    field: float = 0.15
    importance: float = 0.15
    recency: float = 0.10
    diffusion: float = Field(default=0.02, ge=0, le=1)
    decay: float = Field(default=0.01, ge=0, le=10)
    shielding: float = Field(default=2, ge=0)
    projection: Literal["learned", "random"] = "learned"


class Settings(BaseModel):
    """The settings of an open store. `FieldMemory` takes each as a keyword argument."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    store: Path = Field(
        Path("memory"), description="The store's folder. In a config file, relative to that file."
    )
    database: SecretStr | None = Field(
        None, description="A `postgresql://` URL, in place of SQLite in `store`."
    )
    connections: int = Field(
        16, ge=2, description="The most threads of a process that use PostgreSQL at once. The others wait."
    )
    chroma: SecretStr | None = Field(
        None, description="A Chroma server's URL, in place of Chroma in `store`."
    )
    redact: Callable[[str], str | None] | None = Field(
        None, description="In code, a function that sees each text before it is written. None refuses it."
    )
    mask_credentials: bool = Field(
        True, description="In turns, API keys, tokens and private keys are stored as `[credential]`."
    )
    create: bool = Field(True, description="Make the store if there is none, instead of refusing.")
    embedder: Any = Field(
        "default",
        description="`default` (MiniLM, for English), `multilingual` (Granite), "
        "`openai:NAME`, a sentence-transformers model's name or folder, "
        "or in code a LangChain or LlamaIndex embedding object or a function from texts to vectors.",
    )
    embedder_base_url: str | None = Field(
        None, description="Of a hosted embedder, if it is not the provider's."
    )
    embed_batch: int = Field(
        96, ge=1, description="The most texts in one call of an embedder other than the default."
    )
    embed_timeout: float = Field(
        60,
        gt=0,
        description="Seconds that indexing waits for a hosted embedder, or one given in code.",
    )
    reembed: bool = Field(
        False, description="If the store was embedded by another embedder, embed it anew instead of refusing."
    )
    ranking: Ranking = Field("field", description="How `recall` ranks.")
    reranker: Any = Field(
        None,
        description="`builtin` (our reader), "
        "`cohere:NAME`, a sentence-transformers cross-encoder's name or folder, "
        "or in code a function from (question, text) pairs to logits. "
        "It is blended into the best 30 hits.",
    )
    reranker_base_url: str | None = Field(
        None, description="Of a hosted reranker, if it is not the provider's."
    )
    abstain_below: float = Field(
        0.2,
        ge=0,
        le=1,
        description="How sparing `context` and `prepare` are. A memory this likely to help is always shown, "
        "and a less likely one if it is short enough. 0 always recalls.",
    )
    paper: Paper | None = Field(
        None,
        description="Weights and constants of the `paper` ranking, as a table, or as JSON in a variable.",
    )
    field_backend: Literal["auto", "numpy", "jax"] = Field(
        "auto", description="What computes the fields. `auto` takes JAX to evolve a space of 50,000 or more."
    )
    half_life_days: float = Field(14, ge=1e-4, description="Of the standing field, where no mask slows it.")
    importance: Literal["text", "llm"] = Field(
        "text", description="What judges a memory that comes without one."
    )
    capacity: int | None = Field(
        None, gt=0, description="The most memories in a space; the rest are archived."
    )
    fade_below: float = Field(
        0, ge=0, description="Memories whose standing field falls below this are archived."
    )
    reflect_after: float = Field(15, gt=0, description="The new importance that makes `consolidate` reflect.")
    timezone: str = Field("UTC", description="The time zone of spaces that have none of their own.")
    context_tokens: int = Field(1000, gt=0, description="The budget for recalled memories.")
    profile_tokens: int = Field(
        500, ge=0, description="The budget for the profile in a prompt. 0 turns it off."
    )
    window_tokens: int = Field(4000, gt=0, description="The budget for a whole prompt.")
    tokenizer: Any = Field(
        None,
        description="A tiktoken encoding or model name, or in code a function from text to a count. "
        "Unset, an estimate that errs high.",
    )
    llm: Any = Field(
        None,
        description="`openai:NAME` or `anthropic:NAME`; or in code a LangChain or LlamaIndex model, "
        "or a function from prompt to reply. It improves summaries, skills and more.",
    )
    llm_base_url: str | None = Field(None, description="Of a hosted LLM, if it is not the provider's.")
    llm_verifies: bool = Field(
        False,
        description="The LLM checks what `context` and `prepare` recall, in one call, and drops what is "
        "neither helpful nor sure.",
    )
    episodes: bool = Field(
        True, description="A turn in which tools were called is also stored as an episode."
    )
    learn: Literal["off", "verified"] = Field(
        "off",
        description="With `verified`, adapters record their turns, and drafted lessons are tested "
        "by replaying those on the agent's model. With `off`, lessons stay unverified.",
    )
    learn_budget: int = Field(300, ge=0, description="The most model calls a day for those replays, in all.")
    utility: bool = Field(True, description="Utility weights multiply relevance in the `field` ranking.")
    least_gain: float = Field(0.02, ge=0, description="The mean gain in reward that a lesson must exceed.")
    latency_cost: float = Field(0.01, ge=0, description="λ_L: the reward that one second of a run costs.")
    token_cost: float = Field(0.05, ge=0, description="λ_T: the reward that 1,000 tokens of a run cost.")
    replay_backend: Literal["threads", "ray"] = Field("threads", description="What runs replays.")
    ray_address: str | None = Field(
        None, description="A Ray cluster's address. Unset, a local Ray is started."
    )
    replay_workers: int = Field(4, ge=1, le=1000, description="How many replays run at once.")
    replay_timeout: float = Field(120, gt=0, description="Seconds after which a replay counts as hung.")
    on_error: Literal["raise", "log"] = Field(
        "raise", description="What an adapter does in an outage: raise, or log and go on without memory."
    )
    timeout: float | None = Field(None, gt=0, description="Seconds that an adapter waits for memory.")
    trace_text: bool = Field(
        False,
        description="OpenTelemetry spans also hold the space's name, the question and what was recalled.",
    )
    exact_limit: int = Field(
        20_000,
        ge=0,
        description="In a space with more vectors than this, a sketch of each picks the candidates.",
    )
    hold_limit: int = Field(
        200_000,
        ge=0,
        description="A space with more vectors than this leaves them on disk, and Chroma picks.",
    )
    cache_mb: int = Field(
        1024, gt=0, description="Megabytes for spaces held in memory; the least recently used leave first."
    )
    clock: Callable[[], datetime] | None = Field(None, description="In code, a function that gives the time.")

    @field_validator("store", mode="before")
    @classmethod
    def _folder(cls, value: object) -> object:
        if "://" in str(value):
            raise ValueError("it is a folder; a URL goes into the setting database")
        if value is None:
            raise ValueError("the folder is empty")
        return checks.text(value, "the folder") if isinstance(value, str) else value

    @field_validator("paper", mode="before")
    @classmethod
    def _paper(cls, value: object) -> object:
        values = json.loads(value) if isinstance(value, str) else value
        for key in values if isinstance(values, Mapping) else ():
            if key not in Paper.model_fields:
                raise ValueError(checks.unknown(key, "key", list(Paper.model_fields)))
        return values

    @field_validator("database", "chroma")
    @classmethod
    def _url(cls, value: SecretStr | None, field: ValidationInfo) -> SecretStr | None:
        schemes = _SCHEMES[field.field_name or ""]
        try:
            url = urlsplit(value.get_secret_value()) if value else None
            sound = url is None or (url.scheme in schemes and _has_sound_hosts(url.netloc))
        except ValueError:
            sound = False  # its message may quote the password
        if not sound:
            raise ValueError(
                f"it must be a URL such as {schemes[0]}://user:password@host:port, "
                "with any @, / or # in the password percent-encoded"
            )
        return value

    @field_validator("timezone")
    @classmethod
    def _zone(cls, value: str) -> str:
        checks.zone(value)
        return value

    @field_validator("llm")
    @classmethod
    def _llm(cls, value: object) -> object:
        is_a_model = callable(value) or hasattr(value, "invoke") or hasattr(value, "complete")
        if not (value is None or isinstance(value, str) or is_a_model):
            raise ValueError("it must be a name, a framework's model, or a function from prompt to reply")
        return value

    @field_validator("llm_base_url", "embedder_base_url", "reranker_base_url")
    @classmethod
    def _base_url(cls, value: str | None) -> str | None:
        url = urlsplit(value or "")
        if value is not None and not (
            url.scheme in ("http", "https") and url.hostname and "@" not in url.netloc
        ):
            raise ValueError("it must be a URL such as http://localhost:11434/v1, with no password")
        return value


def _has_sound_hosts(netloc: str) -> bool:
    """PostgreSQL's URL may list several. A port that is no number raises ValueError."""
    hosts = netloc.rpartition("@")[2].split(",")
    return netloc.count("@") < 2 and all(urlsplit(f"//{host}").port != 0 for host in hosts)


def resolve(arguments: Mapping[str, Any], file: Mapping[str, Any] | None = None) -> Settings:
    values = {**(file or {}), **_environment(), **arguments}
    for key in values:
        if key not in Settings.model_fields:
            raise ConfigError(checks.unknown(key, "setting", list(Settings.model_fields)))
    if values.get("importance") == "llm" and values.get("llm") is None:
        raise ConfigError('importance="llm" needs the llm setting.')
    try:
        settings = Settings(**values)
    except ValidationError as error:
        first = error.errors()[0]
        _, reason = checks.faults(error)[0]
        shown = "" if first["loc"][0] in _SCHEMES or "://" in str(first["input"]) else f"={first['input']!r}"
        raise ConfigError(f"Bad setting {first['loc'][0]}{shown}: {reason}.") from None
    if settings.llm_verifies and settings.llm is None:
        raise ConfigError("llm_verifies needs the llm setting.")
    if settings.field_backend == "jax" and not has_jax():
        raise ConfigError(
            'field_backend="jax" needs JAX, which is not installed. "auto" runs on NumPy without it.'
        )
    if settings.ray_address and settings.replay_backend != "ray":
        raise ConfigError('ray_address needs replay_backend="ray".')
    return settings


def has_jax() -> bool:
    """Some platforms have no build of it."""
    return bool(find_spec("jax") and find_spec("jaxlib"))


def read_file(path: Path) -> dict[str, Any]:
    suffix = path.suffix.lower()
    if suffix not in CONFIG_SUFFIXES:
        raise ConfigError(f"The config file {path} must end in one of {', '.join(CONFIG_SUFFIXES)}.")
    try:
        content = path.read_text(encoding="utf-8-sig")
        values = tomllib.loads(content) if suffix == ".toml" else _yaml(content)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"Line {line} of the config file {path} is not UTF-8. Save it as UTF-8.") from None
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        # YAML's own message quotes the line, which may hold a password.
        mark = getattr(error, "problem_mark", None)
        cause = f"{getattr(error, 'problem', '')} (at line {mark.line + 1})" if mark else error
        raise ConfigError(f"Cannot read the config file {path}: {cause}") from None
    if values is None:
        values = {}
    if not isinstance(values, dict):
        raise ConfigError(f"The config file {path} must hold keys and values.")
    store = values.get("store", str(Settings.model_fields["store"].default))
    if isinstance(store, str) and store.strip() and "://" not in store:
        values["store"] = path.parent / Path(store).expanduser()
    return values


def _yaml(content: str) -> Any:
    """PyYAML lets the last of two equal keys win without a word."""
    root = yaml.compose(content, yaml.SafeLoader)
    seen = set()
    for key, _ in root.value if isinstance(root, yaml.MappingNode) else ():
        if isinstance(key, yaml.ScalarNode):
            if key.value in seen:
                raise ValueError(f"{key.value} is set twice (at line {key.start_mark.line + 1})")
            seen.add(key.value)
    return yaml.safe_load(content)


def _environment() -> dict[str, str]:
    known = list(Settings.model_fields)
    found = {}
    for variable, value in os.environ.items():
        if not variable.startswith(_PREFIX) or variable in _KEY_VARIABLES or not value:
            continue
        key = variable.removeprefix(_PREFIX).lower()
        if key in known:
            found[key] = value
        # Other programs may use the prefix too, so only a near miss is an error.
        elif nearest := get_close_matches(key, known, n=1, cutoff=0.8):
            raise ConfigError(f"Unknown variable {variable}. Did you mean {_PREFIX}{nearest[0].upper()}?")
    return found
