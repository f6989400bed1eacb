"""Lessons that were drafted from use: how they are marked, and which of them a task calls for."""

import json
from collections.abc import Collection

import numpy as np

from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.values.arrays import Ints

FROM_FAILURE = "failure"
FROM_USER = "correction"

LEAST_WEIGHT = 0.45
"""Below it, after about three turns that went wrong with it in view, a lesson is no longer offered."""

_MOST = 300  # of a space's, the latest


def metadata(kind: str, tools: Collection[str], sign: str = "") -> dict[str, object]:
    """`sign` tells a fault that has happened before from a new one."""
    return {"lesson": kind, "tools": sorted(tools), "sign": sign}


def kind_of(row: RecordRow) -> str | None:
    """None for any other memory."""
    kind = json.loads(row.metadata).get("lesson") if row.layer == "procedural" and row.weight else None
    return kind if kind in (FROM_FAILURE, FROM_USER) else None


def tools_of(row: RecordRow) -> list[str]:
    tools = json.loads(row.metadata).get("tools")
    return [tool for tool in tools if isinstance(tool, str)] if isinstance(tools, list) else []


def sign_of(row: RecordRow) -> object:
    return json.loads(row.metadata).get("sign")


def keys(index: SpaceIndex) -> list[int]:
    """Of the records that may be such lessons, archived ones too."""
    is_advice = (
        index["live"] & ~index["procedure"] & (index["layer"] == index.codes["layer"].find("procedural"))
    )
    found: Ints = np.sort(index["key"][is_advice])
    return list(found[-_MOST:].tolist())
