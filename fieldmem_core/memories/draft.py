"""From what a caller passes to `add`, to the row that is stored."""

import json
import secrets
from collections.abc import Mapping
from datetime import tzinfo
from typing import Any, get_args

import numpy as np

from fieldmem_core.errors import InputError
from fieldmem_core.index.space_index import ASSISTANT
from fieldmem_core.retention import importance
from fieldmem_core.text import analysis
from fieldmem_core.text.traits import TRAITS
from fieldmem_core.values import checks
from fieldmem_core.values.records import Layer

KEYS = (
    "text",
    "id",
    "role",
    "speaker",
    "thread",
    "at",
    "metadata",
    "layer",
    "ttl",
    "verified",
    "importance",
    "private",
    "supersedes",
)

Draft = dict[str, Any]


def draft(item: object, now: int, zone: tzinfo) -> Draft:
    if not isinstance(item, Mapping):
        raise InputError(f'a memory must be a mapping such as {{"text": "..."}}, not {type(item).__name__}.')
    for key in item:
        if key not in KEYS:
            raise InputError(checks.unknown(key, "key", KEYS))
    if "text" not in item:
        raise InputError("text is missing.")
    given = {key: value for key, value in item.items() if value is not None}
    names = {key: checks.optional_name(given.get(key), key) for key in ("id", "role", "speaker", "thread")}
    at = checks.moment(given["at"], "at", zone) if "at" in given else now
    derived = content(
        {**names, "at": at}, checks.text(item["text"]), checks.metadata(given.get("metadata")), zone
    )
    if "importance" in given:
        weight = checks.fraction(given["importance"], "importance")
    else:
        author = (names["role"] or names["speaker"] or "").lower()
        weight = importance.of_text(np.frombuffer(derived["traits"], TRAITS)[0], author in ASSISTANT)
    return {
        **names,
        **derived,
        "id": names["id"] or secrets.token_hex(8),
        "at": at,
        "layer": checks.choice(given.get("layer", "semantic"), "layer", get_args(Layer)),
        "expires": expiry(at, given["ttl"]) if "ttl" in given else None,
        "verified": checks.flag(given.get("verified", True), "verified"),
        "private": checks.flag(given.get("private", False), "private"),
        "importance": weight,
        "archived": None,
        "pinned": False,
        "detail": None,
        "weight": None,
        "superseded_by": None,
        # These two are no columns.
        "rated": "importance" in given,
        "supersedes": checks.names(given.get("supersedes", ()), "supersedes"),
    }


def content(record: Mapping[str, Any], text: str, metadata: dict[str, Any], zone: tzinfo) -> Draft:
    """The columns that follow from a record's text and metadata."""
    day = checks.to_datetime(record["at"]).astimezone(zone).date()
    document = not (record["thread"] or record["role"] or record["speaker"])
    derived = analysis.analyse(text, record["speaker"], metadata, day, document=document)
    return {"text": text, "metadata": json.dumps(metadata, ensure_ascii=False), **derived._asdict()}


def expiry(start: int, ttl: object) -> int:
    return min(start + checks.duration(ttl, "ttl"), checks.LATEST)
