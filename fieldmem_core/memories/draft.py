"""From what a caller passes to `add`, to a draft that can be stored."""

import json
import secrets
from collections.abc import Mapping
from datetime import tzinfo
from typing import Any, get_args

import numpy as np

from fieldmem_core.errors import InputError
from fieldmem_core.retention import importance
from fieldmem_core.store.tables.records import Content, Draft, RecordRow
from fieldmem_core.text import analysis
from fieldmem_core.text.traits import TRAITS
from fieldmem_core.values import checks, roles
from fieldmem_core.values.arguments import ITEM_KEYS
from fieldmem_core.values.plain import to_json
from fieldmem_core.values.records import Layer


def new_id() -> str:
    return secrets.token_hex(8)


def make_draft(item: object, now: int, zone: tzinfo, *, detail: Mapping[str, Any] | None = None) -> Draft:
    """`item` should be an `Item`, already redacted. `detail` holds the parts of an episode or a skill."""
    if not isinstance(item, Mapping):
        raise InputError(f'a memory must be a mapping such as {{"text": "..."}}, not {type(item).__name__}.')
    checks.keys(item, "key", ITEM_KEYS)
    if "text" not in item:
        raise InputError("text is missing.")
    given = {key: value for key, value in item.items() if value is not None}
    id = checks.optional_name(given.get("id"), "id")
    role = checks.optional_name(given.get("role"), "role")
    speaker = checks.optional_name(given.get("speaker"), "speaker")
    thread = checks.optional_name(given.get("thread"), "thread")
    at = checks.moment(given["at"], "at", zone) if "at" in given else now
    text = checks.text(item["text"])
    metadata = checks.metadata(given.get("metadata"))
    content = _content(
        text, metadata, _encoded(detail), speaker, at, zone, document=not (thread or role or speaker)
    )
    if "importance" in given:
        weight = checks.fraction(given["importance"], "importance")
    else:
        traits = np.frombuffer(content.traits, TRAITS)[0]
        is_reply = roles.is_assistant(role, speaker) and given.get("verified") is not False  # unlike a note
        weight = importance.of_text(importance.Text(traits, is_reply))
    return Draft(
        id=id or new_id(),
        content=content,
        role=role,
        speaker=speaker,
        thread=thread,
        at=at,
        layer=checks.choice(given.get("layer", "semantic"), "layer", get_args(Layer)),
        importance=weight,
        expires=expiry(at, given["ttl"]) if "ttl" in given else None,
        verified=checks.flag(given.get("verified", True), "verified"),
        private=checks.flag(given.get("private", False), "private"),
        rated="importance" in given,
        supersedes=checks.names(given.get("supersedes", ()), "supersedes"),
    )


def new_content(
    old: RecordRow,
    zone: tzinfo,
    *,
    text: str | None = None,
    metadata: dict[str, Any] | None = None,
    detail: Mapping[str, Any] | None = None,
) -> Content:
    """A record's content with what is given replaced."""
    return _content(
        old.text if text is None else checks.text(text),
        json.loads(old.metadata) if metadata is None else checks.metadata(metadata),
        _encoded(detail) or old.detail,
        old.speaker,
        old.at,
        zone,
        document=not (old.thread or old.role or old.speaker),
    )


def expiry(start: int, ttl: object) -> int:
    return min(start + checks.duration(ttl, "ttl"), checks.LATEST)


def _content(
    text: str,
    metadata: dict[str, Any],
    detail: str | None,
    speaker: str | None,
    at: int,
    zone: tzinfo,
    *,
    document: bool,
) -> Content:
    day = checks.to_datetime(at).astimezone(zone).date()
    analysed = analysis.analyse(text, speaker, metadata, day, document=document)
    return Content(text, to_json(metadata), detail, analysed.postings, analysed.traits)


def _encoded(detail: Mapping[str, Any] | None) -> str | None:
    return None if detail is None else to_json(detail)
