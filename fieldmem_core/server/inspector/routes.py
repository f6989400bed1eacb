"""What the page reads and changes, as JSON."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from fieldmem_core import FieldMemory, NotFoundError, Record, Space, Verdict
from fieldmem_core.values.plain import public_fields

PAGE = 40  # items of a list that are sent at once
_PAGE_AND_ONE = PAGE + 1  # are fetched, to learn whether more follow
_LIST_CHARACTERS = 600  # of a text in a list

Json = dict[str, Any]
Offset = Annotated[int, Query(ge=0)]


class Change(BaseModel):
    """What the user asked to be done to one memory."""

    space: str
    id: str
    """The memory's id; for "undo", that of the repair."""
    action: Literal["correct", "pin", "unpin", "archive", "restore", "helpful", "harmful", "undo", "forget"]
    text: str = ""
    """For "correct": the new text."""
    question: str = ""
    """For "helpful" and "harmful": the question that the memory was recalled for."""
    cascade: bool = False
    """For "forget": whether the replies that it fed go too."""


def routes(memory: FieldMemory, first: str | None) -> APIRouter:
    """The API on this store. `first` is the space that the page should open first."""
    router = APIRouter()
    if first is not None:
        first = memory.space(first).name  # a bad name fails now, and not in the page

    @router.get("/spaces")
    def spaces() -> Json:
        """The spaces to choose from. The first one is among them even if it is empty."""
        names = set(memory.spaces())
        if first:
            names.add(first)
        return {"names": sorted(names), "first": first, "ranking": memory.settings.ranking}

    @router.get("/space")
    def summary(space: str) -> Json:
        """The span of time for the page's slider: from the oldest memory to the newest, and the present."""
        chosen = memory.space(space)
        last_offset = max(chosen.count(deep=True) - 1, 0)
        now = chosen.now().timestamp()
        times = [now]
        for offset in (0, last_offset):
            times += [record.at.timestamp() for record in chosen.records(1, offset=offset, deep=True)]
        return {"now": now, "first": min(times), "last": max(times), "zone": str(chosen.timezone)}

    @router.get("/map")
    def field_map(
        space: str,
        query: str | None = None,
        now: str | None = None,
        ranking: Literal["field", "hybrid", "vector", "paper"] | None = None,
    ) -> Response:
        chart = memory.space(space).map(query, now=now, ranking=ranking)
        points = [vars(point) | {"at": point.at.timestamp()} for point in chart.points]
        hits = [_list_item(hit) for hit in chart.hits]
        # Sent as it is: FastAPI's own encoding would take longer than making the map.
        return JSONResponse({"points": points, "hits": hits, "total": chart.total})

    @router.get("/timeline")
    def timeline(space: str, offset: Offset = 0, now: str | None = None) -> Json:
        records = memory.space(space).records(_PAGE_AND_ONE, offset=offset, deep=True, as_of=now)
        return _page([_list_item(record) for record in records])

    @router.get("/skills")
    def skills(space: str, offset: Offset = 0) -> Json:
        found = memory.space(space).skills()[offset : offset + _PAGE_AND_ONE]
        return _page([public_fields(skill) for skill in found])

    @router.get("/ledger")
    def ledger(space: str, offset: Offset = 0) -> Json:
        verdicts = memory.space(space).ledger(offset + _PAGE_AND_ONE)[offset:]
        return _page([_list_item(verdict) | {"trials": len(verdict.trials)} for verdict in verdicts])

    @router.get("/memory")
    def one_memory(space: str, id: str) -> Json:
        """The memory in full, and a page of its earlier versions, newest first."""
        chosen = memory.space(space)
        record = chosen.get(id)
        if record is None:
            raise NotFoundError("That memory is no longer there.")
        earlier = chosen.history(id)[:-1]  # the last is the present version
        history = [public_fields(revision) for revision in reversed(earlier[-PAGE:])]
        return {"record": public_fields(record), "history": history}

    @router.get("/links")
    def links(space: str, id: str, offset: Offset = 0) -> Json:
        found = memory.space(space).links(id)[offset : offset + _PAGE_AND_ONE]
        return _page([_list_item(link.record) | {"relation": link.relation} for link in found])

    @router.post("/change")
    def change(asked: Change) -> Json:
        return _apply(asked, memory.space(asked.space))

    return router


def _apply(change: Change, space: Space) -> Json:
    """Make the change. Feedback answers with its repair's id, by which the page can undo it."""
    match change.action:
        case "helpful":
            return {"repair": space.feedback(change.question, helpful=[change.id]).id}
        case "harmful":
            return {"repair": space.feedback(change.question, harmful=[change.id]).id}
        case "forget":
            return {"forgotten": space.forget(change.id, cascade=change.cascade)}
        case "correct":
            space.update(change.id, change.text)
        case "pin":
            space.pin(change.id)
        case "unpin":
            space.unpin(change.id)
        case "archive":
            space.archive(change.id)
        case "restore":
            space.restore(change.id)
        case "undo":
            space.undo(change.id)
    return {}


def _list_item(value: Record | Verdict) -> Json:
    """The value's fields for a list, which has no room for a long text or for metadata."""
    item = public_fields(value)
    text = item.pop("excerpt", value.text)  # a hit shows the passage that matched
    if len(text) > _LIST_CHARACTERS:
        text = text[:_LIST_CHARACTERS] + "…"
    return item | {"text": text, "at": value.at.isoformat(), "metadata": None, "expires": None}


def _page(items: Sequence[Json]) -> Json:
    """A page of a list. An item beyond the page is not sent, and shows that there are more."""
    return {"items": items[:PAGE], "more": len(items) > PAGE}
