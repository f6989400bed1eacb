"""The memories that adapters use in this process, so that copies of an adapter share one."""

import os
import threading
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from fieldmem_core.api.memory import FieldMemory
from fieldmem_core.config import CONFIG_SUFFIXES
from fieldmem_core.errors import ConfigError

MemorySource = FieldMemory | str | os.PathLike[str] | Mapping[str, Any]

_lock = threading.Lock()
_open: dict[str, FieldMemory] = {}


def open_memory(source: MemorySource) -> FieldMemory:
    if isinstance(source, FieldMemory):
        return source
    if isinstance(source, Mapping):
        plain = {key: v.get_secret_value() if isinstance(v, SecretStr) else v for key, v in source.items()}
        return _shared(repr(sorted(plain.items())), source)
    if not isinstance(source, str | os.PathLike) or not os.fspath(source).strip():
        raise ConfigError(f"memory must be a FieldMemory, a folder or a config file, not {source!r}.")
    if "://" in os.fspath(source):
        raise ConfigError('memory must be a folder or a config file. For a URL, pass {"database": URL}.')
    path = Path(source).expanduser().resolve()
    return _shared(str(path), path)


def describe(memory: FieldMemory) -> dict[str, Any]:
    """Plain JSON from which `find` gets this memory back, here or in another process."""
    with _lock:
        _forget_closed()
        handle = next((key for key, held in _open.items() if held is memory and key.startswith("#")), None)
        handle = handle or f"#{uuid.uuid4().hex}"
        _open[handle] = memory
    paper = memory.settings.paper and memory.settings.paper.model_dump_json()
    values = {**dict(memory.settings), "paper": paper, "store": str(memory.folder), "reembed": False}
    plain = {key: value for key, value in values.items() if isinstance(value, str | int | float | None)}
    in_code = sorted(values.keys() - plain.keys())  # URLs too, which may hold a password
    return {"handle": handle, "store": repr(memory), "settings": plain, "in_code": in_code}


def find(description: Mapping[str, Any]) -> FieldMemory:
    with _lock:
        held = _open.get(description["handle"])
    if held and not held.closed:
        return held
    from_environment = [key for key in description["in_code"] if os.environ.get(f"FIELDMEM_{key.upper()}")]
    if from_environment == description["in_code"]:
        memory = open_memory(description["settings"])
        if repr(memory) == description["store"]:
            return memory
    with _lock:
        _forget_closed()
        for memory in reversed(_open.values()):
            given = all(getattr(memory.settings, key) is not None for key in description["in_code"])
            if given and repr(memory) == description["store"]:
                return memory
    raise ConfigError(
        f"This adapter's memory was given {' and '.join(description['in_code'])} in code, which cannot be "
        "saved. Open that memory and make an adapter on it before restoring this one."
    )


def _shared(key: str, source: Path | Mapping[str, Any]) -> FieldMemory:
    with _lock:
        _forget_closed()
        if key not in _open:
            if isinstance(source, Path) and source.suffix.lower() not in CONFIG_SUFFIXES:
                _open[key] = FieldMemory(source)
            else:
                _open[key] = FieldMemory.from_config(source)
        return _open[key]


def _forget_closed() -> None:
    for key in [key for key, memory in _open.items() if memory.closed]:
        del _open[key]
