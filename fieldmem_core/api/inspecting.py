"""What the inspector sees of a space beyond the public calls. It is internal, and may change."""

import secrets
from collections.abc import Collection
from dataclasses import replace
from datetime import date

from fieldmem_core.api.space import Space
from fieldmem_core.inspection import (
    correction,
    detail,
    glimpse,
    knowledge,
    learned,
    overview,
    preview,
    timeline,
    trials,
)
from fieldmem_core.inspection.cards import Card, Kind
from fieldmem_core.values.messages import Message
from fieldmem_core.values.records import Ranking

_HITS = 10  # of a recall, that are looked at for what a prompt leaves out


class Inspection:
    """Each method is explained in the file of `inspection/` that it calls."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._handle = space._handle

    def overview(self) -> overview.Overview:
        return overview.overview(self._handle)

    def glimpse(self, speaker: str | None, limit: int) -> glimpse.Glimpse:
        return glimpse.glimpse(self._handle, speaker, limit)

    def knowledge(self, speaker: str | None, limit: int) -> knowledge.Knowledge:
        return knowledge.knowledge(self._handle, speaker, limit)

    def preview(
        self, question: str, speaker: str | None, ranking: Ranking | None, now: str | None
    ) -> preview.Preview:
        request = self._space._request(question, _HITS, now, ranking, {"as_of": now} if now else {})
        prompt = None
        if now is None and request.ranking == self._handle.settings.ranking:
            new_thread = self._space.thread(secrets.token_hex())
            prompt = new_thread.prepare([Message("user", question, name=speaker)])
        return preview.preview(self._handle, replace(request, speaker=speaker), prompt)

    def learned(self, limit: int) -> learned.Learned:
        return learned.learned(self._handle, limit)

    def tried(self, id: str) -> trials.Tried:
        return trials.tried(self._handle, id)

    def timeline(
        self, limit: int, now: str | None, day: date | None, horizon: int | None
    ) -> timeline.Timeline:
        return timeline.timeline(self._handle, limit, now, day, horizon)

    def detail(self, id: str, limit: int) -> detail.Detail | None:
        return detail.detail(self._handle, id, limit)

    def derived(self, id: str) -> list[Card]:
        return detail.derived(self._handle, id)

    def kinds(self, ids: Collection[str]) -> dict[str, Kind]:
        return detail.kinds(self._handle, ids)

    def correct(self, id: str, revision: int, text: str, span: tuple[int, int] | None) -> None:
        correction.correct(self._handle, id, revision, text, span)
