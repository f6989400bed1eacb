"""What the page reads, as JSON.

A list is always sent from its start, up to a `limit` that grows with "Show more". So the page never joins
pages that were read at different moments, and cannot show an item twice.
"""

from collections.abc import Sequence
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from fieldmem_core import FieldMemory, Point
from fieldmem_core.api.inspecting import Inspection
from fieldmem_core.server.responses import answer
from fieldmem_core.text.truncate import shorten
from fieldmem_core.values.records import Ranking

_PAGE = 40  # items of a list
_MOST_ITEMS = 100_000
_EFFECT_CHARACTERS = 300

Limit = Annotated[int, Query(ge=1, le=_MOST_ITEMS)]
Key = Annotated[int | None, Query(ge=0, lt=2**63)]


def reads(memory: FieldMemory, first: str | None) -> APIRouter:
    """`first` is the space that the page should open first."""
    router = APIRouter()
    if first is not None:
        first = memory.space(first).name  # a bad name fails now, and not in the page

    def inspection(space: str) -> Inspection:
        return Inspection(memory.space(space))

    Seen = Annotated[Inspection, Depends(inspection)]

    @router.get("/start")
    def start() -> Response:
        space = first or next(iter(memory.spaces()), "default")
        return answer({"space": space, "ranking": memory.settings.ranking})

    @router.get("/spaces")
    def spaces(search: str = "", limit: Limit = _PAGE) -> Response:
        names = [name for name in memory.spaces() if search.casefold() in name.casefold()]
        return answer({"names": names[:limit], "more": len(names) > limit})

    @router.get("/overview")
    def overview(seen: Seen) -> Response:
        return answer(seen.overview())

    @router.get("/glimpse")
    def glimpse(seen: Seen, speaker: str | None = None) -> Response:
        found = seen.glimpse(speaker, _PAGE)
        return answer({"knowledge": found.knowledge, "points": _plain(found.points)})

    @router.get("/knowledge")
    def knowledge(seen: Seen, speaker: str | None = None, limit: Limit = _PAGE) -> Response:
        return answer(seen.knowledge(speaker, limit))

    @router.get("/map")
    def field_map(space: str, now: str | None = None) -> Response:
        chart = memory.space(space).map(now=now)
        return answer({"points": _plain(chart.points), "total": chart.total})

    @router.get("/preview")
    def preview(
        seen: Seen,
        question: str,
        speaker: str | None = None,
        ranking: Ranking | None = None,
        now: str | None = None,
    ) -> Response:
        return answer(seen.preview(question, speaker, ranking, now))

    @router.get("/learned")
    def learned(seen: Seen, limit: Limit = _PAGE) -> Response:
        return answer(seen.learned(limit))

    @router.get("/verdict")
    def verdict(seen: Seen, id: str) -> Response:
        return answer(seen.tried(id))

    @router.get("/timeline")
    def timeline(
        seen: Seen, limit: Limit = _PAGE, now: str | None = None, day: date | None = None, horizon: Key = None
    ) -> Response:
        return answer(seen.timeline(limit, now, day, horizon))

    @router.get("/memory")
    def one_memory(seen: Seen, id: str, limit: Limit = _PAGE) -> Response:
        """A memory that is gone is no error: it may have been forgotten while it was open."""
        return answer({"detail": seen.detail(id, limit)})

    @router.get("/derived")
    def derived(seen: Seen, id: str) -> Response:
        return answer({"cards": seen.derived(id)})

    @router.get("/erasures")
    def erasures(seen: Seen, space: str, id: str, cascade: bool = False) -> Response:
        """What a forget would delete or cut, besides the memory itself."""
        planned = memory.space(space).forget(id, cascade=cascade, dry_run=True)
        kinds = seen.kinds([each.id for each in planned if each.id and each.kind == "memory"])
        effects = [
            {
                "action": each.action,
                "kind": kinds.get(each.id or "", "memory") if each.kind == "memory" else each.kind,
                "space": each.space,
                "name": each.id,
                "text": shorten(each.text, _EFFECT_CHARACTERS),
            }
            for each in planned
            if (each.kind, each.id) != ("memory", id)
        ]
        return answer({"effects": effects})

    return router


def _plain(points: Sequence[Point]) -> list[dict[str, object]]:
    """Quicker to serialise, which matters for thousands."""
    return [vars(point) for point in points]
