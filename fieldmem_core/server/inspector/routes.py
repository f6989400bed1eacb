"""What the page reads and changes, as JSON."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from fieldmem_core import FieldMemory, NotFoundError
from fieldmem_core.values.plain import public_fields

PAGE = 40
_CLIPPED = 600  # characters of a text in a list

Json = dict[str, Any]
Offset = Annotated[int, Query(ge=0)]


class Change(BaseModel):
    space: str
    id: str
    action: Literal["correct", "pin", "unpin", "archive", "restore", "helpful", "harmful", "undo", "forget"]
    text: str = ""
    question: str = ""
    cascade: bool = False


def routes(memory: FieldMemory, first: str | None) -> APIRouter:
    router = APIRouter()
    opening = None if first is None else memory.space(first).name

    @router.get("/spaces")
    def spaces() -> Json:
        names = sorted({*memory.spaces(), *([opening] if opening else [])})
        return {"names": names, "first": opening, "ranking": memory.settings.ranking}

    @router.get("/space")
    def summary(space: str) -> Json:
        chosen = memory.space(space)
        count, now = chosen.count(deep=True), chosen.now()
        ends = [each for at in (0, max(count - 1, 0)) for each in chosen.records(1, offset=at, deep=True)]
        times = [now.timestamp(), *(each.at.timestamp() for each in ends)]
        return {"now": times[0], "first": min(times), "last": max(times), "zone": str(chosen.timezone)}

    @router.get("/map")
    def field_map(
        space: str,
        query: str | None = None,
        now: str | None = None,
        ranking: Literal["field", "hybrid", "vector", "paper"] | None = None,
    ) -> Response:
        chart = memory.space(space).map(query, now=now, ranking=ranking)
        points = [vars(point) | {"at": point.at.timestamp()} for point in chart.points]
        # Sent as it is: FastAPI's own encoding would take longer than making the map.
        return JSONResponse({"points": points, "hits": list(map(_brief, chart.hits)), "total": chart.total})

    @router.get("/timeline")
    def timeline(space: str, offset: Offset = 0, now: str | None = None) -> Json:
        found = memory.space(space).records(PAGE + 1, offset=offset, deep=True, as_of=now)
        return _page([_brief(record) for record in found])

    @router.get("/skills")
    def skills(space: str, offset: Offset = 0) -> Json:
        return _page([public_fields(skill) for skill in memory.space(space).skills()[offset:][: PAGE + 1]])

    @router.get("/ledger")
    def ledger(space: str, offset: Offset = 0) -> Json:
        verdicts = memory.space(space).ledger(offset + PAGE + 1)[offset:]
        return _page([_brief(verdict) | {"trials": len(verdict.trials)} for verdict in verdicts])

    @router.get("/memory")
    def one_memory(space: str, id: str) -> Json:
        chosen = memory.space(space)
        if (record := chosen.get(id)) is None:
            raise NotFoundError("That memory is no longer there.")
        history = [public_fields(revision) for revision in chosen.history(id)[-PAGE - 1 : -1]]
        return {"record": public_fields(record), "history": history[::-1]}

    @router.get("/links")
    def links(space: str, id: str, offset: Offset = 0) -> Json:
        found = memory.space(space).links(id)[offset:][: PAGE + 1]
        return _page([_brief(link.record) | {"relation": link.relation} for link in found])

    @router.post("/change")
    def change(asked: Change) -> Json:
        chosen, id = memory.space(asked.space), asked.id
        match asked.action:
            case "helpful":
                return {"repair": chosen.feedback(asked.question, helpful=[id]).id}
            case "harmful":
                return {"repair": chosen.feedback(asked.question, harmful=[id]).id}
            case "forget":
                return {"forgotten": chosen.forget(id, cascade=asked.cascade)}
            case "correct":
                chosen.update(id, asked.text)
            case _:
                getattr(chosen, asked.action)(id)
        return {}

    return router


def _brief(value: Any) -> Json:
    """For a list, which has no room for a long text or for metadata."""
    item = public_fields(value)
    text = item.pop("excerpt", value.text)
    clipped = text[:_CLIPPED] + "…" * (len(text) > _CLIPPED)
    return item | {"text": clipped, "at": value.at.isoformat(), "metadata": None, "expires": None}


def _page(items: Sequence[Json]) -> Json:
    return {"items": items[:PAGE], "more": len(items) > PAGE}
